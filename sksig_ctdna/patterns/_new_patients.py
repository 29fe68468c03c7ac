"""Reading the columns of a card for new patients, so that nobody is misgrouped in silence."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from .._core.types import Floats
from ..cohort import show, show_some
from ._features import UNUSUAL, Feature, require_columns
from .scorecard import Scorecard

# A category that no training patient had is rare. In more patients than this, the column has been recoded.
_RARE = 0.1
# The chance below which so many unusual values are no accident, even in a laboratory's daily batches.
_NO_ACCIDENT = 1e-4


def read_for_card(card: Scorecard, table: pd.DataFrame, warn_of_missing: bool) -> Floats:
    """Return features × patients, with NaN for the features that the card does not use."""
    used = {place: card.features[place] for place in card.uses}
    require_columns(table, [feature.name for feature in used.values()])
    values = np.full((len(card.features), len(table)), np.nan)
    for place, feature in used.items():
        values[place] = _read(feature, table[feature.name])
    if warn_of_missing and (
        names := [feature.name for place, feature in used.items() if np.isnan(values[place]).any()]
    ):
        lowest, highest = card.possible_groups(values)
        warnings.warn(
            f"{np.isnan(values[card.uses]).any(axis=0).sum():,} of {len(table):,} patients have a missing value in "
            f"{show_some(names, 10)}, which gets neutral points. For {np.sum(lowest < highest):,} of them it could "
            "change the group: explain shows who, and how far.",
            stacklevel=4,
        )
    return values


def _read(feature: Feature, column: pd.Series) -> Floats:
    values, name = feature.read(column), f"Column {show(feature.name)}"
    if (unseen := feature.unseen(column, values)).any():
        known, values = feature.categories or feature.span or (), np.where(unseen, np.nan, values)
        problem = f"{name} has {show_some(list(column[unseen].unique()))}, but in fit it had {show_some(known, 10)}."
        replaces_one = len(known) == 2 and len(np.unique(values[~np.isnan(values)])) < 2
        if replaces_one or unseen.sum() > _RARE * column.count():
            raise ValueError(f"{problem} Recode it as it was then, or leave a new category empty.")
        warnings.warn(f"{problem} Those cells are taken as missing.", stacklevel=5)
    elif feature.span and feature.usual_range and _on_another_scale(values, feature.span, feature.usual_range):
        low, high = feature.usual_range
        warnings.warn(
            f"{name} lies mostly outside its usual range in fit, {low:.3g} to {high:.3g}. Is it in another unit?",
            stacklevel=5,
        )
    return values


def _on_another_scale(values: Floats, span: tuple[float, float], usual_range: tuple[float, float]) -> bool:
    """Whether most values lie beyond any in `fit`, or most are unusual and too many for chance."""
    known = values[~np.isnan(values)]
    beyond, unusual = (int(np.sum((known < low) | (known > high))) for low, high in (span, usual_range))
    is_accident = bdtrc(unusual - 1, len(known), UNUSUAL) > _NO_ACCIDENT
    return (beyond if is_accident else unusual) > len(known) / 2
