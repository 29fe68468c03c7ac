"""Feature names that can be read in a rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._words import Word, standard_factors


@dataclass(frozen=True)
class Namer:
    """Says in words what a feature measures, given how the path was built."""

    markers: Sequence[str]
    basepoint: bool
    scale_time: bool

    def term(self, word: Word) -> str:
        """Name a signature term. The short ones have a plain meaning; the rest list their channels in order."""
        marker = self._channel(max(word))
        if len(word) == 1:
            return "time span" if word == (0,) else f"last {marker}" if self.basepoint else f"change in {marker}"
        if len(word) == 2 and word[0] == word[1]:
            return f"half squared {self.term(word[:1])}"
        if len(word) == 2 and word[0] == 0:
            return f"last minus mean {marker}" if self.scale_time else f"area of {marker} below last"
        if len(word) == 2 and word[1] == 0:
            if self.basepoint:
                return f"mean {marker}" if self.scale_time else f"area under {marker}"
            return f"mean minus first {marker}" if self.scale_time else f"area of {marker} above first"
        return " then ".join(map(self._channel, word))

    def bracket(self, word: Word) -> str:
        """Name a coordinate of the log-signature."""
        if len(word) == 1:
            return self.term(word)
        if len(word) == 2:
            return f"Levy area of {self._channel(word[0])} and {self._channel(word[1])}"
        return f"bracket {self._nested(word)}"

    def _nested(self, word: Word) -> str:
        if len(word) == 1:
            return self._channel(word[0])
        return f"({', '.join(map(self._nested, standard_factors(word)))})"

    def _channel(self, letter: int) -> str:
        if letter == 0:
            return "time"
        return "marker time" if self.markers[letter - 1] == "time" else self.markers[letter - 1]
