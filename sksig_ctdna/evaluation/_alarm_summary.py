"""From each patient's first alarm to the counts, shares and gains of the surveillance table."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .._core.parameters import check_probability
from .._core.types import Bools, Floats
from ..cohort import is_after
from ._alarms import PATIENT_COLUMNS
from ._thresholds import Errors, HeldOutRanks, resampling_errors

_GAIN_COLUMNS = "matched_sensitivity", "gain", "gain_lower", "gain_upper"
_SIDES = np.array([-1, 1])
_NO_ERRORS = Errors(*np.zeros((3, 1)))


def summarise_alarms(alarms: pd.DataFrame, confidence_level: float = 0.95) -> pd.DataFrame:
    """Turn `cross_validated_alarms` into `surveillance_table`."""
    summary = _Summary(alarms, check_probability("confidence_level", confidence_level))
    rows = {method: summary.row(method) | summary.gain_over(method) for method in summary.methods}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    table.attrs = alarms.attrs | {"unresolved_patients": int(np.sum(~summary.is_case & ~summary.is_event_free))}
    return table


class _Summary:
    """Works out the cells of the table."""

    def __init__(self, alarms: pd.DataFrame, confidence_level: float) -> None:
        self.methods = [name for name in alarms if name not in PATIENT_COLUMNS and "margin(" not in str(name)]
        self._is_locked = alarms.attrs.get("prefit", False)
        self._alarms = alarms.sort_values("repeat", kind="stable") if "repeat" in alarms else alarms
        self._n_repeats = alarms["repeat"].nunique() if "repeat" in alarms else 1
        self._z = float(ndtri((1 + confidence_level) / 2))
        self._resolved_until = self._column("resolved_until" if "resolved_until" in alarms else "duration")[0]
        self.is_case = self._column("event")[0] == 1
        self.is_event_free = ~self.is_case & ~np.isnan(self._resolved_until)

        self._ranks = {
            method: HeldOutRanks(self._column(f"margin({method})"), self.is_case, self.is_event_free)
            for method in self.methods
            if f"margin({method})" in alarms and self.is_case.any() and self.is_event_free.any()
        }
        self._errors = resampling_errors(self._ranks, self._n_repeats, int(self.is_event_free.sum()))

    def row(self, method: str) -> dict[str, float]:
        """Return the method's counts, shares and lead times."""
        times = self._column(method)
        alarmed = ~np.isnan(times)
        is_false = alarmed & self.is_event_free & ~is_after(times, self._resolved_until)
        found, false = self._count(alarmed & self.is_case), self._count(is_false)
        events, event_free = self.is_case.sum(), self.is_event_free.sum()
        row = {"events": events, "found": found, "event_free": event_free, "false_alarms": false}
        row["unresolved_alarms"] = self._count(alarmed & ~self.is_case & ~is_false)

        # First as observed, and then with each resampled threshold. A locked threshold has no such error.
        errors = _NO_ERRORS if self._is_locked else self._errors.get(method, _NO_ERRORS)
        true_positives = np.append(found, found + errors.found).clip(0, events)
        false_positives = np.append(false, false + errors.false_alarms).clip(0, event_free)
        right_and_wrong = {
            "sensitivity": (true_positives, events - true_positives),
            "specificity": (event_free - false_positives, false_positives),
            "ppv": (true_positives, false_positives),
            "npv": (event_free - false_positives, events - true_positives),
        }
        for name, counts in right_and_wrong.items():
            row |= dict(zip((name, f"{name}_lower", f"{name}_upper"), self._share(*counts), strict=True))
        quartiles = pd.Series((self._column("duration") - times)[:, self.is_case].ravel()).quantile([0.5, 0.25, 0.75])
        return row | dict(zip(("lead_time", "lead_time_q1", "lead_time_q3"), quartiles, strict=True))

    def gain_over(self, method: str) -> dict[str, float]:
        """Return the share of cases that the detector finds beyond the method's, at equal false alarms."""
        if method == "detector" or not {method, "detector"} <= self._ranks.keys():
            return dict.fromkeys(_GAIN_COLUMNS, np.nan)
        matched = self._ranks[method].found(self._ranks["detector"].observed_false_alarms)
        differences = np.mean(~np.isnan(self._column("detector")[:, self.is_case]), axis=0) - matched
        # Bonett and Price add one case that only the first method finds, and one that only the second does.
        adjusted, gain = np.append(differences, _SIDES), differences.mean()
        limits = adjusted.mean() + _SIDES * self._z * adjusted.std() / np.sqrt(len(adjusted))
        errors = -self._errors[method].matched / len(differences)
        lower, upper = self._widened(gain, limits, errors).clip(-1, 1)
        return dict(zip(_GAIN_COLUMNS, (matched.mean(), gain, lower, upper), strict=True))

    def _column(self, name: str) -> Floats:
        """Return repeats × patients."""
        values: Floats = self._alarms[name].to_numpy(float).reshape(self._n_repeats, -1)
        return values

    def _count(self, marked: Bools) -> float:
        """Return the mean number in a repeat, as a whole number if there is only one."""
        total = int(marked.sum())
        return total / self._n_repeats if self._n_repeats > 1 else total

    def _share(self, right: Floats, wrong: Floats) -> tuple[float, ...]:
        """Return the first share with Wilson's limits, widened by the spread of the other shares."""
        if not (n := right[0] + wrong[0]):
            return np.nan, np.nan, np.nan
        share, defined, z = right[0] / n, right + wrong > 0, self._z
        limits = (right[0] + z**2 / 2 + _SIDES * z * np.sqrt(n * share * (1 - share) + z**2 / 4)) / (n + z**2)
        return share, *self._widened(share, limits, right[defined] / (right + wrong)[defined] - share).clip(0, 1)

    def _widened(self, estimate: float, limits: Floats, errors: Floats) -> Floats:
        """Square and add the distance to each limit and z standard deviations of the errors (Newcombe, 1998)."""
        widened: Floats = estimate + _SIDES * np.hypot(limits - estimate, self._z * errors.std())
        return widened
