"""W3C InkML files. A character is an innermost group of traces that has a `truth` annotation."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from ..._core.ink import Channels, PointReader
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError, quoted
from ..sources.opening import Source
from .common import MAX_DEPTH, Entry, Limits, check_size, gathered, sound, stretch, whole

_INK = ("trace", "traceGroup", "traceView")
_FORMATS = ("traceFormat", "context", "inkSource")
_LABELS = ("truth", "label")
_REFERENCES = ("traceFormatRef", "inkSourceRef", "contextRef")
_X_THEN_Y = Channels()
_DEFAULTS = ("DefaultContext", "DefaultTraceFormat")

Piece = tuple[Element, Floats]  # a trace, and those of its points that are meant


def read_inkml(source: Source, limits: Limits) -> Iterator[Entry]:
    ink = next(_parsed(whole(source.chunks, source.name), source.name).iter("ink"), None)
    if ink is None:
        raise InputError(f"{source.name} is XML, but not InkML: it has no <ink> element.")
    try:
        document = _Document(ink, limits)
    except ValueError as problem:
        raise InputError(f"{source.name}: {problem}.") from None
    for number, (group, label) in enumerate(_characters(ink), 1):
        try:
            yield Character(document.strokes(group), label)
        except ValueError as problem:
            yield InputError(f"{source.name}, character {number}: {problem}.")


def _parsed(content: bytes, name: str) -> Element:
    """The tree, without namespaces. Expat is driven by hand, so that it stops at an entity."""

    def refuse(*_: Any) -> NoReturn:
        raise ValueError("XML entities and attribute lists are not allowed")

    check_size(name, len(content), content.count(b"<"))
    parser, tree = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler, parser.buffer_text = tree.data, True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as problem:
        raise InputError(f"Cannot read {name} as InkML: {problem}.") from None
    root = tree.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
    return root


def _characters(group: Element) -> list[tuple[Element, str | None]]:
    """The innermost labelled groups; where there is no label, the innermost groups."""
    label, inner = None, []
    for child in group:
        if child.tag == "traceGroup" or (child.tag == "traceView" and len(child)):
            inner += _characters(child)
        elif child.tag == "annotation" and child.get("type") in _LABELS:
            label = label or (child.text or "").strip() or None
    return inner if inner and (not label or any(x for _, x in inner)) else [(group, label)]


class _Document:
    def __init__(self, ink: Element, limits: Limits) -> None:
        mappings = (x for part in ink.iter("canvasTransform") for x in part if x.tag == "mapping")
        if any(
            mapping.get("type", "unknown") not in ("identity", "unknown") for mapping in mappings
        ):
            raise ValueError("its ink needs a canvasTransform, which this reader does not follow")
        self._named = {
            name: element
            for tag in (*_INK, *_FORMATS)
            for element in ink.iter(tag)
            if (name := element.get("xml:id") or element.get("id"))
        }
        default = Element("traceFormat")
        self._named = dict.fromkeys(_DEFAULTS, default) | self._named
        self._declared: dict[Element, Channels | None] = {default: _X_THEN_Y}
        self._formats: dict[Element, Channels] = {}
        self._reader, self._points = PointReader(), cache(self._parse)
        self._children = cache(_ink_in)
        self._visits, self._limits = 0, limits
        self._assign_formats(ink, _X_THEN_Y, 0)

    def strokes(self, group: Element) -> list[Floats]:
        self._visits = 0
        if not (strokes := gathered(self._joined(self._strokes(group, 0)), self._limits)):
            raise ValueError("it has no ink")
        return strokes

    def _joined(self, pieces: Iterator[Piece]) -> Iterator[Floats]:
        """A trace that continues another is part of its stroke."""
        strokes: list[list[Floats]] = []
        stroke_of: dict[Element | None, list[Floats]] = {}
        size = 0
        for trace, points in pieces:
            size += len(points)
            self._limits.check(points=size)
            prior = self._named.get(trace.get("priorRef", "").removeprefix("#"))
            goes_on = trace.get("continuation") in ("middle", "end") and prior in stroke_of
            if not goes_on:
                strokes.append([])
            # With no priorRef, it is the last stroke that goes on.
            stroke_of[trace] = stroke_of[None] = stroke_of[prior] if goes_on else strokes[-1]
            stroke_of[trace].append(points)
        return (np.concatenate(parts) if parts[1:] else parts[0] for parts in strokes)

    def _find(self, reference: str) -> Element:
        found = self._named.get(reference.removeprefix("#"))
        if found is None:
            raise ValueError(f"it refers to {quoted(reference)}, which is not in the file")
        return found

    def _assign_formats(self, parent: Element, current: Channels, depth: int) -> None:
        """A format or context holds for the ink after it, unless that names its own."""
        if depth > MAX_DEPTH:
            raise ValueError(f"its groups nest more than {MAX_DEPTH} deep")
        for element in parent:
            if element.tag in _FORMATS:
                current = self._format(element, 0) or current
            elif element.tag in _INK or element.tag == "definitions":
                named = element.get("contextRef") and self._format(element, 0)
                self._formats[element] = named or current
                if len(element):
                    self._assign_formats(element, named or current, depth + 1)

    def _format(self, element: Element, depth: int) -> Channels | None:
        if depth > MAX_DEPTH:
            raise ValueError("its contexts refer to each other in a loop, or too deeply")
        if element not in self._declared:
            if element.tag == "traceFormat":
                self._declared[element] = _channels(element)
            else:
                sources = [x for x in element if x.tag in ("traceFormat", "inkSource")]
                names = [element.get(key, "") for key in _REFERENCES]
                sources += [self._find(x) for x in names if x]
                formats = (self._format(source, depth + 1) for source in sources)
                found = next(filter(None, formats), None)
                self._declared[element] = found and _squared(found, element)
        return self._declared[element]

    def _strokes(self, element: Element, depth: int) -> Iterator[Piece]:
        self._visits += 1
        if depth > MAX_DEPTH:
            raise ValueError("its groups refer to each other in a loop, or too deeply")
        self._limits.check(parts=self._visits)
        if element.tag == "trace":
            if element.get("type") != "penUp":
                yield element, sound(self._points(element))
        elif reference := element.get("traceDataRef"):
            yield from self._view(self._find(reference), element, depth + 1)
        else:
            for child in self._children(element):
                yield from self._strokes(child, depth + 1)

    def _view(self, target: Element, view: Element, depth: int) -> Iterator[Piece]:
        """`from` and `to` count a trace's points or a group's children, from 1."""
        first, last = view.get("from", "1"), view.get("to")
        if not re.fullmatch(r"[1-9]\d{0,8} [1-9]\d{0,8}", f"{first} {last or 1}"):
            raise ValueError("a traceView's from and to must be single numbers, counted from 1")
        span = slice(int(first) - 1, int(last) if last else None)
        if target.tag == "trace" or span == slice(0, None):
            yield from ((trace, points[span]) for trace, points in self._strokes(target, depth))
        else:
            children = self._children(target)
            for index in range(len(children))[span]:
                yield from self._strokes(children[index], depth)

    def _parse(self, trace: Element) -> Floats | str:
        return self._reader.read((trace.text or "").encode(), self._formats.get(trace, _X_THEN_Y))


def _ink_in(element: Element) -> list[Element]:
    return [child for child in element if child.tag in _INK]


def _channels(trace_format: Element) -> Channels:
    regular = {x.get("name"): (n, x) for n, x in enumerate(trace_format.findall("channel"))}
    if "X" not in regular or "Y" not in regular:
        raise ValueError("a traceFormat has no X or no Y channel")
    signs = (-1 if regular[name][1].get("orientation") == "-ve" else 1 for name in "XY")
    return Channels(0, regular["X"][0], regular["Y"][0], *signs)


def _squared(channels: Channels, ink_source: Element) -> Channels:
    """Many tablets report a square range for an oblong surface."""
    properties = ink_source.iterfind("channelProperties/channelProperty[@name='resolution']")
    resolutions = {x.get("channel"): x.get("value", "0") for x in properties}
    try:
        factor = stretch(*(float(resolutions.get(name, 0)) for name in "XY"))
    except ValueError:
        raise ValueError("a channel's resolution is not a number") from None
    return channels._replace(y_scale=channels.y_scale * factor)
