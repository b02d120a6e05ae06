"""Sounds: a word or a noise between two silences, described whatever its loudness."""

import numpy as np

from .._core.sensing import (
    CEPSTRA,
    FULL_SOUND_RATE,
    LONGEST_SOUND,
    MAX_SILENCE,
    MAX_SOUND_RATE,
    MIN_SILENCE,
    MIN_SOUND_RATE,
    SOUND_PARTS,
    SoundCore,
)
from ..models.columns import Columns
from ..models.estimator import number, whole
from ..models.table import Floats
from .sensor import Cutter, Found, Samples, SensorFrontEnd

_CLIP_SECONDS = 1.5  # a shorter recording may have no silence in it, and is one sound
_OF_A_PART = ("level", *(f"cepstrum {order}" for order in range(1, CEPSTRA)))
_ASPECTS = (*(f"part {n + 1} {x}" for n in range(SOUND_PARTS) for x in _OF_A_PART), "length")


class Sound(SensorFrontEnd):
    """A sample is a (time, 1) array that holds one word or noise. In a stream they are found.

    Args:
        rate: Samples a second.
        rest: The seconds of silence that end a sound in a stream.

    >>> time = np.arange(4000)[:, None] / 8000
    >>> rising = np.sin(2 * np.pi * (500 + 1000 * time) * time)
    >>> from pyart_stream import Recognizer
    >>> whistles = Recognizer(Sound(8000)).fit([rising, rising[::-1]], ["up", "down"])
    >>> whistles.predict_one(rising[:500:-1] / 10)
    'down'
    """

    kind, _core = "sound", SoundCore
    _unit = "sound"

    def __init__(self, rate: int = FULL_SOUND_RATE, rest: float = 0.25) -> None:
        self.rate, self.rest = rate, rest
        self.rate, self.rest = self._shape()[0], float(rest)

    @property
    def aspects(self) -> tuple[str, ...]:
        return _ASPECTS

    @property
    def _fixed_rate(self) -> int:
        return self.rate

    def _lowest_rate(self, taught: float) -> float:
        return min(taught, FULL_SOUND_RATE)

    def _shape(self) -> tuple[int, int]:
        rate = int(self.rate) if isinstance(self.rate, float) and self.rate % 1 == 0 else self.rate
        rest = number("rest", self.rest, MIN_SILENCE / 1000, MAX_SILENCE / 1000)
        return whole("rate", rate, MIN_SOUND_RATE, MAX_SOUND_RATE), round(1000 * rest)

    def _board_settings(self, n_features: int) -> dict[str, int]:
        rate, rest = self._shape()
        return {"channels": 1, "hop": rest, "rate": 1000 * rate}

    def _checked(self, channels: Columns) -> Columns:
        if channels.count != 1:
            raise ValueError(
                f"A sound is an array of (time, 1), but this has {channels.count:,} channels. "
                "Choose one, or take their mean."
            )
        return channels

    def _cutter(self, channels: int) -> Cutter:
        rate, rest = self._shape()
        reach = rate * (LONGEST_SOUND + 3 * rest) // 1000
        return _SoundCutter(SoundCore(channels, rate, rest), reach, rate)

    def _describe(self, core: SoundCore, samples: Samples, learning: bool) -> Floats:
        features = np.full((len(samples), 1, len(_ASPECTS)), np.nan)
        for index, rows in enumerate(samples):
            if core.take(rows):
                features[index] = core.features()
        return features


class _SoundCutter(Cutter):
    def __init__(self, core: SoundCore, reach: int, rate: int) -> None:
        super().__init__(reach)
        self._core, self._rate, self._longest_clip = core, rate, int(rate * _CLIP_SECONDS)
        self.reset()

    @property
    def due(self) -> int:
        """A hundredth of a second, which is no wait to speak of."""
        return self._rate // 100

    def reset(self) -> None:
        self._core.reset()
        self._start = self.rows
        self._clip: list[Floats] = []  # the rows so far, while they may be one sound
        self._held: list[Found] = []

    def feed(self, rows: Floats) -> list[Found]:
        may_be_clip = self._clip or self.rows == self._start
        if may_be_clip and self.rows + len(rows) - self._start < self._longest_clip:
            self._clip.append(rows.copy())
        else:
            self._clip = []
        while (taken := self._core.run(rows)) is not None:
            self.rows, rows = self.rows + taken, rows[taken:]
            self._held.append(self._ended())
        self.rows += len(rows)
        if not self._held or (self._clip and not self.is_live):
            return []
        found, self._held, self._clip = self._held, [], []
        return found

    def _ended(self) -> Found:
        return Found(*self._core.span(self.rows), self._core.features())

    def close(self, marked: bool) -> list[Found]:
        found = []
        if not self._clip:
            found = [self._ended()] if self._core.finish() else []
        elif self._core.take(np.concatenate(self._clip)):
            found = [Found(self._start, self.rows, self._core.features())]
        self.reset()
        return found
