"""A lesson's examples: the rows just as the model got them, packed into bytes to be kept."""

import json
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...models.table import Coded, Label, Table, teachable
from ...recognize import Character

_VALUE, _CODE = np.dtype("<f8"), np.dtype("<i4")


class Examples(NamedTuple):
    """`ink` is what the rows were made from, if that was handwriting."""

    features: Table
    labels: Coded
    ink: Sequence[Character] = ()

    def learnable(self) -> "Examples":
        """Those that have a label and a value."""
        codes, labels = teachable(self.features, self.labels)
        kept = codes >= 0
        if kept.all():
            return self
        features = self.features._replace(values=self.features.values[kept])
        ink = [character for character, is_kept in zip(self.ink, kept, strict=False) if is_kept]
        return Examples(features, Coded(codes[kept], labels), ink)


def _form(table: Table) -> dict[str, Any]:
    return {
        "shape": table.values.shape[1:],
        "names": table.names,
        "text": sorted(table.text),
        "categorical": sorted(table.categorical),
        "may_lack_columns": table.may_lack_columns,
        "may_have_stamps": table.may_have_stamps,
    }


class Packer:
    """Joins blocks of one form, since a sensor's rows come one at a time.

    Packed, they are a line of JSON, then the values as doubles, then the labels' codes.
    """

    def __init__(self, first: Examples) -> None:
        self._form = _form(first.features)
        self._values, self._codes = bytearray(), array("i")
        self._words: dict[int, dict[str, int]] = {column: {} for column in self._form["text"]}
        self._labels: dict[Label, int] = {}
        self._ink: list[str] = []
        self.nbytes = 0

    def fits(self, examples: Examples) -> bool:
        return _form(examples.features) == self._form

    def add(self, examples: Examples) -> None:
        table, (codes, labels), ink = examples
        values = table.values.astype(_VALUE)
        for column, words in self._words.items():  # a reader's list also has other rows' words
            known = ~np.isnan(values[:, column])
            found = [table.text[column][int(code)] for code in values[known, column]]
            values[known, column] = [words.setdefault(word, len(words)) for word in found]
            self.nbytes += sum(map(len, found))
        self._values += values.tobytes()
        self._codes.extend(
            self._labels.setdefault(labels[code], len(self._labels)) for code in codes.tolist()
        )
        drawn = list(map(_drawn, ink))
        self._ink += drawn
        self.nbytes += values.nbytes + _CODE.itemsize * len(codes) + sum(map(len, drawn))

    def packed(self) -> bytes:
        words = [list(words) for words in self._words.values()]
        head = self._form | {"words": words, "labels": list(self._labels), "ink": self._ink}
        codes = np.array(self._codes, _CODE).tobytes()
        return b"".join([json.dumps(head).encode(), b"\n", self._values, codes])


def _drawn(character: Character) -> str:
    """As JSON text of its own, which need not be parsed to learn the rows again."""
    strokes = [[[float(x), float(y)] for x, y, *_ in stroke] for stroke in character.strokes]
    lines = None if character.lines is None else list(map(float, character.lines))
    return json.dumps([strokes, lines], separators=(",", ":"))


def unpacked(packed: bytes, with_ink: bool = False) -> Examples:
    line, _, body = packed.partition(b"\n")
    head = json.loads(line)
    width = int(np.prod(head["shape"]))
    count = len(body) // (width * _VALUE.itemsize + _CODE.itemsize)
    values = np.frombuffer(body, _VALUE, count * width)
    codes = np.frombuffer(body, _CODE, count, values.nbytes)
    table = Table(
        values.reshape(count, *head["shape"]).astype(np.float64),
        head["names"] and tuple(head["names"]),
        dict(zip(head["text"], head["words"], strict=True)),
        frozenset(head["categorical"]),
        head["may_lack_columns"],
        head["may_have_stamps"],
    )
    ink = [
        Character([np.reshape(stroke, (-1, 2)) for stroke in strokes], lines=lines and tuple(lines))
        for strokes, lines in map(json.loads, head["ink"] if with_ink else ())
    ]
    return Examples(table, Coded(codes.astype(np.intp), head["labels"]), ink)
