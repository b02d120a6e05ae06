"""The public sets of handwriting, and ways to draw lessons from them."""

import re
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from pyart_stream import Character, Ink, Recognizer, Segmenter
from pyart_stream.recognize.ink import InkFrontEnd
from pyart_stream.recognize.synthetic import draw
from pyart_stream.streams.ink import read_ink
from tests.support.data import FOLDER

INK = FOLDER / "ink"
DIGIT_WIDTH = 400  # of a box in pendigits

Characters = Sequence[Character]


@cache
def pendigits(part: str) -> list[Character]:
    """`tra` or `tes`. The file that they include is absent."""
    return list(read_ink(INK / f"pendigits-orig.{part}", report=lambda _: None))


@cache
def uji_writers() -> list[list[Character]]:
    return [list(read_ink(path)) for path in sorted((INK / "uji1").iterdir())]


@contextmanager
def unipen_release() -> Iterator[Path]:
    """The folder that holds data/ and include/, unpacked for a while."""
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(INK / "unipen_r01_v07.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        yield Path(folder, "unipen_r01_v07")


@cache
def gesture_people() -> list[list[Character]]:
    """The $1 gestures of each of the eleven people, at all three speeds."""
    files = {}
    with tarfile.open(INK / "dollar1.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".xml"):
                files[member.name] = ElementTree.parse(archive.extractfile(member)).getroot()
    people: dict[str, list[Character]] = {}
    for name, gesture in sorted(files.items()):
        stroke = np.array([(point.get("X"), point.get("Y")) for point in gesture], float)
        label = re.sub(r"\d+$", "", gesture.get("Name"))
        people.setdefault(name.split("/")[-3], []).append(Character([stroke], label))
    return list(people.values())


def synthetic_digits(rounds: int, seed: int = 0) -> Iterator[Character]:
    """0 to 9, `rounds` times over and nine units high, in each style by turns."""
    rng = np.random.RandomState(seed)
    for style in range(rounds):
        for digit in "0123456789":
            yield Character([x * 0.09 + (3, 0) for x in draw(digit, style, rng)], digit)


def one_of_each(characters: Iterable[Character]) -> tuple[list[Character], list[Character]]:
    """The first character of each class, and the rest."""
    firsts: dict[str, Character] = {}
    rest = [x for x in characters if firsts.setdefault(x.label, x) is not x]
    return list(firsts.values()), rest


def labels(characters: Characters) -> list[str]:
    return [character.label for character in characters]


def taught(characters: Characters, front_end: InkFrontEnd | None = None) -> Recognizer:
    return Recognizer(front_end or Ink()).fit(characters, labels(characters))


def is_kept_whole(character: Character) -> bool:
    segmenter, found = Segmenter(), []
    for stroke in character.strokes:
        for x, y in stroke.tolist():
            found += segmenter.feed(x, y, True, 0.0)
        found += segmenter.feed(0, 0, False, 0.0)
    return len(found + segmenter.flush()) == 1
