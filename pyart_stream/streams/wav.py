"""Reads WAV from a file or a pipe, as it arrives.

The standard `wave` module cannot wait for a pipe, and reads no floats.
"""

import math
import struct
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..models.table import Floats
from .messages import InputError, printable
from .sources.opening import Source
from .table.rows import PAUSE, Rows

_MAGIC = (b"RIFF", b"RIFX", b"RF64")
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_PCM: (1, 2, 3, 4), _FLOAT: (4, 8)}  # bytes in a sample
_LONGEST_FORMAT = 1024
_MAX_RATE = 1_000_000
_ENDLESS = 0x7FFF0000  # a recorder that writes to a pipe claims about 2 or 4 GB, or nothing
_CONVERT = "Convert it to PCM, as with: ffmpeg -i FILE new.wav"


class Format(NamedTuple):
    rate: int
    channels: int
    width: int
    is_float: bool

    def decode(self, data: bytes) -> Floats:
        """(time, channels), with full scale at 1. What is not finite is missing."""
        if self.is_float:
            with np.errstate(invalid="ignore"):
                values = np.frombuffer(data, f"<f{self.width}").astype(np.float64)
            values[np.isinf(values)] = np.nan
        elif self.width == 1:
            values = np.frombuffer(data, np.uint8) / 128 - 1
        elif self.width == 3:
            wide = np.zeros((len(data) // 3, 4), np.uint8)
            wide[:, 1:] = np.frombuffer(data, np.uint8).reshape(-1, 3)
            values = wide.view("<i4") * 2.0**-31
        else:
            values = np.frombuffer(data, f"<i{self.width}") * 2.0 ** (1 - 8 * self.width)
        return values.reshape(-1, self.channels)


Item = Format | Floats | None  # a recording starts, its next rows, or a pause


class _Bytes:
    """A source's bytes. Its generators yield None whenever the source pauses."""

    def __init__(self, chunks: Iterable[bytes | None]) -> None:
        self.waiting, self._chunks = b"", iter(chunks)

    def wait_for(self, count: int) -> Generator[None, None, bool]:
        """Returns False if the source ends first."""
        while len(self.waiting) < count:
            if (chunk := next(self._chunks, None)) is None:
                return False
            self.waiting += chunk
            if not chunk:
                yield None
        return True

    def take(self, count: int) -> bytes:
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken

    def skip(self, count: int) -> Generator[None, None, None]:
        while count and (yield from self.wait_for(1)):
            count -= len(self.take(count))


def sniff(source: Source) -> Generator[Rows, None, tuple[bool, Source]]:
    """Passes on each pause. Returns whether it is WAV, and the source with nothing missing."""
    if source.baud is not None or source.ink:
        return False, source
    chunks, seen, start = iter(source.chunks), [], b""
    for chunk in chunks:
        if chunk == b"":
            yield PAUSE
            continue
        seen.append(chunk)
        start += chunk or b""
        if len(start) >= 12 or not any(magic.startswith(start[:4]) for magic in _MAGIC):
            break
    is_wav = start[:4] in _MAGIC and start[8:12] == b"WAVE"
    return is_wav, source._replace(chunks=chain(seen, chunks))


def first_format(source: Source) -> tuple[Format | None, Source]:
    """Waits for it. None if the source is not WAV. The source comes back with nothing missing."""
    sniffing = sniff(source)
    try:
        while True:
            next(sniffing)
    except StopIteration as done:
        is_wav, source = done.value
    if not is_wav:
        return None, source
    chunks, seen = iter(source.chunks), []

    def remembered() -> Iterator[bytes | None]:
        for chunk in chunks:
            seen.append(chunk)
            yield chunk

    items = read_wav(source._replace(chunks=remembered()))
    found = next(item for item in items if isinstance(item, Format))
    return found, source._replace(chunks=chain(seen, chunks))


def read_wav(source: Source) -> Iterator[Item]:
    """One recording, or several that follow each other. One that is cut short ends there."""
    data, name = _Bytes(source.chunks), printable(source.name)
    form, has_sound = None, False
    while (yield from data.wait_for(8)):
        kind, size = struct.unpack("<4sI", data.take(8))
        if kind in _MAGIC:
            if kind != b"RIFF":
                raise InputError(f"{name} is {kind.decode()}, a rare kind of WAV. {_CONVERT}")
            form, size = None, len(b"WAVE")
        elif kind == b"fmt " and size <= _LONGEST_FORMAT:
            yield from data.wait_for(size)
            form = _format(data.waiting[:size], name)
        elif kind == b"data" and form:
            has_sound = True
            yield form
            size = yield from _samples(data, form, size, source.live)
        yield from data.skip(size)
        if (yield from data.wait_for(1)) and not data.waiting[0]:  # pads a chunk of odd length
            data.take(1)
    if not has_sound:
        raise InputError(f"{name} is a damaged WAV file: it has no format or no data.")


def _samples(data: _Bytes, form: Format, size: int, live: bool) -> Generator[Item, None, int]:
    """Returns the bytes left over, which are less than a row."""
    left = math.inf if not size or (size >= _ENDLESS and live) else size
    row = form.width * form.channels
    while left >= row and (yield from data.wait_for(row)):
        count = int(min(len(data.waiting), left)) // row * row
        left -= count
        yield form.decode(data.take(count))
    return int(min(left, row))


def _format(chunk: bytes, name: str) -> Format:
    code, channels, rate, _, row, bits = struct.unpack_from("<HHIIHH", chunk.ljust(16, b"\0"))
    if code == _EXTENSIBLE:
        code = int.from_bytes(chunk[24:26], "little")
    width = (bits + 7) // 8
    if code and width not in _WIDTHS.get(code, ()):
        raise InputError(f"{name} is compressed, or has samples of an unusual kind. {_CONVERT}")
    if not (code and channels and 0 < rate <= _MAX_RATE and row == width * channels):
        raise InputError(f"{name} is a damaged WAV file: its format makes no sense.")
    return Format(rate, channels, width, code == _FLOAT)
