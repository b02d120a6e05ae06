"""The page of `pyart-stream pad`, in real Chromium and Firefox."""

import signal
import time
from contextlib import closing

import pytest

import pyart_stream as ps
from pyart_stream.web.access import address_file
from tests.cli.test_processes import PATIENCE
from tests.support.cable import Cable

pytest.importorskip("tests.support.browser")
virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")

from tests.support.pad_page import LANDSCAPE, PHONE, PadPage, found  # noqa: E402
from tests.support.writing import ink  # noqa: E402
from tests.web.test_notebook import CROSS, LETTER_A  # noqa: E402

pytestmark = pytest.mark.slow
only_chromium = pytest.mark.parametrize("new_tab", ["chromium"], indirect=True, scope="module")
SLOW_WRITER = "--pause", 600  # a busy machine must not make pauses of its own


def taught(model):
    return [x.label for x in ps.Lessons(ps.load(model), model)]


def test_a_note_is_written_edited_copied_cleared_and_brought_back(visit, serve, model):
    page = visit(serve(*SLOW_WRITER).url)
    press = page.tab.press
    page.write(ink("hello"), "pen")
    press("Enter")
    page.write([[(900, 400)]])
    page.says("#message", "slip")
    page.write(ink("cat"), row=1)
    page.tab.evaluate("addEventListener('copy', (e) => (copied = e.clipboardData.getData('text')))")
    page.tap("#copy")
    page.shows("#message", "Copied.")
    assert page.tab.evaluate("copied") == "hello\ncat"

    press("Alt", "d")
    press("ArrowUp")
    page.settles()
    press("Home")
    press("Backspace")
    page.write(LETTER_A)
    for key in ("Escape", "n", " "):
        press(key)
    page.shows("#text", "An hello\ncat")
    assert not model.exists()

    page.tap("#text span", "c")
    page.shows("#text .selected", "c")
    press("b")
    page.shows("#undo small", "teaching “b”")
    page.tap("#clear")
    page.shows("#undo small", "clearing the note")
    press("Control", "z")
    page.shows("#text", "An hello\nbat")
    assert taught(model) == ["b"]
    page.tap("#undo")
    page.shows("#redo small", "teaching “b”")
    assert (page.text("#text"), taught(model)) == ("An hello\ncat", [])
    page.tap("#redo")
    page.shows("#text", "An hello\nbat")

    page.tap("#learn")
    page.tap("#text span", "o")
    page.shows("#word .choice", "hello")
    other = page.texts("#word .choice")[1]
    page.tap("#word .choice", other)
    page.shows("#text", f"An {other}\nbat")
    assert taught(model) == ["b"]


def test_on_a_phone_taps_hit_what_was_meant_and_all_is_in_sight(visit, serve, model):
    server = serve(*SLOW_WRITER)
    page = visit(server.url, PHONE)
    page.write(LETTER_A)
    page.shows("#text", "A")
    second = page.texts("#character .choice")[1]
    page.tap("#character .choice", second, times=2)
    page.says("#message", "Learned")
    page.settles()
    assert (page.text("#text"), taught(model)) == (second, [second])

    page.type("#label", "w" * 41)
    page.tap("#submit")
    page.says("#message", "1 to 40")
    assert page.tab.evaluate(f"{found('#label')}.value") == "w" * 41
    page.type("#label", label := "<img src=x onerror=alert(1)>&amp;wwwwwww")
    page.tap("#submit")
    page.shows("#text", label)
    assert page.tab.evaluate("[document.images.length, document.body.scrollWidth <= 360]") == [0, 1]

    page.tap(".tile", label, times=2)
    page.shows("#name", label)
    page.type("#examples input", "10")
    page.tap("#examples button", "Relabel")
    page.says("#message", "relabelling")
    assert page.is_in_sight("#message")
    page.tap("#back")
    page.tap(".tile", "7")
    page.tap("#forget", times=2)
    page.says("#about", "forgotten")
    page.settles()
    assert taught(model) == ["10"] and "7" not in ps.load(model).classes_
    page.tap("#bring-back")
    page.says("#message", "bringing back")
    assert taught(model) == ["10"]
    assert [x for x in page.texts(".tile bdi") if x.isdigit()] == [*map(str, range(11))]

    for each in (page, visit(server.url, LANDSCAPE)):
        each.tab.evaluate("scrollTo(0, 0)")
        parts = "#paper", "#text", "#character", "#word", "#submit", "#undo", "#delete", "#clear"
        assert [part for part in parts if not each.is_in_sight(part)] == []


