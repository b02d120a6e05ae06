"""The default learner taught in any order, and on business tables, for docs/accuracy.md."""

import json
import lzma
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from river import compose, linear_model, preprocessing
from sklearn.metrics import log_loss, roc_auc_score

import pyart_stream as ps
from benchmarks.report import print_table, write_result, write_table
from pyart_stream.streams.ink import read_ink
from tests.support import accuracy_trials as trials
from tests.support import data, ink_data, keel
from tests.support import teaching_trials as teaching
from tests.support.data import Array, Split

PAGE = "accuracy.md"
Order = Callable[[Split, Generator], Split]
ORDERS = trials.shuffled, trials.sorted_by_class
DRAWS = 5


def _draws(count: int = DRAWS) -> Iterator[Generator]:
    return map(np.random.default_rng, range(count))


def _numbered(split: Split) -> Split:
    y = np.unique(np.r_[split.y, split.y_test], return_inverse=True)[1]
    return split._replace(y=y[: len(split.y)], y_test=y[len(split.y) :])


@cache
def _keel_splits() -> list[Split]:
    return [_numbered(split) for _, X, y in keel.tables() for split in keel.splits(X, y)]


def on_keel(order: Order) -> float:
    random = np.random.default_rng(0)
    return 100 * np.mean([trials.accuracy(order(split, random)) for split in _keel_splits()])


def in_order(split: Split, order: Order, draws: int = DRAWS, **settings: Any) -> float:
    return 100 * np.mean([trials.accuracy(order(split, d), **settings) for d in _draws(draws)])


def on_stream(X: Array, y: Array) -> float:
    return 100 * np.mean(ps.StreamARTMAP().test_then_train(X, y) == y)


def elec2_without_its_date() -> float:
    X, y = data.elec2()
    return on_stream(X[:, 1:], y)


def _characters(taught: ink_data.Characters, asked: ink_data.Characters) -> Split:
    def as_array(characters: ink_data.Characters) -> Array:
        return np.fromiter(characters, object, len(characters))

    parts = [f(part) for part in (taught, asked) for f in (as_array, ink_data.labels)]
    return _numbered(Split(*parts))


def _capitals() -> Split:
    with ink_data.unipen_release() as release:
        letters = list(read_ink(release / "data" / "1b"))
    mixed = [letters[i] for i in np.random.default_rng(0).permutation(len(letters))]
    return _characters(mixed[: len(mixed) * 2 // 3], mixed[len(mixed) * 2 // 3 :])


def _kanji() -> Split:
    def read(name: str) -> list[ps.Character]:
        with lzma.open(ink_data.INK / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
            rows = map(json.loads, lines)
            return [ps.Character(list(map(np.array, r["strokes"])), r["label"]) for r in rows]

    return _characters(read("kanjivg"), read("kanji-learner"))


def _written(split: Split, order: Order) -> float:
    X, y, X_test, y_test = order(split, np.random.default_rng(0))
    return 100 * ps.Recognizer(ps.Ink()).fit(list(X), y).score(list(X_test), y_test)


def measure_orders() -> None:
    digits, letter, capitals, kanji = data.pendigits(), data.letter(), _capitals(), _kanji()
    scores: dict[str, Callable[[Order], float]] = {
        "37 KEEL tables, mean": on_keel,
        "pendigits in 5,000 bytes": lambda order: in_order(digits, order, memory=5000, bits=8),
        "letter in 40,000 bytes": lambda order: in_order(letter, order, memory=40_000, bits=8),
        "Handwritten capitals": lambda order: _written(capitals, order),
        "6,413 kanji, from one template each": lambda order: _written(kanji, order),
    }
    rows = [[name, *(f"{score(order):.1f}" for order in ORDERS)] for name, score in scores.items()]
    write_table(PAGE, "orders", ["data", "shuffled", "class by class"], rows)


def measure_habits() -> None:
    def cost(name: str, mishap: teaching.Mishap) -> str:
        points, confidence = teaching.cost(name, mishap, DRAWS)
        return f"{round(points, 1) + 0:.1f}, {round(confidence, 2) + 0:.2f}"

    def forgetting(name: str) -> str:
        return f"{round(np.mean([teaching.cost_of_forgetting(name, d) for d in _draws()]), 1) + 0}"

    rows = [[what, *(cost(s, m) for s in teaching.SETS)] for what, m in teaching.MISHAPS.items()]
    rows.append(["a class forgotten, against never seen", *map(forgetting, teaching.SETS)])
    print_table(["how it is taught", *teaching.SETS], rows)


def _logistic_regression(split: Split) -> Array:
    words = compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True)
    numbers = compose.SelectType(int, float) | preprocessing.StandardScaler()
    model = (words + numbers) | linear_model.LogisticRegression()
    for row, label in zip(split.X.tolist(), split.y.tolist(), strict=True):
        model.learn_one(dict(enumerate(row)), bool(label))
    return np.array([model.predict_proba_one(dict(enumerate(r)))[True] for r in split.X_test])


def measure_business_tables() -> None:
    rows = []
    for name in "fraud", "bank", "mammography":
        split = data.business_table(name)
        both = trials.trained(split).predict_proba(split.X_test)[:, 1], _logistic_regression(split)
        marks = [f"{f(split.y_test, c):.3f}" for f in (roc_auc_score, log_loss) for c in both]
        rows.append([name, *marks])
    write_table(PAGE, "business", ["data", "AUC", "river's", "log loss", "river's"], rows)


def measure_time_and_tails() -> None:
    splits = {"pendigits": (data.pendigits(), 5000), "letter": (data.letter(), 40_000)}

    def absence(split: Split, **settings: Any) -> str:
        lost = [teaching.cost_of_absence(split, draw, 10**6, **settings) for draw in _draws(10)]
        return f"{np.mean(lost):.1f}"

    def relearning(split: Split) -> str:
        return f"{np.median([trials.rows_to_relearn(split, draw) for draw in _draws()]):,.0f}"

    lost = "Points of recall lost by a class absent for a million rows"
    write_result(lost, "; ".join(absence(split) for split, _ in splits.values()))
    in_budgets = (absence(split, memory=memory, bits=8) for split, memory in splits.values())
    write_result("The same, in 5,000 and 40,000 bytes", "; ".join(in_budgets))
    needed = (relearning(split) for split, _ in splits.values())
    write_result("Their rows needed to relearn two classes that trade labels", "; ".join(needed))
    rows = []
    for bits in 16, 8:
        short = [teaching.long_tails(draw, 2000) for draw in _draws()]
        long = [teaching.long_tails(draw, 400_000) for draw in _draws(2)]
        groups = short, map(teaching.logged, short), long
        found = [100 * np.mean([trials.accuracy(s, bits=bits) for s in group]) for group in groups]
        what = f"synthetic long tails, {bits} bits: 2,000 rows; the same, logged; 400,000 rows"
        rows.append([what, "; ".join(f"{percent:.1f}" for percent in found)])
    for step, (sound, coin) in teaching.passing_as_normal().items():
        what = f"a fan, {step}: windows that pass when sound; with a coin on a blade"
        rows.append([what, f"{sound:.0%}; {coin:.0%}"])
    print_table(["what", "measured"], rows)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    measure_orders()
    measure_habits()
    measure_business_tables()
    measure_time_and_tails()


if __name__ == "__main__":
    main()
