"""The baseline for the risk after each draw."""

from ...dynamic import LAST_VALUE, DynamicRiskModel


class LastValueRiskModel(DynamicRiskModel):
    """The usual landmark model: the logarithm of each marker's last value, the time, and any covariates.

    It is fitted as `DynamicRiskModel` is, and has its methods, so only the terms differ.

    Parameters
    ----------
    horizon, event_of_interest, confidence_level
        As for `DynamicRiskModel`.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq("bili")
    >>> sg.evaluation.LastValueRiskModel(730, event_of_interest=2).fit(X, y).score(X, y) > 0.8
    True
    """

    def __init__(self, horizon: float, *, event_of_interest: int = 1, confidence_level: float = 0.95) -> None:
        super().__init__(horizon, event_of_interest=event_of_interest, confidence_level=confidence_level)

    def _of_markers(self) -> tuple[str, ...]:
        return LAST_VALUE
