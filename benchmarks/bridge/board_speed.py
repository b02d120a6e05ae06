"""The time of export beside emlearn's, and of moving a model to and from an emulated board.

python -m benchmarks.bridge.board_speed
"""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import emlearn
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import pyart_stream as ps
from benchmarks.bridge.boards import PAGE
from benchmarks.report import duration, fastest, write_table
from pyart_stream.bridge import Board, export
from tests.support import emulators
from tests.support.data import Array

EXPORTED, MOVED = (700, 7000), (100, 1000)  # categories
BYTES_A_SECOND = 115_200 / 10


def points(count: int) -> tuple[Array, Array]:
    return np.random.default_rng(0).integers(0, 100, (count, 16), np.int16), np.arange(count) % 10


def model_of(count: int) -> ps.FuzzyARTMAP:
    """With a category for each point."""
    return ps.FuzzyARTMAP(1.0, max_categories=count + 1).fit(*points(count))


def export_times(count: int, folder: Path) -> list[object]:
    model, theirs = model_of(count), KNeighborsClassifier(1).fit(*points(count))
    ours = partial(export, model, folder / "ours")
    converted = emlearn.convert(theirs)
    converting, saving, *seconds = fastest(
        partial(emlearn.convert, theirs),
        partial(converted.save, file="theirs.h", name="model"),
        ours,
        partial(ours, frozen=True),
        partial(ours, memory=model.nbytes // 10),
        rounds=3,
    )
    return [f"{count:,}", *map(duration, [converting, saving, *seconds])]


class Counting:
    """A port that counts the bytes in both directions."""

    def __init__(self, port: object) -> None:
        self._port, self.bytes = port, 0

    def __getattr__(self, name: str) -> object:
        return getattr(self._port, name)

    def read(self, n: int) -> bytes:
        self.bytes += len(data := self._port.read(n))
        return data

    def write(self, data: bytes) -> None:
        self.bytes += self._port.write(data)


def transfers(folder: Path) -> Iterator[list[object]]:
    elf = emulators.build_cortex_m("mps2", folder / "bridge.elf")
    with emulators.cortex_m("mps2", elf) as device, Board(device.port) as board:
        board._link._port = port = Counting(board._link._port)
        for count in MOVED:
            model = model_of(count)
            for name, job in (("push", partial(board.push, model)), ("pull", board.pull)):
                port.bytes, start = 0, time.thread_time()
                job()
                used = time.thread_time() - start
                sizes = port.bytes, len(model.to_bytes())
                yield [
                    name,
                    f"{count:,}",
                    duration(used),
                    *(duration(n / BYTES_A_SECOND) for n in sizes),
                ]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)  # emlearn compiles in the current folder
        header = [
            "categories",
            "emlearn's `convert`",
            "and its `save`",
            "export",
            "frozen",
            "shrunk to a tenth",
        ]
        write_table(PAGE, "export", header, [export_times(n, Path(name)) for n in EXPORTED])
        header = ["", "categories", "host CPU", "on the wire", "the bare file"]
        write_table(PAGE, "transfers", header, transfers(Path(name)))


if __name__ == "__main__":
    main()