def test_nothing_is_lost_or_done_twice_when_the_connection_dies_unclosed(visit, serve, model):
    server = serve("--digits", "--pause", 0.3)
    with closing(Cable(server.port)) as cable:
        page = visit(server.url.replace(f":{server.port}/", f":{cable.port}/"), PHONE)
        cable.cut(only_replies=True)
        for digit in "2027":
            page.write(ink(digit))
            time.sleep(0.35)  # the writer's pause
        page.says("#trouble", "in this tab")
        page.tab.press("z")
        page.tap("#copy")
        page.says("#message", "Not copied")
        assert page.text("#status.alarm") == "Not connected" and page.is_in_sight("#trouble")
        cable.mend()
        page.settles()
        assert (page.text("#text"), taught(model)) == ("202z", ["z"])


def test_a_suspended_server_is_noticed_and_a_restarted_one_refuses_clearly(visit, serve, model):
    server = serve(*SLOW_WRITER, "--empty", "--language", "none")
    page = visit(server.url)
    server.send_signal(signal.SIGSTOP)
    page.write(CROSS)
    page.tab.press("x")
    page.says("#trouble", "3 changes wait")
    server.send_signal(signal.SIGCONT)
    page.settles()
    assert page.text("#message").startswith("Learned") and taught(model) == ["x"]

    server.kill()
    server.wait(PATIENCE)
    page.tab.press("!")
    address_file(model).unlink()
    again = serve("--language", "none", port=server.port)
    page.says("#trouble", "The address has changed")
    assert "1 change may be lost" in page.text("#trouble")
    page.tab.open(server.url)
    assert "The address has changed" in page.text("h2")
    page = PadPage(page.tab, again.url)
    page.tap(".tile", "x")
    page.says("#about", "1 example of yours")


@only_chromium
def test_a_resting_hand_writes_nothing_and_a_press_that_spans_a_change_counts(visit, serve, model):
    server = serve(*SLOW_WRITER)
    page = visit(server.url)
    x, y = page.middle("#paper")
    palm = ("start", x, y), ("move", x, y + 30), ("move", x, y + 60)
    page.tab.pointer("touch", *palm, ("cancel", x, y))
    page.tab.pointer("touch", *palm)
    page.write(LETTER_A, "pen")
    page.tab.pointer("touch", ("end", x, y))
    page.tab.pointer("touch", *palm, ("end", x, y))
    page.settles()
    assert page.text("#text") == "A"

    other = visit(server.url)
    second = page.texts("#character .choice")[1]
    point = page.middle("#character .choice", second)
    page.tab.pointer("mouse", ("start", *point))
    other.tab.press("!")
    page.shows("#text", "A!")
    page.tab.pointer("mouse", ("end", *point))
    other.shows("#text", f"{second}!")


@only_chromium
def test_ink_from_a_pad_appears_and_is_corrected(visit, serve, model):
    with virtual.VirtualPad("isdv4") as pad:
        server = serve(pad.port, "--pad", "isdv4", "--digits")
        page = visit(server.url)
        page.says("#message", "ISDV4")
        for digit in "2047":
            pad.write(ink(digit))
        page.shows("#text", "2047")
        assert page.tab.evaluate(f"{found('#invitation')}.hidden")
        page.tab.press("T")
        page.shows("#text", "204T")
        server.send_signal(signal.SIGINT)
        assert (server.wait(PATIENCE), taught(model)) == (0, ["T"])
