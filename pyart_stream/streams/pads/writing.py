"""From a pad's events to characters."""

import itertools
from collections.abc import Iterable, Iterator

from ...recognize import Character, Segmenter
from ..ink import json_line
from ..sources import PAUSE_SECONDS
from ..sources.opening import Source
from .events import PadEvent, Quiet


def follow(segmenter: Segmenter, event: PadEvent) -> list[Character]:
    """The characters that an event completes."""
    if event is None:
        return segmenter.flush()
    return segmenter.poll(event.time) if isinstance(event, Quiet) else segmenter.feed(*event)


def characters(
    events: Iterable[PadEvent], segmenter: Segmenter | None = None
) -> Iterator[Character]:
    """Each character, as soon as it is complete."""
    segmenter = segmenter or Segmenter()
    for event in events:
        yield from follow(segmenter, event)
    yield from segmenter.flush()


def ink_source(events: Iterable[PadEvent], segmenter: Segmenter, is_device: bool) -> Source:
    """A pad as a source of JSON lines of strokes, which is learned from like a file of them."""

    def chunks() -> Iterator[bytes]:
        due = 0.0
        for event in itertools.chain(events, [None]):
            lines = "".join(map(json_line, follow(segmenter, event)))
            if lines or event is None or event.time >= due:  # a hovering pen is a pause too
                due = event.time + PAUSE_SECONDS if event else due
                yield lines.encode()

    return Source(chunks(), "pad", baud=0 if is_device else None, ink=True)
