from pathlib import Path

import click

from ..bridge.export import Exported, export, export_library
from ..recognize import load
from ..streams import OptionError
from ..streams.messages import printable
from .options import MODEL_FILE, min_confidence_option, parse_size

LARGE_RAM = 64_000  # more than most microcontrollers can spare


@click.command("export")
@click.argument("path", metavar="MODEL", type=MODEL_FILE, required=False)
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.",
)
@click.option("--frozen", is_flag=True, help="Read the model in place from flash; do not learn.")
@click.option("--memory", metavar="BYTES", callback=parse_size, help="Shrink it to fit, as in 12k.")
@min_confidence_option("Give no answer whose confidence is below P.", 0.0)
@click.option("--arduino", is_flag=True, help="Write an Arduino library. MODEL may be left out.")
def command(
    path: Path | None,
    folder: Path,
    frozen: bool,
    memory: int | None,
    min_confidence: float,
    arduino: bool,
) -> None:
    """Write a model and the core as C sources for a microcontroller.

    \b
    Examples:
      pyart-stream export walk.art -o firmware/model --memory 12k
      pyart-stream export --arduino -o ~/Arduino/libraries/PyartStream
    """
    if path is None:
        if not arduino or frozen or memory is not None or min_confidence:
            raise OptionError("Name a MODEL. Only the bare Arduino library needs none.")
        export_library(folder)
        click.echo(printable(f"Wrote the Arduino library to {folder}."))
        return
    done = export(
        load(path),
        folder,
        frozen=frozen,
        memory=memory,
        min_confidence=min_confidence,
        arduino=arduino,
    )
    use = "Include pyart_model.h" + ("." if arduino else ", and compile every .c file.")
    wrote = f"Wrote the model and the core to {folder}. {use}"
    for line in [*shrinking(done.changes), wrote, *_needs(done)]:
        click.echo(printable(line))
    if done.ram > LARGE_RAM and memory is None:
        click.echo("For a smaller board, shrink it with --memory.")


def shrinking(changes: list[str]) -> list[str]:
    return changes and ["The model was shrunk to fit:", *(f"  {change}" for change in changes)]


def _needs(done: Exported) -> list[str]:
    lines = [
        f"RAM: {done.ram:,} bytes, and up to {done.stack:,} of stack.",
        f"Flash: {done.flash:,} bytes, and up to about {done.code:,} of code on a Cortex-M0.",
    ]
    saved = f"Saving: two slots of {done.slot:,} bytes, and more as it gains categories."
    return [*lines, saved] if done.slot else lines
