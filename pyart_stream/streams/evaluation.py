"""Measures a learner on a stream: test-then-train, and on rows that it never learns."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._files import FilePath
from ..models import Learner
from ..models.answers import FAMILIAR
from ..models.estimator import number
from ..recognize.window import Window
from .alarms import Judge
from .keywords import Columns, check_classifier, feed_for
from .learning import Feed, classes_of
from .messages import OptionError, Report, listed, quoted, to_stderr
from .score import Score, natural
from .sources.opening import Source, open_source
from .table.rows import Rows, joined, mapped, selected

_GOLDEN = (math.sqrt(5) - 1) / 2

Sources = FilePath | Source | Sequence[FilePath | Source]


class Evaluation(NamedTuple):
    """Scores with no labelled row have None for every accuracy. Times include the reading."""

    feed: Feed
    train: Score
    test: Score
    alarms: Score  # of the test rows, judged as `run --changes` judges each
    train_seconds: float
    test_seconds: float

    @property
    def last(self) -> Score:
        """The test's score if there was a test, else that of test-then-train."""
        return self.test if self.test.labelled else self.train

    def figures(self) -> dict[str, Any]:
        """What `pyart-stream evaluate --json` prints."""
        train, test, last, model = self.train, self.test, self.last, self.feed.model
        scores = {
            "prequential_accuracy": train.accuracy,
            "baseline_accuracy": train.baseline_accuracy,
            "change_accuracy": train.change_accuracy,
            "labels_come_in_runs": train.comes_in_runs,
            "test_accuracy": test.accuracy,
            **dict(zip(("majority_label", "majority_accuracy"), last.majority, strict=True)),
            **dict(zip(("answered", "answered_accuracy"), last.answered, strict=True)),
            "false_alarms": self.alarms.false_alarms,
            "misses": self.alarms.misses,
            "top_two_accuracy": last.top_two_accuracy,
            "auc": last.roc.area,
            "by_class": [each._asdict() for each in last.by_class()],
            "classes": len(classes_of(model)),
        }
        bad_readings = self.feed.sensing.n_bad if self.feed.sensing else 0
        return {
            "algorithm": model.algorithm,
            "rows": train.rows - train.bad,
            "test_rows": test.rows - test.bad,
            "bad_rows": train.bad + test.bad + bad_readings,
            **(scores if model.supervised else dict.fromkeys(scores)),
            "categories": model.n_categories_,
            "bytes": model.nbytes,
            "file_bytes": len(model.to_bytes()),
            "rows_per_second": round(train.rows / self.train_seconds) if train.rows else None,
            "test_rows_per_second": round(test.rows / self.test_seconds) if test.rows else None,
            "confusion": [
                {"label": truth, "answer": answer, "rows": count}
                for (truth, answer), count in sorted(last.confusion.items(), key=str)
            ],
        }

    def cautions(self) -> Iterator[str]:
        """A sentence on each way in which the accuracy would mislead."""
        train, last, units = self.train, self.last, f"{self.feed.unit}s"
        if not self.feed.model.supervised:
            return
        taught = set(classes_of(self.feed.model))
        if len(taught) > 1 and (unseen := {truth for truth, _ in self.test.confusion} - taught):
            yield f"Some test labels were never learned: {listed(sorted(unseen, key=natural))}."
        if train.comes_in_runs:
            advice = f" Test on other {units}, with --test or --holdout." * (last is train)
            yield (
                "The labels come in runs, so test-then-train mostly measures repeating the last "
                f"one, which scores {train.baseline_accuracy:.1%}. Where the label changes, "
                f"{train.change_accuracy:.1%} of the {units} were right.{advice}"
            )
        label, share = last.majority
        if share and (last.accuracy or 0) <= share < 1:
            yield (
                f"Always answering {quoted(label)} would score {share:.1%}, which the model "
                "does not beat. See the recall of each class."
            )


def measure(
    feed: Feed,
    train: Sequence[Source],
    test: Sequence[Source] = (),
    holdout: float = 0.0,
    min_confidence: float = 0.0,
) -> Evaluation:
    """Teach the feed's model from `train`, less a `holdout` share, and test it on the rest."""
    model = feed.model
    if test and holdout:
        raise OptionError("Pass --test or --holdout, not both.")
    if not train and not (test and model.n_categories_):
        raise OptionError("Pass a file to learn from, or a trained --model and a file to --test.")
    if train and model.n_categories_ and not model.one_pass:
        raise OptionError(f"The {model.algorithm} model cannot go on learning. Pass only --test.")
    held: list[Rows] = []
    lessons = feed.read(*train)
    if holdout:
        hold = _holding_out_the_latest if feed.unit == Window.kind else _holding_out
        lessons = hold(lessons, holdout, held)
    trained = Score(min_confidence)

    started = time.perf_counter()
    if model.one_pass:
        for block in feed.answer(lessons, ranks=2):
            trained.add(block)
    elif train:
        trained.count(*feed.fit(lessons))
    taught = time.perf_counter()
    parts = [feed.read(source) for source in test] or [iter(held)]
    scores = _tested(feed, parts, min_confidence)
    return Evaluation(feed, trained, *scores, taught - started, time.perf_counter() - taught)


def _tested(feed: Feed, parts: Sequence[Iterable[Rows]], least: float) -> tuple[Score, Score]:
    """The scores of the answers and of the alarms. Each part is watched afresh, as in a run."""
    classes = set(classes_of(feed.model))
    answers = alarms = Score(least, classes)
    if least and len(classes) > 1:  # an alarm would count as a doubtful answer
        alarms = Score(least, classes)
    for blocks in parts:
        judge = Judge(least or FAMILIAR)
        for block in feed.answer(blocks, learn=False, ranks=2):
            alarms.add(judge.marked(block, feed.model) if classes else block)
            if answers is not alarms:
                answers.add(block)
    return answers, alarms


def evaluate(
    model: Learner,
    train: Sources = (),
    *,
    test: Sources = (),
    holdout: float = 0.0,
    min_confidence: float = 0.0,
    label: str | int | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    categorical: Columns = (),
    key: str | int | None = None,
    rate: float | None = None,
    report: Report = to_stderr,
) -> dict[str, Any]:
    """The figures of `pyart-stream evaluate --json`, whose options the keywords are.

    The model learns the rows of `train`. Without any, it is only tested.

    >>> from pyart_stream import StreamARTMAP
    >>> model = StreamARTMAP().fit([{"x": 1}, {"x": 9}], ["low", "high"])
    >>> rows = Source([b"x,label\\n2,low\\n8,high\\n9,low\\n1,low\\n"])
    >>> figures = evaluate(model, test=rows, report=lambda line: None)
    >>> figures["test_accuracy"], figures["majority_accuracy"], figures["by_class"][0]
    (0.75, 0.75, {'label': 'high', 'rows': 1, 'recall': 1.0, 'precision': 0.5})
    """
    check_classifier(model)
    feed = feed_for(model, label, columns, ignore, categorical, key, rate, report, model.supervised)
    shares = number("holdout", holdout, 0, 1), number("min_confidence", min_confidence, 0, 1)
    result = measure(feed, _opened(train, report), _opened(test, report), *shares)
    for caution in result.cautions():
        report(caution)
    return result.figures()


def _opened(sources: Sources, report: Report) -> list[Source]:
    given = [sources] if isinstance(sources, str | os.PathLike | Source) else sources
    return [x if isinstance(x, Source) else open_source(x, report=report) for x in given]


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
