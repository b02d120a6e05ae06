"""Rows of text from standard input, files and serial ports, and the loops that learn from them."""

from .messages import InputError, OptionError
from .sources.opening import Source, open_source
from .table.layout import Request, Schema
from .table.reader import RowReader
from .table.rows import Rows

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
