"""The result of `validate`, and the tables in it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._core.types import Floats, Ints
from ...stats import OF_INTEREST, incidence_of
from .._intervals import Jackknife, format_interval, with_limits
from ._performance import Performance


@dataclass(frozen=True, eq=False)
class Validation:
    """The result of `validate`. Each estimate comes with its ``lower`` and ``upper`` limits.

    Attributes
    ----------
    summary : DataFrame
        The ``estimate`` at the horizon of: "AUC"; "Brier score"; "Brier skill", the share of the error of giving
        everyone one risk that the model removes; "observed risk"; "expected risk"; "observed / expected"; and
        "calibration slope", which is below 1 if the risks are too extreme.
    auc, brier : DataFrame
        By time, up to the horizon. `brier` also has the score ``without_model``.
    calibration : DataFrame
        The mean ``predicted`` and the ``observed`` risk, and the ``patients``, in quantile groups of the predictions.
    net_benefit : DataFrame
        By threshold: that of acting on every risk that reaches it, and that of ``treat_all``.
    groups : DataFrame or None
        For a grouper: the held-out ``patients`` of each group, their ``events`` within the horizon, and their
        ``incidence``. Folds can find different numbers of groups, so the index is ``n_groups`` and ``group``. Under
        repeated folds, each patient counts where they were first held out.
    predictions : DataFrame
        The ``fold``, the ``time`` and the held-out ``risk`` of each prediction that was scored, indexed by patient.
        For a grouper, also its ``group`` and ``n_groups``.
    horizon : float
    time_unit : str or None
        If the trajectories declare one.
    n_patients, n_events : int
        The patients scored, and those of them with the event within the horizon of a prediction.
    n_left_out : int
        Predictions whose horizon ends after the cohort's follow-up, which cannot be scored.
    n_folds : int
        0 for an external cohort.
    confidence_level : float
    """

    summary: pd.DataFrame
    auc: pd.DataFrame
    brier: pd.DataFrame
    calibration: pd.DataFrame
    net_benefit: pd.DataFrame
    groups: pd.DataFrame | None
    predictions: pd.DataFrame
    horizon: float
    time_unit: str | None
    n_patients: int
    n_events: int
    n_left_out: int
    n_folds: int
    confidence_level: float

    def __repr__(self) -> str:
        design = f"{self.n_folds} folds" if self.n_folds else "external cohort"
        lines = [
            f"Risk within {self.horizon:g} {self.time_unit or 'time units'} ({design}): {len(self.predictions):,} "
            f"predictions for {self.n_patients:,} patients, {self.n_events:,} with the event",
            self.summary.apply(format_interval, axis=1).rename_axis(None).to_string(),
        ]
        if self.n_left_out:
            lines.append(f"Not scored, as they look past the end of follow-up: {self.n_left_out:,} predictions")
        if self.groups is not None:
            lines.append(self.groups.to_string(float_format="{:.3f}".format))
        return "\n".join(lines)


def measure_tables(
    performance: Performance, times: Floats, block: Ints, confidence_level: float
) -> dict[str, pd.DataFrame]:
    """Return the tables of measures, by their names in `Validation`. `block` is each patient's, in the jackknife."""
    whole = performance.measure(np.ones(len(block), bool))
    parts = [performance.measure(block != left_out) for left_out in np.unique(block[performance.rows.patient])]
    of = {name: Jackknife(whole[name], np.array([part[name] for part in parts]), confidence_level) for name in whole}

    auc, brier = of["auc"].probability(), of["brier"].probability()
    summary = {
        "AUC": auc,
        "Brier score": brier,
        "Brier skill": 1 - of["relative_brier"].positive()[[0, 2, 1]],
        "observed risk": of["observed"].probability(),
        "expected risk": of["expected"].probability(),
        "observed / expected": of["observed_to_expected"].positive(),
        "calibration slope": of["slope"].plain(),
    }
    bins = pd.DataFrame({"risk": performance.risk, "patient": performance.rows.patient}).groupby(performance.bin)
    calibration = bins.agg(predicted=("risk", "mean"), patients=("patient", "nunique"))
    observed = of["observed_in_bins"].proportion(calibration["patients"].to_numpy())
    treat_all = whole["observed"] - (1 - whole["observed"]) * performance.odds
    by_time, by_threshold = pd.Index(times, name="time"), pd.Index(performance.thresholds, name="threshold")
    at_horizon = np.column_stack([values[:, -1] for values in summary.values()])
    net_benefit = with_limits("net_benefit", of["net_benefit"].plain())
    return {
        "summary": with_limits("estimate", at_horizon).set_axis(pd.Index(summary, name="measure")),
        "auc": with_limits("auc", auc).set_axis(by_time),
        "brier": with_limits("brier", brier).set_axis(by_time).assign(without_model=whole["brier_without_model"]),
        "calibration": calibration.join(with_limits("observed", observed)),
        "net_benefit": net_benefit.set_axis(by_threshold).assign(treat_all=treat_all),
    }


def group_table(
    predictions: pd.DataFrame, status: Ints, duration: Floats, horizon: float, confidence_level: float
) -> pd.DataFrame:
    """Return the Aalen-Johansen incidence in each held-out group. `predictions` has the patients' positions."""
    rows = {}
    for key, members in predictions.drop_duplicates("patient").groupby(["n_groups", "group"])["patient"]:
        own_status, own_duration = status[members], duration[members]
        curve = incidence_of(own_status, own_duration)
        events = np.count_nonzero((own_status == OF_INTEREST) & (own_duration <= horizon))
        limits = curve.confidence_interval(horizon, confidence_level)
        rows[key] = len(members), events, *map(float, (curve.evaluate(horizon), *limits))
    index = pd.MultiIndex.from_tuples(rows, names=["n_groups", "group"])
    return pd.DataFrame(rows.values(), index, ["patients", "events", "incidence", "lower", "upper"])
