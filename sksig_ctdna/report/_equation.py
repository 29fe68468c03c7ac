"""The model of risk after each draw, written out so that a reader can recompute a risk."""

import pandas as pd

from .._core.words import number, score
from ..dynamic import DynamicRiskModel
from ._document import Table

_FORMULA = (
    "To recompute a risk, take each term's value at the draw, subtract its mean, divide by its spread, and multiply "
    "by its coefficient. The sum is the log hazard for the whole horizon. A log level is log(1 + level / floor), and "
    "times are in days where their unit is known. The floors are in risk_constants.csv, the normal scores in "
    "risk_scales.csv, and the correction of the log hazard in each period of the horizon in risk_spline.csv. The "
    "manual's methods define each term, and give the step from hazards to risk."
)


def equation_blocks(model: DynamicRiskModel) -> list[str | Table]:
    """Return the table of terms and coefficients, and how to use it."""
    terms = model.write_out()["terms"]
    cells = {
        "Term": terms.index,
        "Mean": terms["mean"].round(9).map(number),
        "Spread": terms["spread"].map(number),
        "Coefficient": terms["coefficient"].map(score),
        "Standard error": terms["standard_error"].map(score),
    }
    if model.has_competing_events_:
        cells["For a competing event"] = terms["competing_coefficient"].map(score)
    caption = "The model's terms. They overlap and are shrunk together, so no coefficient is an effect on its own."
    return [Table(caption, pd.DataFrame(cells)), _FORMULA]


def equation_files(model: DynamicRiskModel) -> dict[str, pd.DataFrame]:
    """Return all of the model's numbers, in full."""
    return {f"risk_{name}.csv": table for name, table in model.write_out().items()}
