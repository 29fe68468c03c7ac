"""A fitted detector: calibrated tests of each marker's rise and level, and the p-value that joins them."""

from dataclasses import dataclass

import numpy as np

from .._core.types import Bools, Floats
from ..cohort import Draws
from ._calibration import Calibration
from ._level import LevelTest
from ._looks import Looks
from ._rise import RiseTest

# A p-value equal to alpha rejects, rounding or not.
_SLACK = 1e-12


@dataclass(frozen=True)
class CalibratedTest:
    """One source of evidence."""

    #: The positions of the markers that it reads.
    markers: tuple[int, ...]
    test: RiseTest | LevelTest
    calibration: Calibration
    #: The places of its coefficients among all that the detector reports.
    columns: tuple[int, ...] = ()

    def log_p(self, draws: Draws, monitored: bool, best_case: bool) -> Floats:
        """Return a log p-value for each patient or, in monitoring, for each row. It is NaN where there is no test."""
        score, own = self.test.best_score if best_case else self.test.score, draws.select(self.markers)
        if not monitored:
            if best_case or isinstance(self.test, LevelTest):
                return self.calibration.final.log_p(score(own))
            # Ranks can make a p-value smaller than the correction did, but not smaller than that of every single test.
            scores, least = self.test.evidence(own)
            return np.maximum(self.calibration.final.log_p(scores), least)
        log_p = np.full(len(draws.times), np.nan)
        measured = slice(None) if own is draws else ~np.isnan(draws.values[:, self.markers]).all(axis=1)
        log_p[measured] = self.calibration.monitored_log_p(score, own)
        return log_p


@dataclass(frozen=True)
class DetectionModel:
    """All that the detector learns."""

    #: The names of the coefficients.
    coefficients: tuple[str, ...]
    tests: tuple[CalibratedTest, ...]
    correction: str
    #: Whether the references were known to be benign.
    labelled: bool
    #: Each test's share of alpha: a row for one test of the whole series, and a row for monitoring.
    shares: Floats
    #: A rise is called a rebound if the level had first fallen to this share, the usual mark of a molecular response.
    rebound_fall: float = 0.5
    #: A level is called detectable if it would be flagged this often.
    detectable_power: float = 0.8

    @property
    def looks(self) -> Looks:
        """Which draws are baseline, and whether they are read: they are if any test reads them."""
        return max((test.calibration.looks for test in self.tests), key=lambda looks: looks.reads_baseline)

    def log_p(self, draws: Draws, monitored: bool = False, best_case: bool = False) -> Floats:
        """Return patients (or rows) × tests. With `best_case`, the least that any values at these visits could give."""
        return np.column_stack([test.log_p(draws, monitored, best_case) for test in self.tests])

    def beyond_plan(self, draws: Draws) -> Bools:
        """Return whether each patient has had more looks at some marker than were planned."""
        by_test = [test.calibration.beyond_plan(draws.select(test.markers)) for test in self.tests]
        return np.asarray(np.any(by_test, axis=0))

    def combine(self, log_p: Floats, monitored: bool = False) -> Floats:
        """Return the log of the adjusted p-value, by the weighted form of Benjamini-Hochberg or else of Bonferroni."""
        log_p, weights = np.fmin(log_p, 0), self.shares[int(monitored)]
        if self.correction == "bh" and len(weights) > 1:  # each p-value is set against the weight of all that reach it
            order = np.argsort(log_p, axis=1)
            log_p, weights = np.take_along_axis(log_p, order, axis=1), weights[order].cumsum(axis=1)
        adjusted: Floats = np.subtract(log_p, np.log(weights), order="F").min(axis=1, initial=0)
        return adjusted


def margin(log_p: Floats, alpha: float) -> Floats:
    """Return log(alpha / p), which is positive for a call."""
    return np.asarray(np.log(alpha) + _SLACK - log_p)
