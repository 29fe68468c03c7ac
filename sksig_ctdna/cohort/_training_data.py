"""What an estimator remembers of the series that it was fitted on, and the checks of later series against that."""

import unicodedata
import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ._clock import UNIT_GAP
from ._columns import show_some
from ._conversion import UNNAMED, Cohort
from ._draws import Draws

#: The 5th, 50th and 95th percentiles of some positive numbers.
Range = tuple[float, float, float]

# Enough for three percentiles, at a cost that does not grow with the cohort.
SAMPLED_PATIENTS, SAMPLED_DRAWS = 320, 16
# Fewer patients than this may all be truly extreme.
FEWEST_PATIENTS = 5
# Disease stretches the top of the range, while a unit moves all of it: by 100 for percent, and 1,000 for a prefix.
# This leaves a factor of 4 for the sampling error of a small cohort's percentiles.
WHOLE_RANGE_SHIFT = 25


@dataclass(frozen=True)
class TrainingData:
    """A summary of the series seen in `fit`. It holds no ids and no draws."""

    markers: tuple[str, ...]
    #: One for each marker, None where it was not declared.
    units: tuple[str | None, ...]
    #: "days", or None for plain numbers.
    time_unit: str | None
    has_exposure: bool
    n_patients: int
    #: The number of columns, if X was a plain 2-D array.
    array_width: int | None
    #: For each marker, the range of its levels above zero. None if too few patients had any.
    level_ranges: tuple[Range | None, ...]
    #: The range of the time from one draw to the next.
    spacing_range: Range | None

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Summarise a cohort."""
        draws = cohort.draws
        declared = draws.markers, draws.units, draws.time_unit, draws.has_exposure
        return cls(*declared, len(draws), cohort.width, *_ranges(draws))

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        markers = zip(self.markers, self.units, self.level_ranges, strict=True)
        return {
            "markers": [{"name": name, "unit": unit, "level_range": levels} for name, unit, levels in markers],
            "time_unit": self.time_unit,
            "has_exposure": self.has_exposure,
            "n_patients": self.n_patients,
            "array_width": self.array_width,
            "spacing_range": self.spacing_range,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        markers = state["markers"]
        return cls(
            markers=tuple(str(marker["name"]) for marker in markers),
            units=tuple(marker["unit"] and str(marker["unit"]) for marker in markers),
            time_unit=state["time_unit"] and str(state["time_unit"]),
            has_exposure=bool(state["has_exposure"]),
            n_patients=int(state["n_patients"]),
            array_width=state["array_width"] and int(state["array_width"]),
            level_ranges=tuple(_stored_range(marker["level_range"]) for marker in markers),
            spacing_range=_stored_range(state["spacing_range"]),
        )

    def conform(self, cohort: Cohort, estimator: str) -> Cohort:
        """Return the cohort with its markers in the order of `fit`, unless it is declared to be something else."""
        markers = cohort.draws.markers
        if cohort.width and self.array_width and cohort.width != self.array_width:
            raise ValueError(
                f"X has {cohort.width} features, but {estimator} is expecting {self.array_width} features as input. "
                "For another schedule, mark missed draws with NaN, or pass as_trajectories(X)."
            )
        if cohort.draws.has_exposure != self.has_exposure:
            was, now = ("with", "none") if self.has_exposure else ("without", "one")
            raise ValueError(
                f"{estimator} was fitted {was} an exposure, but {show_some(markers)} of patient "
                f"{show_some(cohort.index)} has {now}, so the levels are in different units. "
                "Pass the same exposure to to_trajectories both times."
            )
        is_unnamed = len(markers) == len(self.markers) == 1 and UNNAMED in markers + self.markers
        if markers != self.markers and not is_unnamed:
            if sorted(markers) != sorted(self.markers):
                raise ValueError(
                    f"X has the markers {show_some(markers)}, but {estimator} was fitted on {show_some(self.markers)}."
                )
            cohort = replace(cohort, draws=cohort.draws.select([markers.index(name) for name in self.markers]))
        for marker, fitted, given in zip(self.markers, self.units, cohort.draws.units, strict=True):
            if fitted and given and _spelling(fitted) != _spelling(given):
                raise ValueError(
                    f"{marker!r} is in {given!r}, but {estimator} was fitted on it in {fitted!r}. "
                    "Convert the column to that unit."
                )
        return cohort

    def question_scale(self, draws: Draws, estimator: str) -> None:
        """Warn if the levels or the times of a conforming cohort are plainly in another unit."""
        level_ranges, spacing_range = _ranges(draws)
        for marker, unit, fitted, given in zip(self.markers, self.units, self.level_ranges, level_ranges, strict=True):
            if fitted and given and _is_rescaled(fitted, given, WHOLE_RANGE_SHIFT):
                warnings.warn(
                    f"{marker!r} seems to be in another unit than {estimator} was fitted on: most levels above zero "
                    f"are {_span(given)}, and in fit they were {_span(fitted)}{f' {unit}' if unit else ''}. "
                    "If so the results are wrong: convert the column.",
                    stacklevel=4,
                )
        fitted, given = self.spacing_range, spacing_range
        if fitted and given and not (self.time_unit and draws.time_unit) and _is_rescaled(fitted, given, UNIT_GAP):
            warnings.warn(
                f"The times seem to be in another unit than {estimator} was fitted on: most draws are {_span(given)} "
                f"apart, and in fit they were {_span(fitted)} apart. If so the results are wrong: say what the times "
                "count with to_trajectories(time_unit=...), here and in fit.",
                stacklevel=4,
            )


def _stored_range(percentiles: list[float] | None) -> Range | None:
    if percentiles is None:
        return None
    low, median, high = map(float, percentiles)
    return low, median, high


def _ranges(draws: Draws) -> tuple[tuple[Range | None, ...], Range | None]:
    if len(draws) < FEWEST_PATIENTS:
        return (None,) * len(draws.markers), None
    patients = np.linspace(0, len(draws) - 1, min(len(draws), SAMPLED_PATIENTS)).astype(np.int64)
    sample = draws.take(patients, at_most=SAMPLED_DRAWS)
    columns = np.vstack([sample.levels.T, np.diff(sample.times, prepend=0) * (sample.ranks > 0)])
    positive = columns > 0
    n_patients = np.logical_or.reduceat(positive, sample.offsets[:-1], axis=1).sum(axis=1)
    places = (positive.sum(axis=1)[:, None] * [0.05, 0.5, 0.95]).astype(np.int64)
    percentiles = np.take_along_axis(np.sort(np.where(positive, columns, np.inf)), places, axis=1).tolist()
    *levels, gaps = (
        tuple(row) if n >= FEWEST_PATIENTS else None for row, n in zip(percentiles, n_patients, strict=True)
    )
    return tuple(levels), gaps


def _is_rescaled(fitted: Range, given: Range, factor: float) -> bool:
    """Whether the whole range has moved by `factor`, or by the least gap between units and clear of the old range."""
    lower, upper = sorted((fitted, given), key=lambda percentiles: percentiles[1])
    shift = min(new / old for old, new in zip(lower, upper, strict=True))
    return shift > factor or (shift > UNIT_GAP and upper[0] > lower[2])


def _span(percentiles: Range) -> str:
    return f"{percentiles[0]:.3g} to {percentiles[2]:.3g}"


def _spelling(unit: str) -> str:
    """Make "µg / mL" and "ug/ml" alike."""
    return "".join(unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").split())
