"""Cumulative incidence by group."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from ..cohort import at_own_landmark, check_same_patients, index_of, read_outcome
from ..evaluation import final_step, own_setting
from ..patterns import PatternRiskGrouper, outcomes_in
from ..stats import CumulativeIncidence, UndefinedTestError, gray_test, incidence_by_group, to_status
from ._curves import CurvesDisplay, read_curve_groups

_OPTIMISTIC = "Optimistic: these patients defined the groups"


class CumulativeIncidenceDisplay(CurvesDisplay):
    """A curve per group, with a pointwise 95% band and a table of the numbers at risk.

    The numbers at risk stand under the ticks of the time axis, and follow any later change to it.

    Parameters
    ----------
    curves : dict of CumulativeIncidence, by label
    event_of_interest : int
    event_name : str, optional
        Such as "relapse", for the vertical axis.
    time_unit : str, optional
        That of the outcome's durations, such as "days", for the horizontal axis.
    times : array-like, optional
        Where to put the ticks and the numbers at risk.
    pvalue : float, optional
        Of Gray's test.
    note : str
        Shown above the curves.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> list(sg.plot.CumulativeIncidenceDisplay.from_groups(y, X["sex"], event_of_interest=2).curves)
    ['f', 'm']
    """

    def __init__(
        self,
        curves: Mapping[Any, CumulativeIncidence],
        *,
        event_of_interest: int = 1,
        event_name: str | None = None,
        time_unit: str | None = None,
        times: Any = None,
        pvalue: float | None = None,
        note: str = "",
    ) -> None:
        self.curves = curves
        self.event_of_interest = event_of_interest
        self.event_name = event_name
        self.time_unit = time_unit
        self.times = times
        self.pvalue = pvalue
        self.note = note

    @classmethod
    def from_groups(
        cls,
        y: Any,
        group: Any,
        *,
        event_of_interest: int = 1,
        event_name: str | None = None,
        time_unit: str | None = None,
        times: Any = None,
        test: bool = True,
        note: str = "",
        ax: Axes | None = None,
    ) -> Self:
        """Plot an outcome by any grouping, of at most 12 groups, with Gray's p-value.

        That is valid only for groups that were defined without these patients' outcomes. Otherwise pass ``test=False``.
        """
        (event, duration), (codes, by_label) = read_outcome(y), read_curve_groups(group, y)
        by_code = incidence_by_group(to_status(event, event_of_interest), duration, codes)
        curves = {label: by_code[code] for label, code in by_label.items()}
        labels: dict[str, Any] = {"event_name": event_name, "time_unit": time_unit, "times": times, "note": note}
        display = cls(curves, event_of_interest=event_of_interest, **labels)
        if test:
            with suppress(UndefinedTestError):
                display.pvalue = gray_test(y, codes, event_of_interest=event_of_interest).pvalue
        return display.plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        y: Any = None,
        *,
        new_patients: bool = False,
        event_name: str | None = None,
        time_unit: str | None = None,
        times: Any = None,
        note: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the groups of a fitted grouper, or of a pipeline or search that ends in one.

        Without X and y it shows the patients of `groups_`: under `holdout`, the held-out ones.
        Gray's p-value is shown only for those, or where `new_patients` says that X had no part in the fit.
        """
        check_same_patients(index_of(X), y)
        X, y = (X, y) if y is None else at_own_landmark(estimator, X, y)
        step, features = final_step(estimator, X)
        labels: dict[str, Any] = {"event_name": event_name, "time_unit": time_unit, "times": times}
        labels["event_of_interest"] = own_setting(estimator, "event_of_interest", None, 1)
        caveat = "" if new_patients else "Optimistic if these patients defined the groups"
        if not isinstance(step, PatternRiskGrouper):
            groups = np.char.add("Group ", np.asarray(estimator.predict(X)).astype(str))
            return cls.from_groups(y, groups, test=new_patients, note=caveat if note is None else note, ax=ax, **labels)

        check_is_fitted(step)
        outcomes = step.result_.outcomes if X is None else outcomes_in(step, features, y)
        is_valid = (X is None or new_patients) and not outcomes.optimistic
        if outcomes.optimistic:
            caveat = _OPTIMISTIC
        elif X is None:
            caveat = f"{outcomes.patients.sum():,} held-out patients"
        pvalues = outcomes.tests()["pvalue"].head(1).dropna().tolist() if is_valid else []
        curves = {f"Group {group}": curve for group, curve in enumerate(outcomes.curves) if curve}
        return cls(curves, pvalue=min(pvalues, default=None), note=caveat if note is None else note, **labels).plot(ax)

    def _draw(self, ax: Axes) -> None:
        event = self.event_name or f"event {self.event_of_interest}"
        self._draw_curves(ax, f"Cumulative incidence of {event}", "Gray's test", "upper left")
        ax.set_ylim(0, min(ax.get_ylim()[1], 1.02))
