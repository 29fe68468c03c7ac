"""The signature coefficients that a detector tests."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._core.compilation import kernel
from .._core.types import Array, Bools, Floats, Ints
from ..cohort import Draws
from ..signature import Polynomial, Program, Word, check_size, levy_area, polynomial_program, run_program, without_gaps

LEVY = "levy"


@dataclass(frozen=True)
class Coefficients:
    """Coefficients that are computed together: they read the same markers, and all or none are linear."""

    #: "levy", or words in the letters 1 for time and k + 1 for the k-th of those markers.
    words: tuple[str, ...]

    @property
    def linear(self) -> bool:
        """Whether each is a weighted sum of the levels."""
        return _is_linear(self.words[0])

    def values(self, path: Draws) -> Floats:
        """Return patients × coefficients."""
        if not self.linear:
            return run_program(self._program, without_gaps(path)[0])
        changes = path.values[:, 0] - np.repeat(path.values[path.offsets[:-1], 0], path.lengths)
        return np.add.reduceat(self.weights(path) * changes, path.offsets[:-1], axis=1).T

    def weights(self, draws: Draws) -> Floats:
        """Return coefficients × rows: what each level is multiplied by in a linear coefficient."""
        weights, mean_powers = np.zeros((len(self.words), len(draws.times))), np.ones(self._densities.shape[1])
        _fill_linear_weights(self._densities, draws.offsets, draws.times, mean_powers, weights)
        return weights

    def spreads(self, draws: Draws) -> Floats:
        """Return patients × coefficients: the standard deviations if each level had noise of variance 1."""
        return np.sqrt(np.add.reduceat(self.weights(draws) ** 2, draws.offsets[:-1], axis=1).T)

    def informative(self, draws: Draws) -> Bools:
        """Return patients × coefficients: whether there are draws enough for the coefficient to vary."""
        measured: Array = draws.lengths
        if len(draws.markers) > 1:
            measured = np.min([draws.sum_by_patient(~np.isnan(values)) for values in draws.values.T], axis=0)
        return measured[:, None] >= np.array([2 + (word == LEVY) for word in self.words])

    def opposed(self, path: Draws) -> Bools:
        """Return patients × coefficients: whether a large value would be no sign of a rise.

        The Lévy area and the non-linear words are large for falling paths too, so they count only if every marker
        ends above its start.
        """
        two_sided = np.array([word == LEVY or not self.linear for word in self.words])
        levels = without_gaps(path)[0].values
        rose = levels[path.offsets[1:] - 1] > levels[path.offsets[:-1]] * (1 + 1e-12)
        return np.outer(two_sided, ~rose.all(axis=1)).T

    @cached_property
    def _polynomials(self) -> list[Polynomial]:
        return [levy_area(0, 1) if word == LEVY else {_letters(word): 1.0} for word in self.words]

    @cached_property
    def _program(self) -> Program:
        return polynomial_program(max(max(_letters(word)) for word in self.words) + 1, self._polynomials)

    @cached_property
    def _densities(self) -> Floats:
        """Coefficients × powers of t, for the polynomials k such that each coefficient is the integral of k(t) dC."""
        densities = np.zeros((len(self.words), max(len(word) for terms in self._polynomials for word in terms)))
        for density, terms in zip(densities, self._polynomials, strict=True):
            for word, weight in terms.items():
                before, after = word.index(1), len(word) - 1 - word.index(1)
                for power in range(after + 1):  # t^before (1 - t)^after / (before! after!)
                    share = (-1) ** power * math.comb(after, power) / math.factorial(before) / math.factorial(after)
                    density[before + power] += weight * share
        return densities


def grouped(words: Sequence[str]) -> list[tuple[list[int], Coefficients]]:
    """Split the words of one set of markers into the linear ones and the rest, each with their places."""
    kinds = ([place for place, word in enumerate(words) if _is_linear(word) == linear] for linear in (True, False))
    return [(places, Coefficients(tuple(words[place] for place in places))) for places in kinds if places]


def parse_coefficients(words: Any, markers: Sequence[str]) -> tuple[list[str], dict[tuple[int, ...], dict[int, str]]]:
    """Return the names of the coefficients and, for each set of markers, its words by their place among the names.

    Words that use only the letters 1 and 2 are tested on each marker in turn. Once any word has a higher letter,
    letter k + 1 means the k-th marker.
    """
    words = _checked_words(words, len(markers))
    literal = len(markers) == 1 or any(max(_letters(word)) > 1 for word in words)
    tests = [(word, shift) for shift in range(1 if literal else len(markers)) for word in words]
    by_markers: dict[tuple[int, ...], dict[int, str]] = defaultdict(dict)
    for column, (word, shift) in enumerate(tests):
        check_size("the length of a word in coefficients", len(_letters(word)), 2)
        used = sorted({0, *_letters(word)})
        local = word if word == LEVY else "".join(str(used.index(letter) + 1) for letter in _letters(word))
        by_markers[tuple(letter - 1 + shift for letter in used[1:])][column] = local
    return [word if literal else f"{markers[shift]}: {word}" for word, shift in tests], by_markers


def _letters(word: str) -> Word:
    return (0, 1) if word == LEVY else tuple(int(digit) - 1 for digit in word)


def _is_linear(word: str) -> bool:
    return sum(letter > 0 for letter in _letters(word)) == 1


def _checked_words(words: Any, n_markers: int) -> list[str]:
    words = [words] if isinstance(words, str) else words
    if not isinstance(words, Sequence | np.ndarray) or not all(isinstance(word, str) for word in words):
        raise TypeError(f"coefficients must be a list of words such as ['12', 'levy'], got {words!r}.")
    if not len(words) or len(set(words)) < len(words):
        raise ValueError(f"coefficients must list one or more different words, got {words!r}.")
    last = min(n_markers + 1, 9)
    for word in words:
        if word != LEVY and not re.fullmatch(f"1*[2-{last}][1-{last}]*", word):
            raise ValueError(
                f"coefficients has {word!r}. Each must be 'levy', or a word in the letters 1 (time) to {last} "
                "(the markers) with at least one marker in it."
            )
    return [str(word) for word in words]


@kernel
def _fill_linear_weights(densities: Floats, offsets: Ints, times: Floats, mean_powers: Floats, weights: Floats) -> None:
    for patient in range(len(offsets) - 1):
        first, last = offsets[patient], offsets[patient + 1] - 1
        end, span = 0.0, times[last] - times[first]
        for row in range(first, last):
            start, end = end, (times[row + 1] - times[first]) / span
            total = start_power = 1.0
            for power in range(1, len(mean_powers)):  # the mean of t^power over the segment
                start_power *= start
                total = total * end + start_power
                mean_powers[power] = total / (power + 1)
            for coefficient in range(len(densities)):
                mean = 0.0
                for power in range(len(mean_powers)):
                    mean += densities[coefficient, power] * mean_powers[power]
                weights[coefficient, row] -= mean
                weights[coefficient, row + 1] = mean
