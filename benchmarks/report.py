"""Timing, and writing tables into the docs."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[1] / "docs"
RACE = "ours", "peer", "times faster"  # the columns that `raced` fills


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


def write_table(
    page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    lines = [header, ["---"] * len(header), *rows]
    write_text(page, name, "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
