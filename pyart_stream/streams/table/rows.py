"""Blocks of rows as they leave the reader, and ways to cut and join them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...models.table import Coded, Label, Table

Mask = NDArray[np.bool_]
Names = NDArray[np.object_]  # each a text, or None


class Rows(NamedTuple):
    """`usable` has an entry for each data row; `features` and `labels` hold the usable ones."""

    features: Table
    labels: Coded
    usable: Mask
    suspect: bool = False  # one row, the first after a port opened: answered, but never learned
    fresh: bool = False  # what follows does not continue what came before
    cuts: tuple[int, ...] = ()  # the usable rows, counting from 0, that follow a blank line
    kept: Mapping[int, Coded] = MappingProxyType({})  # by column, the text in each data row
    repeated: bool = False  # they came before, in another layout, and have had their answers
    devices: Names | None = None  # of each data row, if the source has a key


PAUSE = Rows(Table(np.empty((0, 0))), Coded(np.empty(0, np.int32), ()), np.empty(0, np.bool_))
FRESH, CUT = PAUSE._replace(fresh=True), PAUSE._replace(cuts=(0,))


def mapped(coded: Coded, convert: Callable[[Any], Any], absent: Any, kind: type) -> NDArray[Any]:
    """Each code's value, converted. The work grows with the fewer of the codes and the values."""
    codes, values = coded
    if codes.size >= len(values):
        return np.array([*map(convert, values), absent], kind).take(codes)
    items = [convert(values[code]) if code >= 0 else absent for code in codes.ravel().tolist()]
    return np.array(items, kind).reshape(codes.shape)


def decoded(coded: Coded) -> Names:
    """Each code's value, or None."""
    return mapped(coded, lambda value: value, None, object)


def for_all(values: NDArray[Any], usable: Mask, absent: float) -> NDArray[Any]:
    """The values of the usable rows, spread over all the data rows."""
    if len(values) == len(usable):
        return values
    spread = np.full((len(usable), *values.shape[1:]), absent, values.dtype)
    spread[usable] = values
    return spread


def labelled(rows: Rows, label: Label, device: str | None = None) -> Rows:
    """The rows, all with this label. With a `device`, those of the others have none."""
    codes = np.zeros(len(rows.labels.codes), np.int32)
    if device is not None and rows.devices is not None:
        codes[rows.devices[rows.usable] != device] = -1
    return rows._replace(labels=Coded(codes, [label]))


def unlabelled(rows: Rows) -> Rows:
    return rows._replace(labels=Coded(np.full(len(rows.labels.codes), -1, np.int32), ()))


def selected(rows: Rows, which: Mask) -> Rows:
    """Those of a block's data rows, usable or not, that are in the mask."""
    usable = which[rows.usable]
    return Rows(
        rows.features._replace(values=rows.features.values[usable]),
        Coded(rows.labels.codes[usable], rows.labels.values),
        rows.usable[which],
        rows.suspect,
        kept={column: Coded(codes[which], texts) for column, (codes, texts) in rows.kept.items()},
        devices=None if rows.devices is None else rows.devices[which],
    )


def spoiled(rows: Rows, which: Mask) -> Rows:
    """The block, in which the data rows in the mask are now bad."""
    stays = ~which[rows.usable]
    before = np.concatenate([[0], np.cumsum(stays)])
    return rows._replace(
        features=rows.features._replace(values=rows.features.values[stays]),
        labels=Coded(rows.labels.codes[stays], rows.labels.values),
        usable=rows.usable & ~which,
        cuts=tuple(before[list(rows.cuts)].tolist()),
    )


def halves(rows: Rows) -> Iterator[Rows]:
    early = np.arange(len(rows.usable)) < len(rows.usable) // 2
    yield selected(rows, early)
    yield selected(rows, ~early)


def joined(blocks: Iterable[Rows]) -> Rows:
    """One block with all the rows. There must be at least one."""
    values, codes, usable = [], [], []
    words: dict[int, list[str]] = {}
    labels: list[Label] = []
    for rows in blocks:
        if len(rows.usable):
            names, part = rows.features.names, rows.features.values.copy()
            for column, found in rows.features.text.items():
                part[:, column] += len(words.setdefault(column, []))
                words[column] += found
            learnable = (rows.labels.codes >= 0) & (not rows.suspect)
            codes.append(np.where(learnable, rows.labels.codes + len(labels), -1))
            labels += rows.labels.values
            values.append(part)
            usable.append(rows.usable)
    features = Table(np.concatenate(values), names, words, frozenset(words))
    return Rows(features, Coded(np.concatenate(codes), labels), np.concatenate(usable))


def sample_of(table: Table, row: int) -> list[Any]:
    """One row as a model's `*_one` methods take it; of a front end's variants, the first."""
    values = table.values[row].reshape(-1, table.values.shape[-1])[0]
    return [
        table.text[column][int(value)] if column in table.text and value == value else value
        for column, value in enumerate(values.tolist())
    ]
