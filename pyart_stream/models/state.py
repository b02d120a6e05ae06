"""Everything that a model has learned, and the paths by which rows reach its engine."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._core.engine import Engine, EngineLike, Votes
from .._core.shortcut import shortcut
from .coding import Block, Coder
from .columns import MAX_WORDS, Columns
from .inputs import sample_as_table
from .labels import Labels
from .names import find_names
from .table import Coded, Floats, Table


class CapacityWarning(UserWarning):
    """A model, or one of its categorical columns, has run out of room."""


def check_categories(classes: int, engine: EngineLike) -> None:
    if classes > (most := engine.most_categories):
        cure = "raise max_categories or memory (resize in Python, --memory in a command)"
        if not engine.parts:
            cure = "pull the model from the board, resize it and push it"
        raise ValueError(
            f"That makes {classes:,} classes. Each needs a category, and this model has room for "
            f"{most:,}. Forget a class, or {cure}. Nothing was learned."
        )


class State:
    """`params` are those that the engine was built from, and `facts` say how training went."""

    __slots__ = (
        "_learn_in_c",
        "box_for_each_class",
        "coder",
        "engine",
        "facts",
        "known_full",
        "labels",
        "overflowed",
        "owner",
        "params",
        "places",
        "quick_learn",
        "quick_pack",
        "quick_predict",
        "quick_weigh",
    )

    def __init__(
        self,
        owner: str,
        params: Mapping[str, Any],
        columns: Columns,
        labels: Labels,
        engine: EngineLike,
        facts: dict[str, Any] | None = None,
        words_are_cells: bool = False,
    ) -> None:
        self.owner, self.params = owner, params
        self.labels, self.engine = labels, engine
        room = MAX_WORDS if words_are_cells else engine.max_values
        self.coder = coder = Coder(columns.copy(), room, words_are_cells, engine.is_blank)
        self.facts = {} if facts is None else facts
        self.box_for_each_class = False  # whether the learner needs that
        self.known_full = engine.is_full
        self.overflowed: set[int] = set()
        self.quick_predict, self.quick_pack, self._learn_in_c, self.quick_weigh, self.places = (
            shortcut(
                engine,
                columns.names or (),
                coder.codes,
                coder.lists_numbers,
                labels.ids,
                labels.values,
            )
        )
        self.route_lessons(quickly=True)

    @property
    def columns(self) -> Columns:
        return self.coder.columns

    def route_lessons(self, quickly: bool) -> None:
        """Whether a single sample may be learned in C, past the checks that Python makes."""
        self.quick_learn = self._learn_in_c if quickly else lambda *_: NotImplemented

    @property
    def network(self) -> Engine:
        """The engine, for what only a single network in this process can do."""
        if not isinstance(self.engine, Engine):
            raise AttributeError("Only a model of one network has that.")
        return self.engine

    def packed(self, x: Any, learning: bool = False) -> bytes:
        """Any sample, as the engine takes it. With `learning`, its new text is taken in."""
        if (row := self.quick_pack(x)) is not NotImplemented:
            return bytes(row)
        rows = self.encode(sample_as_table(x), np.ones(1, bool) if learning else None).rows
        if isinstance(x, dict) and (names := self.columns.names):  # its other keys are stamps
            keys = list(map(str, x))
            used = set(find_names(names, keys))
            self.places.update((key, None) for i, key in enumerate(keys) if i not in used)
        return rows.tobytes()

    def encode(self, table: Table, learned: Any = None, checked: bool = True) -> Block:
        """Takes in the new values of the `learned` rows."""
        before = self.columns
        block = self.coder.encode(table, self.owner, learned, checked)
        if self.columns is not before:
            for column in set(self.columns.nominal).difference(before.nominal):
                self.network.hold_words(column)
        return block

    def prepare(self, table: Table, y: Coded | None) -> Floats:
        """Check a block, and take in its new text. Once this returns, the block can be learned."""
        return (self.encode(table) if y is None else self.accept(table, y)).rows

    def check_room(self, y: Coded) -> None:
        """Raise ValueError unless the new classes among these can all be held."""
        engine, labels = self.engine, self.labels
        classes = labels.check_room(y, engine.max_classes)
        if self.box_for_each_class and classes > max(engine.capacity, len(labels.ids)):
            check_categories(classes, engine)

    def accept(self, table: Table, y: Coded) -> Block:
        """`prepare`, for `teach`."""
        self.check_room(y)
        return self.encode(table, y.codes >= 0)

    def teach(self, block: Block, y: Coded, ranks: int | None) -> Votes:
        """`run`, with the answers that the rows would get one at a time."""
        rows, debuts = block
        if ranks is None or not debuts:
            return self.run(rows, y, ranks)
        # A row with a new word goes in twice: to be asked with the old code, and to be taught.
        copies = np.ones(len(rows), np.intp)
        for debut in debuts:
            copies[debut.rows] = 2
        rows, codes, asked = (
            rows.repeat(copies, 0),
            y.codes.repeat(copies),
            copies.cumsum() - copies,
        )
        codes[asked[copies == 2]] = -1
        for debut in debuts:
            rows[asked[debut.rows], debut.column] = debut.codes
        return Votes(*(part[asked] for part in self.run(rows, Coded(codes, y.values), ranks)))

    def predict(self, table: Table, ranks: int) -> Votes:
        # The core meets an infinite value by itself, which saves a pass over the rows.
        rows = self.encode(table, checked=False).rows
        try:
            return self.run(rows, None, ranks)
        except ValueError:
            self.columns.check_finite(rows)
            raise

    def run(self, rows: Floats, y: Coded | None, ranks: int | None) -> Votes:
        """`Engine.run`, in calls short enough for Ctrl-C."""
        engine = self.engine
        step, parts = engine.rows_per_call(y is not None), []
        for start in range(0, max(len(rows), 1), step):
            span = slice(start, start + step)
            ids = None if y is None else self.labels.admit(Coded(y.codes[span], y.values))
            parts.append(engine.run(rows[span], ids, ranks))
            self.labels.catch_up(engine.count)
        if y is not None:
            self.warn_if_out_of_room(engine)
        return Votes(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]

    def warn_if_out_of_room(self, engine: EngineLike) -> None:
        column = engine.take_overflow()
        if column is not None and column not in self.overflowed:
            self.overflowed.add(column)
            warnings.warn(
                f"Column {self.columns.name(column)!r} has more than {self.engine.max_values} "
                "different values; the later ones count as missing. Raise max_values to keep them.",
                CapacityWarning,
                stacklevel=4,
            )
        if engine.is_full and not self.known_full:
            self.known_full = True
            warnings.warn(
                f"The model is full at {engine.capacity:,} categories. It goes on learning by "
                "replacing the least useful.",
                CapacityWarning,
                stacklevel=4,
            )
