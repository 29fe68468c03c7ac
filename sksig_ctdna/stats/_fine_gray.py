"""Fine and Gray's regression of the subdistribution hazard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from .._core.parameters import check_probability
from .._core.types import Array, Floats, Ints
from ..cohort import as_pandas, owner_in, read_numbers, read_outcome_of, refuse, show_some, to_offsets
from ._gray import UndefinedTestError, read_groups
from ._regression import fit_ridge
from ._risk_table import CENSORED, COMPETING, OF_INTEREST, RiskTable, just_before, to_status

# Per standardised covariate. Information below a millionth of an event's means that the maximum is at infinity.
_NO_INFORMATION = 1e-6


def fine_gray(
    y: Any, X: Any, *, strata: Any = None, event_of_interest: int = 1, confidence_level: float = 0.95
) -> pd.DataFrame:
    """Estimate subdistribution hazard ratios, as ``crr`` in R's cmprsk does.

    The model is 1 − F(t | x) = (1 − F₀(t)) ** exp(βx), for the cumulative incidence F. Patients with a competing event
    stay at risk, weighted by the Kaplan-Meier chance that they would still be followed, so censoring must not depend
    on X within a stratum. Ties are Breslow's, and the variance is the sandwich that allows for the estimated weights.

    Parameters
    ----------
    y : outcome
    X : DataFrame, Series or 2-D array
        Numbers or booleans, with none missing. Turn categories into columns with ``pandas.get_dummies``.
    strata : array-like, optional
        Each has its own baseline incidence and its own censoring.
    event_of_interest : int
    confidence_level : float

    Returns
    -------
    DataFrame
        A row per column of X: ``coefficient``, ``standard_error``, ``hazard_ratio``, ``lower``, ``upper``, ``pvalue``.

    Raises
    ------
    UndefinedTestError
        If no finite estimate exists, as when a group has no events or a column repeats others.

    References
    ----------
    Fine and Gray (1999). A proportional hazards model for the subdistribution of a competing risk. Journal of the
    American Statistical Association 94:496-509.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> sg.stats.fine_gray(y, X["age"] / 10, event_of_interest=2)[["hazard_ratio", "lower", "upper"]].round(2)
         hazard_ratio  lower  upper
    age          1.62   1.39    1.9
    """
    quantile = ndtri(0.5 + check_probability("confidence_level", confidence_level) / 2)
    X = as_pandas(X)
    event, duration = read_outcome_of(X, y)
    table = pd.DataFrame(X)
    columns = np.array([_read_covariate(column) for _, column in table.items()])
    codes = None if strata is None else read_groups("strata", strata, table)[0]
    coefficients, errors = fit_fine_gray(columns, to_status(event, event_of_interest), duration, codes)
    if np.isnan(coefficients).any():
        raise UndefinedTestError(
            f"No hazard ratio exists for {show_some(table.columns[np.isnan(coefficients)])}. A column may be constant, "
            f"repeat others, or mark patients of whom none or all have event {event_of_interest}."
        )
    results = {
        "coefficient": coefficients,
        "standard_error": errors,
        "hazard_ratio": np.exp(coefficients),
        "lower": np.exp(coefficients - quantile * errors),
        "upper": np.exp(coefficients + quantile * errors),
        "pvalue": 2 * ndtr(-np.abs(coefficients / errors)),
    }
    return pd.DataFrame(results, index=table.columns)


def fit_fine_gray(columns: Array, status: Ints, duration: Floats, strata: Ints | None) -> tuple[Floats, Floats]:
    """Return the coefficients of columns × patients and their standard errors, with NaN where none exists."""
    order = np.lexsort([duration] if strata is None else [duration, strata])
    model = FineGrayLikelihood.of(status[order], duration[order], None if strata is None else strata[order])
    scales = np.where(np.ptp(columns.astype(float), axis=1) > 0, columns.std(axis=1), np.inf)
    design = (columns[:, order] - columns.mean(axis=1, keepdims=True)) / scales[:, None]
    coefficients, information = model.fit(design, np.zeros(len(design)))
    amounts, directions = np.linalg.eigh(information)
    informed = amounts > _NO_INFORMATION
    influence = directions[:, informed] / amounts[informed] @ directions[:, informed].T
    errors = np.linalg.norm(influence @ model.score_residuals(design, coefficients), axis=1)
    scales[np.linalg.norm(directions[:, ~informed], axis=1) > _NO_INFORMATION**0.5] = np.nan
    return coefficients / scales, errors / scales


@dataclass(frozen=True)
class FineGrayLikelihood:
    """The partial likelihood of patients who are sorted by stratum and time. Designs are columns × patients.

    With no competing events it is Cox's.
    """

    strata: Sequence["_Stratum"]

    @classmethod
    def of(cls, status: Ints, duration: Floats, strata: Ints | None) -> Self:
        """Prepare the risk sets."""
        offsets = [0, len(status)] if strata is None else np.unique(to_offsets(np.bincount(strata))).tolist()
        return cls([_Stratum.of(part, status[part], duration[part]) for part in map(slice, offsets, offsets[1:])])

    def fit(self, design: Floats, penalty: Floats, *options: Any) -> tuple[Floats, Floats]:
        """Return the coefficients and the information. The penalty and the options are those of `fit_ridge`."""
        return fit_ridge(lambda coefficients: self.evaluate(design, coefficients), penalty, *options)

    def evaluate(self, design: Floats, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """Return the log-likelihood, its gradient and the information."""
        terms = [stratum.evaluate(design[:, stratum.patients], coefficients) for stratum in self.strata]
        value, gradient, information = map(sum, zip(*terms, strict=True))
        return float(value), np.asarray(gradient), np.asarray(information)

    def expected(self, log_risks: Floats) -> Floats:
        """Return the events expected of each patient."""
        return np.concatenate([stratum.expected(np.exp(log_risks[stratum.patients])) for stratum in self.strata])

    def score_residuals(self, design: Floats, coefficients: Floats) -> Floats:
        """Return columns × patients: what each patient adds to the gradient, through the weights too."""
        return np.hstack(
            [stratum.score_residuals(design[:, stratum.patients], coefficients) for stratum in self.strata]
        )


class _Stratum(NamedTuple):
    patients: slice
    table: RiskTable
    status: Ints
    #: At each time with events: its row of the table, their number, the first patient who is still event-free, how
    #: many competing events came before, and the chance of being followed until then.
    rows: Ints
    events: Floats
    first_at_risk: Ints
    n_competed: Ints
    followed: Floats
    #: The patients with a competing event, and one over their chance of being followed until it.
    competing: Ints
    weights: Floats
    #: By patient: how many times with events they lived to see.
    n_seen: Ints

    @classmethod
    def of(cls, patients: slice, status: Ints, duration: Floats) -> Self:
        table, competing = RiskTable.of(status, duration), np.flatnonzero(status == COMPETING)
        # As in cmprsk, a patient with an event counts as at risk of a censoring at the same time.
        followed = just_before(np.cumprod(1 - table.censored / table.at_risk), 1)
        rows, own = np.flatnonzero(table.events), table.row_of_patient
        first = np.searchsorted(own, rows)
        at_events = rows, table.events[rows], first, np.searchsorted(competing, first), followed[rows]
        n_seen = np.searchsorted(rows, own, side="right")
        return cls(patients, table, status, *at_events, competing, 1 / followed[own[competing]], n_seen)

    def over_risk_sets(self, values: Floats) -> Floats:
        """Turn ... × patients into their weighted sums at each time with events."""
        event_free = _sums_after(np.add.reduceat(values, self.first_at_risk, axis=-1))[..., :-1]
        competed = _sums_before(values[..., self.competing] * self.weights)[..., self.n_competed]
        return event_free + self.followed * competed

    def over_time_at_risk(self, jumps: Floats) -> Floats:
        """Turn ... × times with events into their weighted sums for each patient."""
        sums = _sums_before(jumps)[..., self.n_seen]
        sums[..., self.competing] += self.weights * _sums_after(jumps * self.followed)[..., self.n_seen[self.competing]]
        return sums

    def expected(self, risks: Floats) -> Floats:
        return risks * self.over_time_at_risk(self.events / self.over_risk_sets(risks))

    def evaluate(self, design: Floats, coefficients: Floats) -> tuple[float, Floats, Floats]:
        risks, totals, means = self._risk_sets(design, coefficients)
        expected = risks * self.over_time_at_risk(self.events / totals)
        observed = design @ (self.status == OF_INTEREST)
        information = (design * expected) @ design.T - (means * self.events) @ means.T
        return coefficients @ observed - self.events @ np.log(totals), observed - means @ self.events, information

    def score_residuals(self, design: Floats, coefficients: Floats) -> Floats:
        risks, totals, means = self._risk_sets(design, coefficients)
        hazard, cases, table = self.events / totals, self.status == OF_INTEREST, self.table
        own = risks * (self.over_time_at_risk(means * hazard) - design * self.over_time_at_risk(hazard))
        own[:, cases] += design[:, cases] - means[:, self.n_seen[cases] - 1]

        # A censoring lowers the weights of earlier competing events at later times: Fine and Gray's q(u).
        every_row, weighted = np.arange(len(table.times)), risks[self.competing] * self.weights
        earlier = np.searchsorted(table.row_of_patient[self.competing], every_row)
        later, jumps = np.searchsorted(self.rows, every_row), hazard * self.followed
        pull = _sums_before(design[:, self.competing] * weighted)[:, earlier] * _sums_after(jumps)[later]
        pull -= _sums_before(weighted)[earlier] * _sums_after(means * jumps)[:, later]
        pull /= table.at_risk
        compensator = np.cumsum(pull * table.censored / table.at_risk, axis=1)
        rows = table.row_of_patient
        residuals: Floats = own + pull[:, rows] * (self.status == CENSORED) - compensator[:, rows]
        return residuals

    def _risk_sets(self, design: Floats, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        risks = np.exp(coefficients @ design)
        totals = self.over_risk_sets(risks)
        return risks, totals, self.over_risk_sets(design * risks) / totals


def _sums_before(values: Floats) -> Floats:
    """Return the sums of ``values[..., :k]``, for k from 0 to their number."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def _sums_after(values: Floats) -> Floats:
    """Return the sums of ``values[..., k:]``, for k from 0 to their number."""
    return _sums_before(values[..., ::-1])[..., ::-1]


def _read_covariate(column: pd.Series) -> Floats:
    owner = owner_in(column.index)
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "OmM":
        raise TypeError(f"Column {column.name!r} holds {column.dtype}. Make it numbers, as pandas.get_dummies does.")
    numbers = read_numbers(column, owner)
    if np.isnan(numbers).any():
        refuse(np.isnan(numbers), column, column.name, owner, "drop the patient, or impute the value.")
    return numbers
