"""The page of `run --page`, in real browsers."""

import os
import re
import socket
import subprocess
import threading
import time
import zipfile
from contextlib import ExitStack, suppress

import pytest

import pyart_stream as ps
from tests.cli.test_processes import COMMAND, PATIENCE, ROOT, read_until
from tests.support import live_signals as signals

pytest.importorskip("tests.support.browser")

from tests.support.pad_page import PHONE, found

pytestmark = pytest.mark.slow
only_chromium = pytest.mark.parametrize("new_tab", ["chromium"], indirect=True, scope="module")
HOSTILE = "<img src=x onerror=alert(1)>"
INK = "new Set(scope.getContext('2d').getImageData(0, 20, scope.width, 99).data).size > 20"


@pytest.fixture
def run(model):
    """Starts `run --page`, and gives its process with the printed address as `url`."""
    with ExitStack() as stack:

        def run(*arguments):
            command = [*map(str, [*COMMAND, "run", "--page", "--model", model, *arguments])]
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen(
                command, cwd=ROOT, stdout=subprocess.DEVNULL, bufsize=0, **pipes
            )
            stack.enter_context(process)
            stack.callback(
                lambda: b"Traceback" in process.stderr.read() and pytest.fail("It broke")
            )
            stack.callback(process.kill)
            process.url = re.search(r"http\S+", read_until(process.stderr, b"teach it").decode())[0]
            return process

        yield run


class Sensor:
    """Sends rows of the class `which` until it is None."""

    def __init__(self, write):
        self.which, self._write = 0, write
        threading.Thread(target=self._play, daemon=True).start()

    def _play(self):
        with suppress(OSError, ValueError):
            self._write(b"x,y\n")
            while self.which is not None:
                self._write(signals.rows(self.which or 0))
                time.sleep(0.05)


def hold(page, label):
    page.type("#label", label)
    point = page.middle("#record")
    page.tab.pointer(page.tool, ("start", *point))
    page.waits_for("/: [1-9]/.test(hint.textContent)")
    time.sleep(0.55)
    page.tab.pointer(page.tool, ("end", *point))
    page.says("#hint", "Hold to record")


@only_chromium
def test_a_phone_teaches_a_pipe_mends_a_slip_and_takes_the_model_away(visit, run, model):
    process = run("--port", 0)
    page, asked = visit(process.url, PHONE), []
    page.tab.page.on("request", lambda request: asked.append(request.url))
    assert process.url.startswith("http://127.0.0.1:")
    page.shows("#flow", "Waiting for the source")
    sensor = Sensor(process.stdin.write)
    page.shows("#answer", "Not taught yet")
    page.waits_for(INK)
    assert page.is_in_sight("#scope") and page.is_in_sight("#record")
    for sensor.which, label in [(0, "low"), (1, HOSTILE)] * 2 + [(0, HOSTILE)]:
        hold(page, label)
    page.says("#examples", "Taken for “low”")
    page.says("#classes", "Needs more")
    page.tap("#examples button")
    page.shows("#examples button", "Restore")
    page.shows("#overall", "100% right")
    page.shows("#answer", "low")
    assert page.texts("#matrix td") == ["100%", "·", "·", "100%"]
    assert page.tab.evaluate("[document.images.length, document.documentElement.scrollWidth]") == [
        0,
        PHONE[0],
    ]

    sensor.which = None
    page.says("#alarm", "The source is silent")
    page.says("#flow", "Silent for")
    assert HOSTILE in page.texts("#events .change bdi")
    page.tap("#all-rules")
    page.says("#rules", "THEN low")
    saved = []
    for button in ("#get-model", "#exporting button"):
        with page.tab.page.expect_download() as download:
            page.tap(button)
        saved.append(download.value.path())
    assert "pyart_model/pyart_model.h" in zipfile.ZipFile(saved[1]).namelist()
    page.says("#exported", "bytes of RAM")
    assert all(url.removeprefix("blob:").startswith(process.url.partition("?")[0]) for url in asked)

    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert saved[0].read_bytes() == model.read_bytes()
    assert process.url.rpartition("=")[2].encode() not in model.read_bytes()
    page.says("#trouble", "No answer")
    again = run()
    assert again.url == process.url
    again.stdin.write(b"x,y\n" + signals.rows(1))
    page.shows("#answer", HOSTILE)


def test_gestures_from_a_socket_are_recorded_with_the_keyboard(visit, run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        process = run(f"socket://127.0.0.1:{server.getsockname()[1]}", "--gesture", "--port", 0)
        with server.accept()[0] as board:
            board.sendall(b"x,y\n" + signals.gestures(1))
            page = visit(process.url)
            page.waits_for("!record.disabled")
            page.type("#label", "circle")
            for key in ("Enter", " "):
                page.tab.press(key)
            for count in ("0 gestures", "1 gesture"):
                page.says("#hint", count)
                board.sendall(signals.gestures(0))
            page.says("#hint", "2 gestures")
            page.tab.press("Escape")
            page.says("#hint", "Hold to record")
            page.says("#classes", "2 gestures. Needs 1 more")
            assert page.tab.evaluate(found("#examples path") + ".getTotalLength()") > 400
            page.shows("#answer", "circle")


@only_chromium
@pytest.mark.parametrize("kind", ["windows from a device", "sounds from a pipe"])
def test_a_tap_starts_and_a_tap_stops(visit, run, model, kind, request):
    if kind.startswith("sounds"):
        process, example = run("--sound", "--port", 0), signals.sounds
        send = process.stdin.write
        send(signals.endless_wav_header())
    else:
        board, port = os.openpty()
        request.addfinalizer(lambda: [os.close(board), os.close(port)])
        process, example = run(os.ttyname(port), "--window", 32, "--port", 0), signals.windows
        send = lambda data: os.write(board, data)  # noqa: E731
    page = visit(process.url, PHONE)
    page.says("#flow", "No readings yet")
    send(example(0))
    page.waits_for(INK)
    page.type("#label", "up")
    page.tap("#record")
    page.says("#hint", "Recording")
    send(example(0))
    page.waits_for("/: [1-9]/.test(hint.textContent)")
    page.tap("#record")
    page.says("#classes", "Needs 2 more")
    process.terminate()
    assert process.wait(PATIENCE) == 0 and ps.load(model).classes_.tolist() == ["up"]
