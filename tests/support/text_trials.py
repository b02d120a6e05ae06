"""Trials of the alphabet and the reader on real print, which tests and benchmarks share."""

import copy
import json
import lzma
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

import pyart_stream as ps
from tests.support.ink_data import INK, Characters, labels, one_of_each, taught


class Line(NamedTuple):
    text: str
    writer: str
    is_prose: bool
    strokes: list[np.ndarray]
    owners: list[int]  # each stroke's character, with spaces not counted

    def characters(self) -> Iterator[ps.Character]:
        for number, label in enumerate(self.text.replace(" ", "")):
            pairs = zip(self.strokes, self.owners, strict=True)
            yield ps.Character([stroke for stroke, owner in pairs if owner == number], label)


@cache
def writers(tuning: bool = False) -> list[list[Line]]:
    """The lines of every second writer, by name. The first, third and so on were tuned on."""
    found: dict[str, list[Line]] = {}
    with lzma.open(INK / "unipen-lines.jsonl.xz") as file:
        for x in map(json.loads, file):
            text, strokes = " ".join(x["label"].split()), [np.array(s, float) for s in x["strokes"]]
            line = Line(text, x["writer"], x["prose"], strokes, x["characters"])
            found.setdefault(line.writer, []).append(line)
    return [found[name] for name in sorted(found)][not tuning :: 2]


def with_late_dots(line: Line) -> Line:
    """The dots and bars of i, j and t are put off until their word has been written."""
    letters = [(x, number) for number, word in enumerate(line.text.split()) for x in word]

    def turn(stroke: int) -> tuple[int, bool]:
        letter, word = letters[line.owners[stroke]]
        mates = [n for n, owner in enumerate(line.owners) if owner == line.owners[stroke]]
        stem = max(mates, key=lambda n: np.ptp(line.strokes[n][:, 1]))
        return word, letter in "ijt" and stroke != stem

    order = sorted(range(len(line.strokes)), key=turn)
    strokes, owners = ([each[n] for n in order] for each in (line.strokes, line.owners))
    return line._replace(strokes=strokes, owners=owners)


def edits(a: str, b: str) -> int:
    """The Levenshtein distance."""
    row = list(range(len(b) + 1))
    for n, x in enumerate(a, 1):
        above, row = row, [n]
        for m, y in enumerate(b):
            row.append(min(above[m] + (x != y), above[m + 1] + 1, row[m] + 1))
    return row[-1]


def readings(reader: ps.TextReader, lines: Iterable[Line]) -> list[tuple[str, str]]:
    """What was read, with a space between rows, and what was written."""
    return [(" ".join(reader.read(line.strokes).rows), line.text) for line in lines]


def error(pairs: Sequence[tuple[str, str]], fold: Callable[[str], str] = str) -> float:
    wrong = sum(edits(fold(read), fold(written)) for read, written in pairs)
    return wrong / sum(len(fold(written)) for _, written in pairs)


def among_their_kind(pen: ps.Recognizer, characters: Characters) -> float:
    """The accuracy once the pen has forgotten the classes that these characters lack."""
    pen = copy.deepcopy(pen)
    for label in set(pen.classes_.tolist()) - set(labels(characters)):
        pen.forget(label)
    return pen.score(characters, labels(characters))


def after_one_example(lines: Iterable[Line]) -> np.ndarray:
    """Right answers on one writer's later characters: by the alphabet, by that and by an empty
    model once they know the first of each, and how many there are."""
    pen = ps.alphabet()
    known = set(pen.classes_.tolist())
    firsts, rest = one_of_each(x for line in lines for x in line.characters() if x.label in known)
    before = np.sum(pen.predict(rest) == labels(rest)) if rest else 0
    for first in firsts:
        pen.learn_one(first, first.label)
    after = [np.sum(x.predict(rest) == labels(rest)) if rest else 0 for x in (pen, taught(firsts))]
    return np.array([before, *after, len(rest)])
