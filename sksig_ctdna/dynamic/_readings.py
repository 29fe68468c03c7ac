"""What a clinician can read off a patient's results, as features."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import all_or_nothing
from .._core.parameters import check_number
from .._core.types import Array, Bools, Floats
from ..cohort import Cohort, Draws, SeriesEstimator, is_after, refuse_dates


class ReadingsTransformer(TransformerMixin, SeriesEstimator):
    """Each marker's last level, whether it was detected, its baseline, and the fold change between the two.

    These make a scorecard that can be filled in by hand. Cut the cohort with `landmark` first. The baseline is the last
    level at or before time zero. The fold change needs a baseline above zero and a later draw. A reading that most
    training patients lack, or that is the same in all of them, is left out.

    Parameters
    ----------
    detected_above : float, or dict by marker
        A level above this counts as detected.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("aabb"), "day": [0, 60] * 2, "ctdna": [8, 2, 5, 0]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="ctdna")
    >>> sg.ReadingsTransformer().fit_transform(X)
       ctdna detected  last ctdna  baseline ctdna  ctdna fold change
    id
    a             yes         2.0             8.0               0.25
    b              no         0.0             5.0               0.00
    """

    def __init__(self, detected_above: Any = 0) -> None:
        self.detected_above = detected_above

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the markers, and which of their readings tell patients apart."""
        readings = self._readings(self._learn_input(X))
        is_useful = (readings.notna().mean() >= 0.5) & (readings.nunique() > 1)
        # With no draw after time zero, the baseline is the last level over again.
        self.readings_ = list(readings.columns[is_useful & ~readings.T.duplicated()])
        if not self.readings_:
            raise ValueError("The markers are the same in every patient, so there is nothing to read off.")
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Return a frame with a row for each patient."""
        return self._readings(self._check_input(X))[self.readings_]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the features in words."""
        check_is_fitted(self)
        return np.array(self.readings_, dtype=object)

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: the markers, and the readings that are given."""
        return super().get_state() | {"readings": self.readings_}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        super().set_state(state)
        self.readings_ = list(state["readings"])
        if unknown := set(self.readings_).difference(*map(_names, self.markers_)):
            raise ValueError(f"there is no reading {unknown.pop()!r}")
        return self

    def _readings(self, cohort: Cohort) -> pd.DataFrame:
        refuse_dates(cohort.draws)
        columns: dict[str, Any] = {}
        for place, marker in enumerate(self.markers_):
            limit = self.detected_above.get(marker, 0) if isinstance(self.detected_above, dict) else self.detected_above
            draws = cohort.draws.select([place]).without_empty_rows()
            later = is_after(draws.times, 0)
            baseline, latest = (_last(draws, draws.levels, among) for among in (~later, later))
            last = np.where(np.isnan(latest), baseline, latest)
            is_positive = draws.is_positive(check_number("detected_above", limit))
            codes = np.nan_to_num(_last(draws, is_positive, np.ones_like(later)), nan=-1).astype(np.int64)
            detected = pd.Categorical.from_codes(codes, ["no", "yes"])
            fold_change = latest / np.where(baseline > 0, baseline, np.nan)
            columns |= zip(_names(marker), (detected, last, baseline, fold_change), strict=True)
        return pd.DataFrame(columns, cohort.index)


def _names(marker: str) -> list[str]:
    return [f"{marker} detected", f"last {marker}", f"baseline {marker}", f"{marker} fold change"]


def _last(draws: Draws, values: Array, among: Bools) -> Floats:
    """Return each patient's last value of one marker among some rows, or NaN if they have none."""
    chosen = draws.keep_rows(among)
    return np.append(values[among, 0], np.nan)[np.where(chosen.lengths > 0, chosen.offsets[1:] - 1, -1)]
