"""How high a risk, and its lower limit, the patients in `fit` can support.

A few events that came soon after a draw give a very high hazard, and with it a risk of 0.9999999 at the horizon. That
rests on the form of the model alone, so both numbers are held to what counting patients can show.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv

from .._core.parameters import check_number
from .._core.types import Floats
from ..stats import OF_INTEREST, divide
from ._landmarks import Landmarks

# The sizes of the top group that are tried, evenly spaced on the log scale, and the tail at which they are judged.
_N_SIZES, _TAIL = 40, 0.025


@dataclass(frozen=True)
class Ceiling:
    """The highest risk, and the group of draws that sets the highest lower limit."""

    #: Jeffreys' estimate if all n patients with the event had been the whole cohort: (n + ½) / (n + 1).
    highest_risk: float
    #: The observed risk after the draws of highest risk, and the number of patients that they belong to.
    top_risk: float
    top_patients: float

    @classmethod
    def of(cls, rows: Landmarks, log_hazard: Floats) -> Self:
        """Choose the top group whose observed risk has the highest lower limit."""
        order = np.argsort(-log_hazard, kind="stable")
        weights = rows.weights()[order]
        is_new_patient = np.zeros(len(order), bool)
        is_new_patient[np.unique(rows.patient[order], return_index=True)[1]] = True
        ends = np.geomspace(1, len(order), _N_SIZES).round().astype(np.int64) - 1
        observed = divide(np.cumsum(weights * rows.is_case[order])[ends], np.cumsum(weights)[ends])
        n_patients = np.cumsum(is_new_patient)[ends]
        best = np.argmax(_lower_limit(observed, n_patients, _TAIL))
        return cls(1 - 0.5 / (rows.n_patients_with(OF_INTEREST) + 1), float(observed[best]), float(n_patients[best]))

    def highest_lower_limit(self, tail: float) -> float:
        """Return the lower limit of the top group's observed risk."""
        return 1.0 if np.isinf(self.top_patients) else float(_lower_limit(self.top_risk, self.top_patients, tail))

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {"highest_risk": self.highest_risk, "top_risk": self.top_risk, "top_patients": self.top_patients}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        if not (top_patients := float(state["top_patients"])) >= 1:
            raise ValueError("its top group has no patients")
        highest_risk, top_risk = (check_number(name, state[name], 0, 1) for name in ("highest_risk", "top_risk"))
        return cls(highest_risk, top_risk, top_patients)


def _lower_limit(share: Any, n_patients: Any, tail: float) -> Floats:
    """Return Clopper and Pearson's lower limit."""
    return np.asarray(np.nan_to_num(betaincinv(share * n_patients, (1 - share) * n_patients + 1, tail)))
