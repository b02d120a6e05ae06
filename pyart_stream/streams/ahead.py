"""Reads a long table's next block while the model learns the last."""

import os
import select
from collections.abc import Iterator
from typing import NamedTuple

from .._core.meanwhile import chore
from .sources.opening import Source
from .table.layout import Layout, Schema
from .table.reader import RowReader
from .table.rows import Rows

_LONG_BLOCK = 1 << 15  # values, whose reading repays a thread


class Block(NamedTuple):
    """Rows, and what their reader knew when it gave them."""

    rows: Rows
    layout: Layout | None
    schema: Schema | None


def for_reading_ahead(source: Source) -> Source:
    """For a program whose signal handlers and reports leave the model alone, since they may then
    run while it learns. A pipe is read only if that will not hold up the answers."""
    if not source.live:
        return source._replace(is_ready=lambda: True)
    if source.name == "stdin" and os.name == "posix":
        return source._replace(is_ready=lambda: bool(select.select([0], [], [], 0)[0]))
    return source


def read_ahead(reader: RowReader) -> Iterator[Block]:
    """The reader's blocks and errors, in their order."""
    blocks = (Block(rows, reader.layout, reader.request.schema) for rows in reader)
    early: list[Block | Exception | None] = []
    is_ready = reader.source.is_ready

    def read_early() -> None:
        try:
            if is_ready and is_ready():
                early.append(next(blocks, None))
        except Exception as error:
            early.append(error)

    while block := early.pop() if early else next(blocks, None):
        if isinstance(block, Exception):
            raise block
        if block.rows.features.values.size < _LONG_BLOCK or not is_ready or reader.may_start_over:
            yield block
            continue
        chore.set(read_early)
        try:
            yield block
        finally:
            chore.set(None)
