"""The output of a transformer, and of a pipeline that ends in a classifier."""

import numpy as np
import pandas as pd

from ..._core.words import count, interval, listed, number, percent
from .._document import Section, Table
from ._application import Application, listing


def features_section(application: Application) -> Section:
    """Compute each patient's features."""
    model, X = application.model, application.X
    features = pd.DataFrame(np.asarray(model.transform(X)), X.index, model.get_feature_names_out()).infer_objects()
    numbers = features.select_dtypes("number")
    cells = {
        "Feature": numbers.columns,
        "Median (range)": [interval(row, number) for row in numbers.quantile([0.5, 0, 1]).to_numpy().T],
        "Missing": numbers.isna().sum().to_numpy(),
    }
    shown, rest = listing(pd.DataFrame(cells), "features.csv")
    finding = f"The model gave {count(features.shape[1], 'feature')} for each of {count(len(features), 'patient')}."
    return Section(
        "Features", [finding], blocks=[Table(f"The features.{rest}", shown)], files={"features.csv": features}
    )


def predictions_section(application: Application) -> Section:
    """Give each patient a class, and the probability of each class."""
    model, X = application.model, application.X
    probabilities = pd.DataFrame(model.predict_proba(X), X.index, [f"probability of {name}" for name in model.classes_])
    calls = pd.DataFrame({"call": model.predict(X)}, X.index).join(probabilities)
    sizes = listed(f"{n:,} in class {name}" for name, n in calls["call"].value_counts().sort_index().items())
    findings = [
        f"Of {count(len(calls), 'patient')}, the classifier put {sizes}.",
        "It has no set false-alarm rate, and its probabilities assume the training cohort's share of each class.",
    ]
    shown, rest = listing(calls.sort_values(calls.columns[-1], ascending=False, kind="stable"), "calls.csv")
    cells = {"Patient": shown.index, "Class": shown["call"]} | {
        name: shown[name].map(percent) for name in probabilities
    }
    table = Table(f"Each patient's class.{rest}", pd.DataFrame(cells))
    return Section("Calls", findings, blocks=[table], files={"calls.csv": calls})
