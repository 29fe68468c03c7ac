"""A null distribution as plain data, and back. The keys are part of the locked format."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.parameters import check_choice, check_integer, check_number, check_positive, check_probability
from ..._core.types import Floats
from ._base import MAX_SIMULATIONS, Null, SimulatedNull, Simulation
from ._conditional import MAX_DISPERSION, ConditionalNull
from ._conformal import ConformalNull
from ._permutation import PermutationNull
from ._pooled import PooledNull
from ._skellam import DISCOUNTS, SkellamNull

_NAMES = "skellam", "conditional", "conformal", "pooled", "permutation"


def null_state(null: Null) -> dict[str, Any]:
    """Return its name and its values."""
    state: dict[str, Any] = {"name": null.name}
    if isinstance(null, SimulatedNull):
        size, seed, short_size, stop_above = null.simulation
        state["simulation"] = {"size": size, "seed": seed, "short_size": short_size, "stop_above": stop_above}
    if isinstance(null, ConditionalNull):
        state |= {"dispersion": null.dispersion, "enumerates_scores": null.enumerates_scores}
    if isinstance(null, PooledNull):
        state |= {"floor": null.floor, "variance": null.variance}
    if isinstance(null, ConformalNull):
        state["statistics"] = null.statistics
    return state


def null_from_state(state: dict[str, Any], words: Sequence[str], n_markers: int) -> Null:
    """Undo `null_state`, for a test of these words."""
    name = state["name"]
    check_choice("the null", name, _NAMES if n_markers == 1 else ["permutation"])
    if name == "skellam":
        for word in words:
            check_choice("a word under the Skellam null", word, DISCOUNTS)
        return SkellamNull()
    simulation = _simulation(state["simulation"])
    if name == "permutation":
        return PermutationNull(simulation)
    if name == "conditional":
        dispersion = check_number("dispersion", state["dispersion"], 0, MAX_DISPERSION)
        return ConditionalNull(simulation, dispersion, bool(state["enumerates_scores"]))
    floor = None if state["floor"] is None else check_positive("floor", state["floor"])
    variance = check_positive("variance", state["variance"])
    if name == "pooled":
        return PooledNull(simulation, floor, variance)
    statistics: dict[str, Floats] = {
        word: np.sort(np.array(state["statistics"][word], np.float64), axis=None) for word in words
    }
    return ConformalNull(simulation, floor, variance, statistics)


def _simulation(state: dict[str, Any]) -> Simulation:
    return Simulation(
        check_integer("the number of simulations", state["size"], 1, MAX_SIMULATIONS),
        check_integer("seed", state["seed"], 0),
        check_integer("short_size", state["short_size"], 1),
        check_probability("stop_above", state["stop_above"]),
    )
