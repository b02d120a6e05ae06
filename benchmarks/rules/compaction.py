"""Compacted rules beside a decision tree with as many leaves.

python -m benchmarks.rules.compaction
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import pyart_stream as ps
from benchmarks.report import print_table, write_result
from tests.support import data, keel
from tests.support.data import Split

SIZES = (6, 20, 50)


class Result(NamedTuple):
    """Test accuracies, and sizes. A condition with two bounds counts twice, as in a tree."""

    full: float
    without_data: float
    rules: float
    tree: float
    n_rules: float
    conditions: float
    depth: float


def conditions_a_rule(model: ps.RuleSet) -> float:
    rules = model.rules()[:-1]
    ends = [(each.low, each.high) for rule in rules for each in rule.conditions]
    return sum(1 + (None not in pair and pair[0] != pair[1]) for pair in ends) / max(len(rules), 1)


def leaf_depth(tree: DecisionTreeClassifier) -> float:
    return float(tree.tree_.compute_node_depths()[tree.tree_.children_left < 0].mean() - 1)


def compare(split: Split, numeric: Split, sizes: Sequence[int]) -> Iterator[Result]:
    X, y, *test = split
    full = ps.StreamARTMAP().fit(X, y)
    for size in sizes:
        rules = full.compact(size, X, y)
        tree = DecisionTreeClassifier(max_leaf_nodes=size, random_state=0).fit(*numeric[:2])
        yield Result(
            *(model.score(*test) for model in (full, full.compact(size), rules)),
            tree.score(*numeric[2:]),
            rules.n_categories_,
            conditions_a_rule(rules),
            leaf_depth(tree),
        )


def print_results(first: Sequence[str], rows: list[tuple[object, object, Result]]) -> None:
    header = "full model", "rules, without data", "rules", "tree", "rules used", "conditions a rule"
    cells = [
        (
            a,
            b,
            *(f"{x:.1%}" for x in r[:4]),
            f"{r.n_rules:.0f}",
            f"{r.conditions:.1f}",
            f"{r.depth:.1f}",
        )
        for a, b, r in rows
    ]
    print_table((*first, *header, "depth of a leaf"), cells)


def keel_table() -> None:
    by_table = []
    for name, X, y in keel.tables():
        pairs = zip(keel.splits(X, y), keel.splits(keel.one_hot(X), y), strict=True)
        means = np.mean([list(compare(*pair, SIZES)) for pair in pairs], axis=0)
        by_table.append([Result(*each) for each in means])
        print(f"{name:16}", *(f"{each.rules - each.tree:+7.1%}" for each in by_table[-1]))
    rows: list[tuple[object, object, Result]] = []
    for size, results in zip(SIZES, zip(*by_table, strict=True), strict=True):
        signs = [np.sign(round(each.rules - each.tree, 9)) for each in results]
        record = ", ".join(str(signs.count(sign)) for sign in (1, 0, -1))
        rows.append((size, record, Result(*np.mean(results, axis=0))))
    own, tree = (", ".join(f"{getattr(r, x):.1%}" for _, _, r in rows) for x in ("rules", "tree"))
    write_result("Lists of 6, 20 and 50 rules, mean of the 37", f"{own}; a tree {tree}")
    print_results(("`max_rules`", "won, tied, lost"), rows)


def large_tables() -> None:
    rows: list[tuple[object, object, Result]] = [
        (load.__name__, size, result)
        for load, sizes in ((data.pendigits, SIZES), (data.letter, (200,)))
        for size, result in zip(sizes, compare(load(), load(), sizes), strict=True)
    ]
    print_results(("data", "`max_rules`"), rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    keel_table()
    large_tables()
