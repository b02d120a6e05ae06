"""The options that several commands share, and the model that they describe."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from ..models import ALGORITHMS, FuzzyARTMAPRegressor, Learner, ModelLock, learner_class
from ..models.table import Coded, Table
from ..recognize import load
from ..recognize.ink import InkFrontEnd
from ..recognize.sensor import SensorFrontEnd
from ..streams import InputError, OptionError, Source, open_source
from ..streams.file_labels import files_in, label_from
from ..streams.learning import Feed, learner_of
from ..streams.messages import listed, printable, quoted
from ..streams.rows import joined
from ..streams.schema import normalized
from ..streams.sensing import SensorFeed
from . import console, front_ends

MODEL_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}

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


def column_list(name: str, meaning: str) -> Callable[[_Command], _Command]:
    return click.option(name, metavar="COLUMNS", multiple=True, callback=_columns, help=meaning)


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
    *front_ends.OPTIONS,
    click.option(
        "--algorithm",
        type=click.Choice(list(ALGORITHMS), case_sensitive=False),
        help="The learner.  [default: stream]",
    ),
    click.option(
        "--memory", metavar="BYTES", callback=parse_size, help="The model's size, as in 64k."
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


@contextmanager
def open_model(path: Path | None, writing: bool, options: Options) -> Iterator[Learner]:
    """The model in the file, which the options must agree with, or else a new one."""
    algorithm, settings = options["algorithm"], options["settings"]
    sizes = {name: options[name] for name in ("memory", "bits")}
    parameters = settings | {name: int(size) for name, size in sizes.items() if size is not None}
    with ModelLock(path) if path and writing else nullcontext():
        saved = path if path and not (writing and is_unused(path)) else None
        model = load(saved) if saved else None
        for name in front_ends.gesture_settings(model, options):
            parameters.pop(name, None)
        if saved:
            _check_agreement(learner_of(model), algorithm, parameters, saved)
        else:
            model = _new_model(algorithm or "stream", parameters)
        yield front_ends.with_front_end(model, options, saved)


def load_taught(path: Path) -> Any:
    model = load(path)
    if not model.n_categories_:
        raise InputError(f"{path} has learned nothing, so it has no rules.")
    return model


def open_feed(model: Learner, options: Options, **request: Any) -> Feed:
    if isinstance(model, FuzzyARTMAPRegressor):
        raise OptionError("The model is a regressor, which takes rows only from Python.")
    if options["given_label"]:
        request["guess_label"] = False
    chosen = {name: options[name] for name in ("columns", "ignore")}
    kind = Feed
    if isinstance(getattr(model, "front_end", None), SensorFrontEnd):
        kind, request["rate"] = SensorFeed, options["rate"]
    elif isinstance(getattr(model, "front_end", None), InkFrontEnd):
        from ..streams.ink.feed import InkFeed  # its XML parser is slow to import

        kind = InkFeed
    return kind(model, options["label"], options["categorical"], console.say, **chosen, **request)


def read_whole(model: Learner, names: Sequence[str], options: Options) -> tuple[Table, Coded]:
    """All the examples in the files, as a trained model takes them."""
    feed = open_feed(model, dict(options, columns=[], ignore=[], categorical=[], rate=None))
    rows = joined(feed.read(*open_files(names, options)))
    values = rows.features.values
    plain = values[:, 0] if values.ndim == 3 else values  # of a front end's variants, the first
    return rows.features._replace(values=plain), rows.labels


def open_files(names: Sequence[str], options: Options) -> list[Source]:
    """The sources for train and evaluate, with the labels that the options give them."""
    part = options["label_from"]
    if part and (options["given_label"] or "-" in names):
        raise OptionError("--label-from needs files, and cannot go with --as.")
    sources = [
        console.with_progress(open_source(name, report=console.say))._replace(
            label=label_from(name, part) if part else options["given_label"]
        )
        for name in (files_in(names) if part else names)
    ]
    for label in dict.fromkeys(source.label for source in sources if part):
        files = [source.name for source in sources if source.label == label]
        console.say(f"{quoted(label)} is the label of {listed(files, 3)}.")
    return sources


def is_unused(path: Path) -> bool:
    """Whether there is no file, or an empty one such as mktemp makes."""
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _new_model(algorithm: str, parameters: dict[str, Any]) -> Learner:
    model = learner_class(algorithm)()
    _check_names(model, parameters)
    return model.set_params(**parameters)


def _check_names(model: Learner, parameters: dict[str, Any]) -> None:
    known = model.get_params()
    for name in parameters.keys() - known:
        raise OptionError(
            f"The {model.algorithm} learner has no parameter {quoted(name)}. "
            f"It has {listed(list(known), 20)}."
        )


def _check_agreement(
    model: Learner, algorithm: str | None, parameters: dict[str, Any], path: Path
) -> None:
    if algorithm in (None, model.algorithm):
        _check_names(model, parameters)
    has = {"algorithm": model.algorithm, **model.get_params()}
    for name, wanted in {"algorithm": algorithm or model.algorithm, **parameters}.items():
        if _plain(has[name]) != _plain(wanted):
            raise OptionError(
                f"{path} was made with {name}={has[name]}, not {wanted}. "
                "Leave the option out, or start a new model."
            )


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
