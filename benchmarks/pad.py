"""How the demo's model reads real people, and how quickly the page's server answers."""

import asyncio
import contextlib
import io
import statistics
import tempfile
import time
from pathlib import Path

from aiohttp.test_utils import TestClient, TestServer

import pyart_stream as ps
from pyart_stream.cli.demo_digits import show_digits
from pyart_stream.pad.access import Access
from pyart_stream.pad.lessons import Lesson, Lessons
from pyart_stream.pad.notebook import Notebook
from pyart_stream.pad.server import PadServer
from pyart_stream.streams.ink import read_ink

from . import ink_data
from .report import write_table

LESSONS = 200


def accuracy(model: ps.Recognizer, digits: list[ps.Character], only: str = "") -> str:
    chosen = [digit for digit in digits if str(digit.label).startswith(only)]
    return f"{model.score(chosen, [str(digit.label) for digit in chosen]):.1%}"


def corrected(model: ps.Recognizer, digits: list[ps.Character]) -> str:
    """The share read rightly when each mistake is corrected, as on the page."""
    lessons, mistakes = Lessons(model), 0
    for digit in digits:
        if lessons.recognizer.predict_one(digit) != str(digit.label):
            lessons.give(Lesson(str(digit.label), digit))
            mistakes += 1
    return f"{1 - mistakes / len(digits):.1%}"


async def delays(path: Path, digits: list[ps.Character]) -> dict[str, list[float]]:
    server = PadServer(Notebook(ps.load(path), path), Access(), lambda: ps.Segmenter(600), print)
    seconds: dict[str, list[float]] = {}
    async with TestClient(TestServer(server.application(iter(())))) as client:
        socket = await client.ws_connect("/ink")
        await socket.receive_json()

        async def timed(name: str, *request: object) -> None:
            start = time.perf_counter()
            await socket.send_json(request)
            while "revision" not in await socket.receive_json():
                pass
            seconds.setdefault(name, []).append(time.perf_counter() - start)

        for digit in digits:
            for stroke in digit.strokes:
                for x, y in stroke.astype(int).tolist():
                    await socket.send_json(["pen", x, y, True])
                await asyncio.sleep(0.01)  # a hand is slower than this loop
                await timed("the pen lifts, until the answers", "pen", 0, 0, False)
            await timed("a lesson, until it is saved and shown", "teach", str(digit.label))
    return seconds


def main() -> None:
    with ink_data.unipen_release() as release:
        unipen = list(read_ink(release / "data" / "1a", report=lambda _: None))
    uji = [x for writer in ink_data.uji_writers() for x in writer if str(x.label).isdigit()]
    sets = {"pendigits, test part": ink_data.pendigits("tes"), "UNIPEN 1a": unipen, "UJI": uji}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "digits.art")
        with contextlib.redirect_stdout(io.StringIO()):
            show_digits(path)
        model = ps.load(path)
        rows = [
            (name, f"{len(x):,}", accuracy(model, x), accuracy(model, x, "3"), corrected(model, x))
            for name, x in sets.items()
        ]
        header = ("Digits", "Count", "Right", "Of the 3s", "Right when each mistake is corrected")
        write_table("pad.md", "demo", header, rows)
        seconds = asyncio.run(delays(path, ink_data.pendigits("tes")[:LESSONS]))
    rows = [
        (name, f"{statistics.median(x) * 1000:.1f} ms", f"{max(x) * 1000:.1f} ms")
        for name, x in seconds.items()
    ]
    write_table("pad.md", "delays", ("From", "Median", "Longest"), rows)


if __name__ == "__main__":
    main()
