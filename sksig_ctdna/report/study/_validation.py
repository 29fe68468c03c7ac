"""A validation, as a table and its files."""

from typing import Any

import pandas as pd

from ..._core.words import decimal, interval, percent
from ...evaluation import Validation, validate
from ._study import Study

_WRITERS = {"observed risk": percent, "expected risk": percent, "Brier score": lambda score: decimal(score, 3)}
LEGEND = (
    "with 95% confidence intervals. An AUC of 0.5 is chance. Brier skill is the share of error removed, against one "
    "risk for everyone. Observed / expected and the slope are ideally 1."
)


def cross_validated(study: Study, model: Any, X: Any, y: Any, horizon: float | None = None) -> Validation:
    """Validate a model that could be fitted to everyone. A refusal then counts the patients of one fold."""
    try:
        return validate(model, X, y, horizon=horizon, **study.cross_validation)
    except ValueError as refusal:
        raise ValueError(
            f"The model could be fitted, but not cross-validated in {study.folds} folds. {refusal}"
        ) from None


def discrimination(validation: Validation) -> str:
    """Give the AUC, and say if chance could explain it."""
    auc = validation.summary.loc["AUC"]
    return (
        f"AUC was {interval(auc, name='95% CI')}{'' if auc['lower'] > 0.5 else ', which is not clearly above chance'}"
    )


def validation_cells(validations: dict[str, Validation]) -> pd.DataFrame:
    """Return a row for each measure, and a column for each model."""
    columns = {
        name: {measure: interval(row, _WRITERS.get(measure, decimal)) for measure, row in validation.summary.iterrows()}
        for name, validation in validations.items()
    }
    return pd.DataFrame(columns).rename_axis("Measure").reset_index()


def validation_methods(study: Study) -> str:
    """Say how `validate` measures."""
    return (
        f"Performance came from {study.folds}-fold cross-validation over patients, which repeated the whole fit. "
        "The time-dependent AUC (Blanche et al., 2013), the Brier score and calibration were weighted for censoring by "
        "the Kaplan-Meier method, and a patient with a competing event counted as a control. Their intervals come from "
        "a jackknife over patients, and treat the fitted models as fixed."
    )
