"""Tables of hazard ratios for baseline covariates: Cox's model, and Fine and Gray's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_flags
from .._core.types import Floats, Ints
from ..cohort import read_outcome_of
from ._curve import normal_quantile
from ._estimates import fit_cox, fit_fine_gray
from ._groups import read_strata
from ._ratio_table import Design, ratio_table
from ._risk_table import OF_INTEREST, to_status
from ._undefined import require_events
from ._variables import Variable, as_frame, complete_cases, read_variable

#: Of a design, status, duration, strata and the interval's quantile: the columns of the table.
Model = Callable[[Design, Ints, Floats, Ints | None, float], dict[str, Any]]


def cox(
    y: Any,
    X: Any,
    *,
    strata: Any = None,
    event_of_interest: int = 1,
    univariable: bool = False,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Estimate hazard ratios and check that they are constant in time, as ``coxph`` and ``cox.zph`` do in R.

    The model is h(t | x) = h₀(t) exp(βx), for the hazard h of one cause. Other causes count as censoring. Ties are
    Efron's, and standard errors come from the information.

    Parameters
    ----------
    y : outcome
    X : DataFrame, Series or 2-D array
        Numbers, booleans, text or categories. The reference is the first category, or for text the first in
        alphabetical order. Patients with a missing value are left out, with a warning.
    strata : array-like, optional
        Each has its own baseline hazard.
    event_of_interest : int
    univariable : bool
        Fit each column of X on its own, to all the patients who have it, and not all the columns together.
    confidence_level : float

    Returns
    -------
    DataFrame
        A row for each numeric column and for each level of a category, with these columns:

        - ``coefficient``, ``standard_error``, ``hazard_ratio``, ``lower``, ``upper`` and Wald's ``pvalue``.
        - ``proportional_pvalue``, which is small if the variable's effect changes with time. A category has one test.
        - ``variable`` and ``level``, the ``patients`` and ``events`` of that row, and the patients who are ``missing``
          the variable.
        - A ``note`` that marks a reference level, or says why a ratio does not exist and is NaN, as for a level with
          no events or a column that repeats earlier ones. The other rows are valid.

    Raises
    ------
    UndefinedTestError
        If no ratio at all exists.

    References
    ----------
    Cox (1972). Regression models and life-tables. Journal of the Royal Statistical Society, Series B 34:187-220.

    Grambsch and Therneau (1994). Proportional hazards tests and diagnostics based on weighted residuals. Biometrika
    81:515-526.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> table = sg.stats.cox(y, X[["age", "sex"]], event_of_interest=2)
    >>> table[["patients", "events", "hazard_ratio", "lower", "upper"]].round(2)
             patients  events  hazard_ratio  lower  upper
    age           312     140          1.04   1.03   1.06
    sex = f       276     114          1.00    NaN    NaN
    sex = m        36      26          1.62   1.05   2.49
    """
    return _regress(cox_columns, y, X, strata, event_of_interest, univariable, confidence_level)


def fine_gray(
    y: Any,
    X: Any,
    *,
    strata: Any = None,
    event_of_interest: int = 1,
    univariable: bool = False,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Estimate subdistribution hazard ratios, as ``crr`` in R's cmprsk does.

    The model is 1 − F(t | x) = (1 − F₀(t)) ** exp(βx), for the cumulative incidence F. Patients with a competing event
    stay at risk, weighted by the Kaplan-Meier chance that they would still be followed, so censoring must not depend
    on X within a stratum. Ties are Breslow's, and the variance is the sandwich that allows for the estimated weights.

    Parameters
    ----------
    y : outcome
    X : DataFrame, Series or 2-D array
        As for `cox`.
    strata : array-like, optional
        Each has its own baseline incidence and its own censoring.
    event_of_interest : int
    univariable : bool
        Fit each column of X on its own.
    confidence_level : float

    Returns
    -------
    DataFrame
        The table of `cox`, without ``proportional_pvalue``.

    Raises
    ------
    UndefinedTestError
        If no ratio at all exists.

    References
    ----------
    Fine and Gray (1999). A proportional hazards model for the subdistribution of a competing risk. Journal of the
    American Statistical Association 94:496-509.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> table = sg.stats.fine_gray(y, X["age"] / 10, event_of_interest=2)
    >>> table.loc["age", ["hazard_ratio", "lower", "upper"]].astype(float).round(2).tolist()
    [1.62, 1.39, 1.9]
    """
    return _regress(_fine_gray_columns, y, X, strata, event_of_interest, univariable, confidence_level)


def cox_columns(
    design: Design, status: Ints, duration: Floats, strata: Ints | None, quantile: float, entry: Floats | None = None
) -> dict[str, Any]:
    """Return the columns of a Cox table."""
    estimates = fit_cox(design.columns, status == OF_INTEREST, duration, strata, entry)
    proportional = estimates.proportional_pvalues(design.variables)
    return design.tabulate(estimates, estimates.model_errors(), quantile, proportional_pvalue=proportional)


def _fine_gray_columns(
    design: Design, status: Ints, duration: Floats, strata: Ints | None, quantile: float
) -> dict[str, Any]:
    estimates = fit_fine_gray(design.columns, status, duration, strata)
    return design.tabulate(estimates, estimates.sandwich_errors(), quantile)


def _regress(
    model: Model, y: Any, X: Any, strata: Any, event_of_interest: int, univariable: bool, confidence_level: float
) -> pd.DataFrame:
    check_flags(univariable=univariable)
    quantile, table = normal_quantile(confidence_level), as_frame(X)
    event, duration = read_outcome_of(X if isinstance(X, pd.Series | pd.DataFrame) else range(len(table)), y)
    status, strata_codes = to_status(event, event_of_interest), read_strata(strata, y, X, "X")
    require_events("No hazard ratio exists", status, event_of_interest)

    def fit(variables: list[Variable]) -> dict[str, Any]:
        missing = {variable.name: np.isnan(variable.values) for variable in variables}
        kept = complete_cases(missing)
        design = Design.of(
            [variable.take(kept) for variable in variables],
            [int(lacks.sum()) for lacks in missing.values()],
            status[kept] == OF_INTEREST,
            is_last=kept[kept],
        )
        return model(
            design, status[kept], duration[kept], None if strata_codes is None else strata_codes[kept], quantile
        )

    variables = [read_variable(column) for _, column in table.items()]
    return ratio_table([fit([variable]) for variable in variables] if univariable else [fit(variables)])
