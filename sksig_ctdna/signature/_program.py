"""Which signature terms some features need, and the multiply-adds that turn those terms into the features.

Both work on the rows of a workspace, which has one column per patient.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from .._core.types import Array, Bools, Floats, Ints
from ._lanes import aligned_rows
from ._passes import plan_passes
from ._words import Polynomial, Word, all_words, lie_bracket, lyndon_words


@dataclass(frozen=True)
class Program:
    """What the kernel needs to compute some features of a path."""

    n_channels: int
    n_rows: int
    depth: int
    #: The terms that are carried along the path, in alphabetical order. They have the rows from 1 on.
    words: list[Word]
    #: The loops that extend them.
    passes: Array
    #: The row that holds each constant. Row 0 holds zero.
    constants: dict[float, int]
    #: Lines (target, base, left, right), each of which sets ``target = base + left * right``.
    finish: Ints
    outputs: Ints
    #: The letters that each feature depends on.
    letters: Sequence[Word]

    def workspace(self) -> Floats:
        """Return rows × lanes, with the constants filled in."""
        rows = aligned_rows(self.n_rows)
        rows[list(self.constants.values())] = np.array(list(self.constants))[:, None]
        return rows

    @cached_property
    def powers_of_time(self) -> dict[int, int]:
        """The length of the word of each feature that depends on time alone."""
        return {feature: len(word) for feature, word in enumerate(self.letters) if not any(word)}

    @cached_property
    def uses(self) -> Bools:
        """Features × channels: whether the feature depends on the channel."""
        return np.array([[channel in word for channel in range(self.n_channels)] for word in self.letters])


@lru_cache(maxsize=32)
def signature_program(n_channels: int, depth: int) -> Program:
    """Return the program for every word up to a depth."""
    builder, words = _Builder(n_channels), all_words(n_channels, depth)
    return builder.build([builder.term(word) for word in words], words)


def polynomial_program(n_channels: int, polynomials: Sequence[Polynomial]) -> Program:
    """Return the program for weighted sums of signature terms."""
    builder = _Builder(n_channels)
    outputs = [
        builder.weighted_sum((builder.term(word), weight) for word, weight in polynomial.items())
        for polynomial in polynomials
    ]
    return builder.build(outputs, [sum(polynomial, ()) for polynomial in polynomials])


@lru_cache(maxsize=32)
def log_signature_program(n_channels: int, depth: int) -> Program:
    """Return the program for the logarithm of the signature, in the Lyndon basis."""
    builder, words, outputs = _Builder(n_channels), lyndon_words(n_channels, depth), []
    # A Lyndon bracket expands into its own word and later ones, so the coordinates follow by substitution.
    earlier: dict[Word, list[tuple[int, float]]] = {word: [] for word in words}
    for word in words:
        series = [(builder.power(word, n), (-1) ** (n + 1) / n) for n in range(1, len(word) + 1)]
        outputs.append(builder.weighted_sum(series + earlier.pop(word)))
        for later, weight in lie_bracket(word).items():
            if later in earlier:
                earlier[later].append((outputs[-1], -weight))
    lie_bracket.cache_clear()
    return builder.build(outputs, words)


class _Builder:
    def __init__(self, n_channels: int) -> None:
        self.n_channels = n_channels
        self.n_rows = 1
        self.finish: list[tuple[int, ...]] = []
        self.constants: dict[float, int] = {0.0: 0}
        self.terms: dict[Word, int] = {}
        self.powers: dict[tuple[Word, int], int] = {}

    def new_row(self) -> int:
        self.n_rows += 1
        return self.n_rows - 1

    def constant(self, value: float) -> int:
        if value not in self.constants:
            self.constants[value] = self.new_row()
        return self.constants[value]

    def term(self, word: Word) -> int:
        """Return the row of a signature term. Its prefixes are needed to update it."""
        if word not in self.terms:
            if len(word) > 1:
                self.term(word[:-1])
            self.terms[word] = self.new_row()
        return self.terms[word]

    def power(self, word: Word, n: int) -> int:
        """Return the row that holds a word's coefficient in the n-th tensor power of (signature - 1)."""
        if n == 1:
            return self.term(word)
        if (word, n) not in self.powers:
            cuts = range(n - 1, len(word))
            self.powers[word, n] = self.dot([(self.power(word[:cut], n - 1), self.term(word[cut:])) for cut in cuts])
        return self.powers[word, n]

    def weighted_sum(self, weighted_rows: Iterable[tuple[int, float]]) -> int:
        (row, weight), *rest = pairs = list(weighted_rows)
        if weight == 1 and not rest:
            return row
        return self.dot([(row, self.constant(weight)) for row, weight in pairs])

    def dot(self, pairs: Sequence[tuple[int, int]]) -> int:
        total = self.new_row()
        self.finish += [(total, total if n else self.constant(0), *pair) for n, pair in enumerate(pairs)]
        return total

    def build(self, outputs: Sequence[int], letters: Sequence[Word]) -> Program:
        words = sorted(self.terms)
        # The terms move to the rows after zero's, in the order in which the kernel visits them.
        moved = np.argsort(list(dict.fromkeys([0, *(self.terms[word] for word in words), *range(self.n_rows)])))
        constants = {value: int(moved[row]) for value, row in self.constants.items()}
        finish = moved[np.array(self.finish, np.int64).reshape(-1, 4)].astype(np.uint32)
        shape = self.n_channels, self.n_rows, max(map(len, words))
        return Program(*shape, words, plan_passes(words), constants, finish, moved[outputs].astype(np.int64), letters)
