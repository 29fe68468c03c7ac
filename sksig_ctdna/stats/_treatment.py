"""The effect of a treatment within subgroups, and the test of whether it differs between them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from .._core.types import Bools, Floats, Ints
from ..cohort import check_same_patients, index_of, read_outcome, show, show_some
from ._curve import normal_quantile
from ._estimates import fit_cox
from ._groups import check_few_groups, read_groups, read_strata
from ._ratio_table import INFINITE, NO_EVENTS, ratio_columns
from ._risk_table import OF_INTEREST, to_status
from ._undefined import require_events
from ._variables import complete_cases


def treatment_effects(
    y: Any, arm: Any, groups: Any, *, strata: Any = None, event_of_interest: int = 1, confidence_level: float = 0.95
) -> pd.DataFrame:
    """Estimate the hazard ratio of a treatment in each subgroup, and test whether it differs between them.

    Each ratio comes from a Cox model of the arm in that group alone. The interaction is the likelihood ratio test of
    arm × group, given both, in everyone. The ratios are effects of treatment only if the arms were randomised, and the
    groups were settled before treatment began.

    Parameters
    ----------
    y : outcome
    arm : array-like
        Two values. The control is the first category, or else the first in sorted order.
    groups : array-like
        Each patient's subgroup, such as their marker status. Patients with no arm or no group are left out, with a
        warning.
    strata : array-like, optional
    event_of_interest : int
    confidence_level : float

    Returns
    -------
    DataFrame
        A row for each group, in the order of its categories or else sorted: ``coefficient``, ``standard_error``,
        ``hazard_ratio``, ``lower``, ``upper`` and ``pvalue``; the one ``interaction_pvalue``; the ``comparison`` of
        arms in words; ``patients`` and ``events``, in all and with the prefixes ``control_`` and ``treated_``; and a
        ``note`` where a ratio does not exist and is NaN.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> effects = sg.stats.treatment_effects(y, X["trt"], X["sex"], event_of_interest=2)
    >>> effects[["patients", "hazard_ratio", "interaction_pvalue"]].round(2)
         patients  hazard_ratio  interaction_pvalue
    sex
    f         276          0.95                0.61
    m          36          1.21                0.61
    """
    quantile, (event, duration) = normal_quantile(confidence_level), read_outcome(y)
    check_same_patients(index_of(arm), groups, "arm", "groups")
    arms, arm_labels = read_groups("arm", arm, y, allow_missing=True)
    codes, labels = read_groups("groups", groups, y, allow_missing=True)
    if len(arm_labels) != 2:
        raise ValueError(f"arm must have two values, and has {show_some(arm_labels)}. Compare two arms at a time.")
    check_few_groups("groups", labels)
    strata_codes = read_strata(strata, y, arm, "arm")
    strata_codes = np.zeros(len(event), np.int64) if strata_codes is None else strata_codes

    kept = complete_cases({"arm": arms < 0, "groups": codes < 0})
    status, is_treated = to_status(event, event_of_interest)[kept], arms[kept] == 1
    require_events("No hazard ratio exists", status, event_of_interest)
    members = codes[kept] == np.arange(len(labels))[:, None]
    has_event, duration, strata_codes = status == OF_INTEREST, duration[kept], strata_codes[kept]

    within = [_effect(is_treated[rows], has_event[rows], duration[rows], strata_codes[rows]) for rows in members]
    coefficients, errors, notes = zip(*within, strict=True)
    if absent := [f"{show(label)} ({note})" for label, note in zip(labels, notes, strict=True) if note]:
        warnings.warn(
            f"No hazard ratio exists in the group {', '.join(absent)}. The table has NaN there.", stacklevel=2
        )
    columns = ratio_columns(np.array(coefficients), np.array(errors), quantile)
    columns["interaction_pvalue"] = _interaction_pvalue(is_treated, members, has_event, duration, strata_codes)
    columns["comparison"] = f"{arm_labels[1]} vs {arm_labels[0]}"
    for prefix, rows in (("", members), ("control_", members & ~is_treated), ("treated_", members & is_treated)):
        columns |= {f"{prefix}patients": rows.sum(axis=1), f"{prefix}events": (rows & has_event).sum(axis=1)}
    index = pd.Index(np.asarray(labels), name=getattr(groups, "name", None) or "group")
    return pd.DataFrame(columns | {"note": notes}, index=index)


def _effect(is_treated: Bools, has_event: Bools, duration: Floats, strata: Ints) -> tuple[float, float, str]:
    """Return the arm's coefficient, its standard error, and why they do not exist."""
    if not has_event.any():
        return np.nan, np.nan, NO_EVENTS
    for name, rows in (("control", ~is_treated), ("treated", is_treated)):
        if not has_event[rows].any():
            return np.nan, np.nan, f"no {'events' if rows.any() else 'patients'} in the {name} arm"
    estimates = fit_cox(is_treated[None], has_event, duration, strata)
    coefficient = estimates.coefficients[0]
    return coefficient, estimates.model_errors()[0], f"the arm {INFINITE}" if np.isnan(coefficient) else ""


def _interaction_pvalue(is_treated: Bools, members: Bools, has_event: Bools, duration: Floats, strata: Ints) -> float:
    # A group with no events has a hazard of zero in either model, so it says nothing of the arm.
    members = members[(members & has_event).any(axis=1)]
    rows = members.any(axis=0)
    additive, full = (
        fit_cox(np.vstack(columns)[:, rows], has_event[rows], duration[rows], strata[rows])
        for columns in ([members[1:], is_treated], [members[1:], members & is_treated])
    )
    df = full.is_fitted.sum() - additive.is_fitted.sum()
    return float(chdtrc(df, 2 * max(full.log_likelihood - additive.log_likelihood, 0))) if df else np.nan
