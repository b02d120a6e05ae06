from pathlib import Path
from typing import Any

import click

from ..models import Learner, ModelLock
from ..models.rule_set import is_compacted
from ..recognize import load
from ..streams import OptionError
from ..streams.messages import counted, printable
from .opening import is_unused, load_taught, read_whole
from .options import MODEL_FILE, label_options


@click.command("compact")
@click.argument("path", metavar="MODEL", type=MODEL_FILE)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--max-rules",
    metavar="N",
    type=click.IntRange(1),
    required=True,
    help="The most rules, the final ELSE included.",
)
@click.option("-o", "--output", type=MODEL_FILE, required=True, help="Save the rules here.")
@label_options
def command(
    path: Path, files: tuple[str, ...], max_rules: int, output: Path, **options: Any
) -> None:
    """Turn a model into a short ordered list of rules.

    With labelled files the rules are fitted to them, and the accuracy given up is measured there.

    \b
    Example:
      pyart-stream compact walk.art monday.csv --max-rules 12 -o rules.art
    """
    model = load_taught(path)
    if not isinstance(model, Learner) or not model.model_._has_boxes:
        raise OptionError(f"{path} cannot be compacted: it is not a classifier with boxes.")
    with ModelLock(output):
        if not is_unused(output) and not is_compacted(load(output)):
            raise OptionError(f"{output} holds a model that would be lost. Choose another name.")
        rules: Any = model.compact(max_rules, *(read_whole(model, files, options) if files else ()))
        rules.save(output)
    made = counted(rules.n_categories_, "rule")
    click.echo(printable(f"Saved {output}: {made}, from {model.n_categories_:,}."))
    if files:
        before = rules.accuracy_ + rules.accuracy_given_up_
        click.echo(
            f"Accuracy on the rows that they were fitted to: {rules.accuracy_:.2%}, from "
            f"{before:.2%} ({100 * rules.accuracy_given_up_:.2f} points given up)."
        )
    else:
        click.echo(f"They agree with the model on {rules.agreement_:.2%} of synthetic samples.")
