"""Real Chromium, and a pen, finger or mouse in it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_MOUSE_EVENTS = {"start": "mousePressed", "move": "mouseMoved", "end": "mouseReleased"}


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


class Pen:
    """`tool` is pen, mouse or touch."""

    def __init__(self, tab: Page) -> None:
        self._input = tab.context.new_cdp_session(tab)

    def stroke(self, tool: str, points: Sequence[Sequence[float]]) -> None:
        self.move(tool, "start", *points[0])
        for point in points[1:]:
            self.move(tool, "move", *point)
        self.move(tool, "end", *points[-1])

    def move(self, tool: str, phase: str, x: float, y: float) -> None:
        if tool == "touch":
            points = [] if phase == "end" else [{"x": x, "y": y}]
            event = {"type": f"touch{phase.title()}", "touchPoints": points}
            self._input.send("Input.dispatchTouchEvent", event)
        else:
            event = {"type": _MOUSE_EVENTS[phase], "x": x, "y": y, "pointerType": tool}
            pressed = {"button": "left", "force": 0.6, "clickCount": 1}
            self._input.send("Input.dispatchMouseEvent", event | pressed)
