"""W3C InkML files. A character is an innermost group of traces that has a `truth` annotation."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from ..._core.ink import TOO_LARGE
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError, quoted
from ..sources import Source
from .common import MAX_DEPTH, MAX_PARTS, Entry, Parsed, entry, finite, gathered, whole

MAX_ELEMENT_DEPTH = 256

_INK = ("trace", "traceGroup", "traceView")
_LABELS = ("truth", "label")
_REFERENCES = ("traceFormatRef", "inkSourceRef", "contextRef")
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?(-?#[0-9A-Fa-f]{1,15}|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[TF*?])|(\S)"""
)


class _Channel(NamedTuple):
    column: int
    sign: int = 1


_Format = tuple[_Channel, _Channel]  # of x and y
_X_THEN_Y = _Channel(0), _Channel(1)


def read_inkml(source: Source) -> Iterator[Entry]:
    root = _parsed(whole(source.chunks, source.name), source.name)
    ink = next(root.iter("ink"), None)
    if ink is None:
        raise InputError(f"{source.name} is XML, but not InkML: it has no <ink> element.")
    try:
        document = _Document(ink)
    except ValueError as problem:
        raise InputError(f"{source.name}: {problem}.") from None
    for number, group in enumerate(_characters(ink), 1):
        yield entry(f"{source.name}, character {number}", document.character, group)


def _parsed(content: bytes, name: str) -> Element:
    """The tree, without namespaces. Expat is driven by hand, so that it stops at an entity."""
    parser, tree, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_ELEMENT_DEPTH:
            raise ValueError(f"its elements nest more than {MAX_ELEMENT_DEPTH} deep")
        tree.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag.rpartition(":")[2])

    def refuse(*_: Any) -> NoReturn:
        raise ValueError("XML entities and attribute lists are not allowed")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as problem:
        raise InputError(f"Cannot read {name} as InkML: {problem}.") from None
    return tree.close()


def _label(element: Element) -> str | None:
    notes = (note for note in element.iterfind("annotation") if note.get("type") in _LABELS)
    return next(((note.text or "").strip() or None for note in notes), None)


def _characters(group: Element) -> list[Element]:
    """The innermost labelled groups; where there is no label, the innermost groups."""
    children = [x for x in group if x.tag == "traceGroup" or (x.tag == "traceView" and len(x))]
    inner = [found for child in children for found in _characters(child)]
    return inner if inner and (_label(group) is None or any(map(_label, inner))) else [group]


class _Document:
    def __init__(self, ink: Element) -> None:
        self._named = {
            name: element
            for element in ink.iter()
            if (name := element.get("xml:id", element.get("id"))) is not None
            and element.tag in (*_INK, "context", "traceFormat", "inkSource")
        }
        self._declared: dict[Element, _Format | None] = {}
        self._formats: dict[Element, _Format] = {}
        self._points = Parsed(self._parse)
        self._children = cache(_ink_in)
        self._visits = 0
        self._assign_formats(ink, _X_THEN_Y)

    def character(self, group: Element) -> Character:
        self._visits = 0
        if not (strokes := gathered(self._strokes(group, 0))):
            raise ValueError("it has no ink")
        return Character(strokes, _label(group))

    def _find(self, reference: str) -> Element:
        found = self._named.get(reference.removeprefix("#"))
        if found is None:
            raise ValueError(f"it refers to {quoted(reference)}, which is not in the file")
        return found

    def _assign_formats(self, parent: Element, current: _Format) -> None:
        """A format or context holds for the ink after it, unless that names its own."""
        for element in parent:
            if element.tag in ("traceFormat", "context", "inkSource"):
                current = self._format(element, 0) or current
            elif element.tag in (*_INK, "definitions"):
                self._formats[element] = self._format(element, 0) or current
                self._assign_formats(element, self._formats[element])

    def _format(self, element: Element, depth: int) -> _Format | None:
        if depth > MAX_DEPTH:
            raise ValueError("its contexts refer to each other in a loop, or too deeply")
        if element not in self._declared:
            if element.tag == "traceFormat":
                self._declared[element] = _channels(element)
            else:
                sources = [x for x in element if x.tag in ("traceFormat", "inkSource")]
                names = [element.get(key, "") for key in _REFERENCES]
                sources += [self._find(x) for x in names if x and not x.startswith("#Default")]
                formats = (self._format(source, depth + 1) for source in sources)
                self._declared[element] = next(filter(None, formats), None)
        return self._declared[element]

    def _strokes(self, element: Element, depth: int) -> Iterator[Floats]:
        self._visits += 1
        if depth > MAX_DEPTH:
            raise ValueError("its groups refer to each other in a loop, or too deeply")
        if self._visits > MAX_PARTS:
            raise ValueError(f"it {TOO_LARGE}")
        if element.tag == "trace":
            if element.get("type") != "penUp":
                yield self._points(element)
        elif reference := element.get("traceDataRef"):
            yield from self._view(self._find(reference), element, depth + 1)
        else:
            for child in self._children(element):
                yield from self._strokes(child, depth + 1)

    def _view(self, target: Element, view: Element, depth: int) -> Iterator[Floats]:
        """`from` and `to` count a trace's points or a group's children, from 1."""
        first, last = view.get("from", "1"), view.get("to")
        if not re.fullmatch(r"[1-9]\d{0,8} [1-9]\d{0,8}", f"{first} {last or 1}"):
            raise ValueError("a traceView's from and to must be single numbers, counted from 1")
        span = slice(int(first) - 1, int(last) if last else None)
        if target.tag == "trace" or span == slice(0, None):
            yield from (stroke[span] for stroke in self._strokes(target, depth))
        else:
            children = self._children(target)
            for index in range(len(children))[span]:
                yield from self._strokes(children[index], depth)

    def _parse(self, trace: Element) -> Floats:
        rows = [row for point in (trace.text or "").split(",") if (row := _VALUE.findall(point))]
        if any(stray for row in rows for _, _, stray in row):
            raise ValueError("a trace holds something that is not a number")
        channels = self._formats.get(trace, _X_THEN_Y)
        return finite(np.column_stack([_decoded(rows, channel) for channel in channels]))


def _ink_in(element: Element) -> list[Element]:
    return [child for child in element if child.tag in _INK]


def _channels(trace_format: Element) -> _Format:
    channels = {
        channel.get("name"): _Channel(column, -1 if channel.get("orientation") == "-ve" else 1)
        for column, channel in enumerate(trace_format.iter("channel"))
    }
    if "X" not in channels or "Y" not in channels:
        raise ValueError("a traceFormat has no X or no Y channel")
    return channels["X"], channels["Y"]


def _decoded(rows: list[list[tuple[str, str, str]]], channel: _Channel) -> list[float]:
    """A prefix holds until the next: ! a value, ' its change, and " the change in that."""
    values: list[float] = []
    mode, written, value, change = "!", 0.0, 0.0, 0.0
    for row in rows:
        if len(row) <= channel.column or row[channel.column][1] in "TF?":
            raise ValueError("a point has no x or no y")
        prefix, text, _ = row[channel.column]
        mode = prefix or mode
        if text != "*":
            written = int(text.replace("#", ""), 16) if "#" in text else float(text)
        if mode == "!":
            value, change = written, written - value if values else 0.0
        else:
            change = written if mode == "'" else change + written
            value += change
        values.append(channel.sign * value)
    return values
