"""The options that several commands share."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from ..models.answers import confidence_for
from ..models.names import normalized
from ..streams.messages import printable, quoted
from . import front_ends
from .algorithms import ALGORITHMS

MODEL_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}
_FALSE_ALARMS = "pyart_stream.false_alarms"

Options = Mapping[str, Any]
_Command = TypeVar("_Command", bound=Callable[..., Any])


def parse_size(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) *([kmg]i?|)b?", text.lower())
    if not found:
        raise click.BadParameter(f"{quoted(text)} is not a size such as 5000, 64k or 2MiB.")
    return round(float(found[1]) * _UNITS[found[2]])


def _settings(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, text = map(str.strip, pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{quoted(pair)} is not NAME=VALUE.")
        try:
            value = ast.literal_eval(text.title() if text in ("true", "false", "none") else text)
        except (ValueError, SyntaxError, TypeError):
            value = text
        settings[name.replace("-", "_")] = value
    return settings


def _columns(_: click.Context, __: click.Parameter, lists: Sequence[str]) -> list[str]:
    return [column.strip() for given in lists for column in given.split(",")]


def _label(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and (text.strip() in ("", "?") or printable(text) != text):
        raise click.BadParameter(f"{quoted(text)} cannot be a label.")
    return text and normalized(text).strip()


def broker_url(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """Checked at once, and not only when the first rows have come."""
    if url is not None:
        from ..streams.mqtt.address import parse_url

        parse_url(url)
    return url


def column_list(name: str, meaning: str) -> Callable[[_Command], _Command]:
    return click.option(name, metavar="COLUMNS", multiple=True, callback=_columns, help=meaning)


def baud_option(meaning: str, default: int | None = None) -> Callable[[_Command], _Command]:
    rates = click.IntRange(min=1)
    return click.option(
        "--baud", metavar="RATE", type=rates, default=default, show_default=True, help=meaning
    )


def _false_alarms(context: click.Context, _: click.Parameter, text: str | None) -> None:
    try:
        share = text and float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        context.meta[_FALSE_ALARMS] = None if text is None else confidence_for(share or 0)
    except ValueError:
        raise click.BadParameter(f"{quoted(text)} is not a share from 0.05% to 20%.") from None


def min_confidence_option(
    meaning: str, default: float | None = None
) -> Callable[[_Command], _Command]:
    """With --false-alarms, which is another way to give it."""

    def either(context: click.Context, _: click.Parameter, given: float | None) -> float | None:
        asked = context.meta.get(_FALSE_ALARMS)
        if asked is not None and given != default:
            raise click.UsageError("Pass --min-confidence or --false-alarms, not both.")
        return given if asked is None else float(asked)

    confidence = click.option(
        "--min-confidence",
        metavar="P",
        type=click.FloatRange(0, 1),
        default=default,
        callback=either,
        help=meaning,
    )
    rate = click.option(
        "--false-alarms",
        metavar="SHARE",
        callback=_false_alarms,
        is_eager=True,
        expose_value=False,
        help="Set that confidence for this share of false alarms, as in 0.1%.",
    )
    return lambda command: confidence(rate(command))


label_from_option = click.option(
    "--label-from",
    type=click.Choice(["name", "folder"]),
    help="Label each file's rows by its name or its folder, less a number at the end.",
)

_LABELS: list[Callable[[Any], Any]] = [
    click.option(
        "--label",
        metavar="COLUMN",
        help="The label's column: a name, a number from 1, first, last or none.",
    ),
    click.option(
        "--as", "given_label", metavar="LABEL", callback=_label, help="Give every row this label."
    ),
]
_SHARED: list[Callable[[Any], Any]] = [
    *_LABELS,
    column_list("--columns", "The only features: names, numbers or ranges, with commas between."),
    column_list("--ignore", "Columns that are not features."),
    column_list("--categorical", "Columns whose numbers are codes and not amounts."),
    click.option(
        "--key",
        metavar="COLUMN",
        help="The column that names each row's device.",
    ),
    *front_ends.OPTIONS,
    click.option(
        "--algorithm",
        type=click.Choice(list(ALGORITHMS), case_sensitive=False),
        help="The learner.  [default: stream]",
    ),
    click.option(
        "--memory",
        metavar="BYTES",
        callback=parse_size,
        help="The model's size, as in 64k. It resizes a saved one.",
    ),
    click.option("--bits", type=click.Choice(["8", "16"]), help="Bits for each stored value."),
    click.option(
        "--set",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_settings,
        help="Any other parameter of the learner. May be repeated.",
    ),
]


def learning_options(command: _Command) -> _Command:
    """Adds the options that `open_model` and `open_feed` read."""
    for option in reversed(_SHARED):
        command = option(command)
    return command


def label_options(command: _Command) -> _Command:
    """Adds the options that `read_whole` reads: a trained model knows its other columns."""
    for option in reversed([*_LABELS, label_from_option]):
        command = option(command)
    return command
