import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from ..models.table import Label
from ..streams import InputError
from ..streams.evaluation import measure
from ..streams.messages import quoted
from ..streams.output import NO_ANSWER
from ..streams.score import ClassScore, natural
from . import console
from .ink_input import for_input
from .opening import open_feed, open_files, open_model
from .options import MODEL_FILE, label_from_option, learning_options, min_confidence_option
from .summary import class_warnings, examples_summary, no_labels
from .tables import print_facts, print_table

WIDEST_TABLE = 30  # classes; with more, the commonest confusions say more than a table


@click.command("evaluate")
@click.argument("train", nargs=-1)
@click.option(
    "--model", "path", type=MODEL_FILE, help="Start from this saved model, which is not changed."
)
@click.option("--test", metavar="FILE", multiple=True, help="Test on this file. May be repeated.")
@click.option(
    "--holdout",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Test on this share of TRAIN, taken from every class.",
)
@min_confidence_option("Count an answer whose confidence is below P as none.", 0.0)
@learning_options
@label_from_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    train: tuple[str, ...],
    path: Path | None,
    test: tuple[str, ...],
    holdout: float | None,
    min_confidence: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a learner's accuracy, size and speed on a file.

    Each row of TRAIN is answered and then learned. No model is saved.

    \b
    Example:
      pyart-stream evaluate pendigits.tra --test pendigits.tes --label last
      pyart-stream evaluate --model walk.art --test tuesday.csv
    """
    lessons, tests = open_files(train, options), open_files(test, options)
    with open_model(path, False, options) as model:
        if first := lessons or tests:
            model, first[0] = for_input(model, first[0], options)
        feed = open_feed(model, options, prompt=False)
        result = measure(feed, lessons, tests, holdout or 0.0, min_confidence)
    if train and not result.train.learned:
        raise InputError(no_labels(feed))
    if model.supervised:
        if not train and not result.test.labelled:
            raise InputError(f"There is nothing to measure: no test {feed.unit} has a label.")
        for line in [*examples_summary(result.train), *class_warnings(model), *result.cautions()]:
            console.say(line)
        if (test or holdout) and not result.test.labelled:
            console.say("There is no test accuracy: no test row has a label.")

    figures = result.figures()
    if as_json:
        click.echo(json.dumps(figures))
        return
    _print_figures(figures, feed.unit, withholding=min_confidence > 0)
    if model.supervised:
        _print_classes(result.last.by_class(), feed.unit)
        _print_confusion(result.last.confusion)


def _print_figures(figures: dict[str, Any], unit: str, withholding: bool) -> None:
    confident = {
        "Answered": ("answered", "{:.2%}"),
        "Right when answered": ("answered_accuracy", "{:.2%}"),
    }
    alarms = {"False alarms": ("false_alarms", "{:.2%}"), "Missed": ("misses", "{:.2%}")}
    facts = {
        "Learner": ("algorithm", "{}"),
        f"{unit.title()}s": ("rows", "{:,}"),
        f"Test {unit}s": ("test_rows", "{:,}"),
        "Bad rows": ("bad_rows", "{:,}"),
        "Test-then-train accuracy": ("prequential_accuracy", "{:.2%}"),
        "Repeating the last label": ("baseline_accuracy", "{:.2%}"),
        "Test accuracy": ("test_accuracy", "{:.2%}"),
        f"Always answering {quoted(figures['majority_label'])}": ("majority_accuracy", "{:.2%}"),
        **(confident if withholding else {}),
        **(alarms if figures["misses"] is not None or figures["classes"] == 1 else {}),
        **({"In the top two": ("top_two_accuracy", "{:.2%}")} if figures["classes"] != 1 else {}),
        "AUC": ("auc", "{:.3f}"),
        "Classes": ("classes", "{:,}"),
        "Categories": ("categories", "{:,}"),
        "Memory": ("bytes", "{:,} bytes"),
        "Saved size": ("file_bytes", "{:,} bytes"),
        "Learning speed": ("rows_per_second", f"{{:,}} {unit}s a second"),
        "Test speed": ("test_rows_per_second", f"{{:,}} {unit}s a second"),
    }
    print_facts(
        {
            name: form.format(figures[key])
            for name, (key, form) in facts.items()
            if figures[key] or isinstance(figures[key], float)
        }
    )


def _print_classes(scores: list[ClassScore], unit: str) -> None:
    if len(scores) > WIDEST_TABLE:
        click.echo("\nThe classes with the lowest recall")
        scores = sorted(scores, key=lambda each: (not each.rows, each.recall or 0))[:10]
    elif scores:
        click.echo()
    rows = [
        (label, f"{count:,}", *("-" if share is None else f"{share:.1%}" for share in shares))
        for label, count, *shares in scores
    ]
    print_table([("class", f"{unit}s", "recall", "precision"), *rows] if rows else [])


def _print_confusion(confusion: Counter[tuple[Label, Label | None]]) -> None:
    labels = sorted({x for pair in confusion for x in pair if x is not None}, key=natural)
    if not labels:
        return
    if len(labels) > WIDEST_TABLE:
        click.echo("\nCommonest confusions")
        ranked = sorted(confusion.items(), key=lambda item: (-item[1], str(item[0])))
        wrong = [(truth, _shown(given), n) for (truth, given), n in ranked if truth != given]
        print_table([("label", "answer", "rows"), *wrong[:10]])
        return
    answers = [*labels, *{None for _, given in confusion if given is None}]
    rows = [[truth, *(confusion.get((truth, given), ".") for given in answers)] for truth in labels]
    click.echo("\nConfusion: a row for each label, a column for each answer")
    print_table([["", *map(_shown, answers)], *rows])


def _shown(answer: Label | None) -> Label:
    return NO_ANSWER if answer is None else answer
