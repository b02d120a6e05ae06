"""Real Chromium and Firefox, each behind the same few calls: a script, a pointer and a keyboard.

Playwright drives Chromium. It cannot drive a stock Firefox, so that is spoken to in WebDriver BiDi.
"""

import base64
import itertools
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright
from websockets.sync.client import ClientConnection, connect

PATIENCE = 60
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_MOUSE_EVENTS = {"start": "mousePressed", "move": "mouseMoved", "end": "mouseReleased"}
_WEBDRIVER_KEYS = {
    "Backspace": "\ue003",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "Delete": "\ue017",
}


class ChromiumTab:
    """A pointer's `tool` is pen, mouse or touch, and its `phase` start, move or end."""

    def __init__(self, browser: Browser, size: tuple[int, int], **options: Any) -> None:
        viewport = dict(zip(("width", "height"), size, strict=True))
        self.page = browser.new_page(
            viewport=viewport, has_touch=True, is_mobile=min(size) < 500, **options
        )
        self._input = self.page.context.new_cdp_session(self.page)
        self.problems: list[str] = []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))

    def open(self, url: str) -> None:
        self.page.goto(url)

    def evaluate(self, script: str) -> Any:
        return self.page.evaluate(script)

    def pointer(self, tool: str, *events: tuple[str, float, float]) -> None:
        for phase, x, y in events:
            if tool == "touch":
                points = [{"x": x, "y": y}] if phase in ("start", "move") else []
                event = {"type": f"touch{phase.title()}", "touchPoints": points}
                self._input.send("Input.dispatchTouchEvent", event)
            else:
                event = {"type": _MOUSE_EVENTS[phase], "x": x, "y": y, "pointerType": tool}
                pressed = {"button": "left", "force": 0.6, "clickCount": 1}
                self._input.send("Input.dispatchMouseEvent", event | pressed)

    def press(self, *keys: str) -> None:
        """All together."""
        self.page.keyboard.press("+".join(keys))

    def screenshot(self) -> bytes:
        return self.page.screenshot()

    def close(self) -> None:
        self.page.context.close()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


class Firefox:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._ids = socket, itertools.count()
        self.problems: list[str] = []
        self.ask("session.new", capabilities={})
        self.ask("session.subscribe", events=["log.entryAdded"])

    def ask(self, method: str, **params: Any) -> Any:
        own = next(self._ids)
        self._socket.send(json.dumps({"id": own, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != own:
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


class FirefoxTab:
    """As ChromiumTab, except that Firefox simulates no pen: the mouse stands in for it."""

    def __init__(self, browser: Firefox, size: tuple[int, int]) -> None:
        self._browser, self.problems = browser, browser.problems
        self._context = browser.ask("browsingContext.create", type="window")["context"]
        self._ask("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})

    def _ask(self, method: str, **params: Any) -> Any:
        return self._browser.ask(method, context=self._context, **params)

    def open(self, url: str) -> None:
        self._ask("browsingContext.navigate", url=url, wait="complete")

    def evaluate(self, script: str) -> Any:
        found = self._browser.ask(
            "script.evaluate",
            expression=f"JSON.stringify(({script}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def pointer(self, tool: str, *events: tuple[str, float, float]) -> None:
        tool, actions = tool.replace("pen", "mouse"), []
        for phase, x, y in events:
            if phase != "end":
                actions.append({"type": "pointerMove", "x": round(x), "y": round(y)})
            if phase != "move":
                kind = "pointerDown" if phase == "start" else "pointerUp"
                actions.append({"type": kind, "button": 0})
        source = {"type": "pointer", "id": tool, "parameters": {"pointerType": tool}}
        self._ask("input.performActions", actions=[source | {"actions": actions}])

    def press(self, *keys: str) -> None:
        values = [_WEBDRIVER_KEYS.get(key, key) for key in keys]
        actions = [{"type": "keyDown", "value": value} for value in values]
        actions += [{"type": "keyUp", "value": value} for value in reversed(values)]
        self._ask("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def screenshot(self) -> bytes:
        return base64.b64decode(self._ask("browsingContext.captureScreenshot")["data"])

    def close(self) -> None:
        self._ask("browsingContext.close")


@contextmanager
def firefox() -> Iterator[Firefox]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["firefox-esr", "--headless", "--no-remote", "--profile", profile]
        command += ["--remote-debugging-port", "0", "about:blank"]
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, **quiet) as process:
            try:
                address = _address_in(Path(profile, "WebDriverBiDiServer.json"))
                with connect(address, proxy=None, max_size=None, ping_interval=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()


def _address_in(file: Path) -> str:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError, ValueError):
            return "ws://{ws_host}:{ws_port}/session".format_map(json.loads(file.read_text()))
        time.sleep(0.05)
    raise TimeoutError("Firefox did not start")
