"""Reading a column of statuses as event codes: 0 for censored, and 1, 2, ... for the causes."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Ints
from ._columns import Owner, as_list, as_text, parse_numbers, refuse, show, show_some

# Past either limit, the column is far more likely to hold whole days than causes.
MAX_CAUSES = 20
MAX_EVENT_CODE = 99

_SWAPPED = "Are event and duration swapped?"


def read_event_codes(status: pd.Series, owner: Owner, censored: Any, causes: Any) -> Ints:
    """Translate statuses as declared. With nothing declared, they must be event codes already, and are questioned."""
    if causes is not None or (censored is not None and _keys(as_list(censored)) != [0]):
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
            advice = (
                f"say what each of {show_some(status.dropna().unique(), 8)} means with censored= and causes=, "
                "as in to_outcome(..., censored='alive', causes=['relapse', 'death'])."
            )
            refuse(is_text, status, status.name, owner, advice)
        _refuse_missing(np.isnan(numbers), status, owner)
    is_whole = numbers.dtype.kind != "f" or (numbers == np.floor(numbers)).all()
    if not (is_whole and numbers.min(initial=0) >= 0 and numbers.max(initial=0) <= MAX_EVENT_CODE):
        faulty = (numbers < 0) | (numbers != np.floor(numbers)) | (numbers > MAX_EVENT_CODE)
        problem = f"event codes must be whole numbers from 0 (censored) to {MAX_EVENT_CODE}. {_SWAPPED}"
        refuse(faulty, status, status.name, owner, f"{problem} Declare other codes with censored= and causes=.")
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
            f"censored={[code for code in present if code] or 1}; or censored=0 if it has been recoded."
        )
    if len(present) > 1 and present[0] > 0:
        doubt = f"has the codes {show_some(present)} and no 0, so nobody counts as censored. If 1 is censored, as in R"
    elif re.search("censor|alive|living", str(name), re.IGNORECASE) and set(present) <= {0, 1}:
        doubt = "is read with 1 for the event and 0 for censored. If it is the other way round, as its name suggests"
    else:
        return
    warnings.warn(f"Column {show(name)} {doubt}, pass censored=1 to to_outcome. If not, pass censored=0.", stacklevel=4)


def _translate(status: pd.Series, owner: Owner, censored: list[Any], causes: Any) -> Ints:
    places, distinct = pd.factorize(status)
    keys = _keys(list(distinct), status.name)
    _refuse_missing(np.array([key is None for key in keys] + [True])[places], status, owner)
    found = show_some(list(distinct), 8)
    if causes is None:
        others = set(keys) - set(_keys(censored))
        if len(others) > 1 or others == set(keys):
            raise ValueError(
                f"Column {show(status.name)} has {found}, and censored is {show_some(censored)}. List every status "
                "that is censored, and give the others in order as causes=[...], to become 1, 2, ..."
            )
        causes = [list(others)]
    if isinstance(causes, set | frozenset | dict) or len(causes := as_list(causes)) > MAX_CAUSES:
        raise ValueError(f"causes must be a list of up to {MAX_CAUSES} statuses, in the order of their codes.")
    meanings: dict[Any, int] = {}
    for code, statuses in enumerate([censored, *causes]):
        for key in _keys(as_list(statuses)):
            if meanings.setdefault(key, code) != code:
                raise ValueError(
                    f"{key!r} is listed twice in censored and causes, where censored is {show_some(censored)}."
                )
    codes: Ints = np.array([meanings.get(key, -1) for key in keys], np.int64)[places]
    if (unlisted := codes < 0).any():
        refuse(unlisted, status, status.name, owner, f"that is in neither censored nor causes. The column has {found}.")
    return codes


def _keys(statuses: list[Any], name: Any = None) -> list[Any]:
    """Make 1, 1.0, "1" and True one status, and "Alive " and b"alive" another. An empty cell is None."""
    text = as_text(pd.Series(statuses, dtype=object, name=name)).str.casefold().replace({"true": "1", "false": "0"})
    numbers = parse_numbers(text)[0].tolist()
    return [
        word if np.isnan(number) else number
        for word, number in zip(text.to_numpy(object, na_value=None), numbers, strict=True)
    ]


def _refuse_missing(missing: Any, status: pd.Series, owner: Owner) -> None:
    if missing.any():
        refuse(missing, status, status.name, owner, "every patient needs a status. Fill it in, or drop the patient.")
