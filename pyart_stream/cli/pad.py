import itertools
import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from ..models import ModelLock
from ..recognize import Ink, Recognizer, Segmenter, load
from ..recognize.ink import InkFrontEnd
from ..streams import InputError, OptionError
from ..streams.pads import PadEvent, open_pad
from ..web.access import LOOPBACK, Access
from ..web.notebook import Notebook
from . import console
from .opening import is_unused
from .options import MODEL_FILE
from .pad_options import DEFAULT_MODEL, pad_options

DEFAULT_PORT = 8765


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
@click.option("--baud", metavar="RATE", type=click.IntRange(min=1), help="The serial pad's rate.")
@click.option(
    "--host",
    metavar="ADDRESS",
    default=LOOPBACK,
    show_default=True,
    help="Listen here. Other machines can reach 0.0.0.0.",
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    help=f"The page's port.  [default: {DEFAULT_PORT}, or else any free one]",
)
def command(
    source: str | None,
    path: Path,
    protocol: str | None,
    contact: float | None,
    pause: float,
    pause_only: bool,
    baud: int | None,
    host: str,
    port: int | None,
) -> None:
    """Serve a page to write on, which learns from your corrections.

    SOURCE is a pad whose ink also appears on the page: a serial port, or a tablet's event device.

    \b
    Examples:
      pyart-stream pad --model my-hand.art
      pyart-stream pad /dev/ttyUSB0 --pad wacom4 --host 0.0.0.0
    """
    try:
        from ..web.server import PadServer
    except ModuleNotFoundError as error:
        raise InputError(
            f"The page needs {error.name}. In the project's folder, run: pip install '.[pad]'"
        ) from error
    if source and not protocol:
        if not source.startswith("/dev/input/"):
            raise OptionError(f"Pass --pad to say what {source} speaks, such as --pad wacom4.")
        protocol = "evdev"
    access = Access(host)
    with ModelLock(path), _listen(host, port) as listener:
        notebook = Notebook(_recognizer(path), path)
        new_segmenter = partial(Segmenter, pause, moving_on=not pause_only)
        server = PadServer(notebook, access, new_segmenter, console.say)
        events: Iterator[PadEvent] = iter(())
        if protocol:
            events = iter(
                open_pad(source or "-", protocol, baud=baud, contact=contact, report=server.report)
            )
            events = itertools.chain([next(events)], events)  # a missing pad is an error now
        url = access.url(listener.getsockname()[1])
        server.run(listener, events, lambda: click.echo(f"Open {url} to write. Ctrl-C stops."))
        notebook.save()  # raises if it still cannot be done


def _recognizer(path: Path) -> Recognizer:
    if is_unused(path):
        console.say(f"{path} is a new model. It is saved each time you teach it.")
        return Recognizer(Ink())
    model = load(path)
    if not (isinstance(model, Recognizer) and isinstance(model.front_end, InkFrontEnd)):
        raise InputError(f"{path} is not a model of handwriting. Pass another --model.")
    return model


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise InputError(f"Cannot listen: {error.strerror}. Check --host and --port.") from error
