"""Signature, log-signature and Lévy-area features."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from .._core.types import Floats
from ._base import PathTransformer
from ._names import Namer
from ._program import Program, log_signature_program, polynomial_program, signature_program
from ._words import all_words, levy_area, lyndon_words


class SignatureTransformer(PathTransformer):
    """The signature of each patient's path through time and marker levels.

    The path joins the draws by straight lines, at their real times. Columns come in iisignature's order.

    Parameters
    ----------
    depth : int
        The longest word, at most 14.
    basepoint : bool
        Start the path at level zero, so that the features see level as well as change.
    log : bool
        Use log(1 + level / floor), which suits levels that span orders of magnitude.
    floor : float, or dict by marker, optional
        The floor of the log scale. By default `fit` takes a quantile of the marker's positive levels: the share
        of zeros, kept from 5% to 50%.
    scale_time : bool
        Scale each patient's times to [0, 1]. False keeps the real elapsed time.
    backend : {"numba", "iisignature"}
        Both give the same numbers.
    n_jobs : int, optional
        Threads for the numba backend: one by default, and -1 for all. The numbers do not depend on it.

    Attributes
    ----------
    markers_ : tuple of str
    floor_ : array of shape (markers,), or None without `log`

    References
    ----------
    Chen (1954). Iterated integrals and exponential homomorphisms. Proceedings of the London Mathematical Society 4.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> signature = sg.SignatureTransformer().set_output(transform="pandas")
    >>> signature.fit_transform([[10, 10, 30]]).iloc[0]
    time span                        1.0
    change in value                 20.0
    half squared time span           0.5
    last minus mean value           15.0
    mean minus first value           5.0
    half squared change in value   200.0
    Name: 0, dtype: float64
    """

    def _program(self, n_channels: int) -> Program:
        return signature_program(n_channels, self.depth)

    def _reference(self, iisignature: Any, n_channels: int) -> Callable[[Floats], Floats]:
        return lambda paths: iisignature.sig(paths, self.depth)

    def _names(self, namer: Namer, n_channels: int) -> list[str]:
        return [namer.term(word) for word in all_words(n_channels, self.depth)]


class LogSignatureTransformer(PathTransformer):
    """The log-signature in the Lyndon basis: all that the signature holds, in fewer columns.

    Parameters
    ----------
    depth, basepoint, log, floor, scale_time, backend, n_jobs
        As for `SignatureTransformer`.

    References
    ----------
    Reizenstein and Graham (2020). The iisignature library. ACM Transactions on Mathematical Software 46.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.LogSignatureTransformer().fit_transform([[10, 10, 30]]).tolist()
    [[1.0, 20.0, 5.0]]
    """

    def _program(self, n_channels: int) -> Program:
        return log_signature_program(n_channels, self.depth)

    def _reference(self, iisignature: Any, n_channels: int) -> Callable[[Floats], Floats]:
        basis = iisignature.prepare(n_channels, self.depth, "S")
        return lambda paths: iisignature.logsig(paths, basis)

    def _names(self, namer: Namer, n_channels: int) -> list[str]:
        return [namer.bracket(word) for word in lyndon_words(n_channels, self.depth)]


class LevyAreaTransformer(PathTransformer):
    """The signed area between the path and its chord, for each pair of channels.

    The area of time and a marker is positive when the marker's path is convex, as a late rise is.

    Parameters
    ----------
    basepoint, log, floor, scale_time, backend, n_jobs
        As for `SignatureTransformer`.

    References
    ----------
    Vaucher and Chrétien (2025). Detecting malignant dynamics on very few blood samples using signature
    coefficients. arXiv:2506.09097.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.LevyAreaTransformer().fit_transform([[10, 10, 30], [10, 30, 30]]).tolist()
    [[5.0], [-5.0]]
    """

    depth = 2

    def __init__(
        self,
        *,
        basepoint: bool = False,
        log: bool = False,
        floor: Any = None,
        scale_time: bool = True,
        backend: str = "numba",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            basepoint=basepoint, log=log, floor=floor, scale_time=scale_time, backend=backend, n_jobs=n_jobs
        )

    def _program(self, n_channels: int) -> Program:
        return _area_program(n_channels)

    def _reference(self, iisignature: Any, n_channels: int) -> Callable[[Floats], Floats]:
        first, second = np.triu_indices(n_channels, 1)

        def areas(paths: Floats) -> Floats:
            level_two: Floats = iisignature.sig(paths, 2)[:, n_channels:].reshape(-1, n_channels, n_channels)
            return (level_two[:, first, second] - level_two[:, second, first]) / 2

        return areas

    def _names(self, namer: Namer, n_channels: int) -> list[str]:
        return [namer.bracket(pair) for pair in combinations(range(n_channels), 2)]


@lru_cache(maxsize=32)
def _area_program(n_channels: int) -> Program:
    return polynomial_program(n_channels, [levy_area(*pair) for pair in combinations(range(n_channels), 2)])
