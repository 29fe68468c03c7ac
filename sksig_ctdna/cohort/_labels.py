"""Benign and malignant labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from .._core.types import Array, Bools
from ._columns import owner_in, refuse, show_some
from ._conversion import Cohort
from ._outcome import check_same_length, check_same_patients, index_of, is_outcome


@dataclass(frozen=True)
class Classes:
    """The two labels in scikit-learn's sorted order, and which of them is malignant."""

    labels: Array
    malignant: int = 1


def read_labels(y: Any, pos_label: Any) -> tuple[Classes, Bools]:
    """Return the classes, and which patients are malignant."""
    if is_outcome(y):
        raise ValueError("y is an outcome, but two labels are needed, such as y['event'] == 1.")
    labels = column_or_1d(y.to_numpy(object) if _is_extension(y) else y, warn=True)
    if (missing := pd.isna(labels)).any():
        name = getattr(y, "name", None) or "y"
        refuse(missing, labels, name, owner_in(index_of(y)), "y contains NaN, and every patient needs a label.")
    if _is_extension(y) or pd.api.types.infer_dtype(labels) == "boolean":
        labels = pd.Series(labels).infer_objects().to_numpy()
    if (kind := type_of_target(labels, input_name="y", raise_unknown=True)) != "binary":
        raise ValueError(
            f"Only binary classification is supported. y is {kind}, with the labels {show_some(np.unique(labels))}."
        )
    classes = np.unique(labels)
    is_text = classes.dtype.kind not in "fiub"
    if pos_label is None and is_text:
        raise ValueError(f"y has the text labels {show_some(classes)}. Say which is malignant with pos_label.")
    if len(classes) == 1:
        classes = _with_malignant_class(classes, pos_label, is_text)
    if pos_label is not None and pos_label not in classes.tolist():
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels in y, {show_some(classes)}.")
    malignant = 1 if pos_label is None else classes.tolist().index(pos_label)
    return Classes(classes, malignant), labels == classes[malignant]


def read_labels_of(cohort: Cohort, y: Any, pos_label: Any) -> tuple[Classes, Bools]:
    """Read labels, and check that they are about the patients of this cohort."""
    classes, malignant = read_labels(y, pos_label)
    check_same_length(len(cohort.draws), len(malignant))
    check_same_patients(cohort.ids, y)
    return classes, malignant


def _is_extension(y: Any) -> bool:
    return isinstance(y, pd.Series) and isinstance(y.dtype, pd.api.extensions.ExtensionDtype)


def _with_malignant_class(only: Array, pos_label: Any, is_text: bool) -> Array:
    """Complete the classes of a cohort in which everyone is benign."""
    if pos_label is None and only[0] == 0:
        return np.array([0, 1], only.dtype)
    if pos_label is not None and pos_label != only[0] and isinstance(pos_label, str) == is_text:
        return np.unique([*only.tolist(), pos_label])
    raise ValueError(f"y has only one class, {show_some(only)}, and it is not known to be benign.")
