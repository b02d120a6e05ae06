"""`pyart-stream pad` as a process, used through real Chromium and through a plain client."""

import asyncio
import re
import signal
import subprocess

import numpy as np
import pytest

import pyart_stream as ps
from tests.cli.test_processes import COMMAND, PATIENCE, ROOT, read_until
from tests.support.ink_data import synthetic_digits

aiohttp = pytest.importorskip("aiohttp")
playwright = pytest.importorskip("playwright.sync_api")
browsers = pytest.importorskip("tests.support.browser")
virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")
expect = playwright.expect
expect.set_options(timeout=1000 * PATIENCE)

DESKTOP = {"viewport": {"width": 1100, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
DIGITS = {digit.label: digit.strokes for digit in synthetic_digits(1, seed=99)}
_TURN = np.linspace(-0.8, -5.5, 20)
LETTER_C = [np.column_stack([4 + 4 * np.cos(_TURN), 4.5 + 4.5 * np.sin(_TURN)])]
CROSS = [np.array([(0, 0), (7, 9)]), np.array([(7, 0), (0, 9)])]


@pytest.fixture
def model(tmp_path):
    return tmp_path / "hand.art"


@pytest.fixture
def digits(model):
    taught = list(synthetic_digits(10))
    ps.Recognizer(ps.Ink()).fit(taught, [digit.label for digit in taught]).save(model)
    return model.read_bytes()


@pytest.fixture
def serve(model):
    """Starts the command, and gives its process with the printed address as `url`."""
    processes = []

    def serve(*arguments):
        command = [*COMMAND, "pad", "--model", model, "--port", 0, *arguments]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        processes.append(process := subprocess.Popen([*map(str, command)], cwd=ROOT, **pipes))
        process.url = re.search(r"http\S+", read_until(process.stdout, b"\n").decode())[0]
        return process

    yield serve
    for process in processes:
        with process:
            process.kill()
            assert b"Traceback" not in process.stderr.read()


@pytest.fixture
def browser(programs):
    programs("chromium")
    with browsers.chromium() as browser:
        yield browser


class Page:
    def __init__(self, browser, url, device=DESKTOP):
        self.tab = browser.new_context(**device).new_page()
        self.problems, self.requests = [], []
        self.tab.on("pageerror", lambda error: self.problems.append(error))
        self.tab.on("console", lambda message: self.problems.append(message.text))
        self.tab.on("request", lambda request: self.requests.append(request.url))
        self.tab.goto(url)
        self.pen = browsers.Pen(self.tab)
        self.find, self.press = self.tab.locator, self.tab.keyboard.press
        expect(self.find("#status")).to_contain_text(".art")

    def write(self, strokes, tool="pen", left=40, height=1.0):
        """Strokes 9 units high, which stand on the baseline and reach the top line."""
        box = self.find("#paper").bounding_box()
        scale, baseline = height * box["height"] / 2 / 9, box["y"] + 0.7 * box["height"]
        for stroke in strokes:
            self.pen.stroke(tool, (stroke - (0, 9)) * scale + (box["x"] + left, baseline))

    def shows(self, selector, text):
        expect(self.find(selector)).to_have_text(text)


@pytest.mark.slow
def test_the_demos_model_reads_a_first_3_and_a_correction_is_learned_kept_and_undone(
    browser, serve, model
):
    subprocess.run([*COMMAND, "demo", "--model", model], cwd=ROOT, check=True, capture_output=True)
    before, server = model.read_bytes(), serve()
    page = Page(browser, server.url)
    page.shows(".tile bdi", ps.alphabet().classes_.tolist())
    page.write(DIGITS["3"])
    page.shows("#text", "3")
    expect(page.find(".answer:enabled").first).to_have_text(re.compile(r"^\s*3\s+\d+%"))
    assert model.read_bytes() == before  # it never learns its own guesses

    page.write(DIGITS["2"], "mouse", left=300)
    page.shows("#text", "32")
    page.press("z")
    page.shows("#text", "3z")
    page.write(DIGITS["2"], left=100)
    page.shows("#text", "3zz")
    assert "z" in ps.load(model).classes_
    page.press("Control+z")
    page.shows("#text", "32z")
    assert model.read_bytes() == before

    page.find("#text button").first.click()
    page.shows("#text .selected", "3")
    second = page.find(".answer bdi").nth(1).text_content()
    page.find(".answer").nth(1).click()
    page.shows("#text", f"{second}2z")
    page.shows(".answer:first-child bdi", second)
    page.press("Backspace")
    page.press("Space")
    expect(page.find("#text button")).to_have_count(3)
    page.tab.context.grant_permissions(["clipboard-read"])
    page.find("#copy").click()
    assert page.tab.evaluate("navigator.clipboard.readText()") == "2z "

    page.tab.get_by_label("Forget “7”").click()
    page.shows(".tile bdi", [x for x in ps.alphabet().classes_.tolist() if x != "7"])
    assert "7" not in ps.load(model).classes_
    assert (page.problems, page.requests) == ([], [server.url])


@pytest.mark.slow
def test_answers_come_as_the_pen_lifts_and_the_lines_tell_c_from_capital_c(browser, serve):
    page = Page(browser, serve("--pause", 600).url)
    for label, height in (("C", 1), ("c", 0.5)):
        page.write(LETTER_C, height=height)
        page.press(label)
    page.write(CROSS)
    page.press("x")
    page.shows("#text", "Ccx")
    for label, height in (("c", 0.55), ("C", 0.95)):
        page.write(LETTER_C, left=200, height=height)
        page.shows(".answer:first-child bdi", label)
        page.shows("#text", "Ccx")
        page.press("Backspace")


@pytest.mark.slow
def test_moving_on_parts_characters_unless_only_a_pause_may(browser, serve, digits):
    for options, count in ((["--pause-only"], 2), ([], 3)):
        server = serve("--pause", 600, *options)
        page = Page(browser, server.url)
        page.write(DIGITS["3"])
        page.write(DIGITS["6"], left=400)
        page.press("Space")
        expect(page.find("#text button")).to_have_count(count)
        page.find("#clear").click()
        page.shows("#text", "")
        server.terminate()
        server.wait(PATIENCE)


@pytest.mark.slow
def test_a_resting_hand_does_not_write(browser, serve, digits):
    page = Page(browser, serve().url, DESKTOP | {"has_touch": True})
    page.pen.move("touch", "start", 600, 400)
    page.write(DIGITS["3"])
    page.pen.move("touch", "end", 600, 400)
    page.write(DIGITS["1"], "touch")
    page.write(DIGITS["6"], left=400)
    page.shows("#text", "36")


@pytest.mark.slow
def test_on_a_phone_a_finger_writes_one_tap_corrects_and_labels_stay_text(browser, serve, digits):
    page = Page(browser, serve().url, PHONE)
    page.write(DIGITS["6"], "touch")
    page.shows("#text", "6")
    page.find(".tile").first.tap()
    page.shows("#text", "0")
    label = "<img src=x onerror=alert(1)>&amp;" + "w" * 7
    page.find("#label").fill(label)
    page.find("#submit").tap()
    page.shows("#text", label)
    expect(page.find(".tile bdi").last).to_have_text(label)
    assert (page.find("img").count(), page.problems) == (0, [])
    assert page.tab.evaluate("document.documentElement.scrollWidth") == 360
    page.tab.evaluate("scrollTo(0, 0)")
    expect(page.find("#undo")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_ink_from_a_pad_arrives_and_the_text_and_lessons_outlive_a_kill(browser, serve, digits):
    with virtual.VirtualPad("isdv4") as pad:
        server = serve(pad.port, "--pad", "isdv4")
        page = Page(browser, server.url)
        blank = page.find("#paper").screenshot()
        for digit in "2047":
            pad.write(DIGITS[digit])
        page.shows("#text", "2047")
        expect(page.find("#status")).to_contain_text("ISDV4")
        assert page.find("#paper").screenshot() != blank
        page.press("T")
        page.shows("#text", "204T")
        server.kill()
        server.wait(PATIENCE)
        expect(page.find("#status")).to_contain_text("Not connected")
        server = serve(pad.port, "--pad", "isdv4")
        page = Page(browser, server.url)
        page.shows("#text", "204T")
        expect(page.find(".tile bdi").last).to_have_text("T")
        page.write(DIGITS["5"])
        page.shows("#text", "204T5")
        server.send_signal(signal.SIGINT)
        assert server.wait(PATIENCE) == 0


def statuses(*requests):
    """Of each (address, headers): the page's status, and that of its socket."""

    async def ask(session, url, headers):
        async with session.get(url, headers=headers) as page:
            try:
                address = page.url.with_path("/ink").with_query(page.url.query)
                async with session.ws_connect(address, headers=headers):
                    return page.status, 101
            except aiohttp.WSServerHandshakeError as error:
                return page.status, error.status

    async def ask_all():
        async with aiohttp.ClientSession() as session:
            return [await ask(session, *request) for request in requests]

    return asyncio.run(ask_all())


def test_it_is_for_its_own_page_and_only_with_the_printed_token(serve):
    url = serve().url
    bare = url.partition("/?token=")[0]
    assert bare.startswith("http://127.0.0.1:")
    allowed = [{}, {"Origin": bare}, {"Host": "localhost:9", "Origin": "http://localhost:9"}]
    refused = [(bare, {}), (url[:-1], {}), (f"{bare}?token=é", {})]
    refused += [(url, {"Origin": x}) for x in ("http://site.example", "http://127.0.0.1:1", "null")]
    found = statuses(*((url, headers) for headers in allowed), *refused)
    assert found == [(200, 101)] * len(allowed) + [(403, 403)] * len(refused)


def test_bad_requests_get_an_error_and_change_nothing(serve, model):
    bad = [
        *("", "{}", "[]", "[" * 50_000, '["close"]', '["teach"]', '["teach", 5]', '["undo"]'),
        *('["pen", NaN, 0, true]', '["pen", 10000000, 0, true]', '["forget", "a"]'),
        '["teach", "a"]',
    ]

    async def send_all(url):
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
            await socket.receive_json()
            for text in bad:
                await socket.send_str(text)
                assert list(await socket.receive_json(timeout=PATIENCE)) == ["error"]

    server = serve()
    asyncio.run(send_all(server.url.replace("/?", "/ink?")))
    server.send_signal(signal.SIGINT)
    assert (server.wait(PATIENCE), [*model.parent.iterdir()]) == (0, [])
