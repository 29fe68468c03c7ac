"""A ridge Fine-Gray model that grows and shrinks a term at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._core.types import Floats
from ...stats import OF_INTEREST
from .._cells import Cells
from .._sample import Sample
from ..search import Condition

# In log-likelihood. One more Newton step follows, which leaves an error far below a point of the card.
_TOLERANCE = 0.05
# Of the strongest term's chi-squared: an effect about a fourteenth of its size.
_NEGLIGIBLE = 0.005
#: One over the prior variance of a log hazard ratio: about 0.3² for a category or for one standard deviation of a
#: trend, and 0.45² for a step, which is only taken where it is large.
RIDGE, STEP_RIDGE = 10.0, 5.0


@dataclass(frozen=True, eq=False)
class Term:
    """A column of the model, with mean 0."""

    column: Floats
    ridge: float
    features: tuple[int, ...]
    #: What it must add to chi-squared over and above any term, for having been the best of several.
    surcharge: float = 0.0
    #: Its place among the terms of the cells, or else the conjunction that it marks.
    place: int | None = None
    conditions: tuple[Condition, ...] = ()
    p_adjusted: float | None = None


@dataclass(frozen=True)
class Model:
    """A fit to patients in canonical order."""

    sample: Sample
    terms: tuple[Term, ...]
    design: Floats
    effects: Floats
    information: Floats

    @classmethod
    def empty(cls, sample: Sample) -> Self:
        """Return the model in which all patients are alike."""
        return cls(sample, (), np.empty((0, len(sample))), np.empty(0), np.empty((0, 0)))

    def plus(self, *terms: Term) -> Self:
        """Refit with more terms."""
        return self._refit((*self.terms, *terms), np.append(self.effects, np.zeros(len(terms)))) if terms else self

    def without(self, place: int) -> Self:
        """Refit without one term."""
        return self._refit(self.terms[:place] + self.terms[place + 1 :], np.delete(self.effects, place))

    @cached_property
    def expected(self) -> Floats:
        """The events that the model expects of each patient."""
        return self.sample.fine_gray.expected(self.effects @ self.design)

    @property
    def ridges(self) -> Floats:
        """The penalty of each term."""
        return np.array([term.ridge for term in self.terms])

    @cached_property
    def wald(self) -> Floats:
        """Each term's chi-squared, given the others."""
        return np.asarray(self.effects**2 / np.diag(np.linalg.inv(self.information)))

    @property
    def negligible(self) -> float:
        """The chi-squared below which a further term would get no whole point, however significant."""
        return _NEGLIGIBLE * float(self.wald.max(initial=0))

    @cached_property
    def likelihood(self) -> float:
        """The penalised log-likelihood."""
        return self.sample.fine_gray.evaluate(self.design, self.effects)[0] - float(self.ridges @ self.effects**2) / 2

    @cached_property
    def score_parts(self) -> Floats:
        """Patients × columns, whose sums give the score test of any further term x.

        The score is Σ x × column 0. Its variance is Σ x² × column 1, less the squares of Σ x × each later column.
        """
        design, expected = np.vstack([np.ones(len(self.sample)), self.design]), self.expected
        weighted = design * expected
        root = np.linalg.cholesky(weighted @ design.T + np.diag(np.append(1e-9, self.ridges)))
        residuals = (self.sample.status == OF_INTEREST) - expected
        return np.column_stack([residuals, expected, weighted.T @ np.linalg.inv(root).T])

    def joint_score_test(self, columns: Floats) -> tuple[float, Floats]:
        """Return the chi-squared that all of columns × patients would add together, and that each would alone."""
        sums, products = columns @ self.score_parts, (columns * self.expected) @ columns.T
        joint = sums[:, 0] @ np.linalg.lstsq(products - sums[:, 2:] @ sums[:, 2:].T, sums[:, 0], 1e-9)[0]
        return float(joint), score_tests(sums, products.diagonal(), 1e-9)

    def score_tests(self, cells: Cells, ridges: Floats | float) -> Floats:
        """Return the chi-squared that each term of the cells would add."""
        sums = cells.members @ self.score_parts
        return score_tests(cells.terms @ sums, cells.squared_terms @ sums[:, 1], ridges)

    def _refit(self, terms: tuple[Term, ...], start: Floats) -> Self:
        design, ridges = np.array([term.column for term in terms]), np.array([term.ridge for term in terms])
        return type(self)(self.sample, terms, design, *self.sample.fine_gray.fit(design, ridges, start, _TOLERANCE))


def score_tests(sums: Floats, squared_sums: Floats, ridges: Floats | float) -> Floats:
    """Return the chi-squared of further terms, from the sums that `Model.score_parts` describes."""
    variances = np.maximum(squared_sums - np.einsum("ij,ij->i", sums[:, 2:], sums[:, 2:]), 0)
    # Rounded, so that rounding error does not choose between equals.
    return np.asarray(np.round(sums[:, 0] ** 2 / (variances + ridges), 6))


def centred(marks: Floats) -> Floats:
    """Return a term's column, in which an unknown mark is neutral."""
    return np.nan_to_num(marks - np.nanmean(marks))
