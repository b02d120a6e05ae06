"""The commands as whole processes on real tables, beside Vowpal Wabbit. Writes docs/speed.md.

python -m benchmarks.cli.command_line
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import pyart_stream as ps
from benchmarks.report import raced, write_races
from tests.support import data, ink_data, keel, sensor_data
from tests.support.data import Array

OURS = [sys.executable, "-m", "pyart_stream"]
RUN = [*OURS, "run"]
VW = [sys.executable, "-m", "vowpalwabbit", "--quiet", "-d", "rows.vw"]
LONG = 500_000  # rows

# Our arguments, and Vowpal Wabbit's for the same job.
JOBS = {
    "`run`": ("run rows.csv", "-p answers"),
    "`run`, piped": ("run", "-p answers"),
    "`run`, JSON lines": ("run rows.jsonl", "-p answers"),
    "`train`": ("train rows.csv --model new.art", "-f model.vw"),
    "`evaluate`": ("evaluate rows.csv", ""),
}


def execute(command: list[str], lines: int) -> None:
    """Run a command on the files of the current folder, and check that it wrote so many lines."""
    Path("new.art").unlink(missing_ok=True)
    piped = ["sh", "-c", 'cat rows.csv | "$@"', "sh", *command] if command == RUN else command
    with Path("answers").open("w") as answers:
        subprocess.run(piped, stdout=answers, stderr=subprocess.PIPE, check=True)
    if Path("answers").read_bytes().count(b"\n") < lines:
        raise RuntimeError(f"{command} did not write {lines} answers")


def write_files(X: Array, y: Array, times: int, as_json: bool) -> None:
    names = [f"x{number}" for number in range(X.shape[1])]
    signs = ["=" if isinstance(value, str) else ":" for value in X[0]]
    lines: dict[str, list[str]] = {"csv": [], "vw": [], "jsonl": []}
    for values, label in zip(X.tolist(), y.tolist(), strict=True):
        cells = [x if isinstance(x, str) else f"{x:.6g}" for x in values]
        lines["csv"].append(f"{','.join(cells)},c{label}\n")
        pairs = map("{}{}{}".format, range(len(cells)), signs, (x.replace(" ", "_") for x in cells))
        lines["vw"].append(f"{label + 1} | {' '.join(pairs)}\n")
        if as_json:
            row = dict(zip(names, map(json.loads, cells), strict=True))
            lines["jsonl"].append(json.dumps({**row, "label": f"c{label}"}) + "\n")
    for form, own in lines.items():
        header = ",".join([*names, "label\n"]) if form == "csv" else ""
        Path(f"rows.{form}").write_text(header + "".join(own) * times)


def races(
    name: str, X: Array, y: Array, jobs: Iterable[str] = ("`run`",), at_least: int = 1
) -> Iterator[list[str]]:
    classes, ids = np.unique(y, return_inverse=True)
    rows = len(y) * (times := -(-at_least // len(y)))
    write_files(X, ids, times, any("JSON" in job for job in jobs))
    for job in jobs:
        ours, theirs = (arguments.split() for arguments in JOBS[job])
        commands = [*OURS, *ours], [*VW, *theirs, "--oaa", str(len(classes))]
        both = (partial(execute, command, rows * (ours[0] == "run")) for command in commands)
        title = f"{name}, {rows:,} by {X.shape[1]}"
        yield [job, title, *raced(*both, rounds=5)]


def whole(split: data.Split) -> tuple[Array, Array]:
    return np.r_[split.X, split.X_test], np.r_[split.y, split.y_test]


def motion_windows() -> tuple[Array, Array]:
    window = ps.Window(128, 64, "basic")
    pairs = [(x, one.activity) for one in sensor_data.motionsense() for x in window.split(one.rows)]
    windows, labels = zip(*pairs, strict=True)
    return window.transform(windows), np.array(labels)


def all_races() -> Iterator[list[str]]:
    yield from races("pendigits", *whole(data.pendigits()), JOBS, LONG)
    letter = whole(data.letter())
    yield from races("letter", *letter, at_least=LONG)
    yield from races("letter", *letter)
    yield from races("bank, half words", *whole(data.business_table("bank")))
    titles = {"optdigits": "optdigits", "splice": "splice, all words"}
    for name, X, y in keel.tables():
        if name in titles:
            yield from races(titles[name], X, y)
    yield from races("MotionSense's features", *motion_windows())
    digits = ink_data.pendigits("tra") + ink_data.pendigits("tes")
    yield from races("ink features", ps.Ink().transform(digits), np.array(ink_data.labels(digits)))


def main() -> None:
    compileall.compile_dir(Path(ps.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_races("commands", ["command", "rows by features"], all_races)


if __name__ == "__main__":
    main()
