"""Cox's model with a marker that changes at each draw."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_choice
from .._core.types import Bools, Floats
from ..cohort import (
    ROUNDING,
    Cohort,
    Draws,
    check_same_clock,
    precedes_end,
    read_outcome_of,
    show_some,
    trajectory_columns,
)
from ._curve import normal_quantile
from ._groups import read_strata
from ._hazard_ratios import cox_columns
from ._ratio_table import Design, ratio_table
from ._risk_table import CENSORED, OF_INTEREST, to_status
from ._undefined import require_events
from ._variables import Variable, as_frame, complete_cases, read_variable

TERMS = ("detected", "ever detected", "log level")


def time_varying_cox(
    y: Any,
    X: Any,
    *,
    term: str = "detected",
    strata: Any = None,
    event_of_interest: int = 1,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Estimate the hazard ratio of a marker as it was known at each moment of follow-up.

    A patient enters at their first draw after time zero. A draw on day t counts for events after t, until the next
    draw. Where durations are rounded, as to whole months, a draw that may have been on the last day does not count.
    Grouping patients from time zero by whether they were ever positive would use the future, and this does not.

    Parameters
    ----------
    y : outcome
        On the clock of the draws.
    X : DataFrame or Series
        One column of trajectories, beside any baseline covariates that `cox` takes. With several markers, each gets
        a row, and a patient enters once all have been measured.
    term : {"detected", "ever detected", "log level"}
        Whether the latest draw was positive; whether any draw since time zero was; or the natural logarithm of the
        latest level, in which a zero counts as half the marker's smallest positive level.
    strata : array-like, optional
    event_of_interest : int
    confidence_level : float

    Returns
    -------
    DataFrame
        The table of `cox`, with rows in the order of X's columns. A marker is ``missing`` in the patients who have no
        draw between time zero and the end of their follow-up.

    References
    ----------
    Andersen and Gill (1982). Cox's regression model for counting processes: a large sample study. Annals of
    Statistics 10:1100-1120.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("AABBCCDD"), "day": [30, 90] * 4, "ctdna": [0, 4, 0, 0, 2, 3, 0, 0]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="ctdna")
    >>> y = sg.to_outcome([1, 1, 0, 0], [120, 150, 200, 200])
    >>> sg.stats.time_varying_cox(y, X)["hazard_ratio"].round(2).to_dict()
    {'ctdna detected': 1.41}
    """
    check_choice("term", term, TERMS)
    quantile, table = normal_quantile(confidence_level), as_frame(X)
    if len(series := trajectory_columns(table)) != 1:
        raise ValueError(
            f"X needs one column of trajectories, and has {show_some(series) or 'none'}. Build it with "
            "to_trajectories, with a list as values for several markers, and add it with join_patients."
        )
    event, duration = read_outcome_of(table, y)
    status, strata_codes = to_status(event, event_of_interest), read_strata(strata, y, X, "X")
    draws = table[series[0]].array.draws
    check_same_clock(draws, event, duration)
    if term == "log level":
        Cohort(draws, table.index).require_non_negative("term='log level'")

    draws = _known_at_each_draw(draws.keep_rows((draws.times > 0) & precedes_end(draws, duration)), term)
    # A draw that differs from the time of another patient's event only by rounding error does not precede it.
    draws = replace(draws, times=draws.times * (1 + ROUNDING))
    covariates = {name: read_variable(column) for name, column in table.items() if name != series[0]}
    missing = {series[0]: draws.lengths == 0} | {name: np.isnan(found.values) for name, found in covariates.items()}
    draws = draws.keep_rows(complete_cases(missing)[draws.owners])
    owners, is_last = draws.owners, _last_rows(draws)
    status = np.where(is_last, status[owners], CENSORED)
    require_events("No hazard ratio exists", status, event_of_interest)

    variables, n_missing = [], []
    for name in table.columns:
        found = [covariates[name].take(owners)] if name in covariates else _markers(draws, term)
        variables += found
        n_missing += [int(missing[name].sum())] * len(found)
    design = Design.of(variables, n_missing, status == OF_INTEREST, is_last)
    stop = np.where(is_last, duration[owners], np.roll(draws.times, -1))
    strata_codes = None if strata_codes is None else strata_codes[owners]
    return ratio_table([cox_columns(design, status, stop, strata_codes, quantile, entry=draws.times)])


def _known_at_each_draw(draws: Draws, term: str) -> Draws:
    """Return the markers' terms after each visit that changes one, from the visit at which all have been measured."""
    levels, rows = draws.levels, np.arange(len(draws.times))[:, None]
    first_rows = draws.offsets[draws.owners][:, None]

    def latest(marked: Bools) -> Any:
        """Return the last row so far that is marked, which is another patient's if this one has none."""
        return np.maximum.accumulate(np.where(marked, rows, -1), axis=0)

    is_positive = draws.is_positive()
    measured = latest(~np.isnan(levels) | is_positive)
    if term == "ever detected":
        values = latest(is_positive) >= first_rows
    else:
        values = np.take_along_axis(is_positive if term == "detected" else _logarithms(levels), measured, axis=0)
    draws = draws.with_levels(values).keep_rows((measured >= first_rows).all(axis=1))
    is_news = (draws.ranks == 0) | (np.diff(draws.values, axis=0, prepend=0) != 0).any(axis=1)
    return draws.keep_rows(is_news)


def _logarithms(levels: Floats) -> Floats:
    smallest = np.where(levels > 0, levels, np.inf).min(axis=0, initial=np.finfo(float).max)
    return np.asarray(np.log(np.fmax(levels, smallest / 2)))


def _last_rows(draws: Draws) -> Bools:
    is_last = np.zeros(len(draws.times), bool)
    is_last[draws.offsets[1:][draws.lengths > 0] - 1] = True
    return is_last


def _markers(draws: Draws, term: str) -> list[Variable]:
    return [Variable(f"{marker} {term}", values) for marker, values in zip(draws.markers, draws.values.T, strict=True)]
