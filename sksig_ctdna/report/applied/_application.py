"""A locked model, and the patients that it is applied to."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._core.words import count, listed, with_units
from ...cohort import Protocol
from ...io import describe
from .._clock import Clock
from .._document import Flow

#: A page with more rows than this is neither read nor printed. The CSV file has them all.
MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class Application:
    """What the report of each kind of model is given."""

    model: Any
    protocol: Protocol
    #: As the model takes it, indexed by patient.
    X: Any
    flow: Flow
    #: How the files became X.
    preparation: str
    #: Empty if it is not known.
    event_name: str
    clock: Clock

    @property
    def methods(self) -> str:
        """Say what the model is, and how the files were read for it."""
        facts = describe(self.model)
        origin = f", fitted to {count(facts['n_patients'], 'patient')}" if facts["n_patients"] else ""
        markers = f" on {listed(with_units(facts['markers'], facts['units']))}" if facts["markers"] else ""
        model = f"A locked model ({', '.join(facts['steps'])}){origin}{markers}, was applied with no refitting."
        return f"{model} {self.preparation}"


def listing(table: pd.DataFrame, file_name: str) -> tuple[pd.DataFrame, str]:
    """Return the rows of a table of patients that a page can show, and a sentence that says where the rest are."""
    cut = f" These are the first {MOST_LISTED:,} of {len(table):,}; {file_name} has them all."
    return table.head(MOST_LISTED), cut if len(table) > MOST_LISTED else ""
