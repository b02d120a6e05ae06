"""Knows a format by how it starts: ink, ARFF, and those that are refused by name."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ..._core.rows import CONTINUED
from ..sources.opening import Source
from .lines import Lines, TableError

_LONGEST_START = 1 << 16
_INK = re.compile(
    rb"""(?P<unipen> \.[A-Z][A-Z_]+\s )
       | (?P<xml> <(?:\?xml|!DOCTYPE|!--|(?:\w+:)?ink[\s>/]) )
       | (?P<json> (?:(?:\#|//|```)[^\r\n]*[\r\n]\s*)*  # comments, then perhaps an array
                   (?:\[\s*)? \{(?:[^\n]*|[^}]*)"(?:strokes|drawing)"\s*:\s*\[ )""",
    re.VERBOSE,
)
_AS_CSV = "Save its table as CSV"
# A line of each, what it is, and the way out. Any of them might pass for a table.
_REFUSED = [
    (rb"\xff\xfe|\xfe\xff|(?:[ -~]\0){4}", "UTF-16, not UTF-8", "Save it as CSV in UTF-8"),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "a workbook or a zip archive", _AS_CSV),
    (rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY", "compressed", "Unpack it, or give it its .gz, .xz or .bz2"),
    (rb"PAR1[\0-\x1f]|ARROW1\0", "a Parquet or Arrow file", _AS_CSV),
    (rb"\x93NUMPY|\x89HDF|MATLAB \d", "a NumPy, HDF5 or MATLAB file", _AS_CSV),
    (rb"(?s)R(?:IF[FX]|F64).{4}WAVE", "WAV", "That needs a model made with --sound or --window"),
    (
        rb"fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\0{3}.ftyp",
        "compressed sound or video",
        "Convert it to WAV",
    ),
    (rb"SQLite format 3\0", "an SQLite database", _AS_CSV),
    (rb"\s*<(?:\?xml|!DOCTYPE|html|table)", "XML or HTML", _AS_CSV),
    (rb'[\s\[]*\{\s*$|\s*\[\s*\{.*\},\s*\{"', "a JSON document", "Write one object on each line"),
    (rb"[-+]?\d[\d.,]*(?: qid:\d+)?(?: +\d+:[-+.\de]+){2,}\s*(?:#|$)", "in LIBSVM format", _AS_CSV),
    (rb"[-+]?\d[\d.]* [\w'. ]{0,40}\|\w* +\w+[:=]\S", "in Vowpal Wabbit's format", _AS_CSV),
    (rb"\w+(?:,\w+=[^ ,]+)* \w+=\S+ \d{19}$", "in InfluxDB's line protocol", _AS_CSV),
    (rb"\$G[A-Z]{4},.*\*[\dA-F]{2}$", "in NMEA format", _AS_CSV),
    (
        rb'\{.*"(?:ink|traces?|strokes|drawing)"\s*:\s*\[\s*[\[{]',
        "ink, not a table",
        'Ink needs a model of its own, and its points under "strokes"',
    ),
    (
        rb"# EVEMU \d|E: \d+\.\d{6} [\da-f]{4} [\da-f]{4} ",
        "an evemu recording of an input device, not rows or ink",
        "Replay it with evemu-play, and read that device with --pad evdev",
    ),
]
_ATTRIBUTE = rb"""(?i)@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))"""
_SINGLY_QUOTED = rb"(?m)(?<![^,\s])'((?:[^'\\\n]|\\.)*)'"


def ink_format(source: Source) -> tuple[str | None, Source]:
    """`unipen`, `xml`, `json` or None, and the source with nothing missing from it.

    A device is not waited for: it sends rows, or JSON lines if it is known to send ink.
    """
    if source.ink or source.baud is not None:
        return "json" if source.ink else None, source
    chunks, seen, start = iter(source.chunks), [], b""
    for chunk in chunks:
        if chunk != b"":
            seen.append(chunk)
            start = (start + (chunk or b"")).removeprefix(codecs.BOM_UTF8).lstrip()
        if b"\n" in start or b"\r" in start or sum(len(x or b"") for x in seen) > _LONGEST_START:
            break
    found = _INK.match(start)
    return found.lastgroup if found else None, source._replace(chunks=chain(seen, chunks))


def refuse_other_formats(line: bytes) -> None:
    if re.fullmatch(rb"[\w\t ,;.+-]*", line) and not line.startswith(b"MATLAB"):
        return  # most lines are spared the time that the patterns take to compile
    for pattern, what, remedy in _REFUSED:
        if re.match(pattern, line[:_LONGEST_START]):
            raise TableError(f"it is {what}. {remedy}.")


def with_arff_as_csv(blocks: Iterable[Lines]) -> Iterator[Lines]:
    r"""Weka's format with its attributes as a header, and any other source as it is.

    >>> arff = Lines(b"@relation r\n@attribute x real\n@attribute 'a b' {p,q}\n@data\n1,'p'\n")
    >>> next(with_arff_as_csv([arff])).text.lstrip(CONTINUED + b"\n")
    b'"x","a b"\n1,"p"\n'
    """
    blocks, seen, size, start = iter(blocks), [], 0, None
    for block in blocks:
        seen += [block] if block.text else []
        size, start = size + len(block.text), re.search(rb"(?m)^[ \t]*[^%\s].*", block.text)
        if start or size > _LONGEST_START:
            break
        yield Lines(b"")
    is_arff = start and start[0].lstrip().lower().startswith(b"@relation")
    yield from _as_csv(chain(seen, blocks)) if is_arff else chain(seen, blocks)


def _as_csv(blocks: Iterable[Lines]) -> Iterator[Lines]:
    names: list[bytes] = []

    def declared(found: re.Match[bytes]) -> bytes:
        if name := re.match(_ATTRIBUTE, found[1]):
            names.append(b'"%s"' % b"".join(name.groups(b"")).replace(b'"', b'""'))
        return b",".join(names) if found[1].lower().startswith(b"@data") else CONTINUED

    for block in blocks:
        text = re.sub(rb"(?m)^[ \t]*([@%].*)", declared, block.text)
        sparse = re.search(rb"(?m)^[ \t]*\{", text)
        text = text[: sparse.start()] if sparse else text  # the rows before it still count
        yield block._replace(text=re.sub(_SINGLY_QUOTED, rb'"\1"', text) if b"'" in text else text)
        if sparse:
            raise TableError(f"it is sparse ARFF. {_AS_CSV}.")
