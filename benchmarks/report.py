"""Timing, and writing tables into the docs."""

import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyart_stream as ps

DOCS = Path(__file__).parents[1] / "docs"


def fastest(
    *jobs: Callable[[], object], rounds: int = 7, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each job's shortest time in seconds. They take turns, so that load falls on all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = clock()
            job()
            best[index] = min(best[index], clock() - start)
    return best


def duration(seconds: float) -> str:
    rounded = float(f"{seconds:.3g}")
    unit, size = next(
        u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if rounded >= u[1]
    )
    return f"{seconds / (size or 1e-9):.3g} {unit}"


def raced(
    ours: Callable[[], object], theirs: Callable[[], object], count: int = 1, rounds: int = 7
) -> list[str]:
    """Each side's time for one of `count` items, and the ratio."""
    own, other = (seconds / count for seconds in fastest(ours, theirs, rounds=rounds))
    ratio = other / own
    return [duration(own), duration(other), f"{ratio:.2g}" if ratio < 10 else f"{ratio:,.0f}"]


def each(call: Callable[[Any], object], items: Sequence[Any]) -> Callable[[], object]:
    return lambda: list(map(call, items))


def write_text(page: str, name: str, text: str) -> None:
    """Print the text, and put it between `<!-- name -->` and `<!-- /name -->` in a docs page."""
    print(text, end="\n\n")
    path = DOCS / page
    marked = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    content, count = marked.subn(lambda _: text + "\n", path.read_text("utf-8"))
    if count != 1:
        raise ValueError(f"{page} has no place marked {name}")
    path.write_text(content, "utf-8")


def _as_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def write_table(
    page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    write_text(page, name, _as_table(header, rows))


def write_races(
    name: str, header: Sequence[str], races: Callable[[], Iterable[Sequence[str]]]
) -> None:
    """A table of docs/speed.md. A CPU with AVX-512 runs the races again without it."""
    header, rows = [*header, "ours", "peer", "times faster"], list(races())
    if ps.StreamARTMAP().fit([[0]], [0]).kernel_ == "avx512":
        with patch.dict(os.environ, PYART_KERNEL="avx2"):
            rows = [[*row, again[-1]] for row, again in zip(rows, races(), strict=True)]
        header.append("with AVX2")
    write_table("speed.md", name, header, rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For detail that the manual leaves out."""
    print(_as_table(header, rows), end="\n\n")


def write_result(task: str, result: str, page: str = "accuracy.md") -> None:
    """Put a headline figure beside its task, in a table of a docs page."""
    path = DOCS / page
    row = re.compile(rf"(?<=^\| {re.escape(task)} \| ).*(?= \|$)", re.MULTILINE)
    content, count = row.subn(lambda _: result, path.read_text("utf-8"))
    if count != 1:
        raise ValueError(f"{path.name} has no row for {task}")
    path.write_text(content, "utf-8")
