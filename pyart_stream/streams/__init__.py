"""Rows of text from standard input, files and serial ports, and the loops that learn from them."""

from pyart_stream.streams.messages import InputError, OptionError
from pyart_stream.streams.reader import RowReader, Rows
from pyart_stream.streams.schema import Request, Schema
from pyart_stream.streams.sources import Source, open_source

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
