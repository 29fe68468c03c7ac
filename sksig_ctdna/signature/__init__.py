"""Time-augmented signature features of irregular series."""

from ._base import check_size as check_size
from ._kernel import run_program as run_program
from ._log_scale import LogScaleTransformer as LogScaleTransformer
from ._paths import (
    floor_of as floor_of,
    learn_floors as learn_floors,
    on_log_scale as on_log_scale,
    without_gaps as without_gaps,
)
from ._prefixes import prefix_signatures as prefix_signatures
from ._program import Program as Program, polynomial_program as polynomial_program
from ._transformers import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer
from ._words import Polynomial as Polynomial, Word as Word, levy_area as levy_area

__all__ = ["LevyAreaTransformer", "LogSignatureTransformer", "SignatureTransformer"]
