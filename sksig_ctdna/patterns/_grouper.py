"""The estimator that finds readable risk groups."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core.estimator import all_or_nothing
from .._core.messages import Message
from .._core.parameters import make_rng
from .._core.types import Floats, Ints, Seed
from ..cohort import (
    as_pandas,
    as_table,
    check_same_patients,
    index_of,
    learn_covariates,
    read_outcome_of,
    read_spans,
    refuse_leaks,
    require_columns,
    show_some,
)
from ..stats import concordance, read_groups, to_status
from ._fitting import fit_groups
from ._outcomes import GroupOutcomes
from ._result import RiskGroups
from ._sample import Sample
from ._settings import Settings, read_cut_points
from ._state import from_state, to_state
from ._summary import Summary, summarise
from ._tables import card_table, group_table, rule_table
from .published import PublishedProcedure


class PatternRiskGrouper(BaseEstimator):
    """Find risk groups under competing risks, and write them as a scorecard.

    Descriptions such as ``age > 11 and sex = m`` are enumerated and tested by Gray's score, with a correction for the
    whole search: on pure noise, groups are found in at most `alpha` of cohorts. A Fine-Gray model then chooses up to
    eight variables, each in a few bands with whole points. Conjunctions join them only if a test finds that the
    strongest variables interact. The total is cut into as many groups as differ.

    Parameters
    ----------
    event_of_interest : int
    n_groups : int
        The most groups to make, from 2 to 10.
    alpha : float
    correction : str
        ``"permutation"``; ``"bonferroni"``, ``"holm"``, ``"bh"`` or ``"by"`` over the whole family; or ``"split"``,
        which keeps the groups if they differ in held-out patients.
    n_permutations : "auto" or int
        ``"auto"`` stops once it is clear whether there are groups: at an `alpha` of 0.05, after 127 to 999. Give a
        number for finer p-values.
    max_conditions : int or None
        The most bounds and excluded categories in a description. None searches every closed description.
    n_bins : "auto", int or None
        Bounds are round numbers near the quantiles that make this many bins, or with None lie between all distinct
        values. ``"auto"`` takes 10, or 16 from 1,000 patients. To fit its budget the search, but not the card, lowers
        that, and then a `max_conditions` of 3 or less.
    cut_points : dict, optional
        Clinical bounds by column, in place of quantiles. A cut-point c separates ``x <= c`` from ``x > c``.
    min_size : int or float
        The fewest patients in a group, and on either side of a description, as a number or a share.
    strata : column label or list of them, optional
        Columns of X, such as the site, within which patients are compared. They get no points.
    holdout : float, optional
        The share of patients kept out of the search, to give the groups honest incidences, hazard ratios and p-values.
        It is a half under ``correction="split"`` unless given.
    horizon : float or timedelta, optional
        The time at which incidence is reported and groups are checked to be in order. By default, the median time of
        the events.
    method : PublishedProcedure, optional
        Run that in place of the default. It has its own `correction`, `max_conditions`, `n_bins` and `min_size`.
    progress : bool
        Show a progress bar for any step that takes over five seconds.
    random_state : int, RandomState, Generator or None
    n_jobs : int, optional
        Results do not depend on it.

    Attributes
    ----------
    n_groups_ : int
        1 where nothing is significant.
    groups_ : DataFrame
        As `group_table` gives it, but with the ``incidence`` at `horizon_` and its ``lower`` and ``upper`` limits.
    tests_ : DataFrame
        Gray's test of all groups and of each pair. Without `holdout`, the column is ``optimistic_pvalue``.
    descriptions_ : DataFrame
        Each band that scores and each interaction, with its points, patients, events and Gray's statistic. An
        interaction has the p-value of the test of interactions, and a rule of the published procedure has its own.
    significant_ : DataFrame
        The 25 strongest of the `n_significant_` significant descriptions, with their adjusted p-values.
    n_descriptions_, n_significant_, n_permutations_ : int
    n_bins_, max_conditions_ : int or None
        What the search used.
    horizon_ : float
    preselection_ : dict of PreselectionCurve, by measure
        Empty without a `method`. No answer depends on it.
    result_ : RiskGroups
        The fitted model as plain data, from which every answer comes.

    References
    ----------
    Korepanova and Kuznetsov (2017). Pattern structures for risk group identification. CEUR Workshop Proceedings 1921.

    Westfall and Young (1993). Resampling-Based Multiple Testing. Wiley.

    Austin, Lee, D'Agostino and Fine (2016). Developing points-based risk-scoring systems in the presence of competing
    risks. Statistics in Medicine 35:4056-4072.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(random_state=0)
    >>> grouper = sg.PatternRiskGrouper(random_state=0).fit(X, y)
    >>> bool(grouper.groups_["incidence"].is_monotonic_increasing), grouper.n_groups_
    (True, 3)
    """

    result_: RiskGroups

    def __init__(
        self,
        *,
        event_of_interest: int = 1,
        n_groups: int = 3,
        alpha: float = 0.05,
        correction: str = "permutation",
        n_permutations: int | str = "auto",
        max_conditions: int | None = 3,
        n_bins: int | str | None = "auto",
        cut_points: dict[Any, Any] | None = None,
        min_size: float = 0.05,
        strata: Any = None,
        holdout: float | None = None,
        horizon: Any = None,
        method: PublishedProcedure | None = None,
        progress: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.event_of_interest = event_of_interest
        self.n_groups = n_groups
        self.alpha = alpha
        self.correction = correction
        self.n_permutations = n_permutations
        self.max_conditions = max_conditions
        self.n_bins = n_bins
        self.cut_points = cut_points
        self.min_size = min_size
        self.strata = strata
        self.holdout = holdout
        self.horizon = horizon
        self.method = method
        self.progress = progress
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Search for risk groups.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Numeric, boolean, text and categorical columns, with missing values allowed. Ordered categories act as
            intervals. A column that copies the outcome, or is an id, is refused.
        y : outcome

        Returns
        -------
        self
        """
        settings, X = Settings.of(self), as_pandas(X)
        table = as_table(X)
        validate_data(self, X if isinstance(X, pd.DataFrame) else table.to_numpy(), y, skip_check_array=True)
        check_same_patients(index_of(X), y)
        event, duration = read_outcome_of(range(len(table)), y)
        strata = [] if self.strata is None else self.strata if isinstance(self.strata, list | tuple) else [self.strata]
        codes = _read_strata(table, strata)
        features, values = learn_covariates(table.drop(columns=list(strata)))
        sample = Sample(values, to_status(event, self.event_of_interest), duration, codes)
        refuse_leaks(features, values, event, duration)
        cut_points = read_cut_points(self.cut_points, features)
        fit = fit_groups(features, sample, settings, cut_points, make_rng(self.random_state))
        self.result_ = RiskGroups.of(fit, settings, self.event_of_interest, list(table.columns), list(strata))
        self.preselection_ = fit.curves
        return self

    def predict(self, X: Any) -> Ints:
        """Return each patient's group, from 0 for the lowest risk to ``n_groups_ - 1``.

        A frame needs only the columns on the card. A missing value gets neutral points, with a warning.
        """
        values = self._values(X)
        return self.result_.card.groups(values)

    def risk_score(self, X: Any) -> Ints:
        """Return each patient's points total, which the groups are cut from."""
        values = self._values(X)
        totals: Ints = self.result_.card.points(values).sum(axis=1)
        return totals

    def explain(self, X: Any) -> pd.DataFrame:
        """Return a row per patient: the points for each item of the card, their total as ``points``, and the ``group``.

        Then come the ``lowest_group`` and ``highest_group`` that the patient's missing values could put them in.
        """
        values, card = self._values(X, warn_of_missing=False), self.result_.card
        points, (lowest, highest) = card.points(values), card.possible_groups(values)
        table = pd.DataFrame(points, index_of(X), [f"{card.name(item)} points" for item in card.items])
        totals = points.sum(axis=1)
        return table.assign(points=totals, group=card.group_of(totals), lowest_group=lowest, highest_group=highest)

    def predict_cumulative_incidence(self, X: Any, times: Any) -> Floats:
        """Return patients × times: the Aalen-Johansen estimate of each patient's group, as in `group_table`.

        Past the end of one group's follow-up its curve is continued, with a hazard in proportion to that of the group
        followed longest. Past the end of all follow-up it is NaN.
        """
        groups = self.predict(X)
        return self.result_.outcomes.predicted(times)[groups]

    def score(self, X: Any, y: Any) -> float:
        """Return the concordance of the groups with the outcome, as `stats.concordance` defines it."""
        check_same_patients(index_of(X), y)
        return concordance(y, self.predict(X), event_of_interest=self.result_.event_of_interest)

    def scorecard(self) -> pd.DataFrame:
        """Return the card: ``variable``, ``band``, ``points`` and whether the variable is an ``interaction``.

        Each variable has one block of rows, whose lowest band has 0 points. The last row gives a ``missing`` value the
        mean points of the training patients. An interaction is missing only if no known value rules it out.
        """
        check_is_fitted(self)
        return card_table(self.result_.card)

    def group_table(self, times: Any = None, *, new_cohort: tuple[Any, Any] | None = None) -> pd.DataFrame:
        """Return the table of groups for a paper.

        Parameters
        ----------
        times : number, timedelta or list of them, optional
            By default `horizon_`.
        new_cohort : pair of X and y, optional
            Patients who had no part in the fit. By default the figures are those of the held-out patients, or without
            `holdout` those of the patients who defined the groups.

        Returns
        -------
        DataFrame
            By group: ``points``, ``patients``, ``events`` and ``competing`` events; for each time t ``incidence_t``,
            ``lower_t`` and ``upper_t``; Fine and Gray's ``hazard_ratio`` against group 0 with its limits; and whether
            the figures are ``optimistic``. Intervals are 95%.
        """
        check_is_fitted(self)
        times = read_spans("times", self.horizon_ if times is None else times).ravel().tolist()
        outcomes = self.result_.outcomes if new_cohort is None else outcomes_in(self, *new_cohort, times)
        at_times = {f"{name}_{t:.10g}": column for t in times for name, column in outcomes.incidence(t).items()}
        return group_table(self.result_.card.cuts, outcomes.counts() | at_times | outcomes.hazard_ratios())

    def summary(self) -> Summary:
        """Return the card and the groups as text, laid out like a prognostic index in a paper."""
        check_is_fitted(self)
        return summarise(self.result_, self.groups_)

    def recalibrated(self, X: Any, y: Any) -> Self:
        """Return a copy with the same card and groups, whose incidences and hazard ratios are those of a new cohort.

        The copy needs validating in turn, in other patients.
        """
        outcomes, grouper = outcomes_in(self, X, y, [self.horizon_]), copy(self)
        if not outcomes.patients.all():
            raise ValueError(f"No new patient is in group {outcomes.patients.argmin()}, so its incidence is unknown.")
        grouper.result_ = replace(self.result_, outcomes=outcomes)
        return grouper

    def get_state(self) -> dict[str, Any]:
        """Return what a locked model stores: the card, the groups' outcomes and the account of the search."""
        check_is_fitted(self)
        return to_state(self.result_)

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take on what `get_state` gave."""
        self.result_, self.preselection_ = from_state(state), {}
        return self

    @property
    def n_groups_(self) -> int:
        return len(self.result_.card.cuts) + 1

    @property
    def tests_(self) -> pd.DataFrame:
        return self.result_.outcomes.tests()

    @property
    def descriptions_(self) -> pd.DataFrame:
        return rule_table(self.result_.descriptions)

    @property
    def significant_(self) -> pd.DataFrame:
        return rule_table(self.result_.significant).drop(columns="points")

    @property
    def n_descriptions_(self) -> int:
        return self.result_.search.n_descriptions

    @property
    def n_significant_(self) -> int:
        return self.result_.search.n_significant

    @property
    def n_permutations_(self) -> int:
        return self.result_.search.n_permutations

    @property
    def n_bins_(self) -> int | None:
        return self.result_.search.n_bins

    @property
    def max_conditions_(self) -> int | None:
        return self.result_.search.max_conditions

    @property
    def horizon_(self) -> float:
        return self.result_.horizon

    @property
    def groups_(self) -> pd.DataFrame:
        outcomes = self.result_.outcomes
        columns = outcomes.counts() | outcomes.incidence(self.horizon_) | outcomes.hazard_ratios()
        return group_table(self.result_.card.cuts, columns)

    def _table(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        table = as_table(X := as_pandas(X))
        if not isinstance(X, pd.DataFrame | pd.Series):
            validate_data(self, np.empty((0, table.shape[1])), reset=False, skip_check_array=True)
            table.columns = list(self.result_.columns)
        return table

    def _values(self, X: Any, warn_of_missing: bool = True) -> Floats:
        table, card = self._table(X), self.result_.card
        values = card.read(table)
        if warn_of_missing and (missing := np.isnan(values[card.uses])).any():
            names = [card.features[place].name for place, gaps in zip(card.uses, missing, strict=True) if gaps.any()]
            lowest, highest = card.possible_groups(values)
            warnings.warn(
                f"{missing.any(axis=0).sum():,} of {len(table):,} patients have a missing value in "
                f"{show_some(names, 10)}, which gets neutral points. For {np.sum(lowest < highest):,} of them it could "
                "change the group: " + Message("explain", "the groups.csv of apply") + " shows who, and how far.",
                stacklevel=3,
            )
        return values


def outcomes_in(grouper: PatternRiskGrouper, X: Any, y: Any, exact_at: Any = ()) -> GroupOutcomes:
    """Return what happened to the groups in the patients of X and y."""
    table, result = grouper._table(X), grouper.result_
    check_same_patients(index_of(X), y)
    event, duration = read_outcome_of(range(len(table)), y)
    status = to_status(event, result.event_of_interest)
    require_columns(table, list(result.strata))
    sample = Sample(np.empty((0, len(table))), status, duration, _read_strata(table, result.strata))
    outcomes, fitted = GroupOutcomes.of(grouper.predict(X), grouper.n_groups_, sample, exact_at, False), result.outcomes
    # The figures that `fit` gave stay optimistic if they are computed again.
    repeats_fit = all(map(np.array_equal, outcomes.counts().values(), fitted.counts().values()))
    return replace(outcomes, optimistic=fitted.optimistic and repeats_fit)


def _read_strata(table: pd.DataFrame, names: Any) -> Ints:
    if not all(pd.api.types.is_scalar(name) and name in table.columns for name in names):
        raise ValueError(f"strata must name columns of X, which has {show_some(table.columns, 20)}.")
    codes: Ints = np.zeros(len(table), np.int64)
    for name in names:
        strata, labels = read_groups(name, table[name], table)
        ranks = np.argsort(np.argsort(np.asarray(labels).astype(str)))  # whatever the order of rows
        codes = np.unique(codes * len(labels) + ranks[strata], return_inverse=True)[1]
    return codes
