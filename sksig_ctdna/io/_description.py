"""What a model is, and what it expects, in a few plain facts."""

from collections.abc import Iterator
from typing import Any

from sklearn.compose import ColumnTransformer

from .._core.wrappers import steps_of
from ..patterns import PatternRiskGrouper
from ._columns import LockedColumns, parts_of


def describe(model: Any) -> dict[str, Any]:
    """Return the facts that head a locked model's file.

    Parameters
    ----------
    model : fitted estimator, as `save` takes or `load` returns

    Returns
    -------
    dict
        ``kind``, the class of the last step; ``steps``, the classes of all; ``markers`` and their ``units`` (None
        where none was declared); ``time_unit`` ("days", or None for plain numbers); whether the markers have an
        ``exposure``; the ``columns`` of X in `fit`, if it had named ones; and ``n_patients`` in the training cohort.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> facts = sg.io.describe(sg.SkellamNullDetector().fit(sg.datasets.make_ctdna(50, random_state=0)[0]))
    >>> facts["kind"], facts["markers"], facts["n_patients"]
    ('SkellamNullDetector', ['ctdna'], 50)
    """
    steps = list(all_steps(model))
    series = [step.training_data_ for step in steps if hasattr(step, "training_data_")]
    units = {marker: unit for data in series for marker, unit in zip(data.markers, data.units, strict=True)}
    sizes = [data.n_patients for data in series]
    sizes += [step.result_.search.n_patients for step in steps if isinstance(step, PatternRiskGrouper)]
    names = ["ColumnTransformer" if isinstance(step, LockedColumns) else type(step).__name__ for step in steps]
    return {
        "kind": names[-1],
        "steps": names,
        "markers": list(units),
        "units": list(units.values()),
        "time_unit": next((data.time_unit for data in series), None),
        "exposure": any(data.has_exposure for data in series),
        "columns": list(getattr(steps[0], "feature_names_in_", [])),
        "n_patients": max(sizes, default=None),
    }


def all_steps(model: Any) -> Iterator[Any]:
    """Yield the estimators that a model is made of, in the order in which they run."""
    for step in steps_of(model):
        yield step
        for _, inner, _ in parts_of(step) if isinstance(step, ColumnTransformer | LockedColumns) else ():
            yield from () if inner is None else all_steps(inner)
