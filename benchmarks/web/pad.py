"""How quickly the page answers in a browser."""

import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

import pyart_stream as ps
from benchmarks.report import duration, write_table
from pyart_stream.web.pictures import keep_picture
from tests.support import ink_data
from tests.support.browser import Pen, chromium

LESSONS, LOADS = 15, 3
SIZES = (10, 30), (100, 30), (1000, 5)  # classes, and examples of each

# `shown` gives the milliseconds from the latest input, or from navigation, until the page has
# handled the next message that renews the answers, and is laid out.
_STOPWATCH = """
let start = 0, stop;
const arm = () => (window.shown = new Promise((resolve) => (stop = resolve)));
const answer = () => document.getElementById("answers").firstChild;
arm();
for (const kind of ["pointerup", "keydown"])
  addEventListener(kind, () => (arm(), (start = performance.now())), true);
window.WebSocket = class extends WebSocket {
  set onmessage(handle) {
    super.onmessage = (event) => {
      const before = answer();
      handle(event);
      document.body.offsetHeight;
      if (answer() !== before) stop(performance.now() - start);
    };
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


def delays(browser: Browser, *arguments: object) -> list[str]:
    """The medians of loading, of a stroke until its answers, and of a key until its lesson."""
    loads, strokes, keys = times = [], [], []
    with served(*arguments) as url, browser.new_page() as tab:
        tab.add_init_script(_STOPWATCH)
        for _ in range(LOADS):
            tab.goto(url)
            loads.append(tab.evaluate("shown"))
        pen, box = Pen(tab), tab.locator("#paper").bounding_box()
        for digit in ink_data.pendigits("tes")[:LESSONS]:
            path = digit.strokes[0] - digit.strokes[0].min(axis=0)
            pen.stroke("pen", path[::3] / 3 + np.array([box["x"], box["y"]]) + 50)
            strokes.append(tab.evaluate("shown"))
            tab.keyboard.press(digit.label)
            keys.append(tab.evaluate("shown"))
    return [duration(statistics.median(milliseconds) / 1000) for milliseconds in times]


def page_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    with chromium() as browser:
        yield "a bare aiohttp echo", "", *delays(browser, "benchmarks.web.echo_server")
        for classes, examples in SIZES:
            lessons = ink_data.many_classes(ink_data.pendigits("tra"), classes, examples)
            model, path = ink_data.taught(lessons), folder / f"{classes}.art"
            for lesson in lessons:
                keep_picture(model, lesson, lesson.label)
            model.save(path)
            command = "pyart_stream", "pad", "--port", 0, "--pause", 600, "--model", path
            name = f"{classes:,} classes, {len(lessons):,} examples"
            yield name, f"{model.n_categories_:,}", *delays(browser, *command)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    with tempfile.TemporaryDirectory() as folder:
        header = ("Server", "Rules", "Loading", "Stroke to answers", "A correction")
        write_table("pad.md", "delays", header, page_rows(Path(folder)))


if __name__ == "__main__":
    main()
