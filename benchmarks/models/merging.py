"""What merging costs in accuracy.

python -m benchmarks.models.merging
"""

import warnings
from collections.abc import Iterator

import numpy as np

import pyart_stream as ps
from benchmarks.report import print_table, write_result
from tests.support import data, thirds

DEALS = 10


def rows() -> Iterator[list[str]]:
    for name, split, budget in (
        ("letter", data.letter(), 80_000),
        ("pendigits", data.pendigits(), 10_000),
        ("MotionSense", thirds.motionsense(), 100_000),
    ):
        for memory in None, budget:
            found = 100 * np.array([thirds.scores(split, seed, memory) for seed in range(DEALS)])
            one, *merged = found.T
            cells = [f"{x.mean():.1f} ({x.min():.1f})" for x in (one, *merged)]
            yield [f"in {memory // 1000} kB" if memory else name, *cells]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    header = ["% right", "one model", "thirds at random", "thirds by class"]
    print_table(header, found := list(rows()))
    for task, part in (
        ("Points lost by merging thirds, at worst", found[::2]),
        ("The same, in a budget", found[1::2]),
    ):
        means = np.array([[float(cell.split()[0]) for cell in row[1:]] for row in part])
        write_result(
            task,
            "{:.1f} at random; {:.1f} by class".format(*(means[:, :1] - means[:, 1:]).max(axis=0)),
        )
