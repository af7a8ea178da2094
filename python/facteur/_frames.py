"""Mends what pandas and Polars cannot hand over as Arrow. Neither is imported unless the caller uses it."""

import sys
from importlib import import_module
from typing import Any


def arrow_ready(data: Any) -> Any:  # noqa: ANN401
    """A column or a table that gives the same values as `data`."""
    if polars := sys.modules.get("polars"):
        # Polars exports the type Null with a buffer that Arrow does not allow.
        if isinstance(data, polars.Series) and data.dtype == polars.Null:
            return data.cast(polars.String)
        if isinstance(data, polars.DataFrame | polars.LazyFrame):
            return data.lazy().cast({polars.Null: polars.String}).collect()
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        pyarrow = import_module("pyarrow")
        return pyarrow.table([_array_of(series) for _, series in data.items()], names=[*map(str, data.columns)])
    return data


def _array_of(series: Any) -> Any:  # noqa: ANN401
    """A column that mixes numbers and texts, as one from a spreadsheet often does, becomes all text."""
    pyarrow = import_module("pyarrow")
    try:
        return pyarrow.array(series, from_pandas=True)
    except (pyarrow.ArrowException, UnicodeError, OverflowError):
        texts = [str(value).encode(errors="surrogatepass").decode(errors="replace") for value in series]
        return pyarrow.array(texts, mask=series.isna().to_numpy())
