"""The scorers of a comparison, which must ask every estimator the same question."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sklearn import metrics

from ...cohort import is_outcome, read_labels, show_some
from ._risks import own_horizon, predicts_at_each_draw
from ._scorers import (
    BoundedScorer,
    Scorer,
    brier_scorer,
    concordance_scorer,
    malignancy_score,
    recall_scorer,
    sensitivity_scorer,
    share_right,
    time_dependent_auc_scorer,
)
from ._wrappers import final_step, own_setting

# Under these names scikit-learn scores the label 1, whichever label is malignant.
_OF_ONE_CLASS = {
    "recall": (metrics.recall_score, "predict"),
    "precision": (metrics.precision_score, "predict"),
    "f1": (metrics.f1_score, "predict"),
    "jaccard": (metrics.jaccard_score, "predict"),
    "average_precision": (metrics.average_precision_score, ("decision_function", "predict_proba")),
}
# The other names in scikit-learn whose scores are shares.
_SHARES = "roc_auc", "accuracy", "balanced_accuracy"


def choose_scorers(scoring: Any, estimators: Sequence[Any], y: Any) -> dict[str, Scorer]:
    """Return scorers by name: those asked for, or the defaults for these estimators and this kind of y."""
    setting = "event_of_interest" if is_outcome(y) else "pos_label"
    shared = _agreed(setting, [own_setting(estimator, setting, None) for estimator in estimators])
    if any(map(predicts_at_each_draw, estimators)):
        if not all(map(predicts_at_each_draw, estimators)):
            raise ValueError(
                "Some of the estimators give a risk after each draw and some give one for each patient, so their "
                "scores cannot be compared. LastValueRiskModel is the baseline for DynamicRiskModel."
            )
        _agreed("horizon", [own_horizon(estimator) for estimator in estimators])
    if scoring is None:
        return _for_outcome(estimators, shared) if is_outcome(y) else _for_labels(shared)
    if not isinstance(scoring, Mapping):
        listed = scoring if isinstance(scoring, list | tuple) else [scoring]
        scoring = {s if isinstance(s, str) else f"score {place}": s for place, s in enumerate(listed, 1)}
    return {name: _scorer(scorer, y, shared) for name, scorer in scoring.items()}


def _agreed(name: str, settings: Sequence[Any]) -> Any:
    values = list(set(settings) - {None})
    if len(values) > 1:
        raise ValueError(f"The estimators disagree on {name}: {show_some(values)}.")
    return values[0] if values else None


def _for_outcome(estimators: Sequence[Any], cause: int | None) -> dict[str, Scorer]:
    if predicts_at_each_draw(estimators[0]):
        scorers = {"AUC": time_dependent_auc_scorer(event_of_interest=cause)}
    else:
        scorers = {"concordance": concordance_scorer(event_of_interest=cause)}
    if all(hasattr(final_step(estimator)[0], "predict_cumulative_incidence") for estimator in estimators):
        scorers["negative Brier score"] = brier_scorer(event_of_interest=cause)
    return scorers


def _for_labels(pos_label: Any) -> dict[str, Scorer]:
    return {
        "AUC": BoundedScorer(partial(_auc, pos_label=pos_label)),
        "sensitivity at 95% specificity": sensitivity_scorer(pos_label=pos_label),
        "sensitivity of calls": recall_scorer(pos_label=pos_label),
        "specificity of calls": BoundedScorer(partial(share_right, of_malignant=False, pos_label=pos_label)),
    }


def _scorer(scorer: Any, y: Any, pos_label: Any) -> Any:
    if not (isinstance(scorer, str) and scorer in _OF_ONE_CLASS):
        return BoundedScorer(metrics.get_scorer(scorer)) if scorer in _SHARES else metrics.get_scorer(scorer)
    (metric, method), classes = _OF_ONE_CLASS[scorer], read_labels(y, pos_label)[0]
    return BoundedScorer(
        metrics.make_scorer(metric, response_method=method, pos_label=classes.labels[classes.malignant])
    )


def _auc(estimator: Any, X: Any, y: Any, *, pos_label: Any) -> float:
    return float(metrics.roc_auc_score(*malignancy_score(estimator, X, y, pos_label)))
