"""Whole-process speed and memory of `pyart-stream run`, beside Vowpal Wabbit and `import numpy`.

python -m benchmarks.command_line
"""

import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import pyart_stream

from .data import FOLDER

TABLES = {"pendigits": ("pendigits.tra", "last"), "letter": ("letter-recognition.data", "first")}
RUN = [sys.executable, "-m", "pyart_stream", "run"]

# Linux charges a child with its parent's peak memory, so a small parent does the measuring.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Comparison(NamedTuple):
    """The best wall times of us and of a peer, and our peak resident memory."""

    what: str
    data: str
    peer: str
    seconds: float
    peer_seconds: float
    megabytes: float


def measure(rows: int = 500_000, repeats: int = 5) -> list[Comparison]:
    """For each data set: `run` on many rows against Vowpal Wabbit, and on one against NumPy."""
    compileall.compile_dir(Path(pyart_stream.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        return [found for name in TABLES for found in _compare(name, Path(folder), rows, repeats)]


def _compare(name: str, folder: Path, rows: int, repeats: int) -> Iterator[Comparison]:
    file, label = TABLES[name]
    lines = (FOLDER / "tables" / file).read_text().splitlines()
    examples, n_classes = _as_vowpal_wabbit(lines, label)
    table, theirs, answers = (folder / part for part in ("rows.csv", "rows.vw", "answers"))
    ours = [*RUN, "--label", label]

    _write(table, lines, rows)
    _write(theirs, examples, rows)
    # Its Python entry point does not read standard input, so it is given the file.
    peer = [sys.executable, "-m", "vowpalwabbit", "--quiet", "--oaa", str(n_classes)]
    peer += ["-d", str(theirs), "-p", str(answers)]
    times = _race([ours, peer], table, answers, repeats, [rows, rows])
    yield Comparison(f"run, {rows:,} rows", name, "Vowpal Wabbit", *times, _peak(ours, table))

    _write(table, lines, 1)
    peer = [sys.executable, "-c", "import numpy"]
    times = _race([ours, peer], table, answers, 3 * repeats, [1, 0])
    yield Comparison("run, one row", name, "import numpy", *times, _peak(ours, table))


def _as_vowpal_wabbit(lines: Sequence[str], label: str) -> tuple[list[str], int]:
    classes: dict[str, int] = {}
    examples = []
    for line in lines:
        cells = line.replace(" ", "").split(",")
        number = classes.setdefault(cells.pop(0 if label == "first" else -1), len(classes) + 1)
        examples.append(f"{number} | " + " ".join(f"{i}:{cell}" for i, cell in enumerate(cells)))
    return examples, len(classes)


def _write(path: Path, lines: Sequence[str], rows: int) -> None:
    path.write_text("\n".join(islice(cycle(lines), rows)) + "\n")


def _race(
    commands: Sequence[list[str]], table: Path, answers: Path, repeats: int, lines: Sequence[int]
) -> tuple[float, float]:
    """The commands take turns, so that a busy spell hits both. Each must write all its lines."""
    best = [float("inf")] * 2
    for _ in range(repeats):
        for index, command in enumerate(commands):
            with table.open() as stdin, answers.open("w") as stdout:
                started = time.perf_counter()
                subprocess.run(
                    command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, check=True
                )
                best[index] = min(best[index], time.perf_counter() - started)
            if answers.read_bytes().count(b"\n") != lines[index]:
                raise RuntimeError(f"{command} did not write {lines[index]} answers")
    return best[0], best[1]


def _peak(command: list[str], table: Path) -> float:
    with table.open() as stdin:
        size = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *command], stdin=stdin)
    return int(size) * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    for row in measure():
        print(
            f"{row.what:<18} {row.data:<10} {row.seconds:.3f} s, {row.megabytes:.1f} MB;"
            f" {row.peer} {row.peer_seconds:.3f} s; ratio {row.seconds / row.peer_seconds:.2f}"
        )
