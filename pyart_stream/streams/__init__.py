"""Rows of text from standard input, files and serial ports, and the loops that learn from them."""

from .messages import InputError, OptionError
from .sources.opening import Source, open_source
from .table.reader import RowReader
from .table.rows import Rows
from .table.schema import Request, Schema

__all__ = [
    "InputError",
    "OptionError",
    "Request",
    "RowReader",
    "Rows",
    "Schema",
    "Source",
    "open_source",
]
