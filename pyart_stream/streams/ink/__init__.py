"""Files of handwriting. Whatever the format's own axes, y grows downward in what is read."""

from .files import read_ink
from .jsonl import json_line

__all__ = ["json_line", "read_ink"]
