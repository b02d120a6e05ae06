from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ..models import Learner
from ..recognize.segmenter import PAUSE_SECONDS, Segmenter
from ..streams import OptionError, Source, open_source
from ..streams.learning import Feed
from ..streams.saving import SAVE_SECONDS, Saver
from ..streams.sources.interrupts import Interrupts
from ..streams.sources.opening import DEFAULT_BAUD
from ..streams.table.record import Recorder
from . import console
from .ink_input import for_input
from .live import Output, Run
from .opening import open_feed, open_model
from .options import MODEL_FILE, Options, column_list, learning_options
from .pad_options import pad_options
from .summary import pass_summary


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
    help="Print ? for an answer whose confidence is below P.",
)
@click.option("--explain", is_flag=True, help="Add the rules or cues behind each answer.")
@column_list("--keep", "Columns to copy to the output.")
@click.option("--changes", is_flag=True, help="Print only settled changes of label.")
@click.option(
    "--settle",
    metavar="N",
    type=click.IntRange(1, 10_000),
    help="How many equal answers make a change. Implies --changes.",
)
@click.option("--record", type=MODEL_FILE, help="Add the rows or ink, with labels, to this file.")
@click.option(
    "--baud",
    metavar="RATE",
    type=click.IntRange(min=1),
    help=f"The serial port's rate.  [default: {DEFAULT_BAUD}, or the pad's own]",
)
@pad_options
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

    SOURCE is standard input (the default, or -), a file, a serial device or a pyserial URL. Each
    data row gets one line of label,confidence. The label is ? for no answer or a bad row.

    While a device is read, type a label to teach it, an empty line to stop, or undo.

    \b
    Examples:
      pyart-stream run --label first --model letters.art < letters.csv
      pyart-stream run /dev/ttyUSB0 --baud 9600 --model poses.art --record poses.csv
      pyart-stream run /dev/ttyUSB0 --baud 9600 --model poses.art --frozen --changes
      pyart-stream run /dev/ttyUSB0 --pad wacom4 --model handwriting.art
    """
    if frozen and not path:
        raise OptionError("--frozen needs a trained model. Pass --model.")
    if record and _is_same_file(record, source, path):
        raise OptionError("--record needs a file of its own, apart from the source and the model.")
    with ExitStack() as stack:
        model = stack.enter_context(open_model(path, not frozen, options))
        learn = not frozen and _can_stream(model)
        interrupts = stack.enter_context(Interrupts())
        opened = _open(source, options)
        # Anything but a device is waited for here, to see whether it holds ink.
        model, opened = for_input(
            model, opened if opened.baud else interrupts.ending(opened), options
        )
        by_hand = {"needs_label": False} if opened.baud else {}
        feed = open_feed(
            model, options, keep=options["keep"], keep_left_out=bool(record), **by_hand
        )
        settle = options["settle"] or (feed.settle if options["changes"] else None)
        output = Output(options["as_json"], options["min_confidence"], settle, options["explain"])

        recorder = stack.enter_context(_recorder(record, feed)) if record else None
        with Saver(model, path, options["save_every"], console.say) as saver:
            run = Run(feed, output, saver, interrupts, recorder)
            run.read(opened._replace(label=options["given_label"]), learn)
        console.end_status()
        for line in pass_summary(run.tally, feed, saver.path if saver.has_saved else None):
            console.say(line)


def _open(name: str, options: Options) -> Source:
    protocol, baud, contact = options["protocol"], options["baud"], options["contact"]
    pause, pause_only = options["pause"], options["pause_only"]
    if not protocol:
        if contact is not None or pause != PAUSE_SECONDS or pause_only:
            raise OptionError("--contact, --pause and --pause-only need --pad.")
        return open_source(name, baud=baud or DEFAULT_BAUD, report=console.say)
    from ..streams.pads import open_pad
    from ..streams.pads.writing import ink_source

    is_device = protocol == "evdev" or open_source(name).baud is not None
    events = open_pad(name, protocol, baud=baud, contact=contact, report=console.say)
    return ink_source(events, Segmenter(pause, moving_on=not pause_only), is_device)


def _recorder(path: Path, feed: Feed) -> Recorder:
    from ..streams.ink.feed import InkFeed
    from ..streams.ink.record import InkRecorder

    return InkRecorder(path, feed) if isinstance(feed, InkFeed) else Recorder(path)


def _can_stream(model: Learner) -> bool:
    if not model.one_pass and model.columns_ is None:
        raise OptionError(
            f"The {model.algorithm} learner needs all its rows at once. "
            "Teach it with 'pyart-stream train', then pass --model."
        )
    if not model.one_pass:
        console.say(f"The {model.algorithm} learner cannot learn from a stream: it is frozen.")
    return model.one_pass


def _is_same_file(record: Path, source: str, model: Path | None) -> bool:
    others = [Path("/dev/stdin" if source == "-" else source), *([model] if model else [])]
    return record.resolve() in [other.resolve() for other in others]
