"""Risks after each draw."""

import pandas as pd

from ..._core.words import count, interval, percent
from ...evaluation import final_step
from .._document import Section, Table
from .._methods import dynamic_risk_methods
from ._application import Application, listing


def risks_section(application: Application) -> Section:
    """Give every draw its risk, and list the patients by their latest."""
    model, X = final_step(application.model, application.X)
    risks, clock = model.risk_at_each_draw(X), application.clock
    event_name = application.event_name or f"event {model.event_of_interest}"
    within = f"{event_name} within {clock.span(model.horizon_)}"
    by_patient = risks.reset_index(level=1).assign(before=risks["risk"].groupby(level=0).shift().to_numpy())
    latest = by_patient.groupby(level=0).tail(1).sort_values("risk", ascending=False, kind="stable")
    findings = [
        f"The risk of {within} was estimated after each of {count(len(risks), 'draw')} of "
        f"{count(len(latest), 'patient')}.",
        f"After the last draw its median was {percent(latest['risk'].median())}, and its range "
        f"{percent(latest['risk'].min())} to {percent(latest['risk'].max())}.",
        "Each risk is for a patient who was event-free at that draw, and like those that the model was fitted to.",
    ]
    shown, rest = listing(latest, "risks.csv")
    cells = {
        "Patient": shown.index,
        "Last draw": [clock.when(time) for time in shown["time"]],
        f"Risk ({100 * model.confidence_level:g}% CI)": [
            interval(row, percent) for row in shown[["risk", "lower", "upper"]].to_numpy()
        ],
        "Risk at the draw before": shown["before"].map(percent),
    }
    table = Table(f"The risk of {within} of each patient's last draw, highest first.{rest}", pd.DataFrame(cells))
    methods = dynamic_risk_methods(model, event_name, clock)
    files = {"risks.csv": clock.columns(risks.reset_index(level=1), "time")}
    return Section("Risks", findings, blocks=[table], methods=methods, files=files)
