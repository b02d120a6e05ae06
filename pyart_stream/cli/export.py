from pathlib import Path

import click

from ..bridge.arduino import shortfalls
from ..bridge.export import Exported, export, export_library
from ..bridge.project import DEFAULT_NAME
from ..recognize import load
from ..streams import OptionError
from ..streams.messages import printable
from ..streams.teaching.file_labels import files_in
from .opening import read_whole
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
@min_confidence_option("Give no answer whose confidence is below P.  [default: 0.5 with one class]")
@click.option(
    "--check",
    metavar="FILE",
    multiple=True,
    help="Compare the shrunk model with the whole one on this file.",
)
@click.option(
    "--name",
    metavar="NAME",
    default=DEFAULT_NAME,
    show_default=True,
    help="Name the model's files, symbols and CMake target, so that several fit one program.",
)
@click.option("--arduino", is_flag=True, help="Write an Arduino library. MODEL may be left out.")
def command(
    path: Path | None,
    folder: Path,
    frozen: bool,
    memory: int | None,
    min_confidence: float | None,
    check: tuple[str, ...],
    name: str,
    arduino: bool,
) -> None:
    """Write a model and the core as C sources for a microcontroller.

    \b
    Examples:
      pyart-stream export walk.art -o firmware/model --memory 12k
      pyart-stream export --arduino -o ~/Arduino/libraries/PyartStream
    """
    if path is None:
        if not arduino or frozen or memory is not None or min_confidence or name != DEFAULT_NAME:
            raise OptionError("Name a MODEL. Only the bare Arduino library needs none.")
        export_library(folder)
        click.echo(printable(f"Wrote the Arduino library to {folder}."))
        return
    if check and memory is None:
        raise OptionError("--check needs --memory. A model that is not shrunk answers as before.")
    model, unlabelled = load(path), dict.fromkeys(("label", "given_label", "label_from"))
    done = export(
        model,
        folder,
        frozen=frozen,
        memory=memory,
        min_confidence=min_confidence,
        check=read_whole(model, list(files_in(check)), unlabelled, needs_label=False)[0]
        if check
        else None,
        arduino=arduino,
        name=name,
    )
    use = f"Include {name}.h" + ("." if arduino else f", and compile art.c and {name}.c.")
    wrote = f"Wrote the model and the core to {folder}. {use}"
    kept = [f"Your own {file} was left as it is." for file in done.kept]
    for line in [*shrinking(done.changes), wrote, *kept, *_needs(done, arduino, name)]:
        click.echo(printable(line))
    warnings = shortfalls(done) if arduino else []
    for line in warnings:
        click.echo(f"Warning: {line}", err=True)
    if warnings or (done.ram > LARGE_RAM and memory is None):
        click.echo("For a smaller board, shrink it with --memory.")


def shrinking(changes: list[str]) -> list[str]:
    return changes and ["The model was shrunk to fit:", *(f"  {change}" for change in changes)]


def _needs(done: Exported, arduino: bool, name: str) -> list[str]:
    lines = [
        f"RAM: {done.ram:,} bytes, and up to {done.stack:,} of stack.",
        f"Flash: {done.flash:,} bytes, and up to about {done.code:,} of code on a Cortex-M0.",
    ]
    if arduino:
        lines = [
            f"RAM: {done.ram:,} bytes, besides the stack.",
            f"Flash: {done.flash:,} bytes, besides the code. The Arduino IDE prints the total.",
        ]
    elif name != DEFAULT_NAME:
        lines.append(
            f"Without CMake the code is larger, unless you define ART_NEEDS as {name}.h says."
        )
    saved = f"Saving: two slots of {done.slot:,} bytes, and up to {done.full_slot:,} as it learns."
    return [*lines, saved] if done.slot else lines
