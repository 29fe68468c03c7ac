"""Fitting the null law that was asked for, or choosing one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import binom

from .._core.types import Bools
from ..cohort import Draws, show_some
from ..signature import learn_floors, on_log_scale
from ._coefficients import Coefficients
from ._laws.base import NullLaw, are_counts
from ._laws.conditional import ConditionalLaw
from ._laws.conformal import ConformalLaw
from ._laws.permutation import PermutationLaw
from ._laws.pooled import PooledLaw
from ._laws.skellam import DISCOUNTS, SkellamLaw
from ._noise.learning import Noise, learn_noise
from ._noise.model import COUNTS, LOG_LEVELS, NoiseModel
from ._noise.outliers import has_dropouts
from ._testing import RiseTest

LAWS = ("auto", "skellam", "conditional", "conformal", "pooled", "permutation")

# The count law is given up if it flags so many benign patients that chance would do so this rarely. Ranks are a
# cheap way out, so little evidence is asked for.
_MISFIT = 0.2
_PATIENTS_CHECKED = 2_000
_ENOUGH_FOR_A_FACTOR = 20


@dataclass(frozen=True)
class LawChoice:
    """The training data and settings from which a law is fitted."""

    draws: Draws
    benign: Bools | None
    names: list[str]
    groups: list[Coefficients]
    alpha: float
    correction: str
    dispersion: float | None
    n_simulations: int
    seed: int

    def fit(self, null: str) -> RiseTest:
        """Return the test under the law of this name."""
        if self.groups[0].basepoint:
            if null not in ("auto", "conformal"):
                raise ValueError(f"basepoint=True tests the level, which only null='conformal' can do, not {null!r}.")
            null = "conformal"
        if self.dispersion is not None:
            if null not in ("auto", "conditional"):
                raise ValueError(f"dispersion belongs to null='conditional', but the law is {null!r}.")
            null = "conditional"
        laws = {
            "auto": self._automatic,
            "skellam": self._skellam,
            "conditional": self._conditional,
            "conformal": self._conformal,
            "pooled": self._pooled,
            "permutation": self._permutation,
        }
        law = laws[null]()
        unlearned = [self.draws.markers[group.markers[0]] for group in self.groups if not law.covers(group)]
        if unlearned and null != "auto":
            advice = "Give dispersion (0 for Poisson counts), or use" if null == "conditional" else "Use"
            raise ValueError(
                f"There are too few draws of {show_some(unlearned)} to learn the noise. {advice} null='auto'."
            )
        return self._test(law)

    def _test(self, law: NullLaw) -> RiseTest:
        return RiseTest(self.names, self.groups, law, self.correction, fallback=self._permutation())

    def _automatic(self) -> NullLaw:
        # One coefficient should be able to reach alpha on its own, or the ranks are too coarse to be sensitive.
        alone = np.zeros((1, len(self.names)))
        alone[0, 0] = -np.log1p(len(self._benign_with_changes))
        can_rank = self._test(self._permutation()).margin(alone, self.alpha)[0] > 0
        law: NullLaw
        if self._look_like_counts() and not self._has_dropouts(count_law := self._conditional()):
            law = self._conformal() if can_rank and self._flags_too_many(count_law) else count_law
        else:
            law = self._conformal() if can_rank else self._pooled()
        return law if any(law.covers(group) for group in self.groups) else self._permutation()

    @cached_property
    def _benign_with_changes(self) -> Draws:
        benign = False if self.benign is None else self.benign
        return self.draws.take(np.flatnonzero(benign & (self.draws.lengths > 1)))

    def _flags_too_many(self, law: NullLaw) -> bool:
        benign, test = self._benign_with_changes, self._test(law)
        checked = benign.take(np.arange(0, len(benign), -(-len(benign) // _PATIENTS_CHECKED)))
        flagged = np.sum(test.margin(test.log_p(checked), self.alpha) > 0)
        return bool(binom.sf(flagged - 1, len(checked), self.alpha) < _MISFIT)

    def _skellam(self) -> NullLaw:
        if others := [word for group in self.groups for word in group.words if word not in DISCOUNTS]:
            raise ValueError(
                f"null='skellam' has laws for {show_some(list(DISCOUNTS))} only, but coefficients has "
                f"{show_some(others)}. Use null='auto'."
            )
        return SkellamLaw()

    def _conditional(self) -> ConditionalLaw:
        if self.dispersion is not None:
            given = np.full(len(self.draws.markers), self.dispersion)
            return ConditionalLaw(self.n_simulations, self.seed, Noise(given, given))
        return ConditionalLaw(self.n_simulations, self.seed, self._noise(COUNTS, self.draws))

    def _pooled(self) -> NullLaw:
        floors = learn_floors(self.draws)
        variances = self._noise(LOG_LEVELS, on_log_scale(self.draws, floors))
        return PooledLaw(self.n_simulations, self.seed, floors, variances)

    def _permutation(self) -> NullLaw:
        return PermutationLaw(self.n_simulations, self.seed)

    def _conformal(self) -> NullLaw:
        benign = self.draws.take(np.flatnonzero(False if self.benign is None else self.benign))
        law = ConformalLaw.calibrate(self.groups, benign, learn_floors(self.draws))
        counts = [len(law.scores[column]) for column in range(len(self.names))]
        if self._test(law).margin(-np.log1p([counts]), self.alpha)[0] <= 0:
            instead = "basepoint=False" if self.groups[0].basepoint else "null='pooled'"
            raise ValueError(
                f"Conformal p-values cannot reach alpha={self.alpha:g} with {max(counts)} benign patients. Pass y "
                f"with more of them (about {len(counts) / self.alpha:.0f} serve well), or use {instead}."
            )
        return law

    def _noise(self, model: NoiseModel, draws: Draws) -> Noise:
        """Return the parameters of each marker that is tested and has data enough, and NaN for the rest."""
        learned = np.full((2, len(draws.markers)), np.nan)
        for marker in sorted({marker for group in self.groups for marker in group.markers}):
            learned[:, marker] = learn_noise(model, draws.select([marker]), self.benign, self.alpha) or np.nan
        return Noise(*learned)

    def _has_dropouts(self, law: ConditionalLaw) -> bool:
        dispersions = enumerate(law.dispersions.single)
        return any(has_dropouts(self.draws.select([marker]), value) for marker, value in dispersions if value >= 0)

    def _look_like_counts(self) -> bool:
        """Whole numbers with a common factor, such as 0, 100 and 300, have been rescaled."""
        if not are_counts(self.draws):
            return False
        samples = (values[values > 0][:10_000].astype(np.int64) for values in self.draws.values.T)
        return all(len(sample) < _ENOUGH_FOR_A_FACTOR or np.gcd.reduce(sample) == 1 for sample in samples)
