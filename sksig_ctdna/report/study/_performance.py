"""A model of risk beside its baselines, measured once and on the same patients."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import pandas as pd

from ... import plot
from ..._core.messages import in_command_terms
from ..._core.words import count, decimal, interval, percent, score
from ...evaluation import Comparison, Validation, compare_validations, validate, without_marker
from .._document import Figure, Table
from ._comparison import DIFFERENCE, gain_finding
from ._study import Study

NO_MARKER = "no marker"
_WRITERS = {"AUC": score, "observed risk": percent, "expected risk": percent, "Brier score": score}


def validate_each(models: Mapping[str, Any], X: Any, y: Any, **options: Any) -> dict[str, Validation]:
    """Validate several models alike."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* have a missing value in")  # the card's own use has said so
        return {name: validate(model, X, y, **options) for name, model in models.items()}


@dataclass(frozen=True, eq=False)
class Performance:
    """The validations of a model, which comes first, and of its baselines."""

    study: Study
    validations: Mapping[str, Validation]

    @classmethod
    def cross_validated(cls, study: Study, models: Mapping[str, Any], X: Any, y: Any, horizon: float) -> Self:
        """Validate models that could be fitted to everyone, and the first of them without the marker."""
        models = {**models, NO_MARKER: without_marker(next(iter(models.values())))}
        try:
            options = {"horizon": horizon, "n_repeats": study.repeats, **study.cross_validation}
            return cls(study, validate_each(models, X, y, **options))
        except ValueError as refusal:
            raise ValueError(
                f"The model could be fitted, but not cross-validated in {study.folds} folds. "
                + in_command_terms(refusal)
            ) from None

    @property
    def own(self) -> Validation:
        """That of the model."""
        return next(iter(self.validations.values()))

    @cached_property
    def gains(self) -> dict[str, Comparison]:
        """The comparison with each baseline."""
        return {name: compare_validations(self.validations, reference=name) for name in list(self.validations)[1:]}

    def findings(self, opening: str, baselines: Mapping[str, str]) -> list[str]:
        """Give the AUC, the gain over no marker and over some `baselines` described in words, and the calibration."""
        summary, findings = self.own.summary, []
        auc = summary.loc["AUC"]
        doubt = "" if auc["lower"] > 0.5 else ", which is not clearly above chance"
        findings.append(f"{opening} AUC was {interval(auc, name='95% CI')}{doubt}.")
        if NO_MARKER in self.validations:
            blind = decimal(self.validations[NO_MARKER].summary.loc["AUC", "estimate"])
            findings.append(f"With the levels shuffled, which leaves the schedule and any covariates, it was {blind}.")
            gain = self._gain(NO_MARKER)
            verdict = "adds to that" if gain[1] > 0 else "shows no clear gain over that"
            findings.append(f"The marker {verdict}: the difference in AUC was {interval(gain, score, '95% CI')}.")
        findings += [
            gain_finding(self._gain(name), words, "AUC")
            for name, words in baselines.items()
            if name in self.validations
        ]
        findings.append(
            f"The model expected a risk of {percent(summary.loc['expected risk', 'estimate'])} on average, and "
            f"{percent(summary.loc['observed risk', 'estimate'])} was observed."
        )
        return findings

    def table(self, caption: str) -> Table:
        """Return a row for each measure, and a column for each model."""
        columns = {
            name: {measure: interval(row, _WRITERS.get(measure, decimal)) for measure, row in each.summary.iterrows()}
            for name, each in self.validations.items()
        }
        for name in self.gains:
            columns[name]["AUC of the model, less this"] = interval(self._gain(name), score)
        legend = (
            f"in {self.own.n_patients:,} patients ({self.own.n_events:,} with the event in that time), with 95% "
            "confidence intervals. An AUC of 0.5 is chance. Brier skill is the share of error removed, against one "
            "risk for everyone. Observed / expected and the slope are ideally 1."
        )
        return Table(f"{caption}, {legend}", pd.DataFrame(columns).fillna("").rename_axis("Measure").reset_index())

    def calibration_figures(self, within: str) -> list[Figure]:
        """Return the figures of calibration and of net benefit."""
        clock = self.study.clock
        own = replace(self.own, horizon=float(f"{clock.times(self.own.horizon):.3g}"), time_unit=clock.unit)
        figures: list[tuple[str, Any, str]] = [
            ("calibration", plot.CalibrationDisplay, f"Observed against predicted risk of {within}."),
            ("net_benefit", plot.NetBenefitDisplay, "The net benefit of acting on each risk that reaches a threshold."),
        ]
        return [Figure(name, caption, partial(kind.from_validation, own)) for name, kind, caption in figures]

    @property
    def summaries(self) -> pd.DataFrame:
        """Every measure of every model."""
        return pd.concat({name: each.summary for name, each in self.validations.items()}, names=["model"])

    @property
    def methods(self) -> str:
        """Say how the models were measured."""
        study = self.study
        sentences = {
            f"Performance came from {count(study.repeats, 'round')} of {study.folds}-fold cross-validation over "
            "patients, which repeated the whole fit.": self.own.n_folds,
            "The time-dependent AUC (Blanche et al., 2013), the Brier score and calibration were weighted for "
            "censoring by the Kaplan-Meier method, and a patient with a competing event counted as a control. "
            "Intervals come from a jackknife over patients, and differences are paired.": True,
            "“No marker” is the same model with levels picked at random among all draws, so that it keeps the "
            "clock, the schedule and the covariates.": NO_MARKER in self.validations,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)

    def _gain(self, baseline: str) -> list[float]:
        summary = self.gains[baseline].summary.set_index("estimator")
        return [float(value) for value in summary.loc[next(iter(self.validations)), DIFFERENCE]]
