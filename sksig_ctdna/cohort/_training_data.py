"""What an estimator remembers of the series that it was fitted on, and the checks of later series against that."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._core.messages import argument
from .._core.types import Floats
from ._columns import show_some
from ._conversion import UNNAMED, Cohort
from ._draws import Draws
from ._units import FEWEST_PATIENTS, LEVELS, TIMES, Range, stored_range, usual_range, warn_if_rescaled

# Enough for three percentiles, at a cost that does not grow with the cohort.
SAMPLED_PATIENTS, SAMPLED_DRAWS = 320, 16


@dataclass(frozen=True)
class TrainingData:
    """A summary of the series seen in `fit`. It holds no ids and no draws."""

    markers: tuple[str, ...]
    #: One for each marker, None where it was not declared.
    units: tuple[str | None, ...]
    #: "days", or None for plain numbers.
    time_unit: str | None
    #: For each marker, whether it came with an exposure.
    exposed: tuple[bool, ...]
    n_patients: int
    #: The number of columns, if X was a plain 2-D array.
    array_width: int | None
    #: For each marker, the range of its levels above zero. None if too few patients had any.
    level_ranges: tuple[Range | None, ...]
    #: The range of the time from one draw to the next.
    spacing_range: Range | None

    @property
    def has_exposure(self) -> bool:
        """Whether any marker came with an exposure."""
        return any(self.exposed)

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Summarise a cohort."""
        draws = cohort.draws
        declared = draws.markers, draws.units, draws.time_unit, draws.exposed
        return cls(*declared, len(draws), cohort.width, *_ranges(draws))

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        markers = zip(self.markers, self.units, self.exposed, self.level_ranges, strict=True)
        return {
            "markers": [
                {"name": name, "unit": unit, "has_exposure": exposed, "level_range": levels}
                for name, unit, exposed, levels in markers
            ],
            "time_unit": self.time_unit,
            "n_patients": self.n_patients,
            "array_width": self.array_width,
            "spacing_range": self.spacing_range,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        if not (markers := state["markers"]):
            raise ValueError("it has no markers")
        return cls(
            markers=tuple(str(marker["name"]) for marker in markers),
            units=tuple(marker["unit"] and str(marker["unit"]) for marker in markers),
            time_unit=state["time_unit"] and str(state["time_unit"]),
            exposed=tuple(bool(marker["has_exposure"]) for marker in markers),
            n_patients=int(state["n_patients"]),
            array_width=state["array_width"] and int(state["array_width"]),
            level_ranges=tuple(stored_range(marker["level_range"]) for marker in markers),
            spacing_range=stored_range(state["spacing_range"]),
        )

    def conform(self, cohort: Cohort, estimator: str) -> Cohort:
        """Return the cohort with its markers in the order of `fit`, unless it is declared to be something else."""
        markers = cohort.draws.markers
        if cohort.width and self.array_width and cohort.width != self.array_width:
            raise ValueError(
                f"X has {cohort.width} features, but {estimator} is expecting {self.array_width} features as input. "
                "For another schedule, mark missed draws with NaN, or pass as_trajectories(X)."
            )
        is_unnamed = len(markers) == len(self.markers) == 1 and UNNAMED in markers + self.markers
        if markers != self.markers and not is_unnamed:
            if sorted(markers) != sorted(self.markers):
                raise ValueError(
                    f"X has the markers {show_some(markers)}, but {estimator} was fitted on {show_some(self.markers)}."
                )
            cohort = replace(cohort, draws=cohort.draws.select([markers.index(name) for name in self.markers]))
        for marker, fitted, given in zip(self.markers, self.exposed, cohort.draws.exposed, strict=True):
            if fitted != given:
                was, now = ("with", "none") if fitted else ("without", "one")
                raise ValueError(
                    f"{estimator} was fitted {was} an exposure, but {marker!r} of patient {show_some(cohort.index)} "
                    f"has {now}, so the levels are in different units. Give the same "
                    + argument("exposure", of="to_trajectories")
                    + " both times."
                )
        for marker, fitted_in, given_in in zip(self.markers, self.units, cohort.draws.units, strict=True):
            if fitted_in and given_in and _spelling(fitted_in) != _spelling(given_in):
                raise ValueError(
                    f"{marker!r} is in {given_in!r}, but {estimator} was fitted on it in {fitted_in!r}. "
                    "Convert the column to that unit."
                )
        return cohort

    def question_scale(self, draws: Draws) -> None:
        """Warn if the levels or the times of a conforming cohort are plainly in another unit."""
        level_ranges, spacing_range = _ranges(draws)
        for marker, fitted, given in zip(self.markers, self.level_ranges, level_ranges, strict=True):
            warn_if_rescaled(f"The marker {marker!r}", fitted, given, LEVELS, "convert the column.")
        if not (self.time_unit and draws.time_unit):
            advice = (
                "say what the times count with " + argument("time_unit", of="to_trajectories") + ", here and in fit."
            )
            warn_if_rescaled("The time between draws", self.spacing_range, spacing_range, TIMES, advice)


def _ranges(draws: Draws) -> tuple[tuple[Range | None, ...], Range | None]:
    """Return the range of each marker's levels above zero, and that of the time between draws."""
    if len(draws) < FEWEST_PATIENTS:
        return (None,) * len(draws.markers), None
    patients = np.linspace(0, len(draws) - 1, min(len(draws), SAMPLED_PATIENTS)).astype(np.int64)
    sample = draws.take(patients, at_most=SAMPLED_DRAWS)

    def range_of(numbers: Floats) -> Range | None:
        n_patients = np.count_nonzero(sample.sum_by_patient(numbers > 0))
        return usual_range(numbers[numbers > 0]) if n_patients >= FEWEST_PATIENTS else None

    gaps = np.diff(sample.times, prepend=0) * (sample.ranks > 0)
    return tuple(map(range_of, sample.levels.T)), range_of(gaps)


def _spelling(unit: str) -> str:
    """Make "µg / mL" and "ug/ml" alike."""
    return "".join(unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").split())
