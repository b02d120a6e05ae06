import os
import sys
from pathlib import Path
from typing import Any

import click

from ..models.answers import RANKED
from ..streams import OptionError
from ..streams.changes import MAX_SETTLE
from ..streams.outlets import outlets
from ..streams.running import Run, can_stream, check_recording
from ..streams.saving import SAVE_SECONDS, Saver
from ..streams.sources.interrupts import Interrupts
from ..streams.sources.opening import DEFAULT_BAUD
from ..streams.teaching.typed import typed_lines
from . import console
from .enough import Enough
from .ink_input import for_input
from .opening import open_feed, open_model
from .options import (
    MODEL_FILE,
    baud_option,
    broker_url,
    column_list,
    learning_options,
    min_confidence_option,
)
from .pad_options import pad_options
from .pages import live_page, page_options
from .printing import print_answers
from .rescue import Rescue
from .run_input import is_live_sound, keyboard_beside, open_input
from .status import Status
from .summary import pass_summary


@click.command("run")
@click.argument("source", default="-")
@click.option(
    "--model", "path", type=MODEL_FILE, help="Load this file if it exists, and save to it."
)
@learning_options
@click.option("--frozen", is_flag=True, help="Neither learn nor write the model.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines, with the ranking.")
@min_confidence_option("Print ? for an answer whose confidence is below P.")
@click.option("--explain", is_flag=True, help="Add a line on why each answer was given.")
@column_list("--keep", "Columns to copy to the output.")
@click.option("--changes", is_flag=True, help="Print only settled changes of label.")
@click.option(
    "--settle",
    metavar="N",
    type=click.IntRange(1, MAX_SETTLE),
    help="How many equal answers make a change. Implies --changes.",
)
@click.option("--record", type=MODEL_FILE, help="Add the rows or ink, with labels, to this file.")
@baud_option(f"The serial port's rate.  [default: {DEFAULT_BAUD}, or the pad's own]")
@click.option(
    "--publish",
    metavar="URL",
    callback=broker_url,
    help="Send each settled change to mqtt://HOST/TOPIC.",
)
@click.option("--metrics", metavar="[HOST:]PORT", help="Serve /metrics and /health here.")
@pad_options
@page_options
@click.option(
    "--save-every",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    default=SAVE_SECONDS,
    show_default=True,
    help="How often to save the model while it learns.",
)
def command(
    source: str, path: Path | None, frozen: bool, record: Path | None, **options: Any
) -> None:
    """Answer each row, then learn it if it has a label.

    SOURCE is standard input (the default, or -), a file, a serial device, a pyserial URL or
    mqtt://HOST/TOPIC. Each data row gets one line of label,confidence. The label is ? for no answer
    or a bad row.

    While a device or live WAV is read, type a label to teach it, an empty line to stop, or undo.

    \b
    Examples:
      pyart-stream run --label first --model letters.art < letters.csv
      pyart-stream run /dev/ttyUSB0 --baud 9600 --model poses.art --record poses.csv
      pyart-stream run /dev/ttyUSB0 --baud 9600 --model poses.art --frozen --changes
      pyart-stream run /dev/ttyUSB0 --model poses.art --page
      pyart-stream run mqtt://broker/fans/+ --model fans.art --publish mqtt://broker/pyart/fans
      arecord -f S16_LE -r 16000 | pyart-stream run --sound --model words.art
      pyart-stream run /dev/ttyUSB0 --pad wacom4 --model handwriting.art
    """
    if frozen and not path:
        raise OptionError("--frozen needs a trained model. Pass --model.")
    check_recording(record, source, path)
    with (
        open_model(path, not frozen, options) as model,
        Interrupts() as interrupts,
        live_page(path, options) as page,
    ):
        learn = not frozen and can_stream(model, console.say)
        opened = open_input(source, options)._replace(label=options["given_label"])
        is_device = opened.baud is not None
        # Anything but a device is waited for here, to see whether it holds ink.
        model, opened = for_input(model, interrupts.ending(opened), options)
        is_heard, opened = is_live_sound(model, opened, options) if learn else (False, opened)
        needs_label = model.supervised and not (is_device or page)
        feed = open_feed(model, options, keep=options["keep"], needs_label=needs_label)

        keyboard = 0 if is_device else keyboard_beside(opened) if is_heard else None
        as_json, on_screen = options["as_json"], sys.stdout.isatty()
        wants_lines = on_screen and (as_json or options["explain"])
        is_by_hand = is_device or page is not None
        has_status = is_by_hand and sys.stderr.isatty() and not (wants_lines or opened.ink)
        with (
            Run(
                feed,
                opened if has_status or on_screen else console.with_progress(opened),
                Saver(model, path, options["save_every"], console.say),
                learn=learn,
                ranks=RANKED if as_json else 0,
                settle=options["settle"] or (feed.settle if options["changes"] else None),
                min_confidence=options["min_confidence"],
                explain=options["explain"],
                in_detail=as_json,
                record=record,
                typed=typed_lines(keyboard) if keyboard is not None else None,
                page=page,
                report=console.say,
            ) as run,
            outlets(run, options["publish"], options["metrics"], console.say),
        ):
            run.watchers += [Status(run)] if has_status else []
            run.watchers += [Enough(run)] if opened.live and (opened.label or run.teacher) else []
            if run.teacher:
                run.watchers.append(Rescue(run.teacher, run.saver))
                if keyboard is not None and os.isatty(keyboard):
                    console.say("Type a label to teach it, an empty line to stop, or undo.")
            least = options["min_confidence"]
            print_answers(run, interrupts, as_json, least, has_status and on_screen)
        console.end_status()
        for line in pass_summary(run.tally, feed, run.saver.path if run.saver.has_saved else None):
            console.say(line)
