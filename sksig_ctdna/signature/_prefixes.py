"""The signature of a patient's path so far, at every draw."""

import math
from collections.abc import Sequence

import numpy as np

from .._core.compilation import kernel
from .._core.types import Array, Floats, Ints
from ..cohort import Draws
from ._chen import RUN, extend, horner_rows
from ._kernel import like_lengths_together
from ._lanes import LANES, aligned_rows
from ._program import polynomial_program
from ._words import Word


def prefix_signatures(path: Draws, words: Sequence[Word], half_life: float = math.inf) -> Floats:
    """Return rows × words: the signature from the patient's first draw to each row, in one pass.

    The levels must have no gaps. Letter 0 is the clock: elapsed time or, with a finite `half_life`, time in which a
    moment counts 2^(-age / half_life), its age being taken at the row. Levels run straight on that clock.
    """
    program = polynomial_program(len(path.markers) + 1, [{word: 1.0} for word in words])
    clock_letters = np.array([word.count(0) for word in program.words], np.int64)
    signatures = np.zeros((len(path.times), len(words)))
    steps = program.passes, program.outputs, clock_letters, math.log(2) / half_life
    workspace = program.workspace(), horner_rows(program.depth), aligned_rows((len(path.markers) + 1) * RUN)
    _run(*steps, path.offsets, path.times, path.values, like_lengths_together(path.lengths), *workspace, signatures)
    return signatures


@kernel
def _run(
    passes: Array,
    outputs: Ints,
    clock_letters: Ints,
    rate: float,
    offsets: Ints,
    times: Floats,
    levels: Floats,
    patients: Ints,
    rows: Floats,
    horner: Floats,
    increments: Floats,
    signatures: Floats,
) -> None:
    for block in range(0, len(patients), LANES):
        longest = 0
        for patient in patients[block : block + LANES]:
            longest = max(longest, offsets[patient + 1] - offsets[patient])
        for draw in range(1, longest):
            for lane in range(LANES):
                patient = patients[min(block + lane, len(patients) - 1)]
                row = offsets[patient] + draw
                goes_on = row < offsets[patient + 1]
                elapsed = times[row] - times[row - 1] if goes_on else 0.0
                if rate and goes_on:  # the clock of the path so far shrinks, and so does each letter 0 of a term
                    faded = -math.expm1(-rate * elapsed)
                    elapsed = faded / rate
                    for term, n_letters in enumerate(clock_letters, 1):
                        for _ in range(n_letters):
                            rows[term, lane] *= 1 - faded
                increments[0, lane] = elapsed
                for marker in range(levels.shape[1]):
                    change = levels[row, marker] - levels[row - 1, marker] if goes_on else 0.0
                    increments[(marker + 1) * RUN, lane] = change
            extend(passes, rows.ctypes.data, horner.ctypes.data, increments.ctypes.data, 1, draw == 1)
            for lane, patient in enumerate(patients[block : block + LANES]):
                if offsets[patient] + draw < offsets[patient + 1]:
                    for word in range(len(outputs)):
                        signatures[offsets[patient] + draw, word] = rows[outputs[word], lane]
