"""The state of scikit-learn's own steps, by their documented attributes."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def get_scaler(scaler: StandardScaler) -> dict[str, Any]:
    """Return the means and the scales, each None if it was not learned."""
    return {"means": scaler.mean_, "scales": scaler.scale_}


def set_scaler(scaler: StandardScaler, state: dict[str, Any]) -> None:
    """Undo `get_scaler`."""
    scaler.mean_, scaler.scale_ = (
        None if state[name] is None else np.array(state[name], float).reshape(scaler.n_features_in_)
        for name in ("means", "scales")
    )


def get_logistic(model: LogisticRegression) -> dict[str, Any]:
    """Return the coefficients, if every version of scikit-learn turns them into the same probabilities."""
    n_scores = model.coef_.shape[0]
    probe = LogisticRegression(**model.get_params())
    probe.classes_, probe.coef_, probe.intercept_ = model.classes_, np.ones((n_scores, 1)), np.arange(n_scores)
    scores = 1.0 + probe.intercept_
    usual = softmax(scores) if n_scores > 1 else expit([-scores[0], scores[0]])
    if not np.allclose(probe.predict_proba([[1.0]])[0], usual):
        raise TypeError(
            "This LogisticRegression cannot be locked: its multi_class or its solver shapes the probabilities in a way "
            "that later versions of scikit-learn do not. Leave multi_class out and, for three or more classes, use "
            "another solver than liblinear."
        )
    coefficients = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    intercepts = np.broadcast_to(model.intercept_, n_scores)
    return {"classes": model.classes_, "coefficients": coefficients, "intercepts": intercepts}


def set_logistic(model: LogisticRegression, state: dict[str, Any]) -> None:
    """Undo `get_logistic`."""
    model.classes_ = np.array(state["classes"])
    n_scores = 1 if len(model.classes_) == 2 else len(model.classes_)
    model.coef_ = np.array(state["coefficients"], float).reshape(n_scores, model.n_features_in_)
    model.intercept_ = np.array(state["intercepts"], float).reshape(n_scores)
