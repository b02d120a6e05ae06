"""`ps.run`: a run that keywords describe, as a stream of decisions."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from .._files import FilePath
from ..models import Decision, Learner, ModelLock
from ..models.answers import RANKED
from ..models.estimator import number, whole
from .changes import MAX_SETTLE, Change
from .learning import Feed
from .messages import OptionError, Report, to_stderr
from .outlets import outlets
from .running import Page, Run, can_stream, check_recording
from .saving import SAVE_SECONDS, Saver
from .sources.opening import DEFAULT_BAUD, Source, open_source
from .teaching.typed import typed_lines

Columns = str | Sequence[str | int]


def run(
    model: Learner,
    source: FilePath | Source = "-",
    *,
    label: str | int | None = None,
    as_label: str | int | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    categorical: Columns = (),
    key: str | int | None = None,
    rate: float | None = None,
    baud: int = DEFAULT_BAUD,
    frozen: bool = False,
    min_confidence: float | None = None,
    changes: bool = False,
    settle: int | None = None,
    by_hand: bool = False,
    page: Page | None = None,
    publish: str | None = None,
    metrics: str | int | None = None,
    save: FilePath | None = None,
    save_every: float = SAVE_SECONDS,
    record: FilePath | None = None,
    report: Report = to_stderr,
) -> Iterator[Decision]:
    """Answer each row of a source, then learn it if it has a label, as `pyart-stream run` does.

    It gives a Decision for each row, window, gesture or character, or with `changes` or `settle`
    for each settled change, which is an Alarm if it has no label. The keywords are the command's
    options. `as_label` is `--as`, `save` is the model's file, and `by_hand` takes labels that are
    typed on standard input. `page` is an open LivePage.

    >>> from pyart_stream import StreamARTMAP
    >>> rows = Source([b"x,label\\n1,low\\n9,high\\n2,\\n"])
    >>> [decision.label for decision in run(StreamARTMAP(), rows, report=print)]
    Label: column 'label'. 1 feature: x.
    [None, None, 'low']
    """
    check_classifier(model)
    least = min_confidence and number("min_confidence", min_confidence, 0, 1)
    settle = None if settle is None else whole("settle", settle, 1, MAX_SETTLE)
    learn = not frozen and can_stream(model, report)
    if not isinstance(source, Source):
        check_recording(record, source, save)
        source = open_source(source, baud=baud, report=report)
    if by_hand and source.name == "stdin":
        raise OptionError("by_hand reads standard input, so the rows must come from elsewhere.")
    needs_label = model.supervised and not (by_hand or page) and source.baud is None
    feed = feed_for(model, label, columns, ignore, categorical, key, rate, report, needs_label)
    if as_label is not None:
        source = source._replace(label=str(as_label))

    def decisions(source: Source) -> Iterator[Decision]:
        lock = ModelLock(save) if save and learn else nullcontext()
        with (
            lock,
            Run(
                feed,
                source,
                Saver(model, save, save_every, report),
                learn=learn,
                ranks=RANKED,
                settle=settle or (feed.settle if changes else None),
                min_confidence=min_confidence,
                record=record,
                typed=typed_lines() if by_hand else None,
                page=page,
                report=report,
            ) as events,
            outlets(events, publish, metrics, report),
        ):
            for event in events:
                if isinstance(event, Change):
                    yield event.decision()
                else:
                    yield from event.decisions(least)

    return decisions(source)


def check_classifier(model: object) -> None:
    if not isinstance(model, Learner):
        raise TypeError(f"model must be a classifier such as StreamARTMAP(), not {model!r}.")


def feed_for(
    model: Learner,
    label: str | int | None,
    columns: Columns,
    ignore: Columns,
    categorical: Columns,
    key: str | int | None,
    rate: float | None,
    report: Report,
    needs_label: bool,
) -> Feed:
    """From the keywords that `run` and `evaluate` share."""
    return Feed(
        model,
        None if label is None else str(label),
        _names(categorical),
        report,
        rate,
        columns=_names(columns),
        ignore=_names(ignore),
        needs_label=needs_label,
        key=None if key is None else str(key),
    )


def _names(columns: Columns) -> list[str]:
    return (
        [name.strip() for name in columns.split(",")]
        if isinstance(columns, str)
        else [*map(str, columns)]
    )
