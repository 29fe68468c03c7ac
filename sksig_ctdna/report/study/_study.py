"""A study's cohort and settings, and the running of its parts."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import in_command_terms
from ..._core.types import Array, Bools
from ...cohort import Draws, Protocol, default_horizon, is_after, landmark, split_table, trajectory_columns
from .._clock import Clock
from .._document import Flow, Locked, Section
from .._summary import summarise_cohort

# The default landmark is early, to keep patients at risk, but waits for nearly everyone's first result.
_SHARE_DRAWN = 0.9


@dataclass(frozen=True, eq=False)
class Study:
    """What every part of a study is given. Times are on the clock of the draws."""

    #: One column of trajectories, beside any covariates.
    X: pd.DataFrame
    y: Array
    event_of_interest: int
    event_name: str
    #: Is told of each step as it starts.
    progress: Callable[[str], None]
    clock: Clock
    alpha: float = 0.05
    #: None leaves these three to the data.
    horizon: float | None = None
    landmark: float | None = None
    window_start: float | None = None
    #: By marker. It is 0 for any other.
    detected_above: Mapping[str, float] = field(default_factory=dict)
    #: Each patient's arm, as two categories.
    treatment: pd.Series | None = None
    #: The options that said how to read the files, which the locked models keep.
    reading: Mapping[str, Any] = field(default_factory=dict)
    folds: int = 5
    #: Of the folds, for models of risk. The intervals come from a jackknife over patients, and need none.
    repeats: int = 1
    seed: int = 0
    n_jobs: int | None = None

    @property
    def series(self) -> pd.Series:
        """The column of trajectories."""
        return split_table(self.X)[0]

    @property
    def covariates(self) -> pd.DataFrame:
        """The other columns."""
        return self.X.drop(columns=trajectory_columns(self.X))

    @property
    def draws(self) -> Draws:
        """The draws of all patients."""
        draws: Draws = self.series.array.draws
        return draws

    @property
    def marker(self) -> str:
        """The first marker, whose status the study reports."""
        return self.draws.markers[0]

    @property
    def limit(self) -> float:
        """The level of that marker above which a draw is positive."""
        return self.detected_above.get(self.marker, 0)

    @property
    def is_case(self) -> Bools:
        """Who had the event of interest."""
        return np.asarray(self.y["event"] == self.event_of_interest)

    @property
    def cross_validation(self) -> dict[str, Any]:
        """The arguments that every cross-validation takes."""
        return {"cv": self.folds, "random_state": self.seed, "n_jobs": self.n_jobs}

    @cached_property
    def landmark_time(self) -> float:
        """The landmark that was given, or else the time by which most patients have had a draw after time zero."""
        if self.landmark is not None:
            return self.landmark
        draws = self.draws.keep_rows(is_after(self.draws.times, 0))
        firsts = draws.times[draws.ranks == 0]
        return self.clock.rounded_up(np.quantile(firsts, _SHARE_DRAWN, method="higher")) if len(firsts) else 0.0

    @property
    def landmark_rule(self) -> str:
        """Words for the methods, if the landmark was left to the data."""
        rule = f", by when {_SHARE_DRAWN:.0%} of the patients with a draw after time zero had had one"
        return rule if self.landmark is None else ""

    def at_landmark(self, title: str) -> tuple[pd.DataFrame, Array, Flow]:
        """Return the cohort as it was known at the landmark, the outcome from then, and who is left out."""
        time, when = self.landmark_time, self.clock.moment(self.landmark_time)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Left out")  # the flow counts them
            X, y = landmark(self.X, self.y, time)
        n_at_risk = int(is_after(self.y["duration"], time).sum())
        left_out = {
            f"not followed beyond {when}": len(self.X) - n_at_risk,
            f"with no draw by {when}": n_at_risk - len(X),
        }
        return X, y, Flow(title, len(self.X), left_out)

    @cached_property
    def horizon_after_landmark(self) -> float:
        """The horizon of every part that starts at the landmark."""
        return self._horizon(self.at_landmark("")[1])

    @property
    def horizon_after_draw(self) -> float:
        """The horizon of the risk after each draw."""
        return self._horizon(self.y, self.draws)

    def _horizon(self, y: Array, draws: Draws | None = None) -> float:
        """Return the horizon that was given, or else the usual default for this outcome, rounded."""
        horizon = self.horizon or default_horizon(y["event"] == self.event_of_interest, y["duration"], draws)
        if np.isnan(horizon):
            raise ValueError(f"No patient had {self.event_name}.")
        return self.horizon or self.clock.rounded_up(horizon)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The cohort in a few numbers, which a locked model keeps to compare others with."""
        return summarise_cohort(self.X, self.y, self.event_of_interest, self.detected_above)

    def locked(self, model: Any, **notes: float) -> Locked:
        """Return a fitted model with this study's protocol."""
        return Locked(model, Protocol({"event": self.event_name, **notes}, self.reading, self.summary))


def run_parts(study: Study, parts: Mapping[str, Callable[[Study, str], Section | None]]) -> Iterator[Section]:
    """Yield each part that applies under its title or, if the data cannot support it, the reason."""
    for title, part in parts.items():
        try:
            if section := part(study, title):
                yield section
        except ValueError as refusal:
            yield Section(title, [f"This part was left out. {in_command_terms(refusal)}"])
