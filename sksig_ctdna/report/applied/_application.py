"""A locked model, and the patients that it is applied to."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._document import Flow

#: A page with more rows than this is neither read nor printed. The CSV file has them all.
MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class Application:
    """What the report of each kind of model is given."""

    model: Any
    #: As the model takes it, indexed by patient.
    X: Any
    flow: Flow
    #: How the files became X.
    preparation: str
    #: Empty if it is not known.
    event_name: str
    #: The time up to which X has the draws, if they were cut.
    landmark: float | None


def listing(table: pd.DataFrame, file_name: str) -> tuple[pd.DataFrame, str]:
    """Return the rows of a table of patients that a page can show, and a sentence that says where the rest are."""
    cut = f" These are the first {MOST_LISTED:,} of {len(table):,}; {file_name} has them all."
    return table.head(MOST_LISTED), cut if len(table) > MOST_LISTED else ""
