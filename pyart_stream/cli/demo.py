import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..models import StreamARTMAP
from ..streams import InputError, Source
from ..streams.learning import Feed
from ..streams.output import NO_ANSWER
from ..streams.sources.simulated import HEADER, POSES, reading, simulated_board
from .demo_page import show_page
from .demo_writing import show_writing
from .options import MODEL_FILE
from .pad_options import DEFAULT_MODEL
from .pages import page_options, wants_page

ROWS_A_SECOND = 150


class Stage(NamedTuple):
    story: str
    poses: list[str]
    rows: int
    labelled: bool = True


*_FIRST_POSES, _NEW_POSE = POSES
STAGES = [
    Stage("It starts with nothing. Each row is answered, then learned.", _FIRST_POSES, 90),
    Stage(f"A new pose, '{_NEW_POSE}', is taught while it runs.", [_NEW_POSE], 30),
    Stage("The labels stop. It goes on answering, for all four poses.", list(POSES), 160, False),
]
SHOWN_ROWS = 5


@click.command("demo")
@click.option(
    "--model",
    "path",
    type=MODEL_FILE,
    default=DEFAULT_MODEL,
    show_default=True,
    help="Where to leave the model of handwriting, unless the file exists.",
)
@page_options
def command(path: Path, **options: Any) -> None:
    """Watch a model learn from a simulated sensor, and a sentence being read.

    With --page, watch and teach the simulated sensor in a browser instead.

    \b
    Examples:
      pyart-stream demo
      pyart-stream demo --page
    """
    if wants_page(options):
        show_page(options)
        return
    rng = random.Random(0)
    script = [
        [(pose, reading(pose, rng, stage.labelled)) for pose in _in_turn(stage)] for stage in STAGES
    ]
    lines = [HEADER, *(line for rows in script for _, line in rows)]
    model = StreamARTMAP()
    click.echo("A simulated board prints synthetic readings of gravity and light.")
    with simulated_board(lines, ROWS_A_SECOND, click.echo) as source:
        answers = _one_by_one(Feed(model, report=click.echo), source)
        for stage, rows in zip(STAGES, script, strict=True):
            _show(stage, rows, answers)
    click.echo(
        f"\nThe model has {len(model.classes_)} classes in {model.n_categories_} categories."
        "\nWith a board of your own:  pyart-stream run /dev/ttyUSB0 --label last --model my.art"
    )
    show_writing(path)


def _in_turn(stage: Stage) -> list[str]:
    return [stage.poses[row % len(stage.poses)] for row in range(stage.rows)]


def _one_by_one(feed: Feed, source: Source) -> Iterator[tuple[str, float]]:
    for block in feed.answer(feed.read(source)):
        codes, labels = block.answers.labels
        for code, confidence in zip(codes, block.answers.confidence, strict=True):
            yield labels[code] if code >= 0 else NO_ANSWER, confidence
    raise InputError("The simulated board fell silent before the demo was over.")


def _show(stage: Stage, rows: list[tuple[str, str]], answers: Iterator[tuple[str, float]]) -> None:
    right = 0
    for number, ((pose, line), (answer, confidence)) in enumerate(zip(rows, answers, strict=False)):
        if number == 0:
            click.secho(f"\n{stage.story}", bold=True)
        right += answer == pose
        if number < SHOWN_ROWS or number == len(rows) - 1:
            colour = "green" if answer == pose else "yellow"
            verdict = click.style(f"{answer:<12}", fg=colour)
            click.echo(f"  {line:<36} -> {verdict} {confidence:.2f}")
        elif number == SHOWN_ROWS:
            click.echo("  ...")
    click.echo(f"  {right} of {len(rows)} right")
