"""A sensor's rows in, windows, gestures or sounds out."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._core.shortcut import row_packer
from ..models import Decision
from ..models.answers import RANKED
from ..models.columns import Columns
from ..models.labels import as_coded
from ..models.table import Coded, Floats, Table
from .recognizer import Recognizer
from .sensor import Cutter, Found, SensorFrontEnd, is_flat
from .window import Window

Runs = Sequence[tuple[int, Any]]  # the rows at which a label starts, each with that label
Packer = Callable[[Any], Any]  # gives a lone row as bytes, or NotImplemented
_SEQUENCES = frozenset({np.ndarray, list, tuple})


def _refuse(_rows: Any) -> Any:
    return NotImplemented


def runs_of(labels: Coded) -> Runs:
    codes = labels.codes
    starts = [0, *((codes[1:] != codes[:-1]).nonzero()[0] + 1).tolist()] if len(codes) else []
    return [(row, None if codes[row] < 0 else labels.values[codes[row]]) for row in starts]


class Sample(NamedTuple):
    """`label` is None for a sample that is not to be learned."""

    found: Found
    label: Any


class Sampler:
    """Cuts rows into samples, and gives each the label of its rows."""

    def __init__(self, front_end: SensorFrontEnd, channels: Columns | None = None) -> None:
        self.front_end, self.channels = front_end, channels
        self._cutter: Cutter | None = None
        self._changes, self._labels = [0], [None]  # where the label changes, and to what
        self._marked_at = 0
        self.is_live = True  # as for Cutter

    @property
    def rows(self) -> int:
        return self._cutter.rows if self._cutter else 0

    @property
    def reach(self) -> int:
        return self._cutter.reach if self._cutter else 0

    @property
    def due(self) -> int:
        return self._cutter.due if self._cutter else 1

    def unlabel(self) -> None:
        """Take the labels off the rows so far."""
        self._changes, self._labels = [0], [None]

    def feed(self, rows: Any, runs: Runs) -> list[Sample]:
        values, self.channels = self.front_end._readings(rows, self.channels)
        return self.take(values, runs)

    def take(self, values: Floats, runs: Runs) -> list[Sample]:
        """For finite or missing doubles that are in the order of `channels` already."""
        cutter = self._cutter = self._cutter or self.front_end._cutter(values.shape[1])
        if not len(values):
            return []
        cutter.is_live = self.is_live
        for row, label in runs:
            if label != self._labels[-1]:
                self._changes.append(cutter.rows + row)
                self._labels.append(label)
        if len(self._changes) > 1:
            stale = max(bisect_right(self._changes, cutter.rows - cutter.reach) - 1, 0)
            del self._changes[:stale], self._labels[:stale]
        found = cutter.feed(values)
        return self._labelled(found) if found else []

    def close(self, marked: bool) -> list[Sample]:
        if self._cutter is None:
            return []
        since, self._marked_at = self._cutter.rows - self._marked_at, self._cutter.rows
        if marked and since < 2:  # a blank line after every row is only double spacing
            return []
        return self._labelled(self._cutter.close(marked))

    def reset(self) -> None:
        if self._cutter:
            self._cutter.reset()

    def features(self, samples: list[Sample]) -> Table:
        """As a Recognizer takes them, with the shape (samples, variants, features)."""
        names = self.front_end._feature_names(self.channels and self.channels.names)
        return Table(np.array([sample.found.features for sample in samples]), names)

    def _labelled(self, found: list[Found]) -> list[Sample]:
        """A window has a label only if all its rows agree. A gesture has that of its middle, since
        whoever labels it cannot know just where it will be found to start and end."""
        samples, strict = [], isinstance(self.front_end, Window)
        for one in found:
            run = bisect_right(self._changes, one.middle) - 1
            begins, *ends = self._changes[run : run + 2]
            mixed = strict and (begins > one.start or (ends and ends[0] < one.end))
            samples.append(Sample(one, None if mixed else self._labels[run]))
        return samples


class Event(NamedTuple):
    """A window or gesture in the stream's rows from `start` to before `end`.

    `decision` was made before it was learned as `taught`, which is None if it was not.
    """

    start: int
    end: int
    decision: Decision
    taught: Any


class SensorStream:
    """Feeds one sensor's rows to a recognizer, in chunks of any length. Use it from one thread.

    >>> stream = SensorStream(Recognizer(Window(8, 4)))
    >>> [(event.end, event.taught) for event in stream.feed(np.zeros((13, 2)), "still")]
    [(8, 'still'), (12, 'still')]
    >>> [event.decision.label for event in stream.feed(np.zeros((3, 2)))]
    ['still']
    """

    def __init__(self, recognizer: Recognizer) -> None:
        if not isinstance(recognizer.front_end, SensorFrontEnd):
            raise TypeError(
                f"A SensorStream needs Window, Gesture or Sound, not {recognizer.front_end!r}."
            )
        self.recognizer = recognizer
        self._sampler = Sampler(recognizer.front_end, recognizer.channels_)
        # Lone rows that come in one form and with one label wait as bytes, until a sample is due.
        self._waiting: list[bytes] = []
        self._due = 0  # of them
        self._pack: Packer = _refuse
        self._label: Any = None  # as it was given
        self._runs: Runs = [(0, None)]

    def feed(self, rows: Any, label: Any = None) -> list[Event]:
        """Take (time, channels) rows, with no label, one for all, or one for each."""
        if label is self._label or (type(label) is type(self._label) and label == self._label):
            row = self._pack(rows)
            if row is not NotImplemented and len(rows):
                waiting = self._waiting
                waiting.append(row)
                return [] if len(waiting) < self._due else self._catch_up()
        return self._catch_up() + self._feed(rows, label)

    def _catch_up(self) -> list[Event]:
        if not self._waiting:
            return []
        rows = np.frombuffer(b"".join(self._waiting)).reshape(len(self._waiting), -1)
        self._waiting.clear()
        samples = self._sampler.take(rows, self._runs)
        self._due = self._sampler.due
        return self._answer(samples) if samples else []

    def _feed(self, given: Any, label: Any) -> list[Event]:
        rows = given
        if type(rows) is not np.ndarray or rows.ndim != 2:
            if not len(rows):
                return []
            rows = self._as_rows(rows)
        is_one = label is None or np.isscalar(label)
        if label is None or type(label) in (str, int):
            runs: Runs = [(0, label)]
        else:
            each, count = ([label], 1) if is_one else (label, len(rows))
            runs = runs_of(as_coded(each, count, may_be_absent=True))
        samples = self._sampler.feed(rows, runs)
        self._due = self._sampler.due
        if is_one and len(rows) == 1:
            flat, nested = self._packers
            is_direct = type(given) is np.ndarray and flat(given) is not NotImplemented
            self._pack = flat if is_direct or nested(given) is NotImplemented else nested
            self._label, self._runs = label, runs
        return self._answer(samples)

    @cached_property
    def _packers(self) -> tuple[Packer, Packer]:
        """For a row, and for a sequence of one row."""
        channels = self._sampler.channels
        flat = row_packer(channels.count, channels.names or ()) if channels else _refuse

        def nested(rows: Any) -> Any:
            return flat(rows[0]) if type(rows) in _SEQUENCES and len(rows) == 1 else NotImplemented

        return flat, nested

    def _as_rows(self, rows: Any) -> Any:
        if isinstance(rows, Mapping):
            return [rows]
        if not is_flat(rows) or len(rows) == 1:
            return rows
        if self._sampler.channels is None:
            raise ValueError(
                "A flat sequence may be one row or one channel, and no earlier rows say which. "
                "Pass [row] for a row, or an array of (time, 1) for a channel."
            )
        return rows if self._sampler.channels.count == 1 else [rows]

    def cut(self) -> list[Event]:
        """The rows since the last cut are one block, as before a blank line in a file."""
        return self._close(marked=True)

    def finish(self) -> list[Event]:
        """The recording ends, and with it any gesture under way. Another may follow."""
        return self._close(marked=False)

    def _close(self, marked: bool) -> list[Event]:
        events = self._catch_up() + self._answer(self._sampler.close(marked))
        self._due = 0
        return events

    def reset(self) -> None:
        """Rows were lost, as in a reconnect: drop the window or gesture under way."""
        self._catch_up()
        self._sampler.reset()
        self._due = 0

    def _answer(self, samples: list[Sample]) -> list[Event]:
        if not samples:
            return []
        labels = [sample.label for sample in samples]
        answers = self.recognizer.answer(self._sampler.features(samples), labels, ranks=RANKED)
        return [
            Event(found.start, found.end, answers.decision(row), label)
            for row, (found, label) in enumerate(samples)
        ]
