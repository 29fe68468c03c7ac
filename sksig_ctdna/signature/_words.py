"""Words over the channels of a path. Letter 0 is time, and letter k is the k-th marker."""

from collections import Counter
from functools import cache
from itertools import product

Word = tuple[int, ...]
#: A weighted sum of words.
Polynomial = dict[Word, float]


def all_words(n_channels: int, depth: int) -> list[Word]:
    """Return the words up to a length, shorter first and then in alphabetical order."""
    return [word for length in range(1, depth + 1) for word in product(range(n_channels), repeat=length)]


def lyndon_words(n_channels: int, depth: int) -> list[Word]:
    """Return the Lyndon words, in the order of `all_words`."""
    return [word for word in all_words(n_channels, depth) if is_lyndon(word)]


def is_lyndon(word: Word) -> bool:
    """Whether a word comes before all its proper suffixes."""
    return all(word < word[cut:] for cut in range(1, len(word)))


def standard_factors(word: Word) -> tuple[Word, Word]:
    """Split a Lyndon word before its smallest proper suffix."""
    cut = min(range(1, len(word)), key=lambda cut: word[cut:])
    return word[:cut], word[cut:]


@cache
def lie_bracket(word: Word) -> Polynomial:
    """Expand the standard bracketing of a Lyndon word, with [u, v] = uv - vu."""
    if len(word) == 1:
        return {word: 1}
    left, right = map(lie_bracket, standard_factors(word))
    terms: Counter[Word] = Counter()
    for (u, a), (v, b) in product(left.items(), right.items()):
        terms[u + v] += int(a * b)
        terms[v + u] -= int(a * b)
    return {term: weight for term, weight in terms.items() if weight}


def levy_area(first: int, second: int) -> Polynomial:
    """Return the signed area between the path of two channels and its chord."""
    return {(first, second): 0.5, (second, first): -0.5}
