"""Groupers, cohorts and a reader of printed cards, for the tests of `patterns`."""

import re

import numpy as np
import pandas as pd
from cohorts import outcome, patient_table

import sksig_ctdna as sg
from sksig_ctdna.cohort import learn_covariates
from sksig_ctdna.patterns.search import scale, search, unpack


def grouper(**options):
    return sg.PatternRiskGrouper(**{"random_state": 0} | options)


def published(alpha=0.05, cut_points=None, **steps):
    return grouper(alpha=alpha, cut_points=cut_points, method=sg.patterns.PublishedProcedure(**steps))


def follow_rule(rule, table):
    """Follow the text of a rule, as a reader would. The answer is NA where a missing value leaves it open."""
    if found := re.fullmatch(r"not \((.*)\)", rule):
        return ~follow_rule(found[1], table)
    if rule.startswith("unknown whether "):
        return follow_rule(rule.removeprefix("unknown whether "), table).isna()
    if rule.endswith(" missing"):
        return table[rule.removesuffix(" missing")].isna()
    met = pd.Series(True, table.index, "boolean")
    for clause in rule.split(" and "):
        if clause.endswith(" is known"):
            met &= table[clause.removesuffix(" is known")].notna()
            continue
        column, found = table[re.search(r"\b[a-z]\w*", clause)[0]], re.fullmatch(r"\w+ (=|in) \{?(.*?)\}?", clause)
        holds = column.astype(str).isin(found[2].split(", ")) if found else table.eval(clause)
        met &= holds.astype("boolean").mask(column.isna())
    return met


def follow_summary(text, table):
    """Add up the printed points, and look the total up in the printed groups."""
    card, groups = text.split("\nPoints\n")[1].split(" Group ")
    rows = re.findall(r"^ +(\d+)  (.+?)(?:  \(interaction\))?$", card, re.MULTILINE)
    totals = sum(int(points) * follow_rule(rule, table).fillna(False).to_numpy(int) for points, rule in rows)
    return sum(totals >= int(start) for start in re.findall(r"^ +[1-9] +(\d+)", groups, re.MULTILINE))


def messy_table(n, seed, stretch=1):
    X, rng = patient_table(n, seed), np.random.default_rng(seed)
    stage = pd.Categorical.from_codes(rng.integers(3, size=n), ["low", "mid", "high"], ordered=True)
    return X.assign(age=(X["age"] - 55) * stretch + 55, stage=stage).mask(rng.random((n, 6)) < 0.05)


def noise(seed, kind):
    X, rng = patient_table(40 if kind == "small" else 400, seed), np.random.default_rng(seed + 99)
    if kind == "age drives competing events only":
        of_interest, censoring = rng.random(400) < 0.2, rng.uniform(20, 40, 400)
        times = rng.exponential(np.where(of_interest, 5, 8 * np.exp((55 - X["age"]) / 20)))
        return X, sg.to_outcome((times < censoring) * (2 - of_interest), np.minimum(times, censoring))
    if kind == "a site with short follow-up and early competing events":
        X, rng = patient_table(1200, seed)[["site", "age"]], np.random.default_rng(seed + 99)
        of_interest, odd = rng.random(1200) < 0.3, X["site"] == "a"
        times, censoring = rng.exponential(np.where(of_interest, 1, np.where(odd, 0.1, 3))), rng.uniform(0, 5 - 4 * odd)
        return X, sg.to_outcome((times < censoring) * (2 - of_interest), np.minimum(times, censoring))
    return X, outcome(np.full(len(X), 0.1), competing=0.2, follow_up=np.where(X["site"] == "a", 1.5, 10), seed=seed)


def random_table(seed):
    rng, n = np.random.default_rng(seed), [9, 14, 70, 140][seed % 4]
    columns = {"a": rng.integers(5, size=n), "b": rng.integers(3, size=n) / 7, "c": rng.choice(list("uvw"), n)}
    table = pd.DataFrame(columns | {"d": rng.random(n) < 0.5})
    return (
        table.assign(b=table["b"].mask(rng.random(n) < 0.2), c=table["c"].mask(rng.random(n) < 0.2))
        if seed % 3
        else table
    )


def family_of(table, max_conditions, min_size=1, generators=None):
    features, values = learn_covariates(table)
    family = search(
        lambda bins: scale(features, values, bins, {}), len(table), None, max_conditions, min_size, generators
    )
    nodes = family.balanced(min_size, 0)
    return family, nodes, [frozenset(np.flatnonzero(row)) for row in unpack(family.extents(nodes), len(table))]
