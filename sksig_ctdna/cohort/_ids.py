"""Reading a column of ids, and telling a row of totals from a patient."""

import warnings

import numpy as np
import pandas as pd

from .._core.types import Bools, Ints
from ._columns import as_text, show_some, tidy

# As spreadsheets and their users label such rows. Excel's subtotals read "P01 Total".
_TOTALS = r"(?i)(?:(?:.* |sub)?totals?|sum|summe|gesamt|mean|average|median)(?: ?\(.*\))? ?:?"


def read_ids(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Return each row's position among the sorted ids, -1 where it has none, and those ids."""
    codes, distinct = pd.factorize(column)
    ids = pd.Index(distinct)
    if not isinstance(ids.dtype, pd.StringDtype):
        ids = pd.Index(np.asarray(distinct, object if column.dtype.kind == "S" else None)).infer_objects()
    if ids.dtype.kind == "f":
        ids = pd.Index(tidy(ids.to_numpy(np.float64))[0])
        if (ids % 1 == 0).all():  # an empty row turns whole numbers into floats
            ids = ids.astype(np.int64)
    elif ids.dtype.kind == "O":
        ids = pd.Index(as_text(pd.Series(ids, name=column.name)))
    # Tidying can make two ids alike. Once sorted they are neighbours, which spares hashing them all again.
    known = np.flatnonzero(ids.notna())
    order = known[ids[known].argsort()]
    ids = ids[order]
    is_new = np.append(True, np.asarray(ids[1:] != ids[:-1], bool))[: len(ids)]
    places = np.full(len(distinct) + 1, -1)
    places[order] = np.cumsum(is_new) - 1
    ids = ids[is_new]
    return places[codes], (ids.astype(str) if ids.dtype.kind == "O" else ids).rename(column.name)


def totals_rows(owners: Ints, ids: pd.Index) -> Bools:
    """Return the rows with an id such as "Total" that no other row has, with a warning that they are left out."""
    is_total = np.zeros(len(ids) + 1, bool)  # the last is for the rows with no id
    if ids.dtype.kind == "O":
        alone = np.flatnonzero(np.bincount(owners + 1, minlength=len(ids) + 1)[1:] == 1)
        is_total[alone] = ids[alone].astype("string").str.fullmatch(_TOTALS)
    if is_total.any():
        warnings.warn(f"Rows of totals were left out: {show_some(ids[is_total[:-1]])}.", stacklevel=4)
    rows: Bools = is_total[owners]
    return rows
