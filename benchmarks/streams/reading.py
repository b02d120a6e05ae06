"""The text reader alone, beside pandas, NumPy, river and the standard library.

python -m benchmarks.streams.reading
"""

import csv
import json
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from river.stream import iter_csv

from benchmarks.report import duration, fastest, write_table
from benchmarks.streams.text_data import Table
from pyart_stream.streams import RowReader, open_source

ROWS = 50_000
TABLES = [
    Table(8 * ROWS, 2, 2),
    Table(ROWS),
    Table(10 * ROWS),
    Table(ROWS, classes=1000),
    Table(ROWS // 8, 128),
    Table(ROWS // 50, 784),
    Table(ROWS // 5, 784),
    *(
        Table(ROWS, form=form)
        for form in ("17 digits", "quoted", "decimal commas", "words", "plotter", "JSON")
    ),
]


def ours(path: Path, table: Table) -> None:
    reader = RowReader(open_source(path), report=lambda _: None)
    deque(reader, 0)
    if reader.n_usable != table.rows:
        raise RuntimeError(f"only {reader.n_usable:,} rows of {table} were read")


def with_pandas(path: Path, table: Table) -> object:
    if table.form == "JSON":
        return pd.read_json(path, lines=True)
    return pd.read_csv(path, **{"sep": ";", "decimal": ","} if "commas" in table.form else {})


def with_numpy(path: Path, table: Table) -> object:
    kind = [("x", "U10" if table.form == "words" else float, table.features), ("label", "U10")]
    return np.loadtxt(path, kind, delimiter=",", quotechar='"', skiprows=1)


def _converter(table: Table) -> Callable[[str], object]:
    return {
        "words": str,
        "decimal commas": lambda cell: float(cell.replace(",", ".")),
        "plotter": lambda cell: float(cell.partition(":")[2]),
    }.get(table.form, float)


def with_python(path: Path, table: Table) -> None:
    with path.open() as file:
        if table.form == "JSON":
            deque(map(json.loads, file), 0)
            return
        rows, convert = csv.reader(file, delimiter=_separator(table)), _converter(table)
        next(rows)
        deque((list(map(convert, row[:-1])) for row in rows), 0)


def with_river(path: Path, table: Table) -> None:
    converters = dict.fromkeys(table.names[:-1], _converter(table))
    deque(iter_csv(path, "label", converters, delimiter=_separator(table)), 0)


def _separator(table: Table) -> str:
    return ";" if table.form == "decimal commas" else ","


PEERS = {  # and the forms that each cannot read
    "pandas": (with_pandas, {"plotter"}),
    "`loadtxt`": (with_numpy, {"plotter", "JSON", "decimal commas"}),
    "`csv`, `json`": (with_python, set()),
    "river": (with_river, {"plotter", "JSON"}),
}


def compare(table: Table, path: Path) -> list[str]:
    path.write_text(table.text())
    peers = {name: read for name, (read, unable) in PEERS.items() if table.form not in unable}
    jobs = (partial(read, path, table) for read in (ours, *peers.values()))
    own, *others = fastest(*jobs, rounds=3, clock=time.process_time)
    ratios = {name: f"{seconds / own:.1f}" for name, seconds in zip(peers, others, strict=True)}
    speed = f"{path.stat().st_size / own / 1e6:.0f}"
    return [str(table), duration(own), speed, *(ratios.get(name, "") for name in PEERS)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(table, Path(folder, "table")) for table in TABLES]
    write_table("input.md", "reading", ["table", "ours", "MB/s", *PEERS], rows)
