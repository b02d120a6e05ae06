"""The handwriting half of the demo."""

import os
import shlex
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np

from ..models import ModelFileError, ModelLock
from ..models.table import Floats
from ..recognize import Recognizer, TextReader, alphabet
from ..recognize.synthetic import write_line
from ..streams.messages import printable
from ..streams.text.typist import pad_strokes
from . import console
from .pad_options import DEFAULT_MODEL

SENTENCE = "Meet me at 10, by the bridge."
HAND = 3
COLUMNS = 76
_BRAILLE = 0x2800
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # of one character, by row and column


def show_writing(path: Path) -> None:
    click.secho("\nA synthetic writer prints a sentence on a virtual pad.", bold=True)
    strokes = _through_a_pad(write_line(SENTENCE, HAND))
    click.echo(_picture(strokes))
    reader = TextReader(alphabet(), "en" if find_spec("spellchecker") else None)
    draft, count = reader.start(), len(strokes)
    for number, stroke in enumerate(strokes, 1):
        text = draft.add(stroke).text
        if number % (count // 5) == count % (count // 5):
            click.echo(f"  after stroke {number:>2}:  {click.style(text, bold=number == count)}")
    click.echo(f"\n{printable(_leave(reader.pen, path))}")


def _through_a_pad(strokes: list[Floats]) -> list[Floats]:
    if not hasattr(os, "openpty"):
        return strokes
    from ..streams.pads.virtual import LINE_SIZE, VirtualPad

    with VirtualPad("wacom4") as pad:
        events = pad.play([strokes], click.echo, LINE_SIZE)
        return [stroke for stroke in pad_strokes(events) if stroke is not None]


def _picture(strokes: Sequence[Floats]) -> str:
    """In the dots of Braille characters."""
    steps = np.linspace(0, 1, 8)[:, None, None]
    points = np.vstack(
        [*strokes, *(y for x in strokes for y in x[:-1] + steps * np.diff(x, axis=0))]
    )
    points -= points.min(axis=0)
    x, y = np.rint(points * (2 * COLUMNS - 1) / points[:, 0].max()).astype(int).T
    cells = np.full((y.max() // 4 + 1, COLUMNS), _BRAILLE)
    np.bitwise_or.at(cells, (y // 4, x // 2), _DOTS[y % 4, x % 2])
    return "\n".join("  " + "".join(map(chr, row)) for row in cells)


def _leave(recognizer: Recognizer, path: Path) -> str:
    """Save the model, but never over another file. Returns what to do next."""
    option = "" if path == Path(DEFAULT_MODEL) else f" --model {shlex.quote(str(path))}"
    invitation = f"Now write a line of your own:  pyart-stream pad{option}"
    try:
        with ModelLock(path):
            if os.path.lexists(path):
                return f"{path} exists, and was left as it is. {invitation}"
            recognizer.save(path)
    except (OSError, ModelFileError) as error:
        return f"The model was not saved. {console.explain(error)}"
    return f"Saved the alphabet as {path}. {invitation}"
