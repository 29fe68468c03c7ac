"""What the Displays of a validation share."""

from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes

from .._core.words import interval, score
from ..evaluation import Validation, validate
from ._display import BLUE, Display, plain


class ValidationDisplay(Display):
    """One table of a `Validation`, as a figure."""

    def __init__(self, validation: Validation) -> None:
        self.validation = validation

    @classmethod
    def from_validation(cls, validation: Validation, *, ax: Axes | None = None) -> Self:
        """Plot a result of `validate`."""
        return cls(validation).plot(ax)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, cv: Any = "prefit", ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot a fitted estimator's performance on new patients, or with `cv` cross-validate it. See `validate`."""
        return cls(validate(estimator, X, y, cv=cv, **options)).plot(ax)

    @property
    def _within(self) -> str:
        return plain(f"within {self.validation.horizon:g} {self.validation.time_unit or ''}".strip())

    @property
    def _time_label(self) -> str:
        return plain(f"Time ahead ({self.validation.time_unit or 'unit of the durations'})")

    @property
    def _model_label(self) -> str:
        return f"model ({100 * self.validation.confidence_level:g}% CI)"

    def _title(self, ax: Axes, *measures: str) -> None:
        lines = [f"{name}: {interval(self.validation.summary.loc[name], score)}" for name in measures]
        ax.set_title("\n".join(lines), loc="left", fontsize="medium")

    def _band(self, ax: Axes, table: pd.DataFrame, **style: Any) -> None:
        """Draw a table's first column against its index, between its limits."""
        ax.fill_between(table.index, table["lower"], table["upper"], color=BLUE, alpha=0.2, linewidth=0)
        ax.plot(table.index, table.iloc[:, 0], color=BLUE, label=self._model_label, **style)
