"""The tensor algebra, written out as lists of multiply-adds that one small kernel can run.

An instruction (target, base, left, right) sets ``target = base + left * right`` on rows of a workspace, which has one
column per patient. Only the words that the outputs depend on get a row.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from .._core.types import Bools, Floats, Ints
from ._words import Polynomial, Word, all_words, is_lyndon, lie_bracket, lyndon_words, shuffle

Instruction = tuple[int, int, int, int]

# Up to this depth only Lyndon words are carried along the path, and the rest follow from the shuffle identity.
# Deeper, the shuffles grow too long, and lose digits.
_SHUFFLE_DEPTH = 4


class Program(NamedTuple):
    """What the kernel needs to compute some features of a path."""

    #: The value of each row at the outset. The first rows take the increments of the channels.
    initial: Floats
    #: Clears the signature for the next block of patients.
    start: Ints
    #: Extends the signature by one straight segment.
    step: Ints
    #: Turns the signature into the features.
    finish: Ints
    outputs: Ints
    #: Features × channels: whether the feature depends on the channel.
    uses: Bools


@lru_cache(maxsize=32)
def signature_program(n_channels: int, depth: int) -> Program:
    """Return the program for every word up to a depth."""
    builder, words = _Builder(n_channels), all_words(n_channels, depth)
    for word in lyndon_words(n_channels, depth) if depth <= _SHUFFLE_DEPTH else words:
        builder.term(word)
    return builder.build([builder.by_shuffle(word) for word in words], words)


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
        self.initial = [0.0] * n_channels
        self.finish: list[Instruction] = []
        self.constants: dict[float, int] = {}
        self.terms: dict[Word, int] = {}
        self.derived: dict[Word, int] = {}
        self.powers: dict[tuple[Word, int], int] = {}

    def new_row(self, value: float = 0.0) -> int:
        self.initial.append(value)
        return len(self.initial) - 1

    def constant(self, value: float) -> int:
        if value not in self.constants:
            self.constants[value] = self.new_row(value)
        return self.constants[value]

    def term(self, word: Word) -> int:
        """Return the row of a signature term. Its prefixes are needed to update it."""
        if word not in self.terms:
            if len(word) > 1:
                self.term(word[:-1])
            self.terms[word] = self.new_row()
        return self.terms[word]

    def by_shuffle(self, word: Word) -> int:
        """Return the row of a term, derived if it is not carried: it is the largest word in a shuffle of its parts."""
        if word in self.terms:
            return self.terms[word]
        if word not in self.derived:
            cut = max(cut for cut in range(1, len(word)) if is_lyndon(word[:cut]))
            others = shuffle(word[:cut], word[cut:])
            own_count = others.pop(word)
            total = self.dot(
                [(self.by_shuffle(word[:cut]), self.by_shuffle(word[cut:]))]
                + [(self.by_shuffle(other), self.constant(-count)) for other, count in others.items()]
            )
            self.derived[word] = self.weighted_sum([(total, 1 / own_count)])
        return self.derived[word]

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

    def chen_step(self) -> list[Instruction]:
        """Multiply the signature by exp(increment), in Horner's form. No term is updated until all have been read."""
        step: list[Instruction] = []

        def computed(*operands: int) -> int:
            step.append((self.new_row(), operands[0], operands[1], operands[2]))
            return step[-1][0]

        @cache
        def fraction(letter: int, divisor: int) -> int:
            return letter if divisor == 1 else computed(self.constant(0), letter, self.constant(1 / divisor))

        @cache
        def partial(prefix: Word, to_go: int) -> int:
            if not prefix:
                return self.constant(1)
            return computed(self.terms[prefix], partial(prefix[:-1], to_go + 1), fraction(prefix[-1], to_go + 1))

        updates = [(row, row, partial(word[:-1], 1), word[-1]) for word, row in self.terms.items()]
        return step + updates

    def build(self, outputs: Sequence[int], letters: Sequence[Word]) -> Program:
        zero = self.constant(0)
        parts = [(row, zero, zero, zero) for row in self.terms.values()], self.chen_step(), self.finish
        start, step, finish = (_scheduled(part) for part in parts)
        uses = np.zeros((len(outputs), self.n_channels), bool)
        for feature, word in enumerate(letters):
            uses[feature, word] = True
        return Program(np.array(self.initial, np.float64), start, step, finish, np.array(outputs, np.uint32), uses)


def _scheduled(instructions: Sequence[Instruction]) -> Ints:
    """Order instructions in waves that do not depend on each other, which the processor can overlap."""
    written: dict[int, int] = defaultdict(int)
    read: dict[int, int] = defaultdict(int)
    waves = []
    for target, *operands in instructions:
        written[target] = 1 + max(read[target], *(written[row] for row in (target, *operands)))
        waves.append(written[target])
        read.update({row: max(read[row], waves[-1]) for row in operands})
    return np.array(instructions, np.uint32).reshape(-1, 4)[np.argsort(waves, kind="stable")]
