"""Other libraries' tables as pandas, so that their columns are read by name."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd


def as_pandas(X: Any) -> Any:
    """Return a polars or Arrow table or column as pandas, with a default index, and anything else unchanged."""
    if isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        return X
    data = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(data, nw.LazyFrame):
        data = data.collect()
    if isinstance(data, nw.DataFrame):
        return pd.DataFrame({name: _column(data[name]) for name in data.columns}, copy=False)
    if isinstance(data, nw.Series):
        return _column(data)
    return X.to_pandas() if hasattr(X, "__arrow_c_array__") and hasattr(X, "to_pandas") else X  # a batch or an array


def _column(column: nw.Series[Any]) -> pd.Series:
    """Convert by way of NumPy, because polars' own `to_pandas` needs pyarrow."""
    dtype, name = column.dtype, column.name or None
    if isinstance(dtype, nw.Categorical | nw.Enum):
        # Before polars 1.32, its plain categories claim the order in which they first appeared.
        is_ordered = (
            isinstance(dtype, nw.Enum) if column.implementation.is_polars() else nw.is_ordered_categorical(column)
        )
        order = column.cat.get_categories().to_list() if is_ordered else None
        return pd.Series(pd.Categorical(column.to_list(), order, ordered=order is not None), name=name)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        instants = pd.Series(column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy(), name=name)
        return instants.dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype.is_nested():  # NumPy would give it two dimensions
        return pd.Series(column.to_list(), name=name, dtype=object)
    if dtype.is_integer() and column.null_count():  # as floats, long ids would lose their last digits
        return pd.Series(column.fill_null(0).to_numpy(), name=name).convert_dtypes().mask(column.is_null().to_numpy())
    return pd.Series(column.to_numpy(), name=name)
