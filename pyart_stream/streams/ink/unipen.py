"""UNIPEN 1.0 files: keywords, includes, and segments that name ranges of pen components."""

import codecs
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..._core.ink import Channels, PointReader
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError, Report, quoted
from ..sources.opening import Source
from .common import MAX_DEPTH, Entry, Limits, check_size, gathered, sound, stretch, whole

MAX_INCLUDES = 1000
_LONGEST_ARGUMENTS = 1 << 16  # of a keyword that is taken apart

_KEYWORD = re.compile(rb"\n\.([A-Za-z_]\w*)")
_SEGMENT = re.compile(rb'\s*([^\s"]+)([^"]*)(?:"([^"\\]*(?:\\.[^"\\]*)*)("?))?', re.DOTALL)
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


class _Set:
    """Components that are numbered together. One with the pen up has no channels."""

    def __init__(self, reader: PointReader) -> None:
        self.components: list[tuple[bytes, Channels | None]] = []
        self.segments: list[tuple[bytes, bytes, int]] = []  # level, text, and components before it
        self.lacks_components = False
        self._reader = reader
        self._parsed: dict[int, Floats | str] = {}

    def character(self, arguments: bytes, start: int, end: int, limits: Limits) -> Character:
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
            strokes = gathered(map(self._points, range(start, end)), limits)
        else:
            spans = (stroke for part in ranges.split(b",") for stroke in self._span(part))
            strokes = gathered(spans, limits)
        if not strokes:
            raise ValueError("it has no ink")
        return Character(strokes, _label(found[3]) if found[3] else None)

    def _span(self, text: bytes) -> Iterator[Floats]:
        found = _RANGE.fullmatch(text)
        if not found or (first := int(found[1])) > (last := int(found[3] or found[1])):
            raise ValueError("its range is not of the form 4-6,9 or 2:10-3:5")
        if last >= len(self.components):
            self.lacks_components = True
            raise ValueError(f"it names component {last}, of {len(self.components)}")
        start, end = found[2], found[4 if found[3] else 2]
        for number in range(first, last + 1):
            low = int(start) if start and number == first else 0
            high = int(end) + 1 if end and number == last else None
            yield self._points(number)[low:high]

    def _points(self, number: int) -> Floats:
        if number not in self._parsed:
            text, channels = self.components[number]
            self._parsed[number] = self._reader.read(text, channels) if channels else _NO_POINTS
        return sound(self._parsed[number])


def _label(text: bytes) -> str:
    try:
        label = text.decode()
    except UnicodeDecodeError:
        raise ValueError("its label is not UTF-8 text") from None
    return re.sub(r"\\(.)", lambda x: _ESCAPES.get(x[1], x[0]), label) if "\\" in label else label


class _Includes:
    """Reads a file's keywords, with those of the files that it includes in their place."""

    def __init__(self, name: str, path: Path | None, folder: Path | None, report: Report) -> None:
        self._name, self._report = name, report
        self.missing: str | None = None
        self._bytes = self._markup = self._count = 0
        self._open = [path.resolve()] if path else []
        self._root = _data_set(self._open[0], folder) if path else None

    def keywords(self, content: bytes) -> Iterator[tuple[bytes, bytes]]:
        content = b"\n" + content.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
        self._bytes += len(content) - 1
        self._markup += content.count(b"\n.")
        check_size(self._name, self._bytes, self._markup)
        parts = _KEYWORD.split(content)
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
                self.missing = f"{says}, which was not found"
                self._report(f"{self.missing}. Reading on without it.")
                return
            check_size(f"{self._name}, with its includes,", self._bytes + path.stat().st_size)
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
            with suppress(FileNotFoundError, NotADirectoryError):
                if stat.S_ISREG(path.stat().st_mode):
                    return path
        return None


def _data_set(path: Path, folder: Path | None) -> Path:
    """The folder that includes must stay in. A UNIPEN release has data/ and include/ in it."""
    for parent in path.parents:
        if parent.name == "data" and (parent.parent / "include").is_dir():
            return parent.parent
    return folder.resolve() if folder and path.is_relative_to(folder.resolve()) else path.parent


def read_unipen(
    source: Source, folder: Path | None, report: Report, limits: Limits
) -> Iterable[Entry]:
    path = Path(source.name) if Path(source.name).is_file() else None
    includes = _Includes(source.name, path, folder, report)
    sets, hierarchy = _scan(includes.keywords(whole(source.chunks, source.name)), source.name)
    entries: Iterable[Entry] = _entries(sets, hierarchy, source.name, limits)
    if includes.missing:
        entries = list(entries)
        if any(one.lacks_components for one in sets):  # the rest would get other segments' labels
            raise InputError(f"{includes.missing}, and its segments need ink that is absent.")
    return entries


def _entries(
    sets: list[_Set], hierarchy: list[bytes], name: str, limits: Limits
) -> Iterator[Entry]:
    """The segments of one level: characters if there are any, else the lowest in the hierarchy."""
    levels = dict.fromkeys(level for one in sets for level, _, _ in one.segments)
    level = next((x for x in (b"CHARACTER", *hierarchy[::-1], *levels) if x in levels), None)
    for one in sets:
        segments = [segment for segment in one.segments if segment[0] == level]
        ends = [start for _, _, start in segments[1:]] + [len(one.components)]
        for (_, text, start), end in zip(segments, ends, strict=False):
            try:
                yield one.character(text, start, end, limits)
            except ValueError as problem:
                segment = quoted(text.strip().decode(errors="replace"))
                yield InputError(f"{name}, segment {segment}: {problem}.")


def _scan(keywords: Iterator[tuple[bytes, bytes]], name: str) -> tuple[list[_Set], list[bytes]]:
    reader, channels, per_mm, y_sign = PointReader(), Channels(2, y_scale=-1), [0.0, 0.0], -1
    sets, hierarchy = [one := _Set(reader)], []
    for keyword, text in keywords:
        if keyword in (b"PEN_DOWN", b"PEN_UP"):
            if text and not text.isspace():
                one.components.append((text, channels if keyword == b"PEN_DOWN" else None))
        elif keyword in (b"SEGMENT", b"HIERARCHY", b"COORD") and len(text) > _LONGEST_ARGUMENTS:
            limit = f"{_LONGEST_ARGUMENTS >> 10} KB"
            raise InputError(f"{name}: a .{keyword.decode()} is longer than {limit}.")
        elif keyword == b"SEGMENT":
            level = b"".join(text.split(None, 1)[:1]).upper()
            one.segments.append((level, text, len(one.components)))
        elif keyword == b"START_SET" and one.components:  # segments may come before it
            sets.append(one := _Set(reader))
        elif keyword == b"HIERARCHY":
            hierarchy = text.upper().split()
        elif keyword == b"COORD":
            names = text.upper().split()
            if not {b"X", b"Y"} <= set(names):
                raise InputError(f"{name}: .COORD must list X and Y.")
            channels = channels._replace(width=len(names), x=names.index(b"X"), y=names.index(b"Y"))
        elif keyword in _RESOLUTIONS and (number := re.match(rb"\s*(\d{1,9}\.?\d*)", text)):
            axis, millimetres = _RESOLUTIONS[keyword]
            per_mm[axis] = float(number[1]) / millimetres
            channels = channels._replace(y_scale=y_sign * stretch(*per_mm))
        elif keyword == b"COMMENT" and y_sign < 0 and _UJI_COMMENT.match(text):
            channels, y_sign = channels._replace(y_scale=-channels.y_scale), 1
    return sets, hierarchy
