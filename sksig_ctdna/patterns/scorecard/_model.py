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


@dataclass(frozen=True, eq=False)
class Term:
    """A column of the model, with mean 0."""

    column: Floats
    features: tuple[int, ...]
    #: Its place among the terms of the cells, or else the conjunction that it marks.
    place: int | None = None
    conditions: tuple[Condition, ...] = ()
    p_adjusted: float | None = None

    @classmethod
    def of(cls, cells: Cells, place: int) -> Self:
        """Return a trend, a step or a category."""
        return cls(cells.by_patient(place), (int(cells.owners[place]),), place)


@dataclass(frozen=True)
class Model:
    """A fit to patients in canonical order."""

    sample: Sample
    #: One over the prior variance of each log hazard ratio. A trend's is per standard deviation.
    ridge: float
    terms: tuple[Term, ...]
    design: Floats
    effects: Floats
    information: Floats

    @classmethod
    def empty(cls, sample: Sample, ridge: float) -> Self:
        """Return the model in which all patients are alike."""
        return cls(sample, ridge, (), np.empty((0, len(sample))), np.empty(0), np.empty((0, 0)))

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

    @cached_property
    def residuals(self) -> Floats:
        """Each patient's observed less expected events."""
        return np.asarray((self.sample.status == OF_INTEREST) - self.expected)

    @cached_property
    def wald(self) -> Floats:
        """Each term's chi-squared, given the others."""
        return np.asarray(self.effects**2 / np.diag(np.linalg.inv(self.information)))

    @cached_property
    def score_parts(self) -> Floats:
        """Patients × columns, whose sums give the score test of any further term x.

        The score is Σ x × column 0. Its variance is Σ x² × column 1, less the squares of Σ x × each later column.
        """
        design = np.vstack([np.ones(len(self.sample)), self.design])
        weighted, ridges = design * self.expected, np.append(1e-9, np.full(len(self.terms), self.ridge))
        root = np.linalg.cholesky(weighted @ design.T + np.diag(ridges))
        return np.column_stack([self.residuals, self.expected, weighted.T @ np.linalg.inv(root).T])

    def gains_of_cells(self, cells: Cells) -> Floats:
        """Return the chi-squared that each term of the cells would add."""
        sums = cells.members @ self.score_parts
        return score_tests(cells.terms @ sums, cells.squared_terms @ sums[:, 1], self.ridge)

    def gains_of_columns(self, columns: Floats) -> Floats:
        """Return the chi-squared that each of columns × patients would add."""
        return score_tests(columns @ self.score_parts, columns**2 @ self.expected, self.ridge)

    def _refit(self, terms: tuple[Term, ...], start: Floats) -> Self:
        design, ridges = np.array([term.column for term in terms]), np.full(len(terms), self.ridge)
        effects, information = self.sample.fine_gray.fit(design, ridges, start, _TOLERANCE)
        return type(self)(self.sample, self.ridge, terms, design, effects, information)


def score_tests(sums: Floats, squared_sums: Floats, ridge: float) -> Floats:
    """Return the chi-squared of further terms, from the sums that `Model.score_parts` describes."""
    variances = np.maximum(squared_sums - np.einsum("ij,ij->i", sums[:, 2:], sums[:, 2:]), 0)
    # Rounded, so that rounding error does not choose between equals.
    return np.asarray(np.round(sums[:, 0] ** 2 / (variances + ridge), 6))
