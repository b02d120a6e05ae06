import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from ..models import ModelLock
from ..streams.pads import PadEvent, open_pad
from ..streams.teaching.lessons import Lessons
from ..web.access import PAD_PORT, Access
from . import console
from .handwriting import open_pen, open_reader, protocol_of, saved_words, words_path
from .opening import is_unused
from .options import MODEL_FILE, baud_option
from .pad_options import DEFAULT_MODEL, pad_options, reading_options
from .pages import address_options, help_a_phone, needing_extra


@click.command("pad")
@click.argument("source", required=False)
@click.option(
    "--model",
    "path",
    type=MODEL_FILE,
    default=DEFAULT_MODEL,
    show_default=True,
    help="Load this file if it exists, and save each lesson to it.",
)
@pad_options
@reading_options
@baud_option("The serial pad's rate.")
@address_options
def command(
    source: str | None,
    path: Path,
    protocol: str | None,
    contact: float | None,
    pause: float,
    pause_only: bool,
    language: str,
    digits: bool,
    empty: bool,
    baud: int | None,
    host: str,
    port: int | None,
) -> None:
    """Serve a page to write a note on, which learns from your corrections.

    SOURCE is a pad whose ink also appears on the page: a serial port, or a tablet's event device.

    \b
    Examples:
      pyart-stream pad --model my-hand.art
      pyart-stream pad /dev/ttyUSB0 --pad wacom4 --host 0.0.0.0
    """
    with needing_extra("pad"):
        from ..web.attached import AttachedPad
        from ..web.hand import Habits
        from ..web.notebook import Notebook
        from ..web.server import Server
        from ..web.session import PadSession
    if source:
        protocol = protocol_of(source, protocol)
    access = Access(host)
    with ModelLock(path), access.listen(port, PAD_PORT, path, console.say) as listener:
        if is_unused(path):
            console.say(f"{path} is a new model. It is saved each time you teach it.")
        lessons = Lessons(pen := open_pen(path, empty), path, console.say)
        reader = open_reader(pen, language, digits, saved_words(path))
        notebook = Notebook(reader, lessons, path, words_path(path))
        habits = Habits(pause, pause_only)
        pad = AttachedPad(notebook, habits, console.say)
        server = Server("pad.html", access, partial(PadSession, notebook, habits, pad))
        events: Iterator[PadEvent] = iter(())
        if protocol:
            events = iter(
                open_pad(source or "-", protocol, baud=baud, contact=contact, report=pad.report)
            )
            events = itertools.chain([next(events)], events)  # a missing pad is an error now
        url = access.url(listener.getsockname()[1])

        def greet() -> None:
            click.echo(f"Open {url} to write. Ctrl-C stops.")
            help_a_phone(url)

        server.run(listener, greet, partial(pad.read, events, server.wake))
        notebook.save()  # raises if it still cannot be done
