"""The result of `validate`, and the tables in it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..._core.types import Floats, Ints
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
        For a grouper: `group_table` for the number of groups that most folds found.
    predictions : DataFrame
        The ``fold``, the ``time`` and the held-out ``risk`` of each prediction that was scored, and its ``block`` in
        the jackknife, indexed by patient. For a grouper, also its ``group`` and ``n_groups``.
    replicates : DataFrame
        The "AUC", "Brier score" and "Brier skill" with each block left out, for `compare_validations`.
    horizon : float
    time_unit : str or None
        If the trajectories declare one.
    n_patients, n_events : int
        The patients scored, and those of them with the event within the horizon of a prediction.
    n_left_out : int
        Predictions whose horizon ends after the cohort's follow-up, which cannot be scored.
    n_folds : int
        0 if the model was already fitted.
    fit_seconds : float
        The mean over the folds.
    confidence_level : float
    """

    summary: pd.DataFrame
    auc: pd.DataFrame
    brier: pd.DataFrame
    calibration: pd.DataFrame
    net_benefit: pd.DataFrame
    predictions: pd.DataFrame
    replicates: pd.DataFrame
    horizon: float
    time_unit: str | None
    n_patients: int
    n_events: int
    n_left_out: int
    n_folds: int
    fit_seconds: float
    confidence_level: float
    _group_tables: dict[int, pd.DataFrame] = field(default_factory=dict)

    @property
    def groups(self) -> pd.DataFrame | None:
        """The `group_table` that rests on the most folds, or None if the model makes no groups."""
        return max(self._group_tables.values(), key=lambda table: table.attrs["n_folds"], default=None)

    def group_table(self, n_groups: int) -> pd.DataFrame | None:
        """Return the held-out groups of the folds whose model made this many, or None if no fold's did.

        Group 1 of two is not group 1 of three, so the other folds are left out. Under repeated folds, a patient counts
        where they were first held out.

        Returns
        -------
        DataFrame or None
            By group: the ``patients``, their ``events`` within the horizon, and their ``incidence`` with ``lower`` and
            ``upper`` limits. ``attrs`` has the ``n_groups``, and the ``n_folds`` and ``n_patients`` that it rests on.
        """
        return self._group_tables.get(n_groups)

    def __repr__(self) -> str:
        design = f"{self.n_folds} folds" if self.n_folds else "model as fitted, no cross-validation"
        lines = [
            f"Risk within {self.horizon:g} {self.time_unit or 'time units'} ({design}): {len(self.predictions):,} "
            f"predictions for {self.n_patients:,} patients, {self.n_events:,} with the event",
            self.summary.apply(format_interval, axis=1).rename_axis(None).to_string(),
        ]
        if self.n_left_out:
            lines.append(f"Not scored, as they look past the end of follow-up: {self.n_left_out:,} predictions")
        if (groups := self.groups) is not None:
            if self.n_folds:
                lines.append(
                    f"Held-out groups, in the {groups.attrs['n_folds']} folds with {groups.attrs['n_groups']}:"
                )
            lines.append(groups.to_string(float_format="{:.3f}".format))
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
    replicates = {
        "AUC": of["auc"].replicates[:, -1],
        "Brier score": of["brier"].replicates[:, -1],
        "Brier skill": 1 - of["relative_brier"].replicates[:, -1],
    }
    return {
        "replicates": pd.DataFrame(replicates),
        "summary": with_limits("estimate", at_horizon).set_axis(pd.Index(summary, name="measure")),
        "auc": with_limits("auc", auc).set_axis(by_time),
        "brier": with_limits("brier", brier).set_axis(by_time).assign(without_model=whole["brier_without_model"]),
        "calibration": calibration.join(with_limits("observed", observed)),
        "net_benefit": net_benefit.set_axis(by_threshold).assign(treat_all=treat_all),
    }
