import re
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from ..streams import InputError, OptionError, open_source
from ..streams.pads import open_pad
from ..streams.sources.interrupts import Interrupts
from ..streams.text import BACKSPACE, Keyboard, file_text, pad_text
from ..streams.text.typist import PAUSE_SECONDS
from . import console
from .handwriting import open_pen, open_reader, protocol_of, saved_words
from .options import MODEL_FILE, baud_option
from .pad_options import DEFAULT_MODEL, pause_option, protocol_options, word_options


@click.command("write")
@click.argument("source", default="-")
@click.option(
    "--model",
    "path",
    type=MODEL_FILE,
    help=f"Read with this model.  [default: {DEFAULT_MODEL} if it exists, or else the alphabet]",
)
@click.option("--type", "typing", is_flag=True, help="Type into the focused program, under X.")
@word_options
@protocol_options
@baud_option("The serial pad's rate.")
@pause_option("How long the pen is up before its text is given out.", PAUSE_SECONDS)
def command(
    source: str,
    path: Path | None,
    typing: bool,
    language: str,
    digits: bool,
    protocol: str | None,
    contact: float | None,
    baud: int | None,
    pause: float,
) -> None:
    """Turn handwritten print into text. Joined-up writing is not read.

    SOURCE is a pad, or a file of ink. On a pad, a long stroke to the left is backspace, one to the
    right is a space, and down and then left is a new line.

    \b
    Examples:
      pyart-stream write note.inkml
      pyart-stream write /dev/ttyUSB0 --pad wacom4
    """
    if path and not path.exists():
        raise InputError(f"There is no model {path}. Leave --model out to use the alphabet.")
    path = path or Path(DEFAULT_MODEL)
    if not (pen := open_pen(path)).n_categories_:
        raise InputError(f"{path} has learned nothing. Teach it with: pyart-stream pad")
    reader = open_reader(pen, language, digits, saved_words(path))
    keyboard = Keyboard() if typing else None
    opened = None if protocol or source.startswith("/dev/input/") else open_source(source)
    texts: Iterable[str]
    with Interrupts() as interrupts:
        if opened and opened.baud is None:
            if contact is not None or baud:
                raise OptionError("--contact and --baud need --pad.")
            rows = filter(None, interrupts.until_signal(file_text(opened, reader, console.say)))
            # A row of a file does not ask for Enter, which might send a message or run a command.
            texts = (" " * bool(n) + x if typing else x + "\n" for n, x in enumerate(rows))
        else:
            protocol = protocol_of(source, protocol)
            events = open_pad(source, protocol, baud=baud, contact=contact, report=console.say)
            texts = pad_text(interrupts.until_signal(events), reader, pause)
        if keyboard:
            for text in texts:
                keyboard.type(text)
        else:
            _print(texts)


def _print(texts: Iterable[str]) -> None:
    """Backspace rubs out on a terminal. Elsewhere it takes only what has not been written yet."""
    line = "\n"
    for text in texts:
        if sys.stdout.isatty():
            text = text.replace(BACKSPACE, "\b \b")
        elif BACKSPACE in (text := re.sub(f".{BACKSPACE}", "", text)):
            console.say("Backspace came too late: the text has been written.")
            text = text.replace(BACKSPACE, "")
        console.write(text)
        line = text or line
    console.write("" if line.endswith("\n") else "\n")
