"""One run as all open pages see it. The stream's thread only leaves things here to be picked up."""

import itertools
import re
import time
from collections import deque
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from ...streams.changes import Change
from ...streams.learning import Answered
from ...streams.messages import InputError, Report
from ...streams.running import Run
from ...streams.sources.opening import Source
from ...streams.table.rows import Rows, selected
from ..link import State
from .shelf import Shelf
from .teaching import Survey, Teaching
from .trace import Trace

MOST_EVENTS = 500  # of alarms, and as many of other changes, which must not crowd them out
_TOLD = ("time", "confidence", "cause", "detail", "device")
_MOST_BLOCKS = 1 << 14  # that wait for the server's thread

_Item = TypeVar("_Item")


class Scene:
    """Of a source with a key, it shows and records one `device`: at first, the first by name."""

    def __init__(self, run: Run, source: Source, least: float, report: Report) -> None:
        self.model = run.feed.model
        self.trace, self.teaching = Trace(time.monotonic()), Teaching(run, report)
        self.shelf = Shelf(self.teaching)
        self._run, self._least, self._source = run, least, shown_name(source.name)
        self._labels: dict[str, None] = {}  # in the order met, which gives each its colour
        self._survey: Survey | None = None
        self._is_due = False
        self.device: str | None = None
        self._devices: list[str] = []
        self._rows: deque[Rows] = deque(maxlen=_MOST_BLOCKS)
        self._answers: deque[Answered] = deque(maxlen=_MOST_BLOCKS)
        self._answer: State | None = None
        self._in_force: dict[str | None, State] = {}  # each device's latest change
        self._changes: deque[State] = deque(maxlen=MOST_EVENTS)
        self._alarms: deque[State] = deque(maxlen=MOST_EVENTS)
        self._numbers, self._latest = itertools.count(1), 0
        run.watchers.append(self)
        run.on_change.append(self.see_change)

    # ---- In the stream's thread ----

    def see_rows(self, rows: Rows) -> None:
        self._rows.append(rows)
        if self._is_due or self.teaching.orders:
            self._is_due = False
            self.teaching.tend()

    def see_answers(self, block: Answered) -> None:
        self._answers.append(block)
        if block.learned:
            self.teaching.see_learned(block)

    def see_change(self, change: Change) -> None:
        if change.cause == "unusual" and (self.teaching.label or not self.teaching.survey.classes):
            self._in_force.pop(change.device, None)
            return  # what has yet to be learned is no cause for alarm
        number, kept = next(self._numbers), self._alarms if change.cause else self._changes
        label = None if change.label is None else str(change.label)
        facts = {name: getattr(change, name) for name in _TOLD}
        kept.append(event := {"number": number, "label": label, **facts})
        self._in_force[change.device] = event
        self._latest = number

    # ---- In the server's ----

    def tick(self) -> None:
        self._is_due = True
        now, blocks, answers = time.monotonic(), _taken(self._rows), _taken(self._answers)
        if len(names := self._run.feed.devices.names.copy()) != len(self._devices):
            self._devices = sorted(names)
        if self._devices and self.device not in names:
            self.device = self._devices[0]
        self.trace.tick(now, [*self._own_rows(blocks)] if self.device else blocks)
        for block in reversed(answers):
            if answer := self._latest_answer(block):
                self._answer = answer | {"time": now}
                break
        if label := self.teaching.label:
            self._labels[label] = None
        if (survey := self.teaching.survey) is not self._survey:
            self._survey = survey
            self._labels |= dict.fromkeys(map(str, survey.classes))

    def choose(self, device: str) -> None:
        if device not in self._devices:
            raise InputError("That device has not been heard.")
        if self.teaching.label:
            raise InputError("Stop the recording first.")
        self.device, self.trace, self._answer = device, Trace(time.monotonic()), None

    def _own_rows(self, blocks: list[Rows]) -> Iterator[Rows]:
        for rows in blocks:
            if rows.devices is not None and self.device in rows.devices.tolist():
                yield selected(rows, rows.devices == self.device)

    def state(self) -> State:
        feed, saver, teaching = self._run.feed, self._run.saver, self.teaching
        return {
            "model": "No file" if saver.path is None else Path(saver.path).name,
            "hasFile": saver.path is not None,
            "saveError": saver.error,
            "source": self._source,
            "unit": feed.unit,
            "flow": self._flow(),
            "channels": self.trace.channels(),
            "words": self.trace.words(),
            "devices": self._devices,
            "device": self.device,
            "answer": self._answer,
            "change": self._in_force.get(self.device),
            "refusal": teaching.refusal,
            "recording": teaching.label and {"label": teaching.label, "count": teaching.recorded},
            "isTaught": bool(teaching.survey.classes),
            "labels": list(self._labels),
            "classes": self.shelf.classes,
            "isJudging": self.shelf.is_judging,
        }

    def events_after(self, number: int) -> list[State]:
        if number == self._latest:
            return []
        latest = self._latest  # one that is being added meanwhile is left for the next call
        events = [*self._changes.copy(), *self._alarms.copy()]
        return sorted(
            (x for x in events if number < x["number"] <= latest), key=itemgetter("number")
        )

    def _flow(self) -> State:
        now, heard_at = time.monotonic(), self.trace.heard_at
        usable, bad = (float(f"{rate:.2g}") for rate in self.trace.rates(now))
        silence = None if heard_at is None or usable else round(now - heard_at)
        return {"rate": usable, "bad": bad, "silence": silence}

    def _latest_answer(self, block: Answered) -> State | None:
        (codes, labels), confidence = block.answers[:2]
        if (devices := block.rows.devices) is not None:
            own = devices[block.rows.usable] == self.device
            codes, confidence = codes[own], confidence[own]
        if not len(codes):
            return None
        return {
            "label": str(labels[codes[-1]]) if codes[-1] >= 0 else None,
            "confidence": round(float(confidence[-1]), 2),
            "isSure": bool(confidence[-1] >= self._least),
        }


def _taken(waiting: deque[_Item]) -> list[_Item]:
    return [waiting.popleft() for _ in range(len(waiting))]


def shown_name(source: str) -> str:
    """Of a URL, neither the user and password nor the query, where a secret may be too.

    >>> shown_name("mqtts://ada:p@ss/w?rd@broker:8883/fans/+?key=k")
    'mqtts://broker:8883/fans/+'
    """
    found = re.fullmatch(r"(\w+://)(?:.*@)?([^?]*).*", source, re.DOTALL)
    return found[1] + found[2] if found else source
