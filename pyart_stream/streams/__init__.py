"""Rows of text from standard input, files and serial ports, and the loops that learn from them."""

from .messages import InputError, OptionError
from .reader import RowReader
from .rows import Rows
from .schema import Request, Schema
from .sources import Source, open_source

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
