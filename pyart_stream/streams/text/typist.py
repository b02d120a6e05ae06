"""From a pad's events to text that is given out once, and never taken back."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..._core.ink import MAX_POINTS
from ...models.table import Floats
from ...recognize.text import TextReader
from ...recognize.text.marks import MAX_STROKES, Mark
from ..messages import printable
from ..pads.events import PadEvent, Pen
from .gestures import key_of

PAUSE_SECONDS = 1.2
_RETURN = 2.0  # sizes of the writing: a letter this far back to the left begins afresh
_TOUCH = 0.25  # sizes: a line this near to waiting ink is a bar of it, and no key


def pad_text(
    events: Iterable[PadEvent], reader: TextReader, pause: float = PAUSE_SECONDS
) -> Iterator[str]:
    r"""The text, whenever the pen has been up for `pause` seconds or has gone back to the left.

    The only control characters are "\b" and "\n", each for a stroke that asks for it.
    """
    typist = _Typist(reader)
    for stroke in pad_strokes(events, pause):
        if text := typist.flush() if stroke is None else typist.take(stroke):
            yield text


def pad_strokes(
    events: Iterable[PadEvent], pause: float = PAUSE_SECONDS
) -> Iterator[Floats | None]:
    """Each stroke as it ends, and None for each pause."""
    points: list[tuple[float, float]] = []
    due = math.inf
    for event in itertools.chain(events, [None]):
        if points and (event is None or (isinstance(event, Pen) and not event.down)):
            yield np.array(points, np.float64)
            points, due = [], event.time + pause if event else 0.0
        if not points and due < math.inf and (event is None or event.time >= due):
            yield None
            due = math.inf
        if isinstance(event, Pen) and event.down:
            points.append((event.x, event.y))
            if len(points) > MAX_POINTS:  # a pen that never lifts
                del points[1:-1:2]


class _Typist:
    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self._size = math.inf  # of the writing. No stroke is a key until it is known.
        self._letters_before = 0  # in the last draft, unless a key has come since
        self._begin()

    def _begin(self) -> None:
        self._draft = self._reader.start()
        self._waiting: list[Mark] = []  # the strokes that have not been given out
        self._last: Mark | None = None  # the latest that is no dot or bar

    def take(self, stroke: Floats) -> str:
        mark = Mark(stroke, len(self._draft.strokes))
        mark.size = self._size if self._size < math.inf else mark.extent
        if (key := key_of(stroke, self._size)) and not self._touches_waiting(mark):
            text = self.flush() + key
            self._letters_before = 0
            self._begin()
            return text
        text = ""
        if self._begins_afresh(mark):
            text, self._letters_before = self.flush(), len(self._draft.reading.letters)
            self._begin()
            mark.index = 0
        self._draft.place(stroke)
        self._waiting.append(mark)
        self._last = self._last if mark.is_low else mark
        # A few strokes may be only parts, dots or commas, but are better than no size at all.
        if len(self._waiting) > (MAX_STROKES if self._size < math.inf else 1):
            self._measure()
        return text

    def _touches_waiting(self, mark: Mark) -> bool:
        return any(mark.distance(other) < _TOUCH * self._size for other in self._waiting)

    def _begins_afresh(self, mark: Mark) -> bool:
        """A pad shows no ink, so people write over what they wrote before."""
        if self._last is None or mark.is_low:
            return False
        if not self._waiting:
            return mark.x < self._last.box.right
        return self._last.box.left - mark.box.right > _RETURN * self._size

    def flush(self) -> str:
        """The letters that are all of waiting strokes. A dot for an earlier one comes too late."""
        if not self._waiting:
            return ""
        first_new, self._waiting = self._waiting[0].index, []
        reading, text = self._draft.reading, ""
        # Single letters, each written over the last, spell one word.
        is_apart = self._letters_before and max(self._letters_before, len(reading.letters)) > 1
        for number, word in enumerate(reading.words):
            new = [letter for letter in word.letters if letter.strokes[0] >= first_new]
            is_spaced = new and new[0] is word.letters[0] and (number or is_apart)
            text += " " * bool(is_spaced) + "".join(letter.text for letter in new)
        self._measure()
        return printable(text)

    def _measure(self) -> None:
        if any(letter.text.isalnum() for letter in self._draft.reading.letters):
            self._size = self._draft.size
