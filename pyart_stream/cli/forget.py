from pathlib import Path

import click

from ..models import ModelLock
from ..models.names import normalized
from ..recognize import load
from ..streams import InputError
from ..streams.learning import classes_of, labels_by_text
from ..streams.messages import counted, listed, quoted
from ..streams.teaching.lessons import Lessons
from . import console
from .options import MODEL_FILE


@click.command("forget", context_settings={"ignore_unknown_options": True})  # a label may be -1
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.argument("labels", metavar="LABEL...", nargs=-1, required=True)
def command(path: Path, labels: tuple[str, ...]) -> None:
    """Remove classes from a model, and their examples from its lessons.

    \b
    Example:
      pyart-stream forget walk.art jogging
    """
    with ModelLock(path):
        model = load(path)
        known = labels_by_text(model)
        texts = [text if text in known else normalized(text) for text in labels]
        if unknown := [quoted(text) for text in texts if text not in known]:
            raise InputError(
                f"{path} has no class {listed(unknown)}. "
                f"It has {listed(classes_of(model), 40) or 'none'}. Nothing was forgotten."
            )
        forgotten = list(dict.fromkeys(known[text] for text in texts))
        if model.supervised:  # so that their examples go from the lessons too
            lessons = Lessons(model, path, console.say)
            for label in forgotten:
                lessons.forget(label)
            lessons.save()
        else:
            for label in forgotten:
                model.forget(label)
            model.save(path)
    left = counted(len(classes_of(model)), "class", "classes")
    click.echo(f"Forgot {listed([quoted(text) for text in texts])}. The model has {left} left.")
