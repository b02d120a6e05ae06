"""Tells ink from a table by how it starts."""

import codecs
import re
from itertools import chain

from ..messages import InputError
from ..sources.opening import Source

_LONGEST_START = 1 << 16
_INK = re.compile(
    rb"""(?P<unipen> \.[A-Z][A-Z_]+\s )
       | (?P<xml> <(?:\?xml|!DOCTYPE|!--|(?:\w+:)?ink[\s>/]) )
       | (?P<json> (?:(?:\#|//|```)[^\r\n]*[\r\n]\s*)*  # comments, then perhaps an array
                   (?:\[\s*)? \{(?:[^\n]*|[^}]*)"strokes"\s*:\s*\[ )""",
    re.VERBOSE,
)
_EVEMU = re.compile(rb"# EVEMU \d|E: \d+\.\d{6} [\da-f]{4} [\da-f]{4} ")


def ink_format(source: Source) -> tuple[str | None, Source]:
    """`unipen`, `xml`, `json` or None, and the source with nothing missing from it.

    A device is not waited for: it sends rows, or JSON lines if it is known to send ink.
    """
    if source.ink or source.baud:
        return "json" if source.ink else None, source
    chunks, seen, start = iter(source.chunks), [], b""
    for chunk in chunks:
        if chunk != b"":
            seen.append(chunk)
            start = (start + (chunk or b"")).removeprefix(codecs.BOM_UTF8).lstrip()
        if b"\n" in start or b"\r" in start or sum(len(x or b"") for x in seen) > _LONGEST_START:
            break
    if _EVEMU.match(start):  # it would pass for a table
        raise InputError(
            f"{source.name} is an evemu recording of an input device, not rows or ink. "
            "Replay it with evemu-play, and read that device with --pad evdev."
        )
    found = _INK.match(start)
    return found.lastgroup if found else None, source._replace(chunks=chain(seen, chunks))
