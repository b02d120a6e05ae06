"""Builds the model that `alphabet()` opens, the same each time: python -m scripts.build_alphabet

It learns from three open sets and the synthetic writer, and from nothing else.
"""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import RandomState

from pyart_stream import CapacityWarning, Character, Ink, Recognizer, StreamARTMAP
from pyart_stream._core import offline
from pyart_stream.models.table import Floats
from pyart_stream.recognize.loading import ALPHABET
from pyart_stream.recognize.proportions import proportions
from pyart_stream.recognize.styles import STYLES
from pyart_stream.recognize.synthetic import draw, slanted
from pyart_stream.streams.ink import read_ink
from tests.support.ink_data import INK, labels, pendigits, uji_writers

BOXES = 1900  # as many as fit a megabyte
ROOM = 4096  # the rest are for the user's lessons
LESSON_VARIANTS = 5
DRAWN_LETTERS, DRAWN_MARKS = 200, 60  # synthetic samples of each
COPIES = 5  # of each real letter
EVERY_NTH_DIGIT = 5

WARP, SLIP, HOOK = 0.12, 0.035, 0.07  # in sizes of the character
HOOKED, COARSE, LINED = 0.15, 0.2, 0.5  # shares of the samples
COARSE_STEPS = (8, 20)  # across a character, on a pad of low resolution


def roughened(strokes: Sequence[Floats], rng: RandomState) -> list[Floats]:
    """Bent out of shape, with strokes that miss each other, hooks, and now and then a stair."""
    points = np.vstack(strokes)
    sides = np.ptp(points, axis=0)
    centre, size = points.min(axis=0) + sides / 2, sides.max() or 1.0
    bend = rng.normal(0, 2 * WARP, (3, 2)) * (sides / size + 0.1)
    steps = rng.uniform(*COARSE_STEPS) if rng.rand() < COARSE else None
    rough = []
    for stroke in strokes:
        path = (stroke - centre) / size
        path = path + (path[:, [0, 1, 0]] * path[:, [0, 1, 1]]) @ bend + rng.normal(0, SLIP, 2)
        hooks = rng.normal(0, HOOK, (2, 2)) * (rng.rand(2, 1) < HOOKED) * (len(path) > 1)
        path = np.vstack([path[0] + hooks[0], path, path[-1] + hooks[1]])
        rough.append(np.round(path * steps) if steps else path)
    return rough


def on_lines(strokes: Sequence[Floats], label: str, rng: RandomState) -> Character:
    """The sets record no writing lines, so some samples get those that their label implies."""
    top, bottom, _, play = proportions(label)
    top, bottom = rng.normal([top, bottom], [play, 0.7 * play])
    down = np.vstack(strokes)[:, 1]
    if rng.rand() > LINED or top <= bottom:
        return Character(strokes, label)
    capital = np.ptp(down) / (top - bottom) or 1.0
    baseline = down.max() + bottom * capital
    return Character(strokes, label, (baseline - capital, baseline))


def samples(letters: Sequence[Character], rng: RandomState) -> Iterator[Character]:
    for label in STYLES:
        for style in range(DRAWN_LETTERS if label.isalnum() else DRAWN_MARKS):
            yield on_lines(roughened(draw(label, style, rng), rng), label, rng)
    for letter in letters:
        yield on_lines(letter.strokes, letter.label, rng)
        for _ in range(COPIES - 1):
            yield on_lines(roughened(slanted(letter.strokes, rng), rng), letter.label, rng)
    for digit in pendigits("tra")[::EVERY_NTH_DIGIT]:
        yield on_lines(slanted(digit.strokes, rng, 0.5), digit.label, rng)


def build() -> Recognizer:
    rng = RandomState(0)
    letters = [letter for writer in uji_writers() for letter in writer]
    lessons = list(samples([*letters, *read_ink(INK / "omniglot-latin.jsonl.xz")], rng))
    rng.shuffle(lessons)
    model = StreamARTMAP(max_categories=BOXES, **Ink.model_settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CapacityWarning)
        Recognizer(Ink(), model).fit(lessons, labels(lessons))
    model.resize(max_categories=ROOM)
    # With no record to its name, a box of the alphabet counts for no more than a new lesson's.
    offline.clear_records(model._state.network)
    pen = Recognizer(Ink(LESSON_VARIANTS), model)
    pen.notes["credits"] = ALPHABET.with_name("CREDITS.txt").read_text("utf-8")
    return pen


if __name__ == "__main__":
    ALPHABET.write_bytes(build().to_bytes())
    print(f"Wrote {ALPHABET}: {ALPHABET.stat().st_size:,} bytes.")
