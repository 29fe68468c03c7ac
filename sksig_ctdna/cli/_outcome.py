"""The outcome of each patient, from the columns that the options name."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array
from ..cohort import outcome_from_dates, show_some, to_outcome
from ._parser import BY_DATES, BY_STATUS
from ._tables import Tables

#: The options that a locked model keeps of its study's outcome.
OUTCOME_OPTIONS = (*BY_STATUS, *BY_DATES, "event_of_interest")


def settle_outcome(options: Namespace, locked: Mapping[str, Any], own_cause: int) -> None:
    """Take the options that were not given from those `locked` in a model, whose event has the code `own_cause`."""
    listed = options.causes or options.event_dates
    # A new list of events is numbered afresh, so the study's number says nothing about it.
    is_renumbered = listed and listed not in (locked.get("causes"), locked.get("event_dates"))
    options.event_of_interest = options.event_of_interest or (1 if is_renumbered else own_cause)
    ways = [way for way in (BY_STATUS, BY_DATES) if any(getattr(options, name) for name in way)]
    for name in ways[0] if ways else (*BY_STATUS, *BY_DATES):
        setattr(options, name, getattr(options, name) or locked.get(name))


def read_outcome(tables: Tables, options: Namespace) -> Array:
    """Leave out the patients whose outcome is unknown, and return that of the rest."""
    y = _by_status(tables, options) if options.event else _by_dates(tables, options)
    if (cause := options.event_of_interest) not in y["event"] and y["event"].any():
        codes = show_some(np.unique(y["event"]))
        raise ValueError(f"Nobody has event {cause} (--event-of-interest). The codes are {codes}.")
    return y


def event_name(options: Namespace, locked: str | None = None) -> str:
    """Return what the report calls the event of interest."""
    name = options.event_name or locked or (_label(options) if options.causes else None)
    return name if name and not name.isdigit() else f"event {options.event_of_interest}"


def outcome_methods(options: Namespace) -> str:
    """Say how the outcome was read."""
    label = _label(options)
    if options.event_dates:
        return (
            f"The outcome was the earliest of {', '.join(options.event_dates)}, with censoring at "
            f"{options.last_contact}. The event of interest was {label}."
        )
    has_own_codes = options.censored not in (None, ["0"])
    which = f"“{label}”" if label else "the other status" if has_own_codes else options.event_of_interest
    unit = options.duration_unit or options.time_unit
    return (
        f"In the column {options.event}, {' or '.join(options.censored or '0')} stood for censoring and {which} for "
        f"the event of interest. Any other event competed with it.{f' Durations were read as {unit}.' if unit else ''}"
    )


def _label(options: Namespace) -> str | None:
    labels: list[str] = options.causes or options.event_dates or []
    return labels[options.event_of_interest - 1] if options.event_of_interest <= len(labels) else None


def _by_status(tables: Tables, options: Namespace) -> Array:
    known = tables.by_patient("--event", options.event), tables.by_patient("--duration", options.duration)
    tables.keep(pd.concat(known, axis=1).dropna().index, "with no status or no duration")
    unit = options.duration_unit or options.time_unit
    event, duration = (column.loc[tables.ids] for column in known)
    return to_outcome(event, duration, censored=options.censored, causes=options.causes, unit=unit)


def _by_dates(tables: Tables, options: Namespace) -> Array:
    ends = [tables.by_patient("--event-dates", name) for name in options.event_dates]
    ends.append(tables.by_patient("--last-contact", options.last_contact))
    tables.keep(pd.concat(ends, axis=1).dropna(how="all").index, "with no event and no last contact")
    *causes, last_contact = (column.loc[tables.ids] for column in ends)
    origin = tables.by_patient("--origin", options.origin)
    return outcome_from_dates(origin, causes, last_contact, time_format=options.time_format)
