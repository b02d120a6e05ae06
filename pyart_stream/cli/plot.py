import io
from pathlib import Path
from typing import Any

import click

from .._files import replace_files
from ..recognize import load
from ..streams import InputError, OptionError
from ..streams.messages import printable
from .opening import read_whole
from .options import MODEL_FILE, column_list, label_options

KINDS = ("boxes", "curve", "confusion")


@click.command("plot")
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The picture: a .png, .svg or .pdf file.",
)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(KINDS),
    multiple=True,
    help="Draw only this. May be repeated.  [default: all that the model and files allow]",
)
@column_list("--features", "The two features to draw boxes over: names, or numbers from 1.")
@label_options
def command(
    path: Path,
    files: tuple[str, ...],
    output: Path,
    kinds: tuple[str, ...],
    features: list[str],
    **options: Any,
) -> None:
    """Draw a model's boxes, learning curve and confusions.

    The last two need labelled files.

    \b
    Example:
      pyart-stream plot walk.art monday.csv --features ax,az -o walk.png
    """
    try:
        from .. import plots
    except ModuleNotFoundError:
        raise InputError(
            "plot needs matplotlib. Install pyart-stream with the [plot] extra."
        ) from None
    model = load(path)
    chosen = [int(name) - 1 if name.isdecimal() else name for name in features] or None
    X, y = read_whole(model, files, options) if files else (None, None)
    try:
        figure = plots.overview(model.model_, X, y, kinds or None, chosen)
    except plots.PlotError as error:
        raise OptionError(str(error)) from error
    picture = io.BytesIO()
    figure.savefig(picture, dpi=120, format=output.suffix[1:] or "png")
    replace_files({output: picture.getvalue()})
    click.echo(printable(f"Saved {output}."))
