"""Simulated serial ctDNA counts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_flags, check_integer, check_number, check_positive, make_rng
from .._core.types import Array, Floats, Ints, Seed
from ..cohort import Draws, to_outcome, to_series
from ._shedding import MAX_CELLS, Shedding

KINDS = ("benign", "benign then malignant", "malignant")
#: Patients × draws.
MAX_DRAWS = 100_000_000

# A tumour comes to clinical notice at about this many cells, a few centimetres across.
_NOTICED_CELLS = 1e10
# Per day, of death from other causes at age 65. It doubles every eight years.
_OTHER_DEATHS = 0.02 / 365


def make_ctdna(
    n_patients: int = 1000,
    *,
    proportions: tuple[float, float, float] = (0.7, 0.3, 0.0),
    n_draws: int | tuple[int, int] = 7,
    spacing: float | tuple[float, float] = 300,
    level: float | tuple[float, float] = (20, 400),
    lesion_size: int = 10_000_000,
    birth_rate: Any = 0.14,
    death_rate: Any = 0.136,
    shedding_probability: float = 1.4e-4,
    half_life: float = 30 / 1440,
    depth_sd: float = 0.0,
    cv: float = 0.0,
    equal_start: bool = True,
    covariates: bool = False,
    outcome: bool = False,
    return_truth: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Simulate counts of DNA fragments in the blood of patients with and without a growing tumour.

    Benign shedding is an immigration-death process at equilibrium. A tumour is a branching birth-death process whose
    dying cells shed. Time is in days. The default rates are those of Avanzini and others (2020), as Vaucher and
    Chrétien use them.

    Parameters
    ----------
    n_patients : int
    proportions : three floats
        Of patients who are benign, who get a tumour at a random time during follow-up, and who have one at the start.
    n_draws : int, or (fewest, most)
    spacing : float, or (shortest, longest)
        A range makes the schedule random.
    level : float, or (lowest, highest)
        The mean benign count. A range is sampled on the log scale.
    lesion_size : int
        The cells that a tumour starts with. From one cell, most die out.
    birth_rate, death_rate : float or list
        Per cell. Each patient draws one value from a list.
    shedding_probability : float
        That a dying cell releases a fragment into the blood.
    half_life : float
        Of a fragment.
    depth_sd : float
        The standard deviation of log sequencing depth. If it is above zero, the trajectories carry an exposure.
    cv : float
        Biological noise from draw to draw, as a coefficient of variation.
    equal_start : bool
        Lower the benign level of those who start with a tumour, so that the first draw does not give them away.
    covariates : bool
        Make X a frame of ``age``, ``sex``, ``smoker`` and ``ctdna``. Smokers get twice the odds of a tumour.
    outcome : bool
        Make y an outcome, and end each series at its time. Event 1 is the tumour coming to clinical notice, and
        event 2 is death from another cause, which depends on age.
    return_truth : bool
        Also return a frame of each patient's ``kind``, ``onset``, ``growth_rate``, benign ``level`` and, at the last
        planned draw, tumour ``cells``.
    random_state : int, RandomState, Generator or None

    Returns
    -------
    X : Series of trajectories, or DataFrame
    y : array
        1 for a patient with a living tumour at the last draw and 0 for the rest, unless `outcome` is set.
    truth : DataFrame, if `return_truth`

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(200, n_draws=(4, 8), spacing=(120, 480), cv=0.2, random_state=0)
    >>> len(X), int(y.sum())
    (200, 60)
    """
    n, rng = check_integer("n_patients", n_patients, 1), make_rng(random_state)
    check_flags(equal_start=equal_start, covariates=covariates, outcome=outcome, return_truth=return_truth)
    check_integer("lesion_size", lesion_size, 1, int(MAX_CELLS))
    days, lengths = _schedule(n, n_draws, spacing, rng)
    model = _model(n, birth_rate, death_rate, shedding_probability, half_life, rng)
    end, kinds = days[np.arange(n), lengths - 1], _kinds(n, proportions, rng)
    onset = np.choose(kinds, [np.inf, rng.uniform(0.1, 0.85, n) * end, 0])
    lowest, highest = _range("level", level, _check_level)
    levels = lowest * (highest / lowest) ** rng.random(n)

    at_start = np.where(kinds == 2, lesion_size * model.fragments_per_cell(), 0)
    if equal_start and (at_start > levels).any():
        raise ValueError(
            f"A lesion_size of {lesion_size:,} sheds {at_start.max():.0f} fragments, more than the lowest level. "
            "Raise level, lower lesion_size, or pass equal_start=False."
        )
    levels -= at_start * equal_start
    tumour, tumour_means, cells = _tumour_fragments(model, days, onset, lesion_size, at_start, rng)
    fragments = _benign_fragments(model, days, levels, rng) + tumour
    counts, depths = _assay(fragments, levels[:, None] + tumour_means, depth_sd, cv, rng)

    ids = pd.RangeIndex(n, name="patient")
    truth = {"kind": np.array(KINDS)[kinds], "onset": np.where(kinds > 0, onset, np.nan)}
    truth |= {"growth_rate": np.where(kinds > 0, model.birth - model.death, np.nan), "level": levels, "cells": cells}
    patients = _covariates(kinds > 0, rng).set_axis(ids)
    y = _outcome(cells, model, onset, end, patients["age"].to_numpy(), rng) if outcome else (cells > 0).astype(int)
    drawn = (np.arange(days.shape[1]) < lengths[:, None]) & (days <= (y["duration"] if outcome else end)[:, None])
    draws = Draws(np.arange(0, days.size + 1, days.shape[1]), days.ravel(), counts.reshape(-1, 1), ("ctdna",))
    draws = replace(draws, time_unit="days")
    if depths is not None:
        draws = replace(draws, exposure=depths.reshape(-1, 1), has_exposure=True)
    X = to_series(draws.keep_rows(drawn.ravel()), ids, "ctdna")
    result = patients.assign(ctdna=X) if covariates else X, y
    return (*result, pd.DataFrame(truth, index=ids)) if return_truth else result


