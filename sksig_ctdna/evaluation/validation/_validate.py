"""Validation of a risk model on patients that it has not seen."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.parallel import Parallel, delayed

from ..._core.parameters import check_positive, check_probability, make_rng
from ..._core.types import Floats, Ints, Seed
from ...cohort import index_of, read_outcome, read_span
from ...dynamic import Landmarks, split_table
from ...stats import OF_INTEREST, to_status
from .._folds import make_folds, read_patients
from .._splitter import repeated_ids
from ..metrics import final_step, own_horizon, own_setting, predicted_risks
from ._performance import Performance
from ._tables import Validation, group_table, measure_tables

# The AUC and the Brier score are given at this many even steps up to the horizon.
_N_TIMES = 6
# A standard error from 100 blocks is itself within about 7%, which the t quantile allows for.
_N_BLOCKS = 100
# With fewer events the jackknife's limits are too narrow to trust.
_FEW_EVENTS = 10


def validate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    horizon: float | None = None,
    cv: Any = 5,
    n_repeats: int = 1,
    groups: Any = None,
    thresholds: Any = None,
    confidence_level: float = 0.95,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Validation:
    """Measure discrimination, accuracy, calibration and net benefit on held-out patients, as TRIPOD asks.

    Each fold repeats all that `fit` does, searches included, so the figures are free of optimism. A `DynamicRiskModel`
    is scored after every draw from time zero until the patient's event, and any other model once, at time zero.

    A case has the event within the horizon. Everyone else is a control, also after a competing event. Censoring is
    undone by Kaplan-Meier weights, which assume that it does not depend on the risk. The limits come from a jackknife
    over patients, which takes all of a patient's draws out together. They hold the fitted models fixed.

    Parameters
    ----------
    estimator : estimator with `predict_cumulative_incidence`, or a pipeline or search that ends in one
    X : what the estimator takes, with a row per patient
    y : outcome
    horizon : float, optional
        By default the estimator's own, or else the median time to the event of interest.
    cv : int, splitter, list of (train, test) positions, or "prefit"
        With "prefit", or a ``FrozenEstimator``, the estimator is already fitted and X is an external cohort.
    n_repeats : int
        Of the folds, when `cv` is a number.
    groups : array-like, optional
        Rows of one group, such as a site, stay in one fold. Rows with one id in the index of X always do.
    thresholds : array-like, optional
        The risks at which to give the net benefit; by default each whole percentage.
    confidence_level : float
    random_state : int, RandomState, Generator or None
        For the folds, and the blocks of the jackknife.
    n_jobs : int, optional
        Folds to fit at once, through joblib.

    Returns
    -------
    Validation

    References
    ----------
    Blanche, Dartigues and Jacqmin-Gadda (2013). Estimating and comparing time-dependent areas under receiver
    operating characteristic curves for censored event times with competing risks. Statistics in Medicine 32.

    van Geloven et al. (2022). Validation of prediction models in the presence of competing risks: a guide through
    modern methods. BMJ 377.

    Vickers and Elkin (2006). Decision curve analysis. Medical Decision Making 26.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> validation = sg.evaluation.validate(sg.DynamicRiskModel(730, event_of_interest=2), X, y)
    >>> validation.summary.loc["AUC", "lower"].item() > 0.8
    True
    """
    if not hasattr(model := final_step(estimator)[0], "predict_cumulative_incidence"):
        raise TypeError(
            f"validate needs a model of risk, and {type(model).__name__} has no predict_cumulative_incidence. "
            "For a detector, use surveillance_table or compare."
        )
    check_probability("confidence_level", confidence_level)
    thresholds, rng = _read_thresholds(thresholds), make_rng(random_state)
    X, y = read_patients(X, y)
    event, duration = read_outcome(y)
    cause = own_setting(estimator, "event_of_interest", None, 1)
    if not (has_event := (status := to_status(event, cause)) == OF_INTEREST).any():
        raise ValueError(f"Nobody in y has event {cause}, so there is nothing to validate against.")
    horizon = own_horizon(estimator) if horizon is None else read_span("horizon", horizon)
    horizon = check_positive("horizon", np.median(duration[has_event]) if horizon is None else horizon)
    times = np.linspace(0, horizon, _N_TIMES + 1)[1:]

    is_external = isinstance(estimator, FrozenEstimator) or (isinstance(cv, str) and cv == "prefit")
    folds: Any = [(None, np.arange(len(X)))] if is_external else make_folds(X, y, cv, n_repeats, groups, random_state)
    results = Parallel(n_jobs)(delayed(_held_out)(estimator, X, y, train, test, times) for train, test in folds)
    predictions = pd.concat([table.assign(fold=fold) for fold, (table, _) in enumerate(results)], ignore_index=True)
    rows = Landmarks.of(predictions["patient"].to_numpy(), predictions["time"].to_numpy(), status, duration, horizon)
    followed = rows.is_followed
    rows, predictions = rows.take(followed), predictions[followed]
    _check_events(rows)

    risks = np.vstack([risks for _, risks in results])[followed]
    patients = np.arange(len(X)) if (repeated := repeated_ids(X)) is None else repeated
    block = (rng.permutation(patients.max() + 1) % _N_BLOCKS)[patients]
    performance = Performance(rows, risks, times, predictions["fold"].to_numpy(), thresholds)
    ids = pd.RangeIndex(len(X)) if index_of(X) is None else X.index
    draws = getattr(getattr(split_table(X)[0], "array", None), "draws", None)
    return Validation(
        **measure_tables(performance, times, block, confidence_level),
        groups=group_table(predictions, status, duration, horizon, confidence_level)
        if "group" in predictions
        else None,
        predictions=predictions.drop(columns="patient").set_axis(ids[rows.patient]),
        horizon=horizon,
        time_unit=None if draws is None else draws.time_unit,
        n_patients=len(np.unique(patients[rows.patient])),
        n_events=len(np.unique(patients[rows.patient[rows.is_case]])),
        n_left_out=int(np.count_nonzero(~followed)),
        n_folds=0 if is_external else len(folds),
        confidence_level=confidence_level,
    )


def _read_thresholds(thresholds: Any) -> Floats:
    if thresholds is None:
        return np.arange(1, 100) / 100
    return np.unique([check_probability("thresholds", value) for value in np.ravel(thresholds)])


def _held_out(
    estimator: Any, X: Any, y: Any, train: Ints | None, test: Ints, times: Floats
) -> tuple[pd.DataFrame, Floats]:
    """Fit on the training patients, if there are any. Return a row for each prediction, and its risks at `times`."""
    if train is not None:
        estimator = clone(estimator).fit(X.take(train, axis=0), y.take(train, axis=0))
    X = X.take(test, axis=0)
    rows, risks = predicted_risks(estimator, X, y.take(test, axis=0), times)
    table = pd.DataFrame({"patient": test[rows.patient], "time": rows.time, "risk": risks[:, -1]})
    if hasattr(model := final_step(estimator)[0], "n_groups_"):
        table = table.assign(group=np.asarray(estimator.predict(X)), n_groups=model.n_groups_)
    return table, risks


def _check_events(rows: Landmarks) -> None:
    if not len(rows.patient):
        raise ValueError(f"Nothing can be scored: from time zero on, nobody is followed for horizon={rows.horizon:g}.")
    found = f"{rows.n_patients_with(OF_INTEREST)} of the patients scored had the event within horizon={rows.horizon:g}"
    if rows.n_patients_with(OF_INTEREST) < 2:
        raise ValueError(f"Too few events to validate against: {found}.")
    if rows.n_patients_with(OF_INTEREST) < _FEW_EVENTS:
        warnings.warn(f"Only {found}, so the estimates are rough and their limits too narrow.", stacklevel=3)
