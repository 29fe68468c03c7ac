"""The estimator that finds readable risk groups."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core.estimator import all_or_nothing
from .._core.parameters import make_rng
from .._core.types import Floats, Ints, Seed
from ..cohort import check_same_patients, index_of, read_outcome_of, show_some
from ..stats import concordance, incidence_by_group, read_groups, to_status
from ._features import as_table, read_features, require_columns
from ._fitting import Fit, fit_groups
from ._index import default_horizon
from ._rules import fired
from ._sample import Sample
from ._settings import Settings, read_cut_points
from ._summary import Summary, summarise
from ._tables import gray_table, group_table, rule_table


class PatternRiskGrouper(BaseEstimator):
    """Find risk groups under competing risks, described by a few short rules.

    Descriptions such as ``age > 11 and sex = m`` are enumerated and tested by Gray's score, with a correction for the
    whole search: on pure noise, groups are found in at most `alpha` of cohorts. Significant descriptions get points,
    and the total is cut into groups. A missing value or an unseen category meets no condition.

    Parameters
    ----------
    event_of_interest : int
    n_groups : int
        The most groups to make, from 2 to 10.
    max_conditions : int or None
        The most bounds and excluded categories in a description. None searches every closed description.
    correction : str
        ``"permutation"``; ``"bonferroni"``, ``"holm"``, ``"bh"`` or ``"by"`` over the whole family; ``"split"``,
        which keeps the groups if they differ in held-out patients; or the published ``"preselected_bonferroni"``,
        which does not hold `alpha`.
    n_permutations : int
    alpha : float
    n_bins : "auto", int or None
        Bounds are quantiles that make this many bins, or with None every distinct value. ``"auto"`` takes 10, or
        16 from 1,000 patients, and lowers that, and then a `max_conditions` of 3 or less, to fit its budget.
    cut_points : dict, optional
        Clinical bounds by column, in place of quantiles. A cut-point c separates ``x <= c`` from ``x > c``.
    min_size, min_size_outside : int or float
        The fewest patients inside and outside a description, as a number or a share. They are equal by default.
    strata : column label or list of them, optional
        Columns of X, such as the site, within which patients are compared. They appear in no rule.
    holdout : float, optional
        The share of patients kept out of the search, to give the groups honest intervals and p-values. It is a half
        under ``correction="split"`` unless given.
    horizon : float, optional
        The time at which incidence is reported and groups are checked to be in order.
    max_rules : int
    combine : {"points", "union", "intersection"}
        The last two make the high-risk group from any, or all, of the high-risk descriptions, and likewise the
        low-risk group from the other patients.
    generate_from : {"all", "events"}
        The patients on whom a complete search closes its descriptions.
    preselection : str or list of str, optional
        Measures that a description must pass: ``"difference"`` in final incidence, that times the ``"entropy"`` of
        the split, or that ``"standardised"`` by its standard error.
    cutoff : float, or dict by measure, optional
        By default, the knee of each measure's sorted values.
    max_preselected : int, optional
        Keep only this many, the best by the first measure.
    drop_subsumed : bool
        Drop a significant description whose patients all lie within another of the same direction.
    simplify : bool
        Drop the conditions that exclude nobody.
    progress : bool
        Show a progress bar for any step that takes over five seconds.
    random_state : int, RandomState, Generator or None
    n_jobs : int, optional
        Results do not depend on it.

    Attributes
    ----------
    n_groups_ : int
        1 where nothing is significant.
    descriptions_ : DataFrame
        The rules, with their points, patients, events, Gray's statistic and adjusted p-value.
    groups_ : DataFrame
        Each group's points, patients, events, and incidence at `horizon_` with its 95% interval.
    tests_ : DataFrame
        Gray's test of all groups and of each pair. Without `holdout`, the column is ``optimistic_pvalue``.
    significant_ : DataFrame
        The 25 strongest of the `n_significant_` significant descriptions, whether rules or not.
    n_descriptions_, n_significant_ : int
    n_bins_, max_conditions_ : int or None
        What the search used.
    preselection_ : dict of PreselectionCurve, by measure
    horizon_ : float

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(random_state=0)
    >>> grouper = sg.PatternRiskGrouper(random_state=0).fit(X, y)
    >>> bool(grouper.groups_["incidence"].is_monotonic_increasing), grouper.n_groups_
    (True, 3)
    """

    def __init__(
        self,
        *,
        event_of_interest: int = 1,
        n_groups: int = 3,
        max_conditions: int | None = 3,
        correction: str = "permutation",
        n_permutations: int = 999,
        alpha: float = 0.05,
        n_bins: int | str | None = "auto",
        cut_points: dict[Any, Any] | None = None,
        min_size: float = 0.05,
        min_size_outside: float | None = None,
        strata: Any = None,
        holdout: float | None = None,
        horizon: float | None = None,
        max_rules: int = 6,
        combine: str = "points",
        generate_from: str = "all",
        preselection: Any = None,
        cutoff: float | dict[str, float] | None = None,
        max_preselected: int | None = None,
        drop_subsumed: bool = False,
        simplify: bool = True,
        progress: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.event_of_interest = event_of_interest
        self.n_groups = n_groups
        self.max_conditions = max_conditions
        self.correction = correction
        self.n_permutations = n_permutations
        self.alpha = alpha
        self.n_bins = n_bins
        self.cut_points = cut_points
        self.min_size = min_size
        self.min_size_outside = min_size_outside
        self.strata = strata
        self.holdout = holdout
        self.horizon = horizon
        self.max_rules = max_rules
        self.combine = combine
        self.generate_from = generate_from
        self.preselection = preselection
        self.cutoff = cutoff
        self.max_preselected = max_preselected
        self.drop_subsumed = drop_subsumed
        self.simplify = simplify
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
            intervals.
        y : outcome

        Returns
        -------
        self
        """
        self._settings, self._event_of_interest = Settings.of(self), self.event_of_interest
        table = as_table(X)
        validate_data(self, X if isinstance(X, pd.DataFrame) else table.to_numpy(), y, skip_check_array=True)
        check_same_patients(index_of(X), y)
        event, duration = read_outcome_of(range(len(table)), y)
        strata_columns, strata = self._read_strata(table)
        self._columns = list(table.columns)
        self._features, values = read_features(table.drop(columns=strata_columns))
        sample = Sample(values, to_status(event, self.event_of_interest), duration, strata)
        cut_points, min_sizes = read_cut_points(self.cut_points, self._features), (self.min_size, self.min_size_outside)
        fit = fit_groups(self._features, sample, self._settings, cut_points, min_sizes, make_rng(self.random_state))
        self._record(fit, sample)
        return self

    def predict(self, X: Any) -> Ints:
        """Return each patient's group, from 0 for the lowest risk to ``n_groups_ - 1``."""
        values = self._values(X)
        return self._index.groups(values)

    def risk_score(self, X: Any) -> Ints:
        """Return each patient's points total, which the groups are cut from."""
        values = self._values(X)
        return self._index.totals(values)

    def explain(self, X: Any) -> pd.DataFrame:
        """Return a row per patient: whether each rule fired, then the ``points`` and the ``group``."""
        values = self._values(X)
        met = pd.DataFrame(fired(self._index.rules, values).T, index_of(X), self.descriptions_["rule"].tolist())
        return met.assign(points=self._index.totals(values), group=self._index.groups(values))

    def predict_cumulative_incidence(self, X: Any, times: Any) -> Floats:
        """Return patients × times: the Aalen-Johansen estimate of each patient's group, held-out patients included."""
        groups = self.predict(X)
        return np.array([curve.evaluate(np.ravel(times)) for curve in self._curves])[groups]

    def score(self, X: Any, y: Any) -> float:
        """Return the concordance of the groups with the outcome, as `stats.concordance` defines it."""
        check_same_patients(index_of(X), y)
        return concordance(y, self.predict(X), event_of_interest=self._event_of_interest)

    def summary(self) -> Summary:
        """Return the rules and the groups as text, laid out like a prognostic index in a paper."""
        check_is_fitted(self)
        return summarise(self)

    def _read_strata(self, table: pd.DataFrame) -> tuple[list[Any], Ints]:
        names = (
            [] if self.strata is None else list(self.strata) if isinstance(self.strata, list | tuple) else [self.strata]
        )
        if not all(pd.api.types.is_scalar(name) and name in table.columns for name in names):
            raise ValueError(f"strata must name columns of X, which has {show_some(table.columns, 20)}.")
        codes = [np.zeros(len(table), np.int64)]
        for name in names:
            strata, labels = read_groups(name, table[name], table)
            codes.append(np.argsort(np.argsort(np.asarray(labels).astype(str)))[strata])  # whatever the order of rows
        return names, np.unique(codes, axis=1, return_inverse=True)[1].ravel()

    def _record(self, fit: Fit, everyone: Sample) -> None:
        self._index, settings = fit.index, self._settings
        self.n_groups_ = len(fit.index.cuts) + 1
        self.n_descriptions_, self.n_significant_ = fit.n_descriptions, len(fit.candidates.nodes)
        self.n_bins_, self.max_conditions_ = fit.family.n_bins, fit.family.max_conditions
        self.preselection_ = fit.candidates.curves
        self.descriptions_ = rule_table(fit.index.rules, self._features, fit.searched)
        self.significant_ = rule_table(fit.strongest, self._features, fit.searched).drop(columns="points")

        groups = fit.index.groups(fit.reported.values)
        self.horizon_ = default_horizon(groups, fit.reported) if settings.horizon is None else settings.horizon
        self.groups_ = group_table(groups, fit.index.cuts, fit.reported, self.horizon_)
        self.tests_ = gray_table(groups, self.n_groups_, fit.reported, held_out=settings.holdout is not None)
        self._curves = incidence_by_group(everyone.status, everyone.duration, fit.index.groups(everyone.values))

    def _values(self, X: Any) -> Floats:
        """Return features × patients, reading only the columns that the rules use."""
        check_is_fitted(self)
        table = as_table(X)
        if not isinstance(X, pd.DataFrame | pd.Series):
            validate_data(self, np.empty((0, table.shape[1])), reset=False, skip_check_array=True)
            table.columns = self._columns
        require_columns(table, [feature.name for feature in self._features])
        values = np.full((len(self._features), len(table)), np.nan)
        for place in {condition.feature for rule in self._index.rules for condition in rule.conditions}:
            values[place] = self._features[place].read(table[self._features[place].name])
        return values
