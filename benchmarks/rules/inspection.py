"""The time to read, draw, save and load a model. Writes a table of docs/rules.md."""

import io
import pickle
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeClassifier, export_text

import pyart_stream as ps
from benchmarks.report import duration, fastest, write_table
from pyart_stream import plots

SHAPES = [(1000, 16, 26), (10_000, 16, 26), (75_000, 16, 1000), (1000, 784, 26)]
MAX_TREE_CELLS = 10**7  # rows times classes: a tree keeps a count of each class in each node
QUICK_ROUNDS = 5


def measure(rows: int, features: int, classes: int, path: Path) -> dict[str, str]:
    random = np.random.default_rng(0)
    X, y = random.random((rows, features)), random.integers(classes, size=rows)
    model = ps.StreamARTMAP(max_categories=min(rows, 65_535)).fit(X, y)
    tree = DecisionTreeClassifier().fit(X, y) if rows * classes <= MAX_TREE_CELLS else None
    pickled_tree, labels = pickle.dumps(tree), iter(model.classes_)

    def timed(
        ours: Callable[[], object],
        theirs: Callable[[], object] | None = None,
        rounds: int = QUICK_ROUNDS,
    ) -> str:
        own, *peer = fastest(ours, *([theirs] if theirs and tree else []), rounds=rounds)
        return " ".join([duration(own), *(f"({duration(seconds)})" for seconds in peer)])

    return {
        "boxes, features, classes": f"{model.n_categories_:,}; {features}; {classes:,}",
        "`str(rules())`": timed(
            lambda: str(model.rules()), lambda: export_text(tree, max_depth=rows), 1
        ),
        "`explain_one`": timed(lambda: model.explain_one(X[0]), lambda: tree.decision_path(X[:1])),
        "`str(why_one(x))`": timed(
            lambda: str(model.why_one(X[0])), lambda: tree.decision_path(X[:1])
        ),
        "plot of the boxes": timed(lambda: plots.overview(model).savefig(io.BytesIO()), rounds=1),
        "`save`, synced": timed(lambda: model.save(path)),
        "`load`": timed(lambda: ps.load(path), lambda: pickle.loads(pickled_tree)),
        "`pickle.dumps`": timed(lambda: pickle.dumps(model), lambda: pickle.dumps(tree)),
        "`forget`": timed(lambda: model.forget(next(labels))),
    }


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(*shape, Path(folder, "timed.art")) for shape in SHAPES]
    header, *rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    write_table("rules.md", "inspection", header, rows)


if __name__ == "__main__":
    main()
