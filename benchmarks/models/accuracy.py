"""The default learner's accuracy beside its peers. Writes the tables of docs/accuracy.md."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

import pyart_stream as ps
from benchmarks.models.accuracy_peers import PEERS, Score, offline_forest
from benchmarks.models.accuracy_picture import draw
from benchmarks.models.accuracy_sets import untuned_sets
from benchmarks.report import DOCS, print_table, write_result, write_table
from tests.support import accuracy_trials as trials
from tests.support import data
from tests.support.data import Array, Split

PAGE = "accuracy.md"
HEADER = "data", "ours", "class by class", "best one-pass peer", "offline forest"
DRAWS = 10
BUDGETS = {"pendigits": 5000, "letter": 40_000}
MISHAPS = [
    ("rows shuffled", trials.shuffled),
    ("rows sorted by class", trials.sorted_by_class),
    ("10% of labels wrong", trials.wrong_labels),
    ("16 noise columns and a time stamp", trials.junk_columns),
    ("other units and offsets", trials.other_units),
    ("1e9 in the first row", trials.spike_at_first),
    ("1e9 midway", trials.spike_midway),
    ("an error code in a feature's first 200 rows", trials.error_code_at_first),
    ("200 rows of garbage midway", trials.garbled_rows),
    ("10% of values missing", trials.missing_values),
]


def _draws() -> Iterator[Generator]:
    return map(np.random.default_rng, range(DRAWS))


def _stream(X: Array, y: Array) -> Split:
    return Split(X, y, X[:0], y[:0])


def _ours(split: Split) -> Score:
    model = ps.StreamARTMAP()
    right = model.test_then_train(split.X, split.y) == split.y
    if len(split.y_test):
        right = model.predict(split.X_test) == split.y_test
    return Score(float(np.mean(right)), model.nbytes)


def _scores(splits: list[Split]) -> dict[str, Score]:
    learners: dict[str, Callable[[Split], Score]] = {"StreamARTMAP": _ours, **PEERS}
    return {
        name: Score(*np.mean([learner(split) for split in splits], axis=0))
        for name, learner in learners.items()
    }


def _row(name: str, splits: list[Split], scores: dict[str, Score]) -> list[str]:
    best = max(PEERS, key=lambda peer: scores[peer].accuracy)
    by_class = forest = ""
    if len(splits[0].y_test):
        ordered = (trials.sorted_by_class(split, np.random.default_rng(0)) for split in splits)
        by_class = f"{100 * np.mean([*map(trials.accuracy, ordered)]):.1f}"
        forest = f"{100 * np.mean([*map(offline_forest, splits)]):.1f}"
    own, other = (f"{100 * scores[x].accuracy:.1f}" for x in ("StreamARTMAP", best))
    return [name, own, by_class, f"{other}, {best}", forest]


def _mean_and_worst(costs: Iterable[float]) -> str:
    points = 100 * np.array(list(costs))
    return f"{points.mean():.2f} ({points.max():.2f})"


def compare_on_tuned_sets(tables: dict[str, Split]) -> None:
    X, y = data.elec2()
    streams = {"elec2 without its date": _stream(X[:, 1:], y), "weather": _stream(*data.weather())}
    sets = tables | streams
    scores = {name: _scores([split]) for name, split in sets.items()}
    write_table(PAGE, "tuned", HEADER, [_row(x, [sets[x]], scores[x]) for x in sets])
    draw(tables, scores, DOCS / "img" / "accuracy-bytes.png")


def compare_on_untuned_sets() -> None:
    rows = [_row(name, splits, _scores(splits)) for name, splits in untuned_sets()]
    means = np.mean([[float(cell.split(",")[0]) for cell in row[1:]] for row in rows], axis=0)
    write_table(PAGE, "untuned", HEADER, [*rows, ["**mean**", *(f"**{x:.1f}**" for x in means)]])


def measure_mishaps(tables: dict[str, Split]) -> None:
    def cost(split: Split, mishap: Callable[[Split, Generator], Split]) -> str:
        clean = trials.accuracy(split)
        return _mean_and_worst(clean - trials.accuracy(mishap(split, draw)) for draw in _draws())

    splits = tables.values()
    rows = {what: [cost(s, mishap) for s in splits] for what, mishap in MISHAPS}
    print_table(["points lost: mean (worst)", *tables], ([x, *rows[x]] for x in rows))
    for what in "10% of labels wrong", "10% of values missing":
        write_result(f"Points lost with {what}", "; ".join(x.split()[0] for x in rows[what]))


def measure_the_rest(tables: dict[str, Split]) -> None:
    errors = (f"{trials.calibration_error(split):.3f}" for split in tables.values())
    write_result("Calibration error of the confidence", "; ".join(errors))
    area = trials.unknown_class_auroc(tables["pendigits"])
    write_result("Two untaught digits told by their confidence, AUC", f"{area:.2f}")
    rows: list[list[Any]] = []
    for each in 1, 3, 10:
        taught = [trials.a_handful(tables["pendigits"], draw, each) for draw in _draws()]
        what = f"accuracy and mean confidence, pendigits from {each} a class"
        rows.append([what, "{:.0%} and {:.0%}".format(*np.mean(taught, axis=0))])
    worst = min(trials.accuracy(trials.light_levels(draw)) for draw in _draws())
    rows.append(["synthetic classes near 5, 50, 500 and 50,000, worst draw", f"{worst:.1%}"])
    for name, split in tables.items():
        memory = BUDGETS[name]
        found = [trials.rare_class_recall(split, draw, memory=memory, bits=8) for draw in _draws()]
        what = f"recall of a class with 1% of the rows, {name} in {memory:,} bytes"
        rows.append([what, f"{np.mean(found):.0%} (worst {min(found):.0%})"])
    print_table(["what", "measured"], rows)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    tables = {"pendigits": data.pendigits(), "letter": data.letter()}
    compare_on_untuned_sets()
    measure_mishaps(tables)
    measure_the_rest(tables)
    compare_on_tuned_sets(tables)


if __name__ == "__main__":
    main()
