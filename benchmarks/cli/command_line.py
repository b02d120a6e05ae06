"""Each command as a whole process, beside Vowpal Wabbit or a scikit-learn script.

python -m benchmarks.cli.command_line
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyart_stream
from benchmarks.report import duration, fastest, write_table
from benchmarks.streams.text_data import Table, repeated
from tests.support.data import FOLDER

PAGE = "command-line.md"
OURS = [sys.executable, "-m", "pyart_stream"]
RUN = [*OURS, "run"]
VW = [sys.executable, "-m", "vowpalwabbit", "--quiet", "-d", "rows.vw"]
ROWS = 500_000
PUBLIC = {"pendigits": ("pendigits.tra", -1), "letter": ("letter-recognition.data", 0)}
SYNTHETIC = [
    Table(ROWS, 2, 2),
    Table(ROWS // 10, 128),
    Table(ROWS // 50, 784),
    Table(ROWS // 10, classes=1000),
    *(Table(ROWS // 2, form=form) for form in ("quoted", "decimal commas", "JSON", "words")),
]
MODELS = [Table(10_000), Table(500, 784, 20)]

# Our arguments, and Vowpal Wabbit's for the same job. It is given --oaa unless it loads a model.
STREAM_JOBS = {
    "`run`": ("run rows", "-p answers"),
    "`run`, from a pipe": ("run", "-p answers"),
    "`run --json`": ("run rows --json", "-p answers --probabilities --loss_function logistic"),
    "`train`": ("train rows --model new.art", "-f model.vw"),
    "`run --frozen`": ("run rows --model model.art --frozen", "-i model.vw -t -p answers"),
    "`evaluate`": ("evaluate rows", ""),
}

# Our arguments, and what a user of a pickled scikit-learn tree would run.
_TREE = "import pickle, numpy as np, sklearn.tree as t; tree = pickle.load(open('tree', 'rb')); "
_ROWS = "import pandas; X = pandas.read_csv('rows'); y = X.pop('label'); "
_FIT = "tree = t.DecisionTreeClassifier({}).fit(X, y); pickle.dump(tree, open('{}', 'wb'))"
_PLOT = "from sklearn.metrics import ConfusionMatrixDisplay as C; C.from_estimator(tree, X, y)"
MODEL_JOBS = {
    "info model.art": _TREE + "print(tree.get_params(), tree.classes_, tree.get_n_leaves())",
    "rules model.art": _TREE + "print(t.export_text(tree, max_depth=999))",
    "compact model.art rows --max-rules 50 -o few.art": (
        _TREE + _ROWS + _FIT.format("max_leaf_nodes=50", "few")
    ),
    "plot model.art rows --kind confusion -o a.png": (
        _TREE + _ROWS + _PLOT + ".figure_.savefig('a.png')"
    ),
    "forget new.art c1": _TREE
    + _ROWS
    + "X, y = X[y != 'c1'], y[y != 'c1']; "
    + _FIT.format("", "new"),
    "export model.art -o firmware": _TREE
    + "import emlearn; emlearn.convert(tree).save('a', 'a.h')",
}

# Linux charges a child with its parent's peak memory, so a small parent does the measuring.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def execute(command: list[str], lines: int = 0) -> None:
    """Run a command on the files of the current folder, and check that it wrote so many lines."""
    if "new.art" in command:
        Path("new.art").write_bytes(Path("model.art").read_bytes() if "forget" in command else b"")
    with Path("answers").open("w") as answers:
        piped = Path("rows").read_bytes() if command == RUN else b""
        subprocess.run(command, input=piped, stdout=answers, stderr=subprocess.PIPE, check=True)
    if lines and Path("answers").read_bytes().count(b"\n") < lines:
        raise RuntimeError(f"{command} did not write {lines} answers")


def race(ours: list[str], theirs: list[str], lines: int = 0, rounds: int = 2) -> list[str]:
    own, other = fastest(*(partial(execute, x, lines) for x in (ours, theirs)), rounds=rounds)
    return [duration(own), duration(other), f"{other / own:.2g}"]


def peak_memory() -> str:
    size = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *RUN, "rows"])
    return f"{int(size) * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB"


def streams(
    title: str, text: str, cells: list[list[str]], jobs: Iterable[str], words: bool = False
) -> Iterator[list[str]]:
    """Race on a table. Its distinct rows are given as `cells` too, with the label last."""
    rows = text.count("\n") - (text[0] != "{")
    classes = {label: n for n, label in enumerate(dict.fromkeys(x[-1] for x in cells), 1)}
    form = "{}={}" if words else "{}:{}"
    examples = [
        f"{classes[label]} | {' '.join(map(form.format, range(len(values)), values))}"
        for *values, label in cells
    ]
    Path("rows").write_text(text)
    Path("rows.vw").write_text(repeated(examples, rows))
    for job in jobs:
        ours, theirs = (arguments.split() for arguments in STREAM_JOBS[job])
        theirs += [] if "-i" in theirs else ["--oaa", str(len(classes))]
        times = race([*OURS, *ours], [*VW, *theirs], rows if ours[0] == "run" else 0)
        if ours[0] == "train":
            shutil.move("new.art", "model.art")
        yield [job, title, *times, peak_memory() if job == "`run`" else ""]


def public(name: str, rows: int, jobs: Iterable[str]) -> Iterator[list[str]]:
    file, label = PUBLIC[name]
    cells = [
        line.split(",") for line in (FOLDER / "tables" / file).read_text().replace(" ", "").split()
    ]
    for row in cells:
        row.append(row.pop(label))
    text = ",".join(Table(rows).names) + "\n" + repeated(list(map(",".join, cells)), rows)
    return streams(f"{name}, {rows:,} rows", text, cells, jobs)


def all_streams() -> Iterator[list[str]]:
    yield from public("letter", ROWS // 10, ["`run`"])
    yield from public("letter", ROWS, STREAM_JOBS)
    yield from public("pendigits", ROWS, ["`run`"])
    for table in SYNTHETIC:
        yield from streams(
            str(table), table.text(), table.cells(), ["`run`"], table.form == "words"
        )


def others() -> Iterator[list[str]]:
    python = [sys.executable, "-c"]
    for table in MODELS:
        Path("rows").write_text(table.text())
        Path("model.art").unlink(missing_ok=True)
        execute([*OURS, "train", "rows", "--model", "model.art"])
        execute([*python, "import pickle, sklearn.tree as t; " + _ROWS + _FIT.format("", "tree")])
        for line, script in MODEL_JOBS.items():
            times = race([*OURS, *line.split()], [*python, script], rounds=1)
            yield [f"`{line.split()[0]}`", str(table), "scikit-learn", *times]
    Path("rows").write_text(Table(1).text())
    yield ["`run`", "one row", "`import numpy`", *race(RUN, [*python, "import numpy"], rounds=9)]
    listing = [sys.executable, "-m", "serial.tools.list_ports"]
    yield ["`ports`", "", "pyserial's list", *race([*OURS, "ports"], listing, rounds=5)]
    (demo,) = fastest(partial(execute, [*OURS, "demo"]), rounds=1)
    yield ["`demo`", "", "", duration(demo), "", ""]


def main() -> None:
    compileall.compile_dir(Path(pyart_stream.__file__).parent, quiet=1)  # as installing does
    times = "ours", "peer", "times faster"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_table(PAGE, "streams", ["command", "data", *times, "our memory"], all_streams())
        write_table(PAGE, "others", ["command", "data", "beside", *times], others())


if __name__ == "__main__":
    main()
