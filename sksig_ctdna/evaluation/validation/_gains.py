"""The paired gains between models that were validated on the same folds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..._core.parameters import check_choice
from .._comparison import SCORES_COLUMNS, SUMMARY_COLUMNS, Comparison, Estimate, read_reference
from ._tables import Validation

_BOUNDS = {"AUC": (0.0, 1.0), "Brier score": (0.0, 1.0), "Brier skill": (-np.inf, 1.0)}


def compare_validations(
    validations: Mapping[str, Validation], *, reference: str | None = None, measure: str = "AUC"
) -> Comparison:
    """Return each model's score, exactly as `validate` gave it, and its paired difference from a reference.

    Nothing is fitted again, so a paper can quote one AUC for each model beside its gain. The jackknife leaves the same
    patients out for both models.

    Parameters
    ----------
    validations : dict of Validation, by name
        Of the same cohort, with the same `horizon`, `cv`, `n_repeats` and whole number as `random_state`.
    reference : str, optional
        The name that differences are taken from; by default the first.
    measure : {"AUC", "Brier score", "Brier skill"}

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq("bili")
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> models = {"no marker": sg.evaluation.without_marker(model), "bilirubin": model}
    >>> validations = {name: sg.evaluation.validate(each, X, y) for name, each in models.items()}
    >>> sg.evaluation.compare_validations(validations).summary["difference_lower"].iloc[1].item() > 0.1
    True
    """
    reference = read_reference(validations, reference, "validations")
    check_choice("measure", measure, _BOUNDS)
    base, summary, scores = validations[reference], [], []
    for name, own in validations.items():
        if not _are_paired(own, base):
            raise ValueError(
                f"{name!r} and {reference!r} were not validated on the same predictions. Give validate the same "
                "cohort, horizon, cv, n_repeats and random_state for both."
            )
        gain = Estimate.from_jackknife(_with_replicates(own, measure) - _with_replicates(base, measure))
        paired = gain.as_difference(_BOUNDS[measure], base.confidence_level)
        paired = [np.nan] * len(paired) if name == reference else paired
        summary.append((measure, name, *own.summary.loc[measure], *paired, max(own.n_folds, 1), own.fit_seconds))
        scores.append((measure, name, 0, own.summary.loc[measure, "estimate"], own.fit_seconds))
    tables = pd.DataFrame(summary, columns=SUMMARY_COLUMNS), pd.DataFrame(scores, columns=SCORES_COLUMNS)
    return Comparison(*tables, reference, base.confidence_level)


def _are_paired(one: Validation, other: Validation) -> bool:
    design = ["time", "fold", "block"]
    same_terms = (one.horizon, one.n_events, one.confidence_level) == (
        other.horizon,
        other.n_events,
        other.confidence_level,
    )
    return same_terms and bool(one.predictions[design].equals(other.predictions[design]))


def _with_replicates(validation: Validation, measure: str) -> np.ndarray:
    return np.append(validation.summary.loc[measure, "estimate"], validation.replicates[measure])