def _check_level(name: str, value: Any) -> float:
    return check_number(name, value, 0, MAX_CELLS, ends="(]")


def _range(name: str, value: Any, check: Callable[[str, Any], float]) -> tuple[Any, Any]:
    ends = [check(name, end) for end in np.ravel(value)]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise ValueError(f"{name} must be one number, or a pair from low to high; got {value!r}.")
    return ends[0], ends[-1]


def _model(n: int, birth: Any, death: Any, probability: float, half_life: float, rng: np.random.Generator) -> Shedding:
    rates: list[Array] = [
        rng.choice([check_number(name, rate, 0, 100) for rate in np.ravel(choices)], n)
        for name, choices in (("birth_rate", birth), ("death_rate", death))
    ]
    probability = check_number("shedding_probability", probability, 0, 1)
    model = Shedding(rates[0], rates[1], probability, check_positive("half_life", half_life))
    if (model.death - model.birth >= model.clearance).any():
        raise ValueError("death_rate is so far above birth_rate that the tumour would vanish faster than its DNA.")
    return model


def _schedule(n: int, n_draws: Any, spacing: Any, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Return patients × draws of days, and how many of them each patient has. The last real day fills the rest."""
    fewest, most = _range("n_draws", n_draws, lambda name, value: check_integer(name, value, 1))
    if n * most > MAX_DRAWS:
        raise ValueError(f"n_patients × n_draws is {n * most:,}, over the limit of {MAX_DRAWS:,}.")
    lengths, gaps = (
        rng.integers(fewest, most + 1, n),
        rng.uniform(*_range("spacing", spacing, check_positive), (n, most)),
    )
    gaps[:, 0] = 0
    return np.cumsum(gaps * (np.arange(most) < lengths[:, None]), axis=1), lengths


def _kinds(n: int, proportions: Any, rng: np.random.Generator) -> Ints:
    shares = [check_number("proportions", share, 0, 1) for share in np.ravel(proportions)]
    if len(shares) != len(KINDS) or abs(sum(shares) - 1) > 1e-6:
        raise ValueError(f"proportions must be three shares that add up to 1, got {proportions!r}.")
    return rng.permutation(np.searchsorted(np.cumsum(shares)[:-1] * n, np.arange(n) + 0.5))


def _benign_fragments(model: Shedding, days: Floats, levels: Floats, rng: np.random.Generator) -> Ints:
    columns: list[Ints] = [rng.poisson(levels)]
    for gaps in np.diff(days).T:
        columns.append(model.turn_over(columns[-1], levels * (1 - model.remaining(gaps)), gaps, rng))
    return np.column_stack(columns)


def _tumour_fragments(
    model: Shedding, days: Floats, onset: Floats, lesion_size: int, at_start: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats, Ints]:
    """Return patients × draws of fragments and of their means given the tumour, and the cells at the last draw."""
    seeded = np.flatnonzero(np.isfinite(onset))
    model = replace(model, birth=model.birth[seeded], death=model.death[seeded])
    fragments, means, cells = np.zeros(days.shape, np.int64), np.zeros(days.shape), np.zeros(len(days), np.int64)
    cells[seeded], means[:, 0], fragments[:, 0] = lesion_size, at_start, rng.poisson(at_start)
    for draw, gaps in enumerate(np.diff(np.maximum(days[seeded], onset[seeded, None])).T, 1):
        cells[seeded], shed = model.advance(cells[seeded], gaps, rng)
        means[seeded, draw] = means[seeded, draw - 1] * model.remaining(gaps) + shed
        fragments[seeded, draw] = model.turn_over(fragments[seeded, draw - 1], shed, gaps, rng)
    return fragments, means, cells


def _assay(
    fragments: Ints, means: Floats, depth_sd: float, cv: float, rng: np.random.Generator
) -> tuple[Array, Floats | None]:
    """Return the counts at each draw's depth and biological state, and the depths if they vary.

    A Poisson count is rescaled exactly: thinned for a factor below 1, and topped up for one above.
    """
    check_number("depth_sd", depth_sd, 0, 3)
    if not (check_number("cv", cv, 0, 10) or depth_sd):
        return fragments, None
    depths = rng.lognormal(0, depth_sd, fragments.shape)
    factors = depths * (rng.gamma(cv**-2, cv**2, fragments.shape) if cv else 1)
    counts = rng.binomial(fragments, np.minimum(factors, 1)) + rng.poisson(means * np.maximum(factors - 1, 0))
    return counts, depths if depth_sd else None


def _covariates(has_tumour: Array, rng: np.random.Generator) -> pd.DataFrame:
    n = len(has_tumour)
    sex = pd.Categorical.from_codes(rng.integers(2, size=n), ["f", "m"])
    smoker = rng.random(n) < np.where(has_tumour, 0.4, 0.25)
    return pd.DataFrame({"age": rng.normal(65, 8, n).round(), "sex": sex, "smoker": smoker})


def _outcome(cells: Ints, model: Shedding, onset: Floats, end: Floats, age: Floats, rng: np.random.Generator) -> Array:
    """Follow each tumour's growth curve to the size at which it is noticed. Follow-up outlasts the draws."""
    n, rate = len(cells), model.birth - model.death
    growing = (cells > 0) & (rate > 0)
    to_go = np.log(_NOTICED_CELLS / np.maximum(cells, 1)) + rng.normal(0, 1, n)
    noticed = np.where(growing, np.maximum(end + to_go / np.where(growing, rate, 1), onset), np.inf)
    other_death = rng.exponential(1 / (_OTHER_DEATHS * 2 ** ((age - 65) / 8)))
    times = np.column_stack([end + rng.uniform(365, 1825, n), noticed, other_death])
    return to_outcome(times.argmin(axis=1), times.min(axis=1), censored=0)
