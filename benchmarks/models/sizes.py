"""What shrinking and opening a model of format 1 cost in accuracy.

python -m benchmarks.models.sizes

It builds version 0.1 from this repository's history.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import pyart_stream as ps
from benchmarks.report import DOCS, print_table
from tests.support import data, keel
from tests.support.data import Split

RELEASE = "547c50a"
TEACH = """
import pickle, sys, pyart_stream as ps
jobs = pickle.load(sys.stdin.buffer)
taught = [(ps.StreamARTMAP(**own).fit(X, y), test) for (X, y, *test), own in jobs]
pickle.dump([(model.to_bytes(), model.score(*test)) for model, test in taught], sys.stdout.buffer)
"""


def percent(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def shrinking() -> Iterator[list[str]]:
    for read, memory in (data.pendigits, 5000), (data.letter, 40_000), (data.letter, 10_000):
        X, y, *test = read()
        large, small = (ps.StreamARTMAP(bits=8, memory=size).fit(X, y) for size in (None, memory))
        scores = large.score(*test), large.resize(memory=memory).score(*test), small.score(*test)
        yield [f"{read.__name__} in {memory:,} B", *percent(*scores)]


def taught_by_the_release(jobs: list[tuple[Any, ...]]) -> list[tuple[bytes, float]]:
    """Each model's file, and its accuracy."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str | Path, given: bytes = b"") -> bytes:
            own = os.environ | {"PYTHONPATH": folder}
            return subprocess.check_output(command, input=given, cwd=folder, env=own)

        run("tar", "-x", given=run("git", "-C", DOCS.parent, "archive", RELEASE))
        run(sys.executable, "setup.py", "-q", "build_ext", "--inplace")
        output = run(sys.executable, "-W", "ignore", "-c", TEACH, given=pickle.dumps(jobs))
    return list(pickle.loads(output))


def migration() -> Iterator[list[str]]:
    groups: dict[str, tuple[list[Split], dict[str, int]]] = {
        "pendigits": ([data.pendigits()], {}),
        "pendigits in 5,000 B": ([data.pendigits()], {"bits": 8, "memory": 5000}),
        "letter": ([data.letter()], {}),
        "letter in 40,000 B": ([data.letter()], {"bits": 8, "memory": 40_000}),
    }
    tables = {name: list(keel.splits(X, y)) for name, X, y in keel.tables()}
    groups |= {name: (splits, {}) for name, splits in tables.items()}
    jobs = [(tuple(split), own) for splits, own in groups.values() for split in splits]
    old, scores = iter(taught_by_the_release(jobs)), {}
    for name, (splits, _) in groups.items():
        pairs = [
            (score, ps.from_bytes(saved).score(*split[2:]))
            for split, (saved, score) in zip(splits, old, strict=False)
        ]
        scores[name] = np.mean(pairs, axis=0)
    yield from ([name, *percent(*scores[name])] for name in groups if name not in tables)
    yield [f"the {len(tables)} KEEL tables", *percent(*np.mean([scores[x] for x in tables], 0))]
    for name in tables:
        if scores[name][1] < scores[name][0] - 0.01:
            yield [f"of those, {name}", *percent(*scores[name])]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    header = ["% right, at 8 bits", "default size", "resized", "trained at that size"]
    print_table(header, shrinking())
    print_table(["% right", "in 0.1", "opened now"], migration())
