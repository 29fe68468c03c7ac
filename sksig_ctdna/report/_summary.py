"""A cohort in a few numbers, with no patient in them, so that a locked model can carry it to another hospital."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array, Floats
from ..cohort import Covariate, Draws, trajectory_columns

Row = tuple[str, str, Floats]


def summarise_cohort(X: pd.DataFrame, y: Array, cause: int, limits: Mapping[str, float]) -> dict[str, Any]:
    """Return the size of a cohort, the names of its covariates, and a row for each characteristic.

    A row has a ``name``; a ``kind``, which is "share", "time", "level" or "number"; and the ``n``, ``mean``, ``sd`` and
    ``quartiles`` of its values. For a level, the mean and the standard deviation are those of the logarithm.
    """
    series = trajectory_columns(X)
    covariates = X.drop(columns=series)
    rows: list[Row] = [
        ("Event of interest", "share", y["event"] == cause),
        ("Competing event", "share", (y["event"] > 0) & (y["event"] != cause)),
        ("Time to event or censoring", "time", y["duration"]),
    ]
    for label in series:
        rows += _draw_rows(X[label].array.draws, limits)
    for _, column in covariates.items():
        rows += _covariate_rows(column)
    described = [_describe(name, kind, np.asarray(values, float)) for name, kind, values in rows]
    return {"patients": len(X), "covariates": list(map(str, covariates)), "rows": list(filter(None, described))}


def _draw_rows(draws: Draws, limits: Mapping[str, float]) -> Iterator[Row]:
    """Each value is one patient's, so that cohorts can be compared as independent samples."""
    yield "Draws per patient", "number", draws.lengths * 1.0
    followed = draws.take(np.flatnonzero(draws.lengths > 1))
    spans = followed.times[followed.offsets[1:] - 1] - followed.times[followed.offsets[:-1]]
    yield "Time between draws", "time", spans / (followed.lengths - 1)
    for place, marker in enumerate(draws.markers):
        own = draws.select([place]).without_empty_rows()
        is_first, levels = own.ranks == 0, own.levels[:, 0]
        yield f"{marker} positive at the first draw", "share", own.is_positive(limits.get(marker, 0))[is_first, 0] * 1.0
        yield f"{marker} at the first draw, if above zero", "level", levels[is_first & (levels > 0)]


def _covariate_rows(column: pd.Series) -> Iterator[Row]:
    covariate, values = Covariate.learn(column)
    known = values[~np.isnan(values)]
    if covariate.categories is None and not covariate.is_binary:
        yield str(column.name), "number", known
    else:
        for code in np.unique(known):
            level = f"{code:g}" if covariate.categories is None else covariate.categories[int(code)]
            yield f"{column.name}: {level}", "share", known == code
    if len(known) < len(values):
        yield f"{column.name}: missing", "share", np.isnan(values) * 1.0


def _describe(name: str, kind: str, values: Floats) -> dict[str, Any] | None:
    if not len(values):
        return None
    compared = np.log(values) if kind == "level" else values
    moments = {"n": len(values), "mean": float(compared.mean()), "sd": float(compared.std())}
    return {"name": name, "kind": kind, **moments, "quartiles": np.percentile(values, [50, 25, 75]).tolist()}
