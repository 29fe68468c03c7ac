"""Observed coefficients against their null distribution."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from .._core.parameters import make_rng
from .._core.types import Floats, Seed
from ..detection import SkellamNullDetector, held_out, observed_and_null
from ..evaluation import final_step
from ._display import BLUE, RED, Display, choose, plain


class NullFitDisplay(Display):
    """A coefficient's values in some patients, beside values drawn from their null distribution.

    Pass benign patients. If the null fits, the two agree. A wider spread means that `pvalues` are too small.
    Calls are calibrated afterwards, and `FalseAlarmDisplay` checks those.

    Parameters
    ----------
    observed, null : array
    coefficient : str
    law : str
        The name of the null.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> display = sg.plot.NullFitDisplay.from_estimator(sg.SkellamNullDetector().fit(X, y), X[y == 0], coefficient="12")
    """

    def __init__(self, observed: Floats, null: Floats, *, coefficient: str, law: str) -> None:
        self.observed = observed
        self.null = null
        self.coefficient = coefficient
        self.law = law

    @classmethod
    def from_estimator(
        cls,
        detector: SkellamNullDetector,
        X: Any,
        *,
        coefficient: str | None = None,
        cv: int | str = "auto",
        random_state: Seed = 0,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one of a fitted detector's `coefficients_`, by default the first, for the benign patients X.

        A null fits the patients that it was learned from by construction. So if the detector has seen these, each
        fifth is checked against a clone fitted to the rest. Set `cv` to ``"prefit"`` or a number of folds to decide.
        """
        detector, X = final_step(detector, X)
        names, rng = detector.coefficients_, make_rng(random_state)
        place = choose("coefficient", coefficient, names)
        parts = [observed_and_null(fitted, part, rng) for fitted, part in held_out(detector, X, cv)]
        observed, null = (np.vstack(tables)[:, place] for tables in zip(*parts, strict=True))
        if np.isnan(observed).all():
            raise ValueError(f"No patient has draws enough for coefficient {names[place]!r}.")
        observed, null = observed[~np.isnan(observed)], null[~np.isnan(null)]
        return cls(observed, null, coefficient=names[place], law=detector.null_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        low, high = np.quantile(np.concatenate([self.null, self.observed]), [0.002, 0.998])
        width = (high - low) / np.clip(np.sqrt(len(self.observed)), 10, 40) or 1.0
        if not (self.null % 1).any():  # bins of whole numbers, or a lattice would look jagged
            low, width = np.floor(low) - 0.5, np.ceil(width)
        edges = np.arange(low, high + 1.5 * width, width)
        observed, null = (np.histogram(values, edges)[0] / len(values) / width for values in (self.observed, self.null))
        ax.stairs(observed, edges, fill=True, color=BLUE, alpha=0.45, label=f"observed ({len(self.observed):,})")
        ax.stairs(null, edges, color=RED, linewidth=1.5, label=f"{self.law} null")
        ax.set(xlabel=f"Coefficient {plain(self.coefficient)}, on the scale of the null", ylabel="Density")
        ax.margins(y=0.2)
        ax.legend(frameon=False, fontsize="small", loc="upper right")
