import json
from pathlib import Path

import click

from ..bridge import Board
from ..bridge.transfer import back_up_board, pull_to_file
from ..models import Learner
from ..recognize import load
from ..streams.messages import counted, listed, printable
from ..streams.sources.opening import DEFAULT_BAUD
from .export import shrinking
from .options import MODEL_FILE, baud_option
from .tables import print_facts

SHOWN = 40


@click.command("board")
@click.argument("port")
@click.argument("action", metavar="info|push|pull", type=click.Choice(["info", "push", "pull"]))
@click.argument("path", metavar="[MODEL]", type=MODEL_FILE, required=False)
@baud_option("The serial port's rate.", DEFAULT_BAUD)
@click.option("--shrink", is_flag=True, help="push: shrink the model to fit the board.")
@click.option("--json", "as_json", is_flag=True, help="info: print one JSON object.")
def command(
    port: str, action: str, path: Path | None, baud: int, shrink: bool, as_json: bool
) -> None:
    """Look at a board, give it a model, or take its model.

    The board must run the bridge. What push or pull replaces is kept beside MODEL, as
    NAME.board-1.art or NAME.backup-1.art.

    \b
    Examples:
      pyart-stream board /dev/ttyACM0 info
      pyart-stream board /dev/ttyACM0 push walk.art --shrink
      pyart-stream board /dev/ttyACM0 pull walk.art
    """
    if (path is None) != (action == "info"):
        raise click.UsageError(f"{action} takes {'no' if path else 'a'} MODEL.")
    if (shrink and action != "push") or (as_json and action != "info"):
        raise click.UsageError("--shrink goes with push, and --json with info.")
    model = load(path) if path and action == "push" else None
    with Board(port, baud) as board:
        if path is None:
            _info(board, as_json)
        elif model:
            _push(board, model, path, shrink)
        else:
            _pull(board, path)


def _say(line: str) -> None:
    click.echo(printable(line))


def _summary(model: Learner) -> str:
    categories = counted(model.n_categories_, "category", "categories")
    return f"{categories}, learned from {counted(model.n_samples_seen_, 'row', 'rows')}"


def _info(board: Board, as_json: bool) -> None:
    facts = board.info()
    if as_json:
        click.echo(json.dumps(facts))
        return
    shown = {
        "Learners": ", ".join(facts["learners"]),
        "Bits": ", ".join(map(str, facts["bits"])),
        "Front ends": ", ".join(facts["front_ends"]) or "none",
        "Memory": f"{facts['memory']:,} bytes",
        "Storage": f"{facts['storage']:,} bytes a model" if facts["storage"] else "none",
        "Model": "none",
    }
    if model := facts["model"]:
        classes = list(map(str, model["classes"]))
        shown |= {
            "Model": f"{model['algorithm']}, {model['bytes']:,} bytes, {model['kernel']} kernel",
            "Front end": model["front_end"] or "none",
            "Features": f"{model['features']:,}",
            "Classes": f"{len(classes):,}{': ' if classes else ''}{listed(classes, SHOWN)}",
            "Rows learned": f"{model['rows']:,}",
            "Categories": f"{model['categories']:,} of {model['capacity']:,}",
            "Saved": "yes" if model["saved"] else "no: a reset loses the latest changes",
        }
    print_facts(shown)


def _push(board: Board, model: Learner, path: Path, shrink: bool) -> None:
    if shrink:
        model, changes = board.fit_to_memory(model)
        for line in shrinking(changes):
            _say(line)
    board.check(model, "--shrink")
    if backup := back_up_board(board, model, path):
        _say(f"The board's old model is in {backup}.")
    saved = board.push(model)
    _say(f"Pushed {path}: {_summary(model)}.")
    if not saved:
        _say("The board has no room to save it, so it lasts only until the board is reset.")


def _pull(board: Board, path: Path) -> None:
    model, backup = pull_to_file(board, path)
    if backup:
        _say(f"The file's old model is in {backup}.")
    _say(f"Pulled {path}: {_summary(model)}.")
