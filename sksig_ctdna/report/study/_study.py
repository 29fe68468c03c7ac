"""A study's cohort and settings, and the running of its parts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._core.types import Array
from ...cohort import Draws
from ...dynamic import split_table
from .._document import Section


@dataclass(frozen=True, eq=False)
class Study:
    """What every part of a study is given. Times are on the clock of the draws."""

    #: One column of trajectories, beside any covariates.
    X: pd.DataFrame
    y: Array
    event_of_interest: int
    event_name: str
    #: Is told of each step as it starts.
    progress: Callable[[str], None]
    alpha: float = 0.05
    #: None leaves these two to the data.
    horizon: float | None = None
    landmark: float | None = None
    detected_above: float = 0
    folds: int = 5
    #: Of the folds, in comparisons.
    repeats: int = 3
    seed: int = 0
    n_jobs: int | None = None

    @property
    def series(self) -> pd.Series:
        """The column of trajectories."""
        return split_table(self.X)[0]

    @property
    def covariates(self) -> pd.DataFrame:
        """The other columns."""
        return split_table(self.X)[1]

    @property
    def draws(self) -> Draws:
        """The draws of all patients."""
        draws: Draws = self.series.array.draws
        return draws

    @property
    def cross_validation(self) -> dict[str, Any]:
        """The arguments that every cross-validation takes."""
        return {"cv": self.folds, "random_state": self.seed, "n_jobs": self.n_jobs}


def run_parts(study: Study, parts: Mapping[str, Callable[[Study, str], Section]]) -> Iterator[Section]:
    """Yield each part under its title or, if an estimator refuses the data, the reason."""
    for title, part in parts.items():
        try:
            yield part(study, title)
        except ValueError as refusal:
            yield Section(title, [f"This part was left out. {refusal}"])
