"""The marker's change from baseline to the window, and the outcome that followed."""

import warnings

import pandas as pd

from ...dynamic import molecular_response
from .._document import Figure, Flow, Section, Table
from ._status import Status
from ._study import Study
from ._survival import GroupOutcomes


def response_section(study: Study, title: str) -> Section | None:
    """Compare patients by their molecular response and by their change of status, if there is a baseline."""
    status = Status(study)
    if not status.follows_baseline:
        return None
    X, y, flow = study.at_landmark(title)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the flow counts who is not evaluable
        responses = molecular_response(study.series, status.window, marker=study.marker, above=study.limit)
    response = responses["response"].astype("category").where(responses["response"] != "not evaluable")
    groupings = {"molecular_response": response.rename("Molecular response")}
    if status.exists:
        groupings["status_change"] = status.change.rename("Change of status")

    findings, blocks, files = [], list[Table | Figure](), {"responses.csv": _in_unit(study, responses)}
    for name, groups in groupings.items():
        if (known := groups.loc[X.index].notna().to_numpy()).any():
            at_risk = groups.loc[X.index][known].cat.remove_unused_categories()
            outcomes = GroupOutcomes(study, at_risk, y[known], study.horizon_after_landmark)
            findings.append(f"By {str(groups.name).lower()}, {outcomes.finding().replace('The', 'the', 1)}")
            blocks += [outcomes.table(), outcomes.curves(name)]
            files[f"{name}.csv"] = outcomes.numbers
    if not blocks:
        return None
    left_out = {**flow.left_out, "whose response was not evaluable": int(response.loc[X.index].isna().sum())}
    methods = (
        f"Molecular response set the last draw {status.window_words} beside the last one up to time zero, in patients "
        "who were positive then. It was “cleared” if the later draw was negative, “decreased” if the level had fallen "
        "by half or more, and otherwise “not decreased”. Outcomes were counted from the end of that window."
    )
    if status.exists:
        methods += " The change of status compared any positive draw up to time zero with any in that window."
    return Section(title, findings, Flow(title, flow.n_patients, left_out), blocks, methods, files)


def _in_unit(study: Study, responses: pd.DataFrame) -> pd.DataFrame:
    return study.clock.columns(responses, *(name for name in responses if name.endswith("time")))
