"""What the three signature transformers share: path options, limits and backends."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import all_or_nothing
from .._core.parameters import check_choice, check_flags, check_integer, check_positive
from .._core.types import Array, Floats
from ._iisignature import apply_to_paths, import_iisignature
from ._kernel import run_program
from ._log_scale import LogScaleTransformer
from ._names import Namer
from ._paths import without_gaps
from ._program import Program

MAX_DEPTH = 14
#: Enough for eight markers at depth 6.
MAX_TERMS = 600_000
#: Patients × features: 4 GB of output.
MAX_CELLS = 500_000_000
_MOST_THREADS = 1024
_BACKENDS = "numba", "iisignature"


class PathTransformer(LogScaleTransformer):
    """Turns each patient's draws into a path with time as its first channel, and the path into features."""

    depth: int

    def __init__(
        self,
        depth: int = 2,
        *,
        basepoint: bool = False,
        log: bool = False,
        floor: Any = None,
        scale_time: bool = True,
        backend: str = "numba",
        n_jobs: int | None = None,
    ) -> None:
        self.depth = depth
        self.basepoint = basepoint
        self.log = log
        self.floor = floor
        self.scale_time = scale_time
        self.backend = backend
        self.n_jobs = n_jobs

    @abstractmethod
    def _program(self, n_channels: int) -> Program:
        """Return the program that computes the features."""

    @abstractmethod
    def _reference(self, iisignature: Any, n_channels: int) -> Callable[[Floats], Floats]:
        """Return the function of a stack of paths that computes the features with iisignature."""

    @abstractmethod
    def _names(self, namer: Namer, n_channels: int) -> list[str]:
        """Return the names of the features."""

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the markers, and learn the floor of the log scale if it is needed.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes
        y : ignored

        Returns
        -------
        self
        """
        check_flags(basepoint=self.basepoint, log=self.log, scale_time=self.scale_time)
        check_choice("backend", self.backend, _BACKENDS)
        cohort = self._learn_input(X)
        self._checked_program()
        self._n_threads()
        self._learn_scale(cohort, None if self.floor is None else self._given_floors())
        if self.floor is not None and not self.log:
            raise ValueError("floor belongs to the log scale. Pass log=True, or leave floor out.")
        self._exact_time = True
        return self

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: the markers, their floors, and whether the terms of time alone are exact."""
        return super().get_state() | {"exact_time": self._exact_time}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        check_choice("backend", self.backend, _BACKENDS)
        self._exact_time = bool(state["exact_time"])
        return super().set_state(state)

    def transform(self, X: Any) -> Any:
        """Compute the features.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes

        Returns
        -------
        array of shape (patients, features)
            NaN where a feature needs a marker that was never measured for the patient. A ``pd-multiindex``
            panel gives a frame indexed by patient.
        """
        cohort, program = self._check_input(X), self._checked_program()
        n_patients, n_features = len(cohort.draws), len(program.outputs)
        if n_patients * n_features > MAX_CELLS:
            raise ValueError(
                f"{n_patients:,} patients × {n_features:,} features is over the limit of {MAX_CELLS:,} values. "
                "Lower depth, or transform the patients in batches."
            )
        draws, unmeasured = without_gaps(self._scaled(cohort))
        options = {"basepoint": self.basepoint, "scale_time": self.scale_time}
        if self.backend == "numba":
            features = run_program(program, draws, **options, n_threads=self._n_threads())
        else:
            function = self._reference(import_iisignature(), len(self.markers_) + 1)
            features = apply_to_paths(function, draws, n_features, **options)
        if self.scale_time and self._exact_time:
            # These are constants. Their rounding error depends on the schedule, and a tree would split on it.
            has_span = draws.lengths > 1
            for column, power in program.powers_of_time.items():
                features[:, column] = has_span / math.factorial(power)
        if unmeasured is not None:
            features[unmeasured @ program.uses[:, 1:].T] = np.nan
        return self._by_patient(features, cohort, X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the features in words.

        Parameters
        ----------
        input_features : ignored
            The names come from the markers.

        Returns
        -------
        array of str
        """
        check_is_fitted(self)
        markers = [f"log {marker}" if self.log else marker for marker in self.markers_]
        return np.array(self._names(Namer(markers, self.basepoint, self.scale_time), len(markers) + 1), dtype=object)

    def _checked_program(self) -> Program:
        n_channels = len(self.markers_) + 1
        check_size("depth", self.depth, n_channels)
        return self._program(n_channels)

    def _n_threads(self) -> int:
        if self.n_jobs is None:
            return 1
        if check_integer("n_jobs", self.n_jobs, -_MOST_THREADS, _MOST_THREADS) == 0:
            raise ValueError("n_jobs must not be 0. Use 1 for one thread, or -1 for all.")
        return self.n_jobs if self.n_jobs > 0 else max(int(cpu_count()) + 1 + self.n_jobs, 1)

    def _given_floors(self) -> Floats:
        if not isinstance(self.floor, dict):
            return np.full(len(self.markers_), check_positive("floor", self.floor))
        return np.array([check_positive(f"floor[{marker!r}]", self.floor.get(marker)) for marker in self.markers_])


def check_size(name: str, depth: Any, n_channels: int) -> None:
    """Refuse a signature that is too large, before any of it is built."""
    terms = sum(n_channels**level for level in range(1, check_integer(name, depth, 1, MAX_DEPTH) + 1))
    if terms > MAX_TERMS:
        raise ValueError(
            f"{name}={depth} with {n_channels - 1} markers makes a signature of {terms:,} terms, over the limit of "
            f"{MAX_TERMS:,}. Lower {name}, or use fewer markers."
        )
