"""Measures a learner on a stream: test-then-train, and on rows that it never learns."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..recognize.window import Window
from .learning import Feed
from .score import Score
from .sources.opening import Source
from .table.rows import Rows, joined, mapped, selected

_GOLDEN = (math.sqrt(5) - 1) / 2


class Evaluation(NamedTuple):
    """Scores with no labelled row have None for every accuracy. Times include the reading."""

    train: Score
    test: Score
    train_seconds: float
    test_seconds: float

    @property
    def last(self) -> Score:
        """The test's score if there was a test, else that of test-then-train."""
        return self.test if self.test.labelled else self.train


def evaluate(
    feed: Feed, train: Sequence[Source], test: Sequence[Source] = (), holdout: float = 0.0
) -> Evaluation:
    """Teach the feed's model from `train`, less a `holdout` share, and test it on the rest."""
    held: list[Rows] = []
    lessons = feed.read(*train)
    if holdout:
        hold = _holding_out_the_latest if feed.unit == Window.kind else _holding_out
        lessons = hold(lessons, holdout, held)
    trained, tested = Score(), Score()

    started = time.perf_counter()
    if feed.model.one_pass:
        for block in feed.answer(lessons, ranks=2):
            trained.add(block)
    else:
        trained.count(*feed.fit(lessons))
    taught = time.perf_counter()
    for block in feed.answer(feed.read(*test) if test else held, learn=False, ranks=2):
        tested.add(block)
    return Evaluation(trained, tested, taught - started, time.perf_counter() - taught)


def _holding_out(blocks: Iterable[Rows], share: float, held: list[Rows]) -> Iterator[Rows]:
    """Golden-ratio steps spread the share evenly, even if the classes are sorted or take turns."""
    seen = 0
    for rows in blocks:
        chosen = ((seen + np.cumsum(rows.usable)) * _GOLDEN % 1 < share) & rows.usable
        seen += len(rows.labels.codes)
        if chosen.any():
            held.append(selected(rows, chosen))
        yield selected(rows, ~chosen)


def _holding_out_the_latest(
    blocks: Iterable[Rows], share: float, held: list[Rows]
) -> Iterator[Rows]:
    """The end of each class. Neighbouring windows overlap, so a spread share would be known."""
    found = [rows for rows in blocks if len(rows.usable)]
    if not found:
        return
    rows = joined(found)
    places: dict[object, list[int]] = {}
    for place, label in enumerate(mapped(rows.labels, str, None, object).tolist()):
        places.setdefault(label, []).append(place)
    chosen = np.zeros(len(rows.usable), np.bool_)
    for own in places.values():
        chosen[own[math.ceil(len(own) * (1 - share)) :]] = True
    held.append(selected(rows, chosen))
    yield selected(rows, ~chosen)
