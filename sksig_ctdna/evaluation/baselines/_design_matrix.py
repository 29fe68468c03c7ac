"""From any table of patients to the numeric matrix that a regression baseline needs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..._core.types import Bools, Floats, Ints
from ...cohort import (
    Covariate,
    as_pandas,
    as_table,
    learn_covariates,
    read_covariates,
    refuse_leaks,
    require_columns,
    trajectory_columns,
)
from ...dynamic import NormalScores
from ._summaries import SummaryTransformer


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Reads columns as the package's own models do, so that a baseline sees the same information."""

    columns: list[Any]
    #: For each column of trajectories.
    summaries: dict[Any, SummaryTransformer]
    covariates: list[Covariate]
    #: For each summary and ordered covariate: its normal scores, or None if it had no values, and whether it had gaps.
    scores: list[NormalScores | None]
    has_gaps: Bools

    @classmethod
    def learn(cls, table: pd.DataFrame, event: Ints, duration: Floats) -> tuple[Self, Floats]:
        """Learn the categories and the scales. Return the matrix of these patients too."""
        summaries = {
            name: SummaryTransformer(log=not (table[name].array.draws.values < 0).any()).fit(table[name])
            for name in trajectory_columns(table)
        }
        covariates, values = learn_covariates(table.drop(columns=list(summaries)))
        refuse_leaks(covariates, values, event, duration)
        numbers = _numbers(table, summaries, covariates, values)
        scores = [NormalScores.of(known) if len(known := row[~np.isnan(row)]) else None for row in numbers]
        design = cls(list(table.columns), summaries, covariates, scores, np.asarray(np.isnan(numbers).any(axis=1)))
        return design, design._stack(numbers, values)

    def matrix(self, X: Any) -> Floats:
        """Return patients × features: normal scores, indicators of missing ones, and a column per category."""
        table = as_table(X := as_pandas(X))
        if not isinstance(X, pd.DataFrame | pd.Series):
            if table.shape[1] != len(self.columns):
                raise ValueError(
                    f"X has {table.shape[1]} features, but CauseSpecificModel is expecting {len(self.columns)} "
                    "features as input."
                )
            table.columns = self.columns
        require_columns(table, self.columns)
        values = read_covariates(self.covariates, table)
        return self._stack(_numbers(table, self.summaries, self.covariates, values), values)

    def _stack(self, numbers: Floats, values: Floats) -> Floats:
        rows = [np.zeros(numbers.shape[1])]  # so that a table of empty columns still has a feature
        rows += [np.nan_to_num(scores.apply(row)) for scores, row in zip(self.scores, numbers, strict=True) if scores]
        rows += list(np.isnan(numbers[self.has_gaps]))
        for covariate, row in zip(self.covariates, values, strict=True):
            if not covariate.ordered:
                rows += [row == place for place in range(len(covariate.categories or ()))]
        return np.column_stack(rows)


def _numbers(
    table: pd.DataFrame, summaries: dict[Any, SummaryTransformer], covariates: list[Covariate], values: Floats
) -> Floats:
    """Return the summaries of the trajectories and the ordered covariates, with a column for each patient."""
    ordered = values[np.array([covariate.ordered for covariate in covariates], bool)]
    return np.vstack([*(np.asarray(step.transform(table[name])).T for name, step in summaries.items()), ordered])
