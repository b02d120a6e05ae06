"""The text in a file of ink."""

from collections.abc import Iterator

import numpy as np

from ...recognize.text import Draft, TextReader
from ...recognize.text.reading import Box
from ..ink.common import NOTE
from ..ink.files import sound_entries
from ..messages import Report, printable, to_stderr
from ..sources.opening import Source

_FARTHEST = 4.0  # sizes of the writing, from one entry to the next in a line


def file_text(source: Source, reader: TextReader, report: Report = to_stderr) -> Iterator[str]:
    """Each row of writing. An entry of the file may be a note, a line, a word or a character.

    One that lies just to the right of the last goes on with its row.
    """
    draft, last = reader.start(), None
    for entry in sound_entries(source, report, NOTE):
        if not entry.strokes:
            continue
        points = np.concatenate(entry.strokes)
        box = Box(*points.min(axis=0), *points.max(axis=0))
        if last is None or not _follows(box, last, draft.size):
            yield from _rows(draft)
            draft = reader.start(entry.lines)
        for stroke in entry.strokes:
            draft.place(stroke)
        last = box
    yield from _rows(draft)


def _follows(box: Box, last: Box, size: float) -> bool:
    size = max(size, box.height)
    is_level = max(box.top - last.bottom, last.top - box.bottom) < size
    return (
        is_level
        and last.right - min(last.width, size) / 4 <= box.left < last.right + _FARTHEST * size
    )


def _rows(draft: Draft) -> list[str]:
    return list(map(printable, draft.reading.rows))
