"""Benign and malignant labels."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from .._core.types import Array, Bools
from ._alignment import check_same_length, check_same_patients, index_of
from ._columns import decoded, owner_in, refuse, show_some, tidy
from ._conversion import Cohort
from ._draws import Draws
from ._frames import as_pandas
from ._outcome import is_outcome

_RECODED = (
    "A meta-estimator, such as CalibratedClassifierCV or VotingClassifier, recodes y as 0 and 1 and leaves pos_label "
    "as it was. Pass y with 1 for malignant and 0 for benign, and leave pos_label out."
)
# The p-value below which labels count as reversed. Shuffled ones, as in a permutation test, reach it once in 1,000.
_PLAINLY_REVERSED = 1e-3


@dataclass(frozen=True)
class Classes:
    """The two labels in scikit-learn's sorted order, and which of them is malignant."""

    labels: Array
    malignant: int = 1


def read_labels(y: Any, pos_label: Any) -> tuple[Classes, Bools]:
    """Return the classes, and which patients are malignant."""
    if is_outcome(y):
        raise ValueError("y is an outcome, but two labels are needed, such as y['event'] == 1.")
    labels = label_cells(y)
    pos_label = pos_label.decode() if isinstance(pos_label, bytes) else pos_label
    if (missing := pd.isna(labels)).any():
        name = getattr(y, "name", None) or "y"
        refuse(missing, labels, name, owner_in(index_of(y)), "y contains NaN, and every patient needs a label.")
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
        hint = f" {_RECODED}" if classes.tolist() == [0, 1] else ""
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels in y, {show_some(classes)}.{hint}")
    malignant = 1 if pos_label is None else classes.tolist().index(pos_label)
    return Classes(classes, malignant), labels == classes[malignant]


def label_cells(y: Any) -> Array:
    """Return labels from any container as a plain array, with bytes as text."""
    y = as_pandas(y)
    labels: Array = column_or_1d(y.to_numpy(object) if _is_extension(y) else y, warn=True)
    if labels.dtype.kind in "OS":
        labels = decoded(pd.Series(labels, dtype=object, name="y")).infer_objects().to_numpy()
    return tidy(labels)[0] if labels.dtype == np.float64 else labels


def read_labels_of(cohort: Cohort, y: Any, pos_label: Any) -> tuple[Classes, Bools]:
    """Read labels, and check that they are about the patients of this cohort."""
    classes, malignant = read_labels(y, pos_label)
    check_same_length(len(cohort.draws), len(malignant))
    check_same_patients(cohort.ids, y)
    if pos_label is not None and classes.labels.tolist() == [0, 1] and malignant.any() and not malignant.all():
        _question_direction(cohort.draws, malignant, pos_label)
    return classes, malignant


def _question_direction(draws: Draws, malignant: Bools, pos_label: Any) -> None:
    """Object if the patients called malignant end lower, or rise less, than the rest.

    A meta-estimator turns the labels 1 and 2 into 0 and 1, where ``pos_label=1`` names the other class. The labels
    keep no trace of that, so only the draws can tell.
    """
    first, last = (
        draws.values[rows] / draws.exposure_or_ones[rows] for rows in (draws.offsets[:-1], draws.offsets[1:] - 1)
    )
    score = np.zeros(len(draws))
    for measure in (*last.T, *(last - first).T):
        score += pd.Series(measure).rank(pct=True).fillna(0.5).to_numpy()
    pvalue = mannwhitneyu(score[malignant], score[~malignant], alternative="less", method="asymptotic").pvalue
    message = f"The patients with pos_label={pos_label!r} look less malignant than the others. {_RECODED}"
    if pvalue < _PLAINLY_REVERSED:
        raise ValueError(message)
    if pvalue < 0.5:
        warnings.warn(message, stacklevel=5)


def _is_extension(y: Any) -> bool:
    return isinstance(y, pd.Series) and isinstance(y.dtype, pd.api.extensions.ExtensionDtype)


def _with_malignant_class(only: Array, pos_label: Any, is_text: bool) -> Array:
    """Complete the classes of a cohort in which everyone is benign."""
    if pos_label is None and only[0] == 0:
        return np.array([0, 1], only.dtype)
    if pos_label is not None and pos_label != only[0] and isinstance(pos_label, str) == is_text:
        return np.unique([*only.tolist(), pos_label])
    raise ValueError(f"y has only one class, {show_some(only)}, and it is not known to be benign.")
