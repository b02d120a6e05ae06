"""One run as all open pages see it. The stream's thread only leaves things here to be picked up."""

import itertools
import re
import time
from collections import deque
from operator import itemgetter
from pathlib import Path

from ...streams.changes import Change
from ...streams.learning import Answered
from ...streams.messages import Report
from ...streams.running import Run
from ...streams.sources.opening import Source
from ...streams.table.rows import Rows
from ..link import State
from .shelf import Shelf
from .teaching import Survey, Teaching
from .trace import Trace

MOST_EVENTS = 500  # of alarms, and as many of other changes, which must not crowd them out


class Scene:
    def __init__(self, run: Run, source: Source, least: float, report: Report) -> None:
        self.model = run.feed.model
        self.trace, self.teaching = Trace(time.monotonic()), Teaching(run, report)
        self.shelf = Shelf(self.teaching)
        self._run, self._least, self._source = run, least, shown_name(source.name)
        self._labels: dict[str, None] = {}  # in the order met, which gives each its colour
        self._survey: Survey | None = None
        self._is_due = False
        self._answered: Answered | None = None
        self._n_answered = 0
        self._changes: deque[State] = deque(maxlen=MOST_EVENTS)
        self._alarms: deque[State] = deque(maxlen=MOST_EVENTS)
        self._numbers, self._latest = itertools.count(1), 0
        run.watchers.append(self)
        run.on_change.append(self.see_change)

    # ---- In the stream's thread ----

    def see_rows(self, rows: Rows) -> None:
        self.trace.arrived.append(rows)
        if self._is_due or self.teaching.orders:
            self._is_due = False
            self.teaching.tend()

    def see_answers(self, block: Answered) -> None:
        if len(block.answers.confidence):
            self._answered = block
            self._n_answered += 1
        if block.learned:
            self.teaching.see_learned(block)

    def see_change(self, change: Change) -> None:
        if change.cause == "unusual" and (self.teaching.label or not self.teaching.survey.classes):
            return  # what has yet to be learned is no cause for alarm
        number, kept = next(self._numbers), self._alarms if change.cause else self._changes
        label = None if change.label is None else str(change.label)
        facts = {name: getattr(change, name) for name in ("time", "confidence", "cause", "detail")}
        kept.append({"number": number, "label": label, **facts})
        self._latest = number

    # ---- In the server's ----

    def tick(self) -> None:
        self._is_due = True
        self.trace.tick(time.monotonic())
        if label := self.teaching.label:
            self._labels[label] = None
        if (survey := self.teaching.survey) is not self._survey:
            self._survey = survey
            self._labels |= dict.fromkeys(map(str, survey.classes))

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
            "answer": self._answer(),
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

    def _answer(self) -> State | None:
        if self._answered is None:
            return None
        (codes, labels), confidence = self._answered.answers[:2]
        return {
            "label": str(labels[codes[-1]]) if codes[-1] >= 0 else None,
            "confidence": round(float(confidence[-1]), 2),
            "isSure": bool(confidence[-1] >= self._least),
            "number": self._n_answered,
        }


def shown_name(source: str) -> str:
    """Of a URL, neither the user and password nor the query, where a secret may be too.

    >>> shown_name("mqtts://ada:p@ss/w?rd@broker:8883/fans/+?key=k")
    'mqtts://broker:8883/fans/+'
    """
    found = re.fullmatch(r"(\w+://)(?:.*@)?([^?]*).*", source, re.DOTALL)
    return found[1] + found[2] if found else source
