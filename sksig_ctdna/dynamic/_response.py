"""Molecular response: the change of a marker from baseline to a window on treatment."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from .._core.parameters import check_flags, check_number, check_probability
from .._core.types import Bools, Floats, Ints
from ..cohort import ROUNDING, Draws, is_after, read_span, show_some
from ._windows import in_window, one_marker, read_window

RESPONSES = "cleared", "decreased", "not decreased", "not evaluable"


def molecular_response(
    X: Any,
    window: tuple[float, float],
    *,
    baseline: float = 0,
    threshold: float = 0.5,
    marker: str | None = None,
    above: float = 0,
    counts: bool | None = None,
    cv: float = 0,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Return each patient's change from baseline to a window on treatment, with an interval and a category.

    A response is known only at the end of the window. To relate it to an outcome, first `landmark` the cohort there.

    Parameters
    ----------
    X : trajectories, or a frame that holds one column of them
    window : (start, end)
        The last draw in it, ends included, is the one on treatment.
    baseline : float
        The last draw at or before this time is the baseline.
    threshold : float
        The least fall, as a share of the baseline, that counts as "decreased".
    marker : str, optional
        Needed if X has several.
    above : float
        A draw counts as detected if its level is above this, as in `marker_status`.
    counts : bool, optional
        Whether the values count molecules. By default they do only if the marker has an exposure.
    cv : float
        The assay's coefficient of variation, beyond that of counting. Values that are not counts get an interval only
        from this.
    confidence_level : float

    Returns
    -------
    DataFrame
        A row for every patient. ``response`` is "cleared" (nothing detected), "decreased", "not decreased" or
        "not evaluable", for which ``reason`` says why; a warning and ``attrs["not_evaluable"]`` count those.
        ``change`` is relative, so that −1 is clearance, and lies between ``lower`` and ``upper``. ``conclusive`` says
        whether that whole interval is on one side of the threshold. The last columns give the two draws. A
        positive call with no level lies below every measured level, so it gives a response but no ``change``.

    Notes
    -----
    Given the sum of two Poisson counts, the second is binomial. Its Clopper-Pearson interval gives an exact one for
    the ratio of the levels (Przyborowski and Wilenski, 1940), so a zero at a low depth is not taken for proof.

    References
    ----------
    Przyborowski and Wilenski (1940). Homogeneity of results in testing samples from Poisson series. Biometrika 31.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("aabbcc"), "day": [0, 60] * 3, "count": [80, 0, 80, 30, 2, 0]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="count")
    >>> sg.molecular_response(X, window=(42, 70), counts=True)[["response", "change", "upper", "conclusive"]].round(2)
         response  change  upper  conclusive
    id
    a     cleared   -1.00  -0.95        True
    b   decreased   -0.62  -0.42       False
    c     cleared   -1.00   4.32       False
    """
    baseline, cv = read_span("baseline", baseline), check_number("cv", cv, 0)
    start, end = read_window("window", window)
    check_number("the start of window", start, baseline)
    largest_ratio = 1 - check_probability("threshold", threshold) + ROUNDING  # an exact fall to it counts
    check_probability("confidence_level", confidence_level)
    cohort = one_marker(X, marker)
    draws = cohort.draws
    if (negative := draws.values < 0).any():
        cohort.refuse_values(negative, "a relative change needs levels that are not negative.")
    counts = draws.has_exposure if counts is None else counts
    check_flags(counts=counts)

    # Each array has the baseline in its first row, and the draw on treatment in its second.
    on_treatment = is_after(draws.times, baseline)
    rows = np.array([_last_row(draws, ~on_treatment), _last_row(draws, on_treatment & in_window(draws, start, end))])
    times, values, exposure = (np.append(v, np.nan)[rows] for v in (draws.times, draws.values, draws.exposure_or_ones))
    detected = np.append(draws.is_positive(check_number("above", above, 0)), False)[rows]
    levels = values / exposure
    reasons = {
        "no baseline draw": rows[0] < 0,
        "not detected at baseline": ~detected[0],
        "no draw in the window": rows[1] < 0,
    }
    reason = np.select(list(reasons.values()), list(reasons), "")
    ratio = levels[1] / np.where((reason == "") & (levels[0] > 0), levels[0], np.nan)
    response = np.select(
        [reason != "", ~detected[1], ratio <= largest_ratio], ["not evaluable", "cleared", "decreased"], "not decreased"
    )
    ratio = np.where(detected[1] & (levels[1] == 0), np.nan, ratio)
    lower, upper = _limits(ratio, values if counts else None, exposure, cv, confidence_level)
    columns = {
        "response": pd.Categorical(response, RESPONSES),
        "change": ratio - 1,
        "lower": lower - 1,
        "upper": upper - 1,
        "conclusive": (upper <= largest_ratio) | (lower > largest_ratio),
        "reason": reason,
        "baseline_time": times[0],
        "baseline_level": levels[0],
        "time": times[1],
        "level": levels[1],
    }
    return _with_not_evaluable_counted(pd.DataFrame(columns, cohort.index))


def _last_row(draws: Draws, eligible: Bools) -> Ints:
    """Return each patient's last eligible row, or −1."""
    rows = np.full(len(draws), -1)
    np.maximum.at(rows, draws.owners[eligible], np.flatnonzero(eligible))
    return rows


def _limits(ratio: Floats, counts: Floats | None, exposure: Floats, cv: float, confidence_level: float) -> Floats:
    """Return the ratio's two limits. The noise of counting and that of the assay add as squares on the log scale."""
    tail, limits = (1 - confidence_level) / 2, np.array([ratio, ratio])
    assay = -ndtri(tail) * np.sqrt(2 * np.log1p(cv**2))
    if counts is None:  # how much a zero hides depends on a detection limit that is not known
        return np.where((cv > 0) & (ratio > 0), limits * np.exp([[-assay], [assay]]), np.nan)
    before, after = np.where(np.isnan(ratio), np.nan, counts)
    share = np.array(
        [np.where(after == 0, 0, betaincinv(after, before + 1, tail)), betaincinv(after + 1, before, 1 - tail)]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        limits = share / (1 - share) * exposure[0] / exposure[1]
        counting = np.log(limits / ratio)
        widening = np.where(ratio == 0, assay, np.hypot(counting, assay) - np.abs(counting))
    widened: Floats = limits * np.exp(widening * [[-1], [1]])
    return widened


def _with_not_evaluable_counted(table: pd.DataFrame) -> pd.DataFrame:
    left = table["reason"][table["reason"] != ""]
    table.attrs["not_evaluable"] = tally = left.value_counts().to_dict()
    if tally:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in tally.items())
        message = f"{len(left):,} of {len(table):,} patients are not evaluable ({reasons}): {show_some(left.index)}."
        warnings.warn(message, stacklevel=3)
    return table
