"""From a pad's events to characters."""

from collections.abc import Iterable, Iterator

from ...recognize import Character, Segmenter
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
