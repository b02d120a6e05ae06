import sys
from pathlib import Path
from typing import Any

import click

from ..streams import OptionError, open_source
from ..streams.interrupts import Interrupted, Interrupts
from ..streams.learning import Feed
from ..streams.output import csv_lines, json_lines
from ..streams.saving import SAVE_SECONDS, Saver
from ..streams.score import Tally
from ..streams.sources import DEFAULT_BAUD
from . import console
from .options import MODEL_FILE, learning_options, open_model
from .summary import pass_summary

JSON_RANKS = 5


@click.command("run")
@click.argument("source", default="-")
@click.option(
    "--model", "path", type=MODEL_FILE, help="Load this file if it exists, and save to it."
)
@learning_options
@click.option("--frozen", is_flag=True, help="Neither learn nor write the model.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines, with the ranking.")
@click.option(
    "--min-confidence",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Print ? for an answer whose confidence is below P.",
)
@click.option(
    "--baud",
    metavar="RATE",
    type=click.IntRange(min=1),
    default=DEFAULT_BAUD,
    show_default=True,
    help="The serial port's rate.",
)
@click.option(
    "--save-every",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    default=SAVE_SECONDS,
    show_default=True,
    help="How often to save the model while it learns.",
)
def command(
    source: str,
    path: Path | None,
    label: str | None,
    categorical: list[str],
    frozen: bool,
    as_json: bool,
    min_confidence: float,
    baud: int,
    save_every: float,
    **model_options: Any,
) -> None:
    """Answer each row, then learn it if it has a label.

    SOURCE is standard input (the default, or -), a file, a serial device or a pyserial URL. Each
    data row gets one line of label,confidence. The label is ? for no answer or a bad row.

    \b
    Examples:
      pyart-stream run --label first --model letters.art < letters.csv
      pyart-stream run /dev/ttyUSB0 --baud 9600 --label last --model live.art
    """
    if frozen and not path:
        raise OptionError("--frozen needs a trained model. Pass --model.")
    lines = json_lines if as_json else csv_lines
    with open_model(path, not frozen, **model_options) as model, Interrupts() as interrupts:
        if not model.one_pass and model.columns_ is None:
            raise OptionError(
                f"The {model.algorithm} learner needs all its rows at once. "
                "Teach it with 'pyart-stream train', then pass --model."
            )
        if not model.one_pass and not frozen:
            console.say(f"The {model.algorithm} learner cannot learn from a stream: it is frozen.")
        learn = model.one_pass and not frozen
        feed, tally = Feed(model, label, categorical, console.say), Tally()
        opened = interrupts.ending(open_source(source, baud=baud, report=console.say))
        rows = feed.read(opened if sys.stdout.isatty() else console.with_progress(opened))

        with Saver(model, path, save_every, console.say) as saver:
            ranks = JSON_RANKS if as_json else 0
            for block in feed.answer(rows, learn=learn, ranks=ranks, on_pause=saver.save_if_due):
                tally.add(block)
                try:
                    interrupts.wait(_write, lines(block, min_confidence), grace=True)
                except Interrupted:  # whoever reads the answers has stalled
                    console.silence(sys.stdout)
                saver.save_if_due()
        for line in pass_summary(tally, feed, path if saver.has_saved else None):
            console.say(line)


def _write(text: str) -> None:
    rest = memoryview(text.encode())
    while rest:  # under python -u a write may be partial
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()
