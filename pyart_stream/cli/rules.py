from pathlib import Path

import click

from ..streams.messages import printable
from .opening import load_taught
from .options import MODEL_FILE


@click.command("rules")
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with exact boxes.")
def command(path: Path, as_json: bool) -> None:
    """Print a model as IF-THEN rules, or CBE's cues and bins.

    For fewer rules, run compact first.

    \b
    Example:
      pyart-stream rules walk.art
    """
    rules = load_taught(path).rules()
    lines = [rules.to_json()] if as_json else str(rules).split("\n")
    click.echo("\n".join(map(printable, lines)))
