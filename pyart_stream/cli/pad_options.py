"""The options that `pad`, `write` and `run` share. They load no pad code, to start quickly."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..recognize.segmenter import PAUSE_SECONDS

DEFAULT_MODEL = "handwriting.art"
PROTOCOLS = ("wacom4", "isdv4", "summa", "text", "evdev")

_Command = TypeVar("_Command", bound=Callable[..., Any])


def protocol_options(command: _Command) -> _Command:
    protocol = click.option(
        "--pad",
        "protocol",
        type=click.Choice(PROTOCOLS, case_sensitive=False),
        help="SOURCE is a digitizing pad that speaks this protocol.",
    )
    contact = click.option(
        "--contact",
        metavar="PRESSURE",
        type=float,
        help="The pad's pen writes above this pressure, whatever its tip switch says.",
    )
    return protocol(contact(command))


def pause_option(meaning: str, default: float) -> Callable[[_Command], _Command]:
    return click.option(
        "--pause",
        metavar="SECONDS",
        type=click.FloatRange(min=0, min_open=True),
        default=default,
        show_default=True,
        help=meaning,
    )


def pad_options(command: _Command) -> _Command:
    pause = pause_option("How long the pen is up before a character ends.", PAUSE_SECONDS)
    pause_only = click.option(
        "--pause-only",
        is_flag=True,
        help="Moving on ends no character. For symbols with wide gaps.",
    )
    return protocol_options(pause(pause_only(command)))


def word_options(command: _Command) -> _Command:
    language = click.option(
        "--language",
        metavar="CODE",
        default="en",
        show_default=True,
        help="Prefer the words of this language, such as de or fr; none for no word list.",
    )
    digits = click.option("--digits", is_flag=True, help="Read only digits and . , - + / :")
    return language(digits(command))


def reading_options(command: _Command) -> _Command:
    empty = click.option(
        "--empty", is_flag=True, help="A new model knows nothing, rather than the alphabet."
    )
    return word_options(empty(command))
