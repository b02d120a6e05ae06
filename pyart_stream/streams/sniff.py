"""Tells ink from a table by its first bytes."""

import re
from itertools import chain

from .sources import Source

_LONGEST_START = 1 << 16
_INK = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*(?:
        (?P<unipen> \.[A-Z][A-Z_]+\s )
      | (?P<xml> <(?:\?xml|!DOCTYPE|!--|(?:\w+:)?ink[\s>/]) )
      | (?P<json> \{[^\n]*"strokes"\s*:\s*\[ ))""",
    re.VERBOSE,
)


def ink_format(source: Source) -> tuple[str | None, Source]:
    """`unipen`, `xml`, `json` or None, and the source with nothing missing from it."""
    chunks, start = iter(source.chunks), b""
    for chunk in chunks:
        start += chunk or b""
        if re.search(rb"\S\s*[\r\n]", start) or len(start) > _LONGEST_START:
            break
    found = _INK.match(start)
    return found and found.lastgroup, source._replace(chunks=chain([start], chunks))
