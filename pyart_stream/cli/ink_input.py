"""Chooses the ink front end when the input turns out to be handwriting."""

from ..models import Learner
from ..recognize import Ink, Recognizer, Strokes
from ..recognize.ink import InkFrontEnd
from ..streams import OptionError, Source
from ..streams.table.formats import ink_format
from .options import Options

_FOR_TABLES = ("label", "columns", "ignore", "categorical", "keep")


def for_input(model: Learner, source: Source, options: Options) -> tuple[Learner, Source]:
    """The model, behind an ink front end if it is new and the source is ink; and the source."""
    front_end = model.front_end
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
