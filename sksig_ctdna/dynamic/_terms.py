"""The names of what is known at a draw, and the terms of the regression that are made of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ._history import CHANGES


class Quantity(NamedTuple):
    """One thing that is known at every draw. A stored model refers to it by these names."""

    #: "marker", "covariate" or "time".
    subject: str
    #: The name of the marker or covariate.
    source: str
    name: str

    def __str__(self) -> str:
        return f"{self.source}: {self.name}" if self.subject != "time" else self.name


CLOCK = Quantity("time", "", "clock")
#: A draw at or before time zero.
BASELINE = Quantity("time", "", "baseline")
#: Only stored models have this term.
BEFORE_TIME_ZERO = Quantity("time", "", "before time zero")


@dataclass(frozen=True)
class Term:
    """The product of one or more quantities, less `mean` and divided by `spread`. If it is not known, it is 0."""

    factors: tuple[Quantity, ...]
    mean: float
    spread: float

    @property
    def name(self) -> str:
        """What the table of coefficients calls it."""
        return " × ".join(map(str, self.factors))

    @property
    def kind(self) -> str:
        """Whether it describes a marker's "level" or its "history", the "time" or a "covariate"."""
        subject, _, name = self.factors[0]
        if subject == "marker":
            return "history" if name in CHANGES else "level"
        return subject

    @property
    def part(self) -> str:
        """What `explain` calls it. Terms that mean something only together share a part."""
        first = self.factors[0]
        if first.subject == "marker":
            return str(first) if first.name in (*CHANGES, "not yet measured") else f"{first.source}: level"
        return first.source if first.subject == "covariate" else "time of the draw"

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        factors = [{"subject": subject, "source": source, "name": name} for subject, source, name in self.factors]
        return {"factors": factors, "mean": self.mean, "spread": self.spread}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        factors = tuple(Quantity(str(f["subject"]), str(f["source"]), str(f["name"])) for f in state["factors"])
        if not factors or not float(state["spread"]) > 0:
            raise ValueError("each term needs a factor, and a spread above zero")
        return cls(factors, float(state["mean"]), float(state["spread"]))
