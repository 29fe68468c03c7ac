"""Validation of a risk model on patients that it has not seen."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import Message
from ..._core.parameters import check_probability, make_rng
from ..._core.types import Floats, Ints, Seed
from ..._core.wrappers import is_frozen
from ...cohort import index_of, read_outcome
from ...dynamic import Landmarks
from ...stats import OF_INTEREST, to_status
from .._cohort import read_cohort
from .._folds import in_folds, is_prefit, make_folds
from .._intervals import jackknife_blocks
from .._series_in_tables import draws_in, has_trajectories
from .._splitter import repeated_ids
from ..metrics import final_step, horizon_for, own_setting, predicted_risks
from ._groups import group_tables
from ._performance import Performance
from ._tables import Validation, measure_tables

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
    horizon: Any = None,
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
    horizon : float or timedelta, optional
        By default the estimator's own, or else the median time to the event of interest.
    cv : int, splitter, list of (train, test) positions, or "prefit"
        With "prefit", or a ``FrozenEstimator``, the estimator is already fitted, and is used as it is. That is an
        external validation only if it was fitted to other patients. A loaded model is scored from its own landmark.
    n_repeats : int
        Of the folds, when `cv` is a number.
    groups : array-like, optional
        Rows of one group, such as a site, stay in one fold. Rows with one id in the index of X always do. With
        "prefit", the jackknife leaves them out together.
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
    X, y, groups = read_cohort([estimator], X, y, groups)
    event, duration = read_outcome(y)
    cause = own_setting(estimator, "event_of_interest", None, 1)
    if not ((status := to_status(event, cause)) == OF_INTEREST).any():
        raise ValueError(
            Message("Nobody in y", "Nobody") + f" has event {cause}, so there is nothing to validate against."
        )
    horizon = horizon_for(estimator, y, cause, horizon)
    times = np.linspace(0, horizon, _N_TIMES + 1)[1:]

    is_fitted = is_prefit(cv) or is_frozen(estimator)
    folds = make_folds(X, y, "prefit" if is_fitted else cv, n_repeats, groups, random_state)
    held_out = in_folds(estimator, X, y, folds, partial(_predict, X, y, times), n_jobs)
    tables, risks = zip(*(fold.result for fold in held_out), strict=True)
    predictions = pd.concat([table.assign(fold=fold) for fold, table in enumerate(tables)], ignore_index=True)
    rows = Landmarks.of(predictions["patient"].to_numpy(), predictions["time"].to_numpy(), status, duration, horizon)
    followed = rows.is_followed
    rows, predictions = rows.take(followed), predictions[followed]
    _check_events(rows)
    rows.question_weights()

    block = jackknife_blocks(X, _N_BLOCKS, rng, groups if is_fitted else None)
    performance = Performance(rows, np.vstack(risks)[followed], times, predictions["fold"].to_numpy(), thresholds)
    patients = np.arange(len(X)) if (repeated := repeated_ids(X)) is None else repeated
    ids = pd.RangeIndex(len(X)) if index_of(X) is None else X.index
    return Validation(
        **measure_tables(performance, times, block, confidence_level),
        predictions=predictions.drop(columns="patient").assign(block=block[rows.patient]).set_axis(ids[rows.patient]),
        horizon=horizon,
        time_unit=next(iter(draws_in(X).values())).time_unit if has_trajectories(X) else None,
        n_patients=len(np.unique(patients[rows.patient])),
        n_events=len(np.unique(patients[rows.patient[rows.is_case]])),
        n_left_out=int(np.count_nonzero(~followed)),
        n_folds=0 if is_fitted else len(folds),
        fit_seconds=float(np.mean([fold.fit_seconds for fold in held_out])),
        confidence_level=confidence_level,
        _group_tables=group_tables(predictions, rows, confidence_level) if "group" in predictions else {},
    )


def _read_thresholds(thresholds: Any) -> Floats:
    if thresholds is None:
        return np.arange(1, 100) / 100
    return np.unique([check_probability("thresholds", value) for value in np.ravel(thresholds)])


def _predict(X: Any, y: Any, times: Floats, estimator: Any, test: Ints) -> tuple[pd.DataFrame, Floats]:
    """Return a row for each prediction for the test patients, and its risks at `times`."""
    X = X.take(test, axis=0)
    rows, risks = predicted_risks(estimator, X, y.take(test, axis=0), times)
    table = pd.DataFrame({"patient": test[rows.patient], "time": rows.time, "risk": risks[:, -1]})
    if hasattr(model := final_step(estimator)[0], "n_groups_"):
        table = table.assign(group=np.asarray(estimator.predict(X)), n_groups=model.n_groups_)
    return table, risks


def _check_events(rows: Landmarks) -> None:
    if not len(rows.patient):
        raise ValueError("Nothing can be scored: from time zero on, nobody is followed for " + rows.named_horizon + ".")
    found = f"{rows.n_patients_with(OF_INTEREST)} of the patients scored had the event within " + rows.named_horizon
    if rows.n_patients_with(OF_INTEREST) < 2:
        raise ValueError("Too few events to validate against: " + found + ".")
    if rows.n_patients_with(OF_INTEREST) < _FEW_EVENTS:
        warnings.warn("Only " + found + ", so the estimates are rough and their limits too narrow.", stacklevel=3)
