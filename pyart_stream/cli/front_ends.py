"""The options that put a front end before the model."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from .._core.sensing import MAX_ROWS, MAX_WINDOW, MIN_WINDOW
from ..models import Learner
from ..models.front_end import FrontEnd
from ..recognize import Gesture, Recognizer, Sound, Window
from ..recognize.recognizer import MAX_RATE
from ..recognize.sensor import SensorFrontEnd
from ..streams import OptionError

_SETTINGS: dict[Any, list[str]] = {
    Window: ["features"],
    Gesture: ["points", "rest"],
    Sound: ["rest"],
}
OPTIONS: list[Callable[[Any], Any]] = [
    click.option(
        "--window",
        metavar="ROWS",
        type=click.IntRange(MIN_WINDOW, MAX_WINDOW),
        help="Answer for windows of this many rows, as for activities and vibration.",
    ),
    click.option(
        "--hop",
        metavar="ROWS",
        type=click.IntRange(1, MAX_ROWS),
        help="Rows from one window to the next.  [default: half a window]",
    ),
    click.option("--gesture", is_flag=True, help="Answer for each motion between two rests."),
    click.option("--sound", is_flag=True, help="Answer for each word or noise between silences."),
    click.option("--strokes", is_flag=True, help="Read ink by the microARTMAP paper's method."),
    click.option(
        "--rate",
        metavar="HZ",
        type=click.FloatRange(0.001, MAX_RATE),
        help="The rows a second of a sensor's text files. A live source is measured.",
    ),
]


def with_front_end(model: Learner, options: Mapping[str, Any], path: Path | None) -> Any:
    """A new model behind the front end that the options ask for; or the model from `path`, which
    they must agree with."""
    if options["gesture"] and (options["window"] or options["hop"]):
        raise OptionError("--gesture cannot go with --window or --hop.")
    if options["sound"] and (options["gesture"] or options["window"] or options["hop"]):
        raise OptionError("--sound cannot go with --gesture, --window or --hop.")
    kind = _kind_of(options)
    given = {"size": options["window"], "hop": options["hop"]}
    given |= {name: options["settings"].get(name) for name in own_settings(model, options)}
    given = {name: value for name, value in given.items() if value is not None}
    has: FrontEnd | None = model.front_end
    if path is None and kind is Sound and options["rate"]:
        given["rate"] = options["rate"]
    if path is None and kind:
        try:
            return Recognizer(kind(**given), model)
        except ValueError as error:
            raise OptionError(str(error)) from error
    if path is None and given:
        raise OptionError("--hop needs --window.")
    parameters = has.get_params() if has else {}
    if (kind and not isinstance(has, kind)) or any(parameters.get(x) != given[x] for x in given):
        raise OptionError(
            f"{path} was made with {described(has)}. Leave the option out, or start a new model."
        )
    if options["rate"] and not isinstance(has, SensorFrontEnd):
        raise OptionError("--rate needs --window, --gesture or --sound.")
    return model


def own_settings(model: Learner | None, options: Mapping[str, Any]) -> list[str]:
    """The names that --set may give to the front end and not to the learner."""
    kind = _kind_of(options) or type(model and model.front_end)
    return _SETTINGS.get(kind, [])


def _kind_of(options: Mapping[str, Any]) -> type[SensorFrontEnd] | None:
    return next((kind for kind in _SETTINGS if options[kind.kind]), None)


def described(front_end: FrontEnd | None) -> str:
    if front_end is None:
        return "no front end"
    unsaid = ("features", "fine"), ("variants", 1)
    shown = (item for item in front_end.get_params().items() if item not in unsaid)
    parameters = ", ".join(f"{name}={value}" for name, value in shown)
    return f"{type(front_end).__name__}({parameters})"
