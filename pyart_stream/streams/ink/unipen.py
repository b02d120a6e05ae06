"""UNIPEN 1.0 files: keywords, includes, and segments that name ranges of pen components."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError, Report, quoted
from ..sources import Source
from .common import MAX_DEPTH, Entry, Parsed, check_size, entry, finite, gathered, whole

MAX_INCLUDES = 1000

_KEYWORD = re.compile(rb"\n\.([A-Za-z_]\w*)")
_SEGMENT = re.compile(rb'\s*([^\s"]+)([^"]*)(?:"((?:[^"\\]|\\.)*)("?))?', re.DOTALL)
_DELINEATION = re.compile(rb"[\d\s:,-]*")
_RANGE = re.compile(rb"(\d{1,9})(?::(\d{1,9}))?(?:-(\d{1,9})(?::(\d{1,9}))?)?")
_ESCAPES = {"t": "\t", "n": "\n", '"': '"', "\\": "\\"}
_RESOLUTIONS = {
    f"{axis}_POINTS_PER_{unit}".encode(): (index, millimetres)
    for index, axis in enumerate("XY")
    for unit, millimetres in (("MM", 1.0), ("INCH", 25.4))
}
# UJI Pen Characters has y growing downward, and nothing but its class comments to tell it by.
_UJI_COMMENT = re.compile(rb"\s*Class (#\d+: )?\[\w\]")
_NO_POINTS = np.empty((0, 2))


class _Layout(NamedTuple):
    """How to read a component's numbers. `stretch` makes a unit of y as long as one of x."""

    channels: tuple[bytes, ...] = (b"X", b"Y")
    stretch: float = 1.0
    y_down: bool = False

    def points(self, text: bytes) -> Floats:
        words, width = text.split(), len(self.channels)
        if len(words) % width or (width == 2 and len(text.lstrip().split(b"\n", 1)[0].split()) > 2):
            names = b" ".join(self.channels).decode(errors="replace")
            raise ValueError(f"its points do not have the columns of .COORD, {quoted(names)}")
        points = np.empty((len(words) // width, 2))
        try:
            points[:, 0] = words[self.channels.index(b"X") :: width]
            points[:, 1] = words[self.channels.index(b"Y") :: width]
        except ValueError:
            raise ValueError("its ink holds a word that is not a number") from None
        points[:, 1] *= self.stretch if self.y_down else -self.stretch
        return finite(points)


class _Set:
    """Components that are numbered together. One with the pen up has no layout."""

    def __init__(self) -> None:
        self.components: list[tuple[bytes, _Layout | None]] = []
        self.segments: list[tuple[bytes, int]] = []  # each with the count of components before it
        self._points = Parsed(self._parse)  # a file of characters often includes whole pages

    def character(self, arguments: bytes, start: int, end: int) -> Character:
        """A segment with no range takes the components from `start` to `end`, which follow it."""
        found = _SEGMENT.match(arguments)
        if not found or found[4] == b"":
            raise ValueError("its label has no closing quote" if found else "it has no level")
        ranges, *rest = found[2].split() or [b"?"]
        if rest and ranges != b"?":  # a long range may hold spaces
            ranges = b"".join(_DELINEATION.findall(found[2])[0].split()) or ranges
        if found[3] is None and rest and rest[-1] not in (b"?", b"OK", b"GOOD", b"BAD"):
            raise ValueError("its label is not in double quotes")
        if ranges == b"?":
            strokes = gathered(map(self._points, range(start, end)))
        else:
            strokes = gathered(stroke for part in ranges.split(b",") for stroke in self._span(part))
        if not strokes:
            raise ValueError("it has no ink")
        return Character(strokes, _label(found[3]) if found[3] else None)

    def _span(self, text: bytes) -> Iterator[Floats]:
        found = _RANGE.fullmatch(text)
        if not found or int(found[3] or found[1]) < int(found[1]):
            raise ValueError("its range is not of the form 4-6,9 or 2:10-3:5")
        first, start, last, end = found.groups() if found[3] else found.groups()[:2] * 2
        if int(last) >= len(self.components):
            raise ValueError(f"it names component {int(last)}, of {len(self.components)}")
        for number in range(int(first), int(last) + 1):
            low = int(start) if start and number == int(first) else 0
            high = int(end) + 1 if end and number == int(last) else None
            yield self._points(number)[low:high]

    def _parse(self, number: int) -> Floats:
        text, layout = self.components[number]
        return layout.points(text) if layout else _NO_POINTS


def _label(text: bytes) -> str:
    try:
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text.decode())
    except UnicodeDecodeError:
        raise ValueError("its label is not UTF-8 text") from None


def _level(arguments: bytes) -> bytes:
    return b"".join(arguments.split(None, 1)[:1]).upper()


class _Includes:
    """Reads a file's keywords, with those of the files that it includes in their place."""

    def __init__(self, name: str, path: Path | None, folder: Path | None, report: Report) -> None:
        self._name, self._report = name, report
        self._bytes = self._count = 0
        self._open = [path.resolve()] if path else []
        self._root = _data_set(self._open[0], folder) if path else None

    def keywords(self, content: bytes) -> Iterator[tuple[bytes, bytes]]:
        self._bytes += len(content)
        parts = _KEYWORD.split(b"\n" + content.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n"))
        for keyword, arguments in zip(parts[1::2], parts[2::2], strict=True):
            if keyword == b"INCLUDE":
                yield from self._include(arguments.decode(errors="replace").strip().strip('"'))
            else:
                yield keyword, arguments

    def _include(self, name: str) -> Iterator[tuple[bytes, bytes]]:
        says = f"{self._name} includes {quoted(name, 80)}"
        self._count += 1
        if len(self._open) > MAX_DEPTH or self._count > MAX_INCLUDES:
            raise InputError(
                f"{says}, past the limit of {MAX_INCLUDES:,} includes, {MAX_DEPTH} deep."
            )
        try:
            path = self._find(name, says)
            if path is None:
                self._report(f"{says}, which was not found. Reading on without it.")
                return
            check_size(self._bytes + path.stat().st_size, f"{self._name}, with its includes,")
            content = path.read_bytes()
        except (OSError, RuntimeError) as error:
            raise InputError(f"{says}, which cannot be read.") from error
        if path in self._open:
            raise InputError(f"{says}, which leads back to itself.")
        self._open.append(path)
        yield from self.keywords(content)
        self._open.pop()

    def _find(self, name: str, says: str) -> Path | None:
        if self._root is None or "\0" in name:
            return None
        for folder in (self._open[-1].parent, self._root / "include"):
            path = (folder / name).resolve()
            if not path.is_relative_to(self._root):
                raise InputError(f"{says}, which is outside the data set's folder, {self._root}.")
            if path.is_file():
                return path
        return None


def _data_set(path: Path, folder: Path | None) -> Path:
    """The folder that includes must stay in. A UNIPEN release has data/ and include/ in it."""
    for parent in path.parents:
        if parent.name == "data" and (parent.parent / "include").is_dir():
            return parent.parent
    return folder.resolve() if folder and path.is_relative_to(folder.resolve()) else path.parent


def read_unipen(source: Source, folder: Path | None, report: Report) -> Iterator[Entry]:
    """The segments of one level: characters if there are any, else the lowest in the hierarchy."""
    path = Path(source.name) if Path(source.name).is_file() else None
    includes = _Includes(source.name, path, folder, report)
    sets, hierarchy = _scan(includes.keywords(whole(source.chunks, source.name)), source.name)
    levels = dict.fromkeys(_level(text) for one in sets for text, _ in one.segments)
    level = next((x for x in (b"CHARACTER", *hierarchy[::-1], *levels) if x in levels), None)
    for one in sets:
        segments = [segment for segment in one.segments if _level(segment[0]) == level]
        ends = [start for _, start in segments[1:]] + [len(one.components)]
        for (text, start), end in zip(segments, ends, strict=False):
            place = f"{source.name}, segment {quoted(text.strip().decode(errors='replace'))}"
            yield entry(place, one.character, text, start, end)


def _scan(keywords: Iterator[tuple[bytes, bytes]], name: str) -> tuple[list[_Set], list[bytes]]:
    sets, layout, hierarchy, per_mm = [_Set()], _Layout(), [], [0.0, 0.0]
    for keyword, text in keywords:
        if keyword in (b"PEN_DOWN", b"PEN_UP"):
            if text and not text.isspace():
                sets[-1].components.append((text, layout if keyword == b"PEN_DOWN" else None))
        elif keyword == b"SEGMENT":
            sets[-1].segments.append((text, len(sets[-1].components)))
        elif keyword == b"START_SET" and sets[-1].components:  # segments may come before it
            sets.append(_Set())
        elif keyword == b"HIERARCHY":
            hierarchy = text.upper().split()
        elif keyword == b"COORD":
            layout = layout._replace(channels=tuple(text.upper().split()))
            if not {b"X", b"Y"} <= set(layout.channels):
                raise InputError(f"{name}: .COORD must list X and Y.")
        elif keyword in _RESOLUTIONS and (number := re.match(rb"\s*(\d{1,9}\.?\d*)", text)):
            axis, millimetres = _RESOLUTIONS[keyword]
            per_mm[axis] = float(number[1]) / millimetres
            layout = layout._replace(stretch=per_mm[0] / per_mm[1] if all(per_mm) else 1.0)
        elif keyword == b"COMMENT" and _UJI_COMMENT.match(text):
            layout = layout._replace(y_down=True)
    return sets, hierarchy
