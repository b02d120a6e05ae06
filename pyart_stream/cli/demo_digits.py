"""The handwriting half of the demo."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from ..models import ModelFileError, ModelLock
from ..recognize import Character, Ink, Recognizer, Segmenter
from ..streams.messages import printable
from ..streams.output import NO_ANSWER
from ..streams.pads.writer import STYLES, synthetic_digits
from ..streams.pads.writing import characters
from ..web.pictures import keep_picture
from . import console
from .pad_options import DEFAULT_MODEL

ROUNDS = 30
SHOWN_ROUNDS = 3


def show_digits(path: Path) -> None:
    click.secho("\nA synthetic writer teaches the digits, in many styles.", bold=True)
    digits = list(synthetic_digits(ROUNDS))
    recognizer, answers = Recognizer(Ink()), []
    for digit, ink in zip(digits, _through_a_pad(digits), strict=True):
        answers.append(recognizer.predict_one(ink))
        recognizer.learn_one(ink, digit.label)
    for digit in reversed(digits[: len(STYLES)]):
        keep_picture(recognizer, digit, digit.label)

    for turn in (*range(SHOWN_ROUNDS), ROUNDS - 1):
        pairs = zip(answers[turn * len(STYLES) :], STYLES, strict=False)
        read = [click.style(a or NO_ANSWER, fg="green" if a == b else "yellow") for a, b in pairs]
        click.echo(f"  round {turn + 1:>2}:  {' '.join(STYLES)}  ->  {' '.join(read)}")
    right = sum(answer == digit.label for answer, digit in zip(answers, digits, strict=True))
    click.echo(
        f"  {right / len(digits):.0%} of {len(digits)} digits were read before being taught.\n"
    )
    click.echo(printable(_leave(recognizer, path)))


def _through_a_pad(digits: Sequence[Character]) -> Iterator[Character]:
    if not hasattr(os, "openpty"):
        yield from digits
        return
    from ..streams.pads.virtual import VirtualPad

    with VirtualPad("wacom4") as pad:
        events = pad.play((digit.strokes for digit in digits), click.echo)
        yield from characters(events, Segmenter(moving_on=False))  # one character for each label


def _leave(recognizer: Recognizer, path: Path) -> str:
    """Save the model, but never over another file. Returns what to do next."""
    elsewhere = "To keep these digits:  pyart-stream demo --model digits.art"
    try:
        with ModelLock(path):
            if os.path.lexists(path):
                return f"{path} exists, and was left as it is. {elsewhere}"
            recognizer.save(path)
    except (OSError, ModelFileError) as error:
        return f"The model was not saved. {console.explain(error)}"
    option = "" if path == Path(DEFAULT_MODEL) else f" --model {shlex.quote(str(path))}"
    return f"Saved {path}. Now write a 3 of your own:  pyart-stream pad{option}"
