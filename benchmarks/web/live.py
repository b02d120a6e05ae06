"""What the live page adds to a run's CPU time at 1,000 rows a second, and its picture."""

import asyncio
import contextlib
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.cli.command_line import RUN
from benchmarks.report import DOCS, print_table, write_result
from benchmarks.streams.live import Cable, synthetic_rows, used_seconds
from tests.support.browser import ChromiumTab, chromium

HERTZ, SECONDS, ROUNDS = 1000, 8, 3
KINDS = {
    "rows": ["--label", "last"],
    "rows, one class": ["--ignore", "last", "--as", "normal"],
    "windows": ["--label", "last", "--window", "128"],
}


def view(url: str) -> None:
    """Takes all that a browser would, and leaves the cores to the runs."""

    async def follow() -> None:
        address = url.replace("/?", "/link?page=1&")
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(address, compress=15) as link,
        ):
            with contextlib.suppress(ConnectionError):
                async for message in link:
                    if points := message.json()["news"].get("points"):
                        await link.send_json({"aside": ["seen", points[-1][0]]})

    threading.Thread(target=asyncio.run, args=[follow()], daemon=True).start()


@contextlib.contextmanager
def running(model: Path, has_page: bool) -> Iterator[tuple[Cable, subprocess.Popen[str]]]:
    cable = Cable(Path(tempfile.mkdtemp(dir=model.parent), "board"))
    (own := cable.path.with_name("own.art")).write_bytes(model.read_bytes())
    command = [*RUN, cable.path, "--model", own, *["--page", "--port", "0"] * has_page]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            while not (line := process.stderr.readline()).startswith("Reading"):
                if url := re.search(r"http\S+", line):
                    view(url[0])
            yield cable, process
        finally:
            process.kill()
            cable.unplug()


def shares(model: Path) -> np.ndarray:
    """Without the page and with it. Both listen at once, and each row is written by itself."""
    with running(model, False) as plain, running(model, True) as paged:
        start = time.perf_counter()
        for number, line in enumerate(synthetic_rows((1 + SECONDS) * HERTZ)):
            if number == HERTZ:
                before = np.array([used_seconds(process) for _, process in (plain, paged)])
            for turn, (cable, _) in enumerate((plain, paged)):
                time.sleep(max(start + (number + turn / 2) / HERTZ - time.perf_counter(), 0))
                cable.send(line)
        return (np.array([used_seconds(x) for _, x in (plain, paged)]) - before) / SECONDS


def cost_row(folder: Path, kind: str) -> list[str]:
    model, lines = folder / f"{kind}.art", synthetic_rows(4000, labelled=True)
    by_class = b"".join(sorted(lines, key=lambda line: line.rpartition(b",")[2]))
    command = [*RUN, "--model", model, *KINDS[kind]]
    subprocess.run(command, input=by_class, capture_output=True, check=True)
    plain, paged = np.median([shares(model) for _ in range(ROUNDS)], axis=0)
    return [kind, f"{plain:.1%}", f"{paged:.1%}", f"{paged - plain:.1%}"]


def picture() -> None:
    command = [*RUN[:-1], "demo", "--page", "--port", "0"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as demo,
        chromium() as browser,
    ):
        try:
            url = next(filter(None, (re.search(r"http\S+", line) for line in demo.stderr)))[0]
            tab = ChromiumTab(browser, (1180, 715), device_scale_factor=1.25)
            tab.open(url)
            tab.page.fill("#label", "in a pocket")
            for pose in ("face up", "upright", "face down", "in a pocket"):
                tab.page.select_option("#pose", pose)
                time.sleep(1.5)
            for pause in (1.2, 0.6, 1.2, 1.0):
                tab.page.press("#record", "Enter")
                time.sleep(pause)
            tab.page.wait_for_selector("#overall:has-text('right')")
            (DOCS / "img" / "live.png").write_bytes(tab.screenshot())
        finally:
            demo.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [cost_row(Path(folder), kind) for kind in KINDS]
    print_table(("Answers for", "`run`", "with a page open", "added"), rows)
    added = "; ".join(f"{row[0]} {row[-1]}" for row in rows)
    write_result("Share of a core that the live page adds, at 1,000 Hz", added, "speed.md")
    picture()


if __name__ == "__main__":
    main()
