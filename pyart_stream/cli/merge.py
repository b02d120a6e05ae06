from pathlib import Path

import click

from ..models import ModelLock
from ..recognize import load, merge
from ..streams import OptionError
from ..streams.learning import classes_of
from ..streams.messages import counted, printable
from .opening import is_unused
from .options import MODEL_FILE, parse_size


@click.command("merge")
@click.argument("paths", metavar="MODEL...", type=MODEL_FILE, nargs=-1, required=True)
@click.option("-o", "--output", type=MODEL_FILE, required=True, help="Save the new model here.")
@click.option("--memory", metavar="BYTES", callback=parse_size, help="Its size, as in 64k.")
def command(paths: tuple[Path, ...], output: Path, memory: int | None) -> None:
    """Join models that have the same columns.

    \b
    Example:
      pyart-stream merge monday.art tuesday.art -o week.art
    """
    with ModelLock(output):
        models = [load(path) for path in paths]
        if not is_unused(output) and not any(map(output.samefile, paths)):
            raise OptionError(f"{output} holds a model that would be lost. Choose another name.")
        merged = merge(models, memory)
        merged.save(output)
    classes = counted(len(classes_of(merged)), "class", "classes")
    click.echo(printable(f"Saved {output}: {classes}, from {counted(len(paths), 'model')}."))
