"""Turns what users pass as `X` (arrays, frames, lists, dicts) into a Table."""

import datetime
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .table import Floats, Table

MISSING_TEXT = frozenset({"", "?"})
_PLAIN = frozenset({float, int, type(None)})


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return value.strip() in MISSING_TEXT
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return True
    return isinstance(value, float | np.floating) and math.isnan(value)


def printed(value: object) -> str:
    """A categorical value as text. A whole number has no decimals, whatever its type."""
    if isinstance(value, float | np.floating | bool | np.bool_) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _is_word(cell: object) -> bool:
    """Text, a date or time, or one of the bins that `pandas.cut` makes."""
    bins = getattr(sys.modules.get("pandas"), "Interval", str)
    return isinstance(cell, (str, bins, datetime.date, datetime.time, np.datetime64))


def _from_objects(cells: Sequence[Any]) -> tuple[Floats, list[str] | None]:
    if _PLAIN.issuperset(map(type, cells)):
        return np.array(cells, np.float64), None
    try:
        distinct = list(dict.fromkeys(cells))
    except TypeError:
        for cell in cells:
            if not isinstance(cell, str) and not is_missing(cell):
                float(cell)  # raises with the type's name
        raise
    present = [cell for cell in distinct if not is_missing(cell)]
    numbers = {cell: index for index, cell in enumerate(present)}
    for cell in present:
        if not _is_word(cell):
            float(cell)
    if any(map(_is_word, present)):
        codes = [numbers.get(cell, math.nan) for cell in cells]
        return np.array(codes, np.float64), [printed(cell) for cell in present]
    return np.array([cell if cell in numbers else math.nan for cell in cells], np.float64), None


def _from_dates(count: int, examples: Sequence[Any]) -> tuple[Floats, list[str]]:
    """They are no feature, so only an example is spelled, which shows what the column holds."""
    return np.full(count, np.nan), list(map(str, examples))


def _refusal(name: object, kind: object) -> ValueError:
    return ValueError(
        f"Column {name!r} holds {kind}, which is neither numbers nor text. "
        "Convert it or leave it out."
    )


def _from_pandas_series(series: Any) -> tuple[Floats, list[str] | None]:
    if series.dtype.kind in "biuf":
        return series.to_numpy(np.float64, na_value=np.nan), None
    if series.dtype.kind == "M":
        return _from_dates(len(series), series.dropna().iloc[:1].tolist())
    if series.dtype.kind in "cm":
        raise _refusal(series.name, series.dtype)
    codes, distinct = series.factorize()
    values, text = _from_objects([*distinct.tolist(), None])
    if text is None and series.dtype.name == "category":
        return np.where(codes < 0, np.nan, codes), [printed(value) for value in distinct]
    return values[codes], text


def _assemble(
    columns: Iterable[tuple[Floats, list[str] | None]],
    shape: tuple[int, int],
    names: tuple[str, ...] | None,
) -> Table:
    values, text = np.empty(shape), {}
    for index, (column, vocabulary) in enumerate(columns):
        values[:, index] = column
        if vocabulary is not None:
            text[index] = vocabulary
    return Table(values, names, text)


def _from_pandas(frame: Any) -> Table:
    """Unlike other frames, it may hold any objects, and have numbers for names."""
    named = all(isinstance(name, str) for name in frame.columns)
    names = tuple(frame.columns) if named else None
    if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes):
        return Table(frame.to_numpy(np.float64), names)
    columns = (_from_pandas_series(series) for _, series in frame.items())
    declared = [index for index, kind in enumerate(frame.dtypes) if kind.name == "category"]
    return _assemble(columns, frame.shape, names)._replace(categorical=frozenset(declared))


def _from_frame(native: Any) -> Table:
    """Of polars, PyArrow and whatever else narwhals knows."""
    import narwhals.stable.v1 as nw  # slow to import

    def column(name: str, kind: Any) -> tuple[Floats, list[str] | None]:
        series = frame.get_column(name)
        if kind.is_numeric() or kind == nw.Boolean:
            return series.cast(nw.Float64).to_numpy(), None
        if kind in (nw.Date, nw.Datetime):
            return _from_dates(len(series), series.drop_nulls().head(1).to_list())
        if kind == nw.Duration or kind.is_nested():
            raise _refusal(name, kind)
        return _from_objects(series.to_list())

    frame = nw.from_native(native, eager_only=True)
    kinds = frame.schema
    table = _assemble((column(*item) for item in kinds.items()), frame.shape, tuple(kinds))
    declared = [i for i, kind in enumerate(kinds.values()) if kind in (nw.Categorical, nw.Enum)]
    return table._replace(categorical=frozenset(declared))


def is_frame(X: Any) -> bool:
    return hasattr(type(X), "columns")


def _from_dicts(rows: Sequence[Mapping[Any, Any]]) -> Table:
    keys = list({key: None for row in rows for key in row})
    columns = (_from_objects([row.get(key) for row in rows]) for key in keys)
    table = _assemble(columns, (len(rows), len(keys)), tuple(map(str, keys)))
    return table._replace(may_lack_columns=True, may_have_stamps=True)


def as_table(X: Any) -> Table:
    if isinstance(X, Table):
        return X
    if is_frame(X):
        table = _from_pandas(X) if hasattr(X, "iloc") else _from_frame(X)
        return table._replace(may_have_stamps=True)
    if hasattr(X, "tocsr"):
        raise TypeError("A sparse matrix is not supported. Pass X.toarray().")
    listed = isinstance(X, list | tuple)
    if listed and X and all(isinstance(row, Mapping) for row in X):
        return _from_dicts(X)
    try:
        array = np.asarray(X)
    except ValueError:
        raise ValueError("The rows of X differ in length, or hold sequences.") from None
    if listed and array.dtype.kind == "U":
        array = np.array(X, object)  # keeps the numbers among the text
    if hasattr(X, "mask") and hasattr(X, "filled"):  # asarray shows what a masked array hides
        array = np.where(X.mask, np.array(np.nan if array.dtype.kind in "biuf" else None), array)
    if array.ndim != 2:
        raise ValueError(
            f"X must have a row for each sample, but its shape is {array.shape}. Reshape your data "
            "with X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one sample."
        )
    if array.dtype.kind in "biuf":
        return Table(array.astype(np.float64, copy=False))
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported.")
    if array.dtype.kind == "S":
        array = array.astype(str)
    return _assemble(map(_from_objects, array.T.tolist()), array.shape, None)


def sample_as_table(x: Any) -> Table:
    """One sample: a sequence, an array, a pandas row or a {name: value} dict."""
    if hasattr(x, "iloc") and x.ndim == 1 and all(isinstance(name, str) for name in x.index):
        x = x.to_dict()
    if isinstance(x, Mapping):
        return _from_dicts([x])
    if np.ndim(x) != 1:
        raise ValueError(
            f"x must be one sample, as a flat sequence or a dict, but its shape is {np.shape(x)}."
        )
    return as_table(x[None] if isinstance(x, np.ndarray) else [list(x)])
