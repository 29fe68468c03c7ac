"""The detector and the grouper against the baselines, on simulated and real cohorts."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

from .cohorts import real_cohort
from .detection import assay
from .measure import print_table


def marked(comparison):
    """Return the scores by estimator, with an arrow where the difference from the reference has p < 0.05."""
    return {
        row.estimator: f"{row.score:.3f}" + (" ↑" if row.difference > 0 else " ↓") * (row.pvalue < 0.05)
        for row in comparison.summary.itertuples()
    }


def detection(data):
    cohorts = {"Poisson": assay(1000, 0.3, 0), "Overdispersed": assay(1000, 0.3, 0, cv=0.3, lesion_size=10**8)}
    for name in ("pbcseq", "evidence", "caret_psa", "spectrum_ca125", "msk") if data else ("pbcseq",):
        X, y, cause = real_cohort(data, name)
        cohorts[name] = sg.before_event(X, y, event_of_interest=cause)
    estimators = {"detector": sg.SkellamNullDetector(), "detector, rise alone": sg.SkellamNullDetector(basepoint=False)}
    estimators |= ev.detection_baselines()
    estimators["no marker, boosting on signatures"] = ev.without_marker(estimators["boosting on signatures"])
    scoring = ev.sensitivity_scorer()
    return pd.DataFrame(
        {name: marked(ev.compare(estimators, X, y, scoring=scoring)) for name, (X, y) in cohorts.items()}
    )


def stopping_at_the_event(rng, schedule, rise, n=300):
    """Return series that end with the event or with follow-up, and their labels. Without a rise they are noise."""
    event, last = 100 + rng.exponential(1500, n), rng.uniform(700, 1800, n)
    end, rows = np.minimum(event, last), []
    for patient, usual in enumerate(rng.lognormal(2, 0.5, n)):
        gaps = rng.integers(30, rng.integers(60, 200), 60) if schedule == "irregular" else np.full(60, 90)
        days = 30 + np.cumsum(gaps) - gaps[0]
        if schedule == "monthly before the event" and event[patient] < last[patient]:
            days = np.union1d(days, np.arange(max(end[patient] - 180, 30), end[patient], 30).round())
        days = days[days < end[patient]]
        levels = usual * (1 + rise * np.exp((days - event[patient]) / 90)) * rng.lognormal(0, 0.3, len(days))
        rows += zip([patient] * len(days), days, levels, strict=True)
    X = sg.to_trajectories(pd.DataFrame(rows, columns=["id", "day", "level"]), patient="id", time="day", values="level")
    return sg.before_event(X, sg.to_outcome((event < last) * 1, end))


def matching(n_cohorts=10):
    """Yield the mean AUC of two learners on noise, without and with matching, and on a real rise."""
    rng, baselines = np.random.default_rng(0), ev.detection_baselines()
    learners = {name: baselines[name] for name in ("logistic on summaries", "boosting on signatures")}
    for schedule in ("quarterly", "irregular", "monthly before the event"):
        cells = []
        for rise, match in ((0, False), (0, True), (10, True)):
            options = {"scoring": "roc_auc", "cv": 3, "n_repeats": 1, "match_follow_up": match}
            cohorts = (stopping_at_the_event(rng, schedule, rise) for _ in range(n_cohorts))
            aucs = np.mean([ev.compare(learners, X, y, **options).summary["score"] for X, y in cohorts], axis=0)
            cells.append(" / ".join(f"{auc:.2f}" for auc in aucs))
        yield schedule, *cells


def risk(data):
    cohorts = {"Planted groups": (*sg.datasets.make_competing_risks(random_state=0), 1)}
    cohorts["pbcseq"] = (*sg.landmark(*sg.datasets.load_pbcseq(), 730), 2)
    for name in ("mgus2", "pbc", "melanoma", "rotterdam", "follic", "hd") if data else ():
        table = pd.read_csv(data / "cohorts" / f"{name}.csv")
        cohorts[name] = table.iloc[:, 2:], sg.to_outcome(table["event"], table["time"]), 1
    results = {}
    for name, (X, y, cause) in cohorts.items():
        grouper = sg.PatternRiskGrouper(event_of_interest=cause, progress=False, random_state=0)
        if name == "pbcseq":
            features = make_column_transformer(
                (sg.LogSignatureTransformer(basepoint=True), "labs"), remainder="passthrough"
            )
            grouper = make_pipeline(features.set_output(transform="pandas"), grouper)
        estimators = {"grouper": grouper} | ev.risk_baselines(event_of_interest=cause)
        results[name] = marked(ev.compare(estimators, X, y, scoring=ev.concordance_scorer(weighted=False)))
    return pd.DataFrame(results).T


def run(arguments):
    if arguments.data is None:
        print("\nWithout --data, the real cohorts other than pbcseq are left out.")
    print_table(
        "AUC of two learners", ["Schedule", "Noise, not matched", "Noise, matched", "A rise, matched"], matching()
    )
    for title, measure in (("Sensitivity at 95% specificity", detection), ("Concordance", risk)):
        table = measure(arguments.data)
        print_table(title, ["", *table.columns], table.itertuples())
