"""Reading a column of statuses as event codes: 0 for censored, and 1, 2, ... for the causes."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import Message, argument
from .._core.types import Ints
from ._columns import MISSING, Owner, as_list, if_unknown, parse_numbers, refuse, show, show_some
from ._words import cell_keys

# Past either limit, the column is far more likely to hold whole days than causes.
MAX_CAUSES = 20
MAX_EVENT_CODE = 99

_SWAPPED = "Are event and duration swapped?"
_BOTH = Message("censored= and causes=", "--censored and --causes")


def read_event_codes(status: pd.Series, owner: Owner, censored: Any, causes: Any) -> Ints:
    """Translate statuses as declared. With nothing declared, they must be event codes already, and are questioned."""
    if causes is not None or (censored is not None and cell_keys(as_list(censored)) != [0]):
        return _translate(status, owner, as_list(0 if censored is None else censored), causes)
    codes, present = _as_they_are(status, owner)
    if censored is None:
        _question(status.name, present)
    return codes


def _as_they_are(status: pd.Series, owner: Owner) -> tuple[Ints, list[int]]:
    if isinstance(status.dtype, np.dtype) and status.dtype.kind in "iub":
        numbers = status.to_numpy()
    else:
        numbers, is_text = parse_numbers(status)
        if is_text.any():
            example = argument("censored", "alive") + Message(", ", " ") + argument("causes", ["relapse", "death"])
            advice = f"say what each of {show_some(status.dropna().unique(), 8)} means with " + _BOTH
            advice += ", as in " + example + ". " + if_unknown(status[is_text].iloc[0])
            refuse(is_text, status, status.name, owner, advice)
        _refuse_missing(np.isnan(numbers), status, owner)
    is_whole = numbers.dtype.kind != "f" or (numbers == np.floor(numbers)).all()
    if not (is_whole and numbers.min(initial=0) >= 0 and numbers.max(initial=0) <= MAX_EVENT_CODE):
        faulty = (numbers < 0) | (numbers != np.floor(numbers)) | (numbers > MAX_EVENT_CODE)
        problem = f"event codes must be whole numbers from 0 (censored) to {MAX_EVENT_CODE}. {_SWAPPED}"
        refuse(faulty, status, status.name, owner, f"{problem} Declare other codes with " + _BOTH + ".")
    codes = numbers.astype(np.int64, copy=False)
    present = np.flatnonzero(np.bincount(codes))
    if np.count_nonzero(present) > MAX_CAUSES:
        refuse(codes == present[-1], status, status.name, owner, f"there are over {MAX_CAUSES} causes. {_SWAPPED}")
    return codes, present.tolist()


def _question(name: Any, present: list[int]) -> None:
    """Object to the codings under which 0 does not stand for censoring."""
    if "cnsr" in str(name).casefold():
        raise ValueError(
            f"Column {show(name)} is named like CDISC's CNSR, in which 0 is the event. Pass the codes for censoring, "
            + argument("censored", [code for code in present if code] or 1)
            + "; or "
            + argument("censored", 0)
            + " if it has been recoded."
        )
    if len(present) > 1 and present[0] > 0:
        doubt = f"has the codes {show_some(present)} and no 0, so nobody counts as censored. If 1 is censored, as in R"
    elif re.search("censor|alive|living", str(name), re.IGNORECASE) and set(present) <= {0, 1}:
        doubt = "is read with 1 for the event and 0 for censored. If it is the other way round, as its name suggests"
    else:
        return
    advice = ", pass " + argument("censored", 1) + ". If not, pass " + argument("censored", 0) + "."
    warnings.warn(f"Column {show(name)} {doubt}" + advice, stacklevel=4)


def _translate(status: pd.Series, owner: Owner, censored: list[Any], causes: Any) -> Ints:
    places, distinct = pd.factorize(status)
    keys = cell_keys(list(distinct), status.name)
    listed = cell_keys([item for group in (censored, *as_list(causes)) for item in as_list(group)])
    is_missing = [key is None or (key in MISSING and key not in listed) for key in keys]
    _refuse_missing(np.array([*is_missing, True])[places], status, owner)
    found = show_some(list(distinct), 8)
    if causes is None:
        others = set(keys) - set(cell_keys(censored))
        if len(others) > 1 or others == set(keys):
            raise ValueError(
                f"Column {show(status.name)} has {found}, and censored is {show_some(censored)}. List every status "
                "that is censored, and give the others in order in "
                + Message("causes=[...]", "--causes")
                + ", to become 1, 2, ... List one that means unknown in "
                + argument("missing")
                + "."
            )
        causes = [list(others)]
    if isinstance(causes, set | frozenset | dict) or len(causes := as_list(causes)) > MAX_CAUSES:
        raise ValueError(f"causes must be a list of up to {MAX_CAUSES} statuses, in the order of their codes.")
    meanings: dict[Any, int] = {}
    for code, statuses in enumerate([censored, *causes]):
        for key in cell_keys(as_list(statuses)):
            if meanings.setdefault(key, code) != code:
                raise ValueError(
                    f"{key!r} is listed twice in censored and causes, where censored is {show_some(censored)}."
                )
    codes: Ints = np.array([meanings.get(key, -1) for key in keys], np.int64)[places]
    if (unlisted := codes < 0).any():
        problem = (
            "that is in neither " + argument("censored") + " nor " + argument("causes") + f". The column has {found}. "
        )
        refuse(unlisted, status, status.name, owner, problem + if_unknown(status[unlisted].iloc[0]))
    return codes


def _refuse_missing(missing: Any, status: pd.Series, owner: Owner) -> None:
    if missing.any():
        refuse(missing, status, status.name, owner, "every patient needs a status. Fill it in, or drop the patient.")
