import json
from collections import Counter
from typing import Any

import click

from ..models import Learner
from ..models.table import Label
from ..streams import InputError, OptionError
from ..streams.evaluation import Evaluation, evaluate
from ..streams.learning import classes_of
from ..streams.messages import listed
from ..streams.output import NO_ANSWER
from . import console
from .ink_input import for_input
from .opening import open_feed, open_files, open_model
from .options import label_from_option, learning_options
from .summary import class_warnings, examples_summary, no_labels
from .tables import print_facts, print_table

WIDEST_TABLE = 30  # classes; with more, the commonest confusions say more than a table


@click.command("evaluate")
@click.argument("train", nargs=-1, required=True)
@click.option("--test", metavar="FILE", multiple=True, help="Test on this file. May be repeated.")
@click.option(
    "--holdout",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Test on this share of TRAIN, taken from every class.",
)
@learning_options
@label_from_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    train: tuple[str, ...],
    test: tuple[str, ...],
    holdout: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a learner's accuracy, size and speed on a file.

    Each row of TRAIN is answered and then learned. No model is saved.

    \b
    Example:
      pyart-stream evaluate pendigits.tra --test pendigits.tes --label last
    """
    if test and holdout:
        raise OptionError("Pass --test or --holdout, not both.")
    lessons, tests = open_files(train, options), open_files(test, options)
    with open_model(None, False, options) as model:
        model, lessons[0] = for_input(model, lessons[0], options)
        feed = open_feed(model, options, prompt=False)
        result = evaluate(feed, lessons, tests, holdout or 0.0)
    if not result.train.learned:
        raise InputError(no_labels(feed))
    if model.supervised:
        _warn_of_odd_labels(model, result, tested=bool(test or holdout))

    figures = _figures(model, result)
    figures["bad_rows"] += feed.sensing.n_bad if feed.sensing else 0
    if as_json:
        click.echo(json.dumps(figures))
        return
    _print_figures(figures, feed.unit)
    if model.supervised:
        _print_confusion(result.last.confusion)


def _warn_of_odd_labels(model: Learner, result: Evaluation, tested: bool) -> None:
    for line in [*examples_summary(result.train), *class_warnings(model)]:
        console.say(line)
    if tested and not result.test.labelled:
        console.say("There is no test accuracy: no test row has a label.")
    if unseen := {truth for truth, _ in result.test.confusion} - set(classes_of(model)):
        console.say(f"Some test labels were never learned: {listed(sorted(unseen, key=_natural))}.")


def _figures(model: Learner, result: Evaluation) -> dict[str, Any]:
    train, test, last = result.train, result.test, result.last
    accuracies = {
        "prequential_accuracy": train.accuracy,
        "baseline_accuracy": train.baseline_accuracy,
        "test_accuracy": test.accuracy,
        "top_two_accuracy": last.top_two_accuracy,
    }
    return {
        "algorithm": model.algorithm,
        "rows": train.rows - train.bad,
        "test_rows": test.rows - test.bad,
        "bad_rows": train.bad + test.bad,
        **(accuracies if model.supervised else dict.fromkeys(accuracies)),
        "classes": len(classes_of(model)) if model.supervised else None,
        "categories": model.n_categories_,
        "bytes": model.nbytes,
        "file_bytes": len(model.to_bytes()),
        "rows_per_second": round(train.rows / result.train_seconds),
        "test_rows_per_second": round(test.rows / result.test_seconds) if test.rows else None,
        "confusion": [
            {"label": truth, "answer": answer, "rows": count}
            for (truth, answer), count in sorted(last.confusion.items(), key=str)
        ],
    }


def _print_figures(figures: dict[str, Any], unit: str) -> None:
    facts = {
        "Learner": ("algorithm", "{}"),
        f"{unit.title()}s": ("rows", "{:,}"),
        f"Test {unit}s": ("test_rows", "{:,}"),
        "Bad rows": ("bad_rows", "{:,}"),
        "Test-then-train accuracy": ("prequential_accuracy", "{:.2%}"),
        "Repeating the last label": ("baseline_accuracy", "{:.2%}"),
        "Test accuracy": ("test_accuracy", "{:.2%}"),
        "In the top two": ("top_two_accuracy", "{:.2%}"),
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


def _print_confusion(confusion: Counter[tuple[Label, Label | None]]) -> None:
    labels = sorted({x for pair in confusion for x in pair if x is not None}, key=_natural)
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


def _natural(label: object) -> tuple[int, str]:
    """Orders 2 before 10."""
    text = str(label)
    return len(text) if text.isdigit() else 1 << 20, text
