"""How quickly the page answers in a browser, how it parts slow strokes, and its picture."""

import contextlib
import itertools
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

import pyart_stream as ps
from benchmarks.report import DOCS, duration, print_table, write_result
from pyart_stream.streams.teaching.lessons import MOST_LESSONS
from pyart_stream.web.going_on import goes_on
from pyart_stream.web.note import MOST_CELLS
from tests.support import ink_data
from tests.support.browser import ChromiumTab, chromium
from tests.support.pad_page import DESKTOP, PadPage
from tests.support.writing import ink

LOADS, PAIRS = 3, 2000
LINES = 200, 700
SHORT_LETTERS = "acemnorsuvwxz"

# `shown` gives the milliseconds from the latest input, or from navigation, until the page has had
# the acknowledgement and is laid out.
_STOPWATCH = """
let start = 0, stop;
const arm = () => (window.shown = new Promise((resolve) => (stop = resolve)));
arm();
for (const kind of ["pointerup", "keydown"])
  addEventListener(kind, () => (arm(), (start = performance.now())), true);
window.WebSocket = class extends WebSocket {
  set onmessage(handle) {
    super.onmessage = handle && ((event) => {
      handle(event);
      document.body.offsetHeight;
      if (document.querySelector("#status.saved")) stop(performance.now() - start);
    });
  }
};
"""


@contextlib.contextmanager
def served(*arguments: object) -> Iterator[str]:
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def pad(model: Path) -> tuple[object, ...]:
    return "pyart_stream", "pad", "--port", 0, "--pause", 600, "--model", model


def delays(browser: Browser, *arguments: object) -> list[str]:
    """The medians of loading, and of a stroke, a lesson and its undoing until they are shown."""
    loads, strokes, lessons, undos = times = [], [], [], []
    with served(*arguments) as url, contextlib.closing(ChromiumTab(browser, DESKTOP)) as tab:
        tab.page.add_init_script(_STOPWATCH)
        for _ in range(LOADS):
            page = PadPage(tab, url, "pen")
            loads.append(tab.evaluate("shown"))
        for seed in range(7):
            for stroke in ink("word", seed=seed):
                page.write([stroke])
                strokes.append(tab.evaluate("shown"))
            tab.press("a")
            lessons.append(tab.evaluate("shown"))
            tab.press("Control", "z")
            undos.append(tab.evaluate("shown"))
    return [duration(statistics.median(milliseconds) / 1000) for milliseconds in times]


def delay_rows(browser: Browser, folder: Path, real: list[ps.Character]) -> Iterator[list[str]]:
    yield ["a bare aiohttp echo", *delays(browser, "benchmarks.web.echo_server")]
    yield ["the alphabet", *delays(browser, *pad(folder / "new.art"))]
    with ps.Lessons(ps.alphabet(), folder / "taught.art") as lessons:
        for character in real[:MOST_LESSONS]:
            lessons.teach(character, character.label)
    yield [f"with {MOST_LESSONS:,} lessons", *delays(browser, *pad(folder / "taught.art"))]
    (folder / "long.art.txt").write_text("word " * (MOST_CELLS // 5 - 20))
    yield ["with a full note", *delays(browser, *pad(folder / "long.art"))]


def on_the_lines(character: ps.Character, rng: random.Random) -> list[np.ndarray]:
    """In about the same spot as every other."""
    points = np.concatenate(character.strokes)
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    scale = (280 if character.label in SHORT_LETTERS else 500) / max(bottom - top, 1)
    spot = rng.gauss(400, 30), rng.gauss(LINES[1], 15)
    return [(stroke - ((left + right) / 2, bottom)) * scale + spot for stroke in character.strokes]


def pause_rows(real: list[ps.Character]) -> Iterator[tuple[str, str, str]]:
    reader, rng = ps.TextReader(), random.Random(1)
    placed = [on_the_lines(character, rng) for character in real]
    within = [(ink[:n], ink[n]) for ink in placed for n in range(1, len(ink))]
    over = [(one, other[0]) for one, other in (rng.sample(placed, 2) for _ in range(PAIRS))]
    for name, cases, joins in (
        ("a later stroke of the same character", within, True),
        ("another character in the same spot", over, False),
    ):
        right = sum(
            goes_on(stroke, 0.1, reader.read(earlier, LINES), reader.pen) == joins
            for earlier, stroke in cases
        )
        yield name, f"{len(cases):,}", f"{right / len(cases):.0%}"


def picture(browser: Browser, folder: Path) -> None:
    """The writer is synthetic."""
    with served(*pad(folder / "handwriting.art")) as url:
        page = PadPage(ChromiumTab(browser, DESKTOP, device_scale_factor=1.25), url, "pen")
        page.write(ink("Dear Ada"))
        for key in ("Escape", ",", "Enter"):
            page.tab.press(key)
        for row, words in enumerate(["meet me at 10", "by the old bridge"]):
            page.write(ink(words, left=200, seed=1), row=row)
        page.settles()
        (DOCS / "img" / "pad.png").write_bytes(page.tab.screenshot())


def main() -> None:
    real = list(itertools.chain(*ink_data.uji_writers()))
    print_table(("After a pause", "Cases", "Taken rightly"), pause_rows(real))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        rows = list(delay_rows(browser, Path(folder), real))
        picture(browser, Path(folder))
    print_table(("Server", "Loading", "Stroke to text", "A lesson", "Undoing it"), rows)
    _, _, stroke, lesson, _ = next(row for row in rows if row[0] == "the alphabet")
    write_result("A stroke to its text; a correction", f"{stroke}; {lesson}", "speed.md")


if __name__ == "__main__":
    main()
