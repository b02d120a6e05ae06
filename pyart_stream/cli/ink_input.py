"""Chooses the ink front end when the input turns out to be handwriting."""

from pathlib import Path
from typing import Any

from ..models import Learner
from ..recognize import Ink, Recognizer, Strokes
from ..recognize.ink import InkFrontEnd
from ..streams import InputError, OptionError, Source
from ..streams.table.formats import ink_format
from .options import Options

_FOR_TABLES = ("label", "columns", "ignore", "categorical", "keep")


def for_input(model: Learner, source: Source, options: Options) -> tuple[Any, Source]:
    """The model, behind an ink front end if it is new and the source is ink; and the source."""
    front_end = model.front_end
    is_new = front_end is None and model.columns_ is None
    if (is_new or isinstance(front_end, InkFrontEnd)) and Path(source.name).is_dir():
        from ..streams.ink.files import folder_source

        is_ink, source = True, folder_source(source)
    elif is_new or source.ink or not source.live:
        kind, source = ink_format(source)
        is_ink = kind is not None
    else:
        is_ink = False

    if is_new and (is_ink or options["strokes"]):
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
    elif is_ink:
        raise InputError(f"{source.name} holds ink, but the model is one for rows of numbers.")
    return model, source
