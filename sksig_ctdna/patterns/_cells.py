"""Each feature cut at all its bounds, and the additive terms that are functions of those cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from .._core.types import Bools, Floats, Ints
from ..cohort import Covariate, to_offsets
from .search import Condition, bounds_of


@dataclass(frozen=True)
class Cells:
    """A feature with k bounds has k + 1 cells, and after them one for its missing values.

    A term gives each cell of one feature a number, with mean 0 over the patients. A missing value gets that mean.
    """

    bounds: list[Floats]
    #: Of a nominal feature: the category in each cell.
    categories: list[Floats | None]
    #: Features × patients: each patient's cell within the feature.
    codes: Ints
    #: Terms × the cells of all features.
    terms: Any
    #: By term: its feature, and whether it is a trend or one of several steps. The rest mark a single category.
    owners: Ints
    is_trend: Bools
    is_step: Bools

    @classmethod
    def of(cls, features: Sequence[Covariate], values: Floats, n_bins: int, cut_points: Mapping[Any, Floats]) -> Self:
        """Cut features × patients."""
        all_bounds, codes, blocks, kinds = [], np.empty(values.shape, np.int32), [np.empty((0, 0))], []
        for place, (feature, column) in enumerate(zip(features, values, strict=True)):
            missing = np.isnan(column)
            known = column[~missing]
            bounds = _occupied(bounds_of(feature, known, n_bins, cut_points), known)
            codes[place] = np.searchsorted(bounds, column) + missing
            block, has_trend = _terms(np.bincount(codes[place, ~missing], minlength=1), feature.ordered)
            all_bounds.append(bounds)
            blocks.append(np.column_stack([block, np.zeros(len(block))]))
            kinds += [(place, has_trend and row == 0, has_trend and row > 0) for row in range(len(block))]
        owners, is_trend, is_step = np.array(kinds, np.int64).reshape(-1, 3).T
        categories = [None if f.ordered else np.unique(v[~np.isnan(v)]) for f, v in zip(features, values, strict=True)]
        return cls(
            all_bounds,
            categories,
            codes,
            sparse.csr_array(sparse.block_diag(blocks)),
            owners,
            is_trend > 0,
            is_step > 0,
        )

    @cached_property
    def offsets(self) -> Ints:
        """Where each feature's cells begin."""
        return to_offsets(np.array([len(bounds) + 2 for bounds in self.bounds], np.int64))

    @cached_property
    def members(self) -> Any:
        """Cells × patients: 1 where the patient is in the cell."""
        cells, n_patients = (self.codes + self.offsets[:-1, None]).T.ravel(), self.codes.shape[1]
        starts = np.arange(n_patients + 1) * len(self.codes)
        return sparse.csc_array((np.ones(len(cells), np.int32), cells, starts), (self.offsets[-1], n_patients))

    @cached_property
    def squared_terms(self) -> Any:
        """The squares of `terms`."""
        return self.terms.power(2)

    def counts(self, feature: int) -> Ints:
        """Return the patients in each of a feature's cells, without that for missing values."""
        return np.bincount(self.codes[feature])[: len(self.bounds[feature]) + 1]

    def by_cell(self, term: int) -> Floats:
        """Return a term's number for each cell of its feature."""
        owner, span = self.owners[term], slice(*self.terms.indptr[term : term + 2])
        numbers = np.zeros(len(self.bounds[owner]) + 2)
        numbers[self.terms.indices[span] - self.offsets[owner]] = self.terms.data[span]
        return numbers

    def clauses(self, feature: int) -> tuple[list[tuple[Condition, ...]], Floats]:
        """Return both sides of each of a feature's bounds or categories: their conditions, and sides × cells."""
        bounds, categories = self.bounds[feature].tolist(), self.categories[feature]
        sides: list[tuple[Condition, ...]]
        if categories is None:
            sides = [(Condition(feature, ">", bound),) for bound in bounds]
            sides += [(Condition(feature, "<=", bound),) for bound in bounds]
            one_of_each = np.array([*bounds, np.inf, np.nan])
        else:
            sides = [(Condition(feature, "!=", category),) for category in categories.tolist()]
            sides += [tuple(other for (other,) in sides if (other,) != side) for side in sides]
            one_of_each = np.append(categories, np.nan)
        return sides, np.array([np.all([c.holds(one_of_each) for c in side], axis=0) for side in sides], np.float64)

    def by_patient(self, term: int) -> Floats:
        """Return a term's number for each patient."""
        column: Floats = self.by_cell(term)[self.codes[self.owners[term]]]
        return column


def _occupied(bounds: Floats, known: Floats) -> Floats:
    """Drop the cut-points that would leave a cell empty."""
    return bounds[np.flatnonzero(np.bincount(np.searchsorted(bounds, known)))[:-1]]


def _terms(counts: Ints, ordered: bool) -> tuple[Floats, bool]:
    """Return terms × cells: a trend and a step at each bound, or else a mark for each category."""
    has_trend, shares = ordered and len(counts) > 2, counts / max(counts.sum(), 1)
    terms = np.eye(len(counts))[int(len(counts) <= 2) :]
    if has_trend:  # the mean normal score of each cell
        density = np.exp(-(ndtri(np.append(0, np.cumsum(counts)) / counts.sum()) ** 2) / 2) / np.sqrt(2 * np.pi)
        terms = np.vstack([-np.diff(density) / shares, np.triu(np.ones_like(terms))[1:]])
    return terms - (terms @ shares)[:, None], has_trend
