"""A ready set of risk models for `compare`."""

from typing import Any

from ._cause_specific import CauseSpecificModel


def risk_baselines(*, event_of_interest: int = 1, n_groups: int = 3) -> dict[str, Any]:
    """Return cause-specific Cox models and survival forests, whole and cut into groups.

    Parameters
    ----------
    event_of_interest : int
    n_groups : int
        As many as the grouper may make.

    Returns
    -------
    dict of estimators, by name

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> list(sg.evaluation.risk_baselines())
    ['Cox', 'Cox in 3 groups', 'forest', 'forest in 3 groups']
    """
    return {
        f"{name}{suffix}": CauseSpecificModel(name.lower(), event_of_interest=event_of_interest, n_groups=groups)
        for name in ("Cox", "forest")
        for suffix, groups in (("", None), (f" in {n_groups} groups", n_groups))
    }
