"""The options of the commands that serve a page, and how its address is shown."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import click

from ..streams import InputError, OptionError
from ..web import LOOPBACK
from . import console
from .options import Options

if TYPE_CHECKING:
    from ..web.live.page import LivePage
    from ..web.live.session import Simulator

_Command = TypeVar("_Command", bound=Callable[..., Any])
_THIS_MACHINE = (LOOPBACK, "localhost", "::1")


def address_options(command: _Command) -> _Command:
    host = click.option(
        "--host",
        metavar="ADDRESS",
        default=LOOPBACK,
        show_default=True,
        help="Where the page listens. Other machines can reach 0.0.0.0.",
    )
    port = click.option(
        "--port",
        metavar="N",
        type=click.IntRange(0, 65535),
        help="The page's port.  [default: the same as last time]",
    )
    return host(port(command))


def page_options(command: _Command) -> _Command:
    page = click.option("--page", is_flag=True, help="Serve a page to watch and teach it on.")
    return page(address_options(command))


def wants_page(options: Options) -> bool:
    if not options["page"] and (options["host"] != LOOPBACK or options["port"] is not None):
        raise OptionError("--host and --port are the page's, and need --page.")
    return bool(options["page"])


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"The page needs {error.name}. In the project's folder, run: pip install '.[{extra}]'"
        ) from error


@contextmanager
def live_page(
    path: Path | None, options: Options, simulator: "Simulator | None" = None
) -> "Iterator[LivePage | None]":
    """The page, if the options ask for one."""
    if not wants_page(options):
        yield None
        return
    with needing_extra("page"):
        from ..web.live.page import LivePage
    host, port = options["host"], options["port"]
    with LivePage(path, host, port, report=console.say, simulator=simulator) as page:
        console.say(f"Open {page.url} to watch and teach it.")
        help_a_phone(page.url)
        yield page


def help_a_phone(url: str) -> None:
    if urlsplit(url).hostname in _THIS_MACHINE:
        console.say("Only this machine can open it. For a phone, add --host 0.0.0.0.")
    elif sys.stderr.isatty():
        with needing_extra("page"):
            import segno
        segno.make_qr(url).terminal(sys.stderr, compact=True)
