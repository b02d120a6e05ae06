"""The default learner's accuracy beside its peers. Writes the tables of docs/accuracy.md."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

import pyart_stream as ps
from benchmarks.models.accuracy_peers import PEERS, Score
from benchmarks.models.accuracy_picture import draw
from benchmarks.models.accuracy_sets import other_sets
from benchmarks.report import DOCS, write_table
from tests.support import accuracy_trials as trials
from tests.support import data
from tests.support.data import Array, Split

PAGE = "accuracy.md"
DRAWS = 10
BUDGETS = {"pendigits": 5000, "letter": 40_000}
MISHAPS = [
    ("rows shuffled", trials.shuffled, ""),
    ("rows sorted by class", trials.sorted_by_class, "1"),
    ("10% of labels wrong", trials.wrong_labels, "1; 2 on letter"),
    ("16 noise columns and a time stamp", trials.junk_columns, "1"),
    ("other units and offsets", trials.other_units, "0.3"),
    ("1e9 in the first row", trials.spike_at_first, "0.3"),
    ("1e9 midway", trials.spike_midway, "0.3"),
    ("an error code in a feature's first 200 rows", trials.error_code_at_first, ""),
    ("200 rows of garbage midway", trials.garbled_rows, ""),
    ("10% of values missing", trials.missing_values, "1.5; 3 on letter"),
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


def _with_best_in_bold(scores: dict[str, Score]) -> list[str]:
    percents = [round(100 * score.accuracy, 1) for score in scores.values()]
    return [f"**{percent}**" if percent == max(percents) else str(percent) for percent in percents]


def _mean_and_worst(costs: Iterable[float]) -> str:
    points = 100 * np.array(list(costs))
    return f"{points.mean():.2f} ({points.max():.2f})"


def compare_on_tuned_sets(tables: dict[str, Split]) -> None:
    sets = {**tables, "elec2": _stream(*data.elec2()), "weather": _stream(*data.weather())}
    scores = {name: _scores([split]) for name, split in sets.items()}
    rows = [[name, *_with_best_in_bold(scores[name])] for name in sets]
    write_table(PAGE, "peers", ["data", "StreamARTMAP", *PEERS], rows)
    draw(tables, scores, DOCS / "img" / "accuracy-bytes.png")


def compare_on_other_sets() -> None:
    rows = []
    for name, splits in other_sets():
        X, y = splits[0][:2]
        shape = f"{len(X):,}, {X.shape[1]}, {len(np.unique(y))}"
        rows.append([name, shape, *_with_best_in_bold(_scores(splits))])
    write_table(PAGE, "others", ["data", "rows, features, classes", "StreamARTMAP", *PEERS], rows)


def measure_mishaps(tables: dict[str, Split]) -> None:
    def cost(split: Split, mishap: Callable[[Split, Generator], Split]) -> str:
        clean = trials.accuracy(split)
        return _mean_and_worst(clean - trials.accuracy(mishap(split, draw)) for draw in _draws())

    splits = tables.values()
    rows = [[what, most, *(cost(s, mishap) for s in splits)] for what, mishap, most in MISHAPS]
    write_table(PAGE, "mishaps", ["mishap", "target, at most", *tables], rows)


def measure_the_rest(tables: dict[str, Split]) -> None:
    rows: list[list[Any]] = []
    for name, split in tables.items():
        error = trials.calibration_error(split)
        rows.append([f"expected calibration error, {name}", "under 0.03", f"{error:.3f}"])
    for each in 1, 3, 10:
        taught = [trials.a_handful(tables["pendigits"], draw, each) for draw in _draws()]
        what = f"accuracy and mean confidence, pendigits from {each} a class"
        rows.append([what, "", "{:.0%} and {:.0%}".format(*np.mean(taught, axis=0))])
    area = trials.unknown_class_auroc(tables["pendigits"])
    rows.append(["AUROC for two untaught digits, mean of 45 pairs", "0.95", f"{area:.3f}"])
    worst = min(trials.accuracy(trials.light_levels(draw)) for draw in _draws())
    rows.append(["synthetic classes near 5, 50, 500 and 50,000, worst draw", "99%", f"{worst:.1%}"])
    for name, split in tables.items():
        memory = BUDGETS[name]
        found = [trials.rare_class_recall(split, draw, memory=memory, bits=8) for draw in _draws()]
        what = f"recall of a class with 1% of the rows, {name} in {memory:,} bytes"
        rows.append([what, "", f"{np.mean(found):.0%} (worst {min(found):.0%})"])
    write_table(PAGE, "rest", ["what", "target", "measured"], rows)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    tables = {"pendigits": data.pendigits(), "letter": data.letter()}
    measure_mishaps(tables)
    measure_the_rest(tables)
    compare_on_tuned_sets(tables)
    compare_on_other_sets()


if __name__ == "__main__":
    main()
