"""Fits a new model's front end to its input: handwriting, or sound of some rate."""

from ..models import Learner
from ..recognize import Ink, Recognizer, Sound, Strokes
from ..recognize.ink import InkFrontEnd
from ..streams import InputError, OptionError, Source
from ..streams.table.formats import ink_format
from ..streams.wav import first_format
from .options import Options

_FOR_TABLES = ("label", "columns", "ignore", "categorical", "keep", "key")


def for_input(model: Learner, source: Source, options: Options) -> tuple[Learner, Source]:
    """The model, behind an ink front end if it is new and the source is ink; and the source."""
    front_end = model.front_end
    if isinstance(front_end, Sound) and model.columns_ is None and not options["rate"]:
        return _at_own_rate(model, source)
    is_new = front_end is None and model.columns_ is None
    kind, source = ink_format(source) if is_new else (None, source)
    if is_new and (kind or options["strokes"]):
        front_end = Strokes() if options["strokes"] else Ink()
        given = {*options["settings"], *(["bits"] if options["bits"] else [])}
        free = model.get_params().keys() - given
        model.set_params(**{k: v for k, v in front_end.model_settings.items() if k in free})
        model = Recognizer(front_end, model)
    if options["strokes"] and not isinstance(front_end, Strokes):
        raise OptionError("--strokes needs ink, and a new model or one that was made with it.")
    if isinstance(front_end, InkFrontEnd):
        for name in _FOR_TABLES:
            if options.get(name) and (name, options[name]) != ("label", "none"):
                raise OptionError(f"--{name} is for tables. Ink has no columns.")
    return model, source


def _at_own_rate(model: Learner, source: Source) -> tuple[Learner, Source]:
    form, source = first_format(source)
    if form is None:
        raise OptionError(f"{source.name} is not WAV. For rows of samples, give their --rate.")
    try:
        return model.set_params(front_end__rate=form.rate), source
    except ValueError as error:
        raise InputError(f"{source.name} cannot be used as sound: its {error}") from error
