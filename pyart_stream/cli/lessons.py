import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from ..models import Learner, ModelLock
from ..models.names import normalized
from ..recognize import load
from ..streams import InputError, OptionError
from ..streams.ink import json_line
from ..streams.learning import labels_by_text
from ..streams.messages import counted, printable, quoted
from ..streams.output import csv_cell
from ..streams.teaching.examples import Examples
from ..streams.teaching.lesson import Lesson
from ..streams.teaching.lessons import Lessons
from . import console
from .options import MODEL_FILE
from .tables import print_table


@click.command("lessons")
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.option("--show", metavar="N", type=int, help="Print the examples of lesson N.")
@click.option(
    "--relabel", metavar="N LABEL", type=(int, str), multiple=True, help="Give N another label."
)
@click.option("--remove", metavar="N", type=int, multiple=True, help="Delete lesson N.")
def command(
    path: Path,
    show: int | None,
    relabel: tuple[tuple[int, str], ...],
    remove: tuple[int, ...],
) -> None:
    """List the lessons that were taught by hand, or mend them.

    The model is then as if it had been taught so.

    \b
    Example:
      pyart-stream lessons walk.art
    """
    is_mending = bool(relabel or remove)
    with ModelLock(path) if is_mending else nullcontext():
        model = load(path)
        if not (isinstance(model, Learner) and model.supervised):
            raise InputError(f"{path} is not a classifier, so it has no lessons.")
        lessons = Lessons(model, path, console.say)
        for number, text in relabel:
            if not (text := normalized(text).strip()) or printable(text) != text:
                raise OptionError(f"{quoted(text)} is not a label. Nothing was changed.")
            lessons.relabel(number, labels_by_text(model).get(text, text))
        lessons.remove(*remove)
        if is_mending and lessons.is_unsaved:
            lessons.save()
    if show is not None:
        _print_examples(lessons[show])
    elif left := [_described(lesson) for lesson in lessons if not lesson.removed]:
        print_table([("lesson", "taught", "label", "what"), *left], left=4)
    else:
        click.echo(f"{path} has no lessons that can be mended.")


def _described(lesson: Lesson) -> tuple[object, ...]:
    what = {
        "example": "1 example",
        "rows": counted(lesson.count, "example"),
        "labelled rows": f"{lesson.count:,} with labels of their own",
    }[lesson.kind]
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(lesson.time))
    label = "" if lesson.label is None else lesson.label
    return lesson.number, when, label, what


def _print_examples(lesson: Lesson) -> None:
    """Ink as JSON lines, and anything else as a table of features."""
    if not lesson.parts:
        raise InputError(f"No examples of lesson {lesson.number} were kept.")
    blocks = lesson.examples
    for _, (codes, labels), ink in blocks:
        for character, code in zip(ink, codes, strict=False):
            click.echo(json_line(replace(character, label=labels[code])), nl=False)
    if not blocks[0].ink:
        first = blocks[0].features
        names = first.names or [f"x{n + 1}" for n in range(first.values.shape[-1])]
        for cells in [[*names, "label"], *(row for block in blocks for row in _cells(block))]:
            click.echo(",".join(map(csv_cell, cells)))


def _cells(examples: Examples) -> list[list[object]]:
    table, (codes, labels), _ = examples
    values = table.values[:, 0] if table.values.ndim == 3 else table.values

    def cell(column: int, value: float) -> object:
        if np.isnan(value):
            return ""
        return table.text[column][int(value)] if column in table.text else value

    rows = zip(values.tolist(), codes, strict=True)
    return [[*map(cell, range(len(row)), row), labels[code]] for row, code in rows]
