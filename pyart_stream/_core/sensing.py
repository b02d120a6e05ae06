"""The core's window, gesture and sound front ends, each with the memory that it lives in."""

from typing import Any

import numpy as np

from ._art import ffi, lib
from .engine import Floats, doubles
from .front import front_config

MIN_WINDOW: int = lib.ART_WINDOW_MIN_SIZE
MAX_WINDOW: int = lib.ART_WINDOW_MAX_SIZE
WINDOW_OPTIONS: dict[str, int] = {"basic": 0, "fine": lib.ART_WINDOW_FINE}
MIN_POINTS: int = lib.ART_GESTURE_MIN_POINTS
MAX_POINTS: int = lib.ART_GESTURE_MAX_POINTS
MAX_REST: int = lib.ART_GESTURE_MAX_REST
LONGEST: int = lib.ART_GESTURE_LONGEST
VARIANTS: int = lib.ART_GESTURE_VARIANTS
MIN_SOUND_RATE: int = lib.ART_SOUND_MIN_RATE
MAX_SOUND_RATE: int = lib.ART_SOUND_MAX_RATE
FULL_SOUND_RATE: int = lib.ART_SOUND_FULL_RATE
MIN_SILENCE: int = lib.ART_SOUND_MIN_REST  # milliseconds, like the next two
MAX_SILENCE: int = lib.ART_SOUND_MAX_REST
LONGEST_SOUND: int = lib.ART_SOUND_LONGEST
SOUND_PARTS: int = lib.ART_SOUND_PARTS
CEPSTRA: int = lib.ART_SOUND_CEPSTRA
MAX_ROWS = 65535  # of a hop, or of a gesture that is already cut


def _block(n_bytes: int) -> Any:
    if not n_bytes:
        raise ValueError("the front end's settings are invalid")
    return ffi.new("uint64_t[]", n_bytes // 8 + 1)


def window_detail(size: int, options: int) -> tuple[int, int, int]:
    """The points, scales and slices among a window's features."""
    detail = lib.art_window_detail_of(front_config("window", size=size, options=options))
    return detail.points, detail.scales, detail.slices


class WindowCore:
    """Rows must be C-ordered doubles, `channels` wide, with no infinity."""

    def __init__(self, channels: int, size: int, hop: int, options: int) -> None:
        self._front = front = front_config(
            "window", channels=channels, size=size, hop=hop, options=options
        )
        self._block = block = _block(lib.art_window_bytes(front, lib.ART_FLOAT64))
        window = ffi.new("art_window **")
        lib.art_window_init(window, block, ffi.sizeof(block), front, lib.ART_FLOAT64)
        self._window, self._width = window[0], lib.art_window_feature_count(front)
        self._size, self._hop, self.due = size, hop, size
        self._none = np.empty((0, 1, self._width))

    def reset(self) -> None:
        self.due = self._size

    def run(self, rows: Floats) -> tuple[Floats, range]:
        """The features of each window that the rows complete, and how many rows precede its end."""
        due, count = self.due, len(rows)
        ends = range(due, count + 1, self._hop)
        features = np.empty((len(ends), 1, self._width)) if ends else self._none
        room = ffi.from_buffer("uint64_t[]", features) if ends else ffi.NULL
        lib.art_window_run(self._window, self._front, doubles(rows), count, due, room)
        self.due += len(ends) * self._hop - count
        return features, ends

    def describe(self, windows: Floats, features: Floats) -> None:
        """Fill in a row of `features` for one whole window, or for each of several."""
        room = ffi.from_buffer("uint64_t[]", features)
        lib.art_window_describe_each(
            self._window, self._front, doubles(windows), len(features), room
        )


class GestureCore:
    """Rows must be C-ordered doubles, `channels` wide, with no infinity."""

    def __init__(self, channels: int, size: int, hop: int) -> None:
        self._front = front = front_config("gesture", channels=channels, size=size, hop=hop)
        self._block = block = _block(lib.art_gesture_bytes(front))
        gesture = ffi.new("art_gesture **")
        lib.art_gesture_init(gesture, block, ffi.sizeof(block), front)
        self._gesture, self._width = gesture[0], lib.art_gesture_feature_count(front)

    def reset(self) -> None:
        lib.art_gesture_reset(self._gesture)

    def run(self, rows: Floats) -> int | None:
        """Take rows until a gesture ends, and return how many; None if all went by without."""
        index: int = lib.art_gesture_run(self._gesture, self._front, doubles(rows), len(rows))
        return index + 1 if index < len(rows) else None

    def finish(self) -> bool:
        return bool(lib.art_gesture_finish(self._gesture))

    @property
    def still(self) -> int:
        """The rows since the last that moved."""
        return int(lib.art_gesture_rest(self._gesture))

    def take(self, rows: Floats) -> None:
        lib.art_gesture_take(self._gesture, doubles(rows), lib.ART_FLOAT64, len(rows))

    def span(self, taken: int) -> tuple[int, int]:
        """Where the gesture that has just ended lay, among this many rows."""
        end = taken - lib.art_gesture_rest(self._gesture)
        return end - lib.art_gesture_rows(self._gesture), end

    def features(self, variants: int = VARIANTS) -> Floats:
        features = np.empty((variants, self._width), np.float32)
        room = ffi.from_buffer("uint32_t[]", features)
        for variant in range(variants):
            lib.art_gesture_features(self._gesture, variant, room + variant * self._width)
        return features.astype(np.float64)


class SoundCore:
    """Rows must be C-ordered doubles, one wide, with no infinity. `rest` is in milliseconds."""

    def __init__(self, channels: int, rate: int, rest: int) -> None:
        front = front_config("sound", channels=channels, rate=1000 * rate, hop=rest)
        self._block = block = _block(lib.art_sound_bytes(front))
        sound = ffi.new("art_sound **")
        lib.art_sound_init(sound, block, ffi.sizeof(block), front)
        self._sound, self._count = sound[0], ffi.new("size_t *")

    def reset(self) -> None:
        lib.art_sound_reset(self._sound)

    def run(self, rows: Floats) -> int | None:
        """Take rows until a sound ends, and return how many; None if all went by without."""
        self._count[0] = len(rows)
        has_ended = lib.art_sound_push(self._sound, doubles(rows), lib.ART_FLOAT64, self._count)
        return int(self._count[0]) if has_ended == 1 else None

    def finish(self) -> bool:
        return bool(lib.art_sound_finish(self._sound))

    def take(self, rows: Floats) -> bool:
        """Whether they hold any sound."""
        return bool(lib.art_sound_take(self._sound, doubles(rows), lib.ART_FLOAT64, len(rows)))

    def span(self, taken: int) -> tuple[int, int]:
        """Where the sound that has just ended lay, among this many rows."""
        end = taken - lib.art_sound_rest(self._sound)
        return end - lib.art_sound_samples(self._sound), end

    def features(self) -> Floats:
        features = np.empty((1, lib.ART_SOUND_FEATURES), np.int32)
        lib.art_sound_features(self._sound, ffi.from_buffer("int32_t[]", features))
        return features.astype(np.float64)
