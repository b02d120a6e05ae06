"""Synthetic tables, written in each of the forms that the text reader takes."""

import json
from collections.abc import Callable
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

_WORDS = np.array(["red", "green", "blue", "grey", "black", "white", "amber", "teal"])
_DISTINCT_VALUES = 200_000  # a longer table repeats its rows


class Table(NamedTuple):
    """Normal clouds, one for each class, with the label last."""

    rows: int
    features: int = 16
    classes: int = 10
    form: str = "CSV"

    def __str__(self) -> str:
        return f"{self.form}, {self.rows:,} × {self.features}, {self.classes:,} classes"  # noqa: RUF001

    @property
    def names(self) -> list[str]:
        return [*(f"x{number}" for number in range(self.features)), "label"]

    def cells(self) -> list[list[str]]:
        rng = np.random.default_rng(0)
        labels = rng.integers(self.classes, size=min(self.rows, _DISTINCT_VALUES // self.features))
        centres = rng.normal(size=(self.classes, self.features)) * 4 / self.features**0.25
        values = centres[labels] + rng.normal(size=(len(labels), self.features))
        if self.form == "words":
            rows = _WORDS[values.astype(int) % len(_WORDS)].tolist()
        else:
            spell = repr if self.form == "17 digits" else "{:.3f}".format
            rows = [list(map(spell, row)) for row in values.tolist()]
        return [[*row, f"c{label}"] for row, label in zip(rows, labels, strict=True)]

    def text(self) -> str:
        names, write = self.names, _WRITERS.get(self.form, lambda cells, _: ",".join(cells))
        header = "" if self.form in ("JSON", "plotter") else write(names, names) + "\n"
        return header + repeated([write(cells, names) for cells in self.cells()], self.rows)


def repeated(lines: list[str], count: int) -> str:
    return "\n".join(islice(cycle(lines), count)) + "\n"


def _as_json(cells: list[str], names: list[str]) -> str:
    return json.dumps(dict(zip(names, [*map(float, cells[:-1]), cells[-1]], strict=True)))


_WRITERS: dict[str, Callable[[list[str], list[str]], str]] = {
    "quoted": lambda cells, _: '"' + '","'.join(cells) + '"',
    "decimal commas": lambda cells, _: ";".join(cells).replace(".", ","),
    "plotter": lambda cells, names: ",".join(map("{}:{}".format, names, cells)),
    "JSON": _as_json,
}
