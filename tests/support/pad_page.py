"""The handwriting page in a browser's tab, used as a person would use it."""

import json
import time

import numpy as np

from tests.support.browser import PATIENCE

DESKTOP, PHONE, LANDSCAPE = (1180, 720), (360, 640), (740, 340)
_DOUBLE_TAP_SECONDS = 0.45
_BOX = "(({ left, top, width, height }) => [left, top, width, height])(%s.getBoundingClientRect())"


def found(selector, text=None):
    """A script for the first such element, or the first with that text."""
    every = f"[...document.querySelectorAll({json.dumps(selector)})]"
    if text is None:
        return f"{every}[0]"
    return f"{every}.find((each) => each.textContent.trim() === {json.dumps(text)})"


class PadPage:
    def __init__(self, tab, url, tool="mouse"):
        self.tab, self.tool, self._tapped = tab, tool, (0.0, (0, 0))
        tab.open(url)
        self.settles()

    def waits_for(self, script, accept=bool):
        deadline = time.monotonic() + PATIENCE
        while not accept(value := self.tab.evaluate(script)):
            assert time.monotonic() < deadline, f"{script} is {value!r}"
            time.sleep(0.02)
        return value

    def settles(self):
        """Until the server has acknowledged everything."""
        self.waits_for(found("#status.saved") + "?.id")

    def text(self, selector):
        return self.tab.evaluate(f"{found(selector)}?.textContent")

    def texts(self, selector):
        return self.tab.evaluate(f"{found(selector)[:-3]}.map((each) => each.textContent)")

    def shows(self, selector, text):
        self.waits_for(f"{found(selector)}?.textContent", lambda shown: shown == text)

    def says(self, selector, part):
        self.waits_for(f"{found(selector)}?.textContent ?? ''", lambda text: part in text)

    def box(self, selector, text=None):
        return self.tab.evaluate(_BOX % found(selector, text))

    def middle(self, selector, text=None):
        self.waits_for(f"{found(selector, text)}?.getClientRects().length")
        self.tab.evaluate(f"{found(selector, text)}.scrollIntoView({{ block: 'nearest' }})")
        left, top, width, height = self.box(selector, text)
        return left + width / 2, top + height / 2

    def tap(self, selector, text=None, times=1):
        point, (when, last) = self.middle(selector, text), self._tapped
        if np.hypot(*np.subtract(point, last)) < 40:  # or it would be a double tap
            time.sleep(max(when + _DOUBLE_TAP_SECONDS - time.monotonic(), 0))
        self.tab.pointer(self.tool, *[("start", *point), ("end", *point)] * times)
        self._tapped = time.monotonic(), point

    def type(self, selector, text):
        """In place of what the field holds."""
        self.tap(selector)
        self.waits_for(f"document.activeElement === {found(selector)}")
        typing = f"document.execCommand('insertText', false, {json.dumps(text)})"
        self.tab.evaluate(f"document.activeElement.select(), {typing}")

    def write(self, strokes, tool=None, row=0):
        """Strokes in the page's own units: thousandths of a row's height."""
        self.middle("#paper")
        left, top, _, height = self.box("#paper")
        pitch = height / max(height // 90, 1)
        for stroke in strokes:
            points = np.array(stroke) * pitch / 1000 + (left, top + row * pitch)
            step = len(points) // 14 + 1  # each point costs a frame
            first, *rest = [*points[:-1:step].tolist(), points[-1].tolist()]
            moves = [("move", *point) for point in rest]
            self.tab.pointer(tool or self.tool, ("start", *first), *moves, ("end", *points[-1]))

    def is_in_sight(self, selector):
        left, top, width, height = self.box(selector)
        across, down = self.tab.evaluate("[innerWidth, innerHeight]")
        return (
            height > 0 and min(left, top) >= 0 and left + width <= across and top + height <= down
        )
