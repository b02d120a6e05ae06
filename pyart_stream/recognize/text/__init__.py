"""Reading printed words and lines: docs/handwriting.md describes the method."""

from .draft import Draft
from .reader import TextReader
from .reading import Letter, Reading, Word

__all__ = ["Draft", "Letter", "Reading", "TextReader", "Word"]
