"""The handwriting page's side of the server, with no network, and ink as the page would send it."""

import numpy as np

import pyart_stream as ps
from pyart_stream.recognize.synthetic import write_line
from pyart_stream.web.attached import AttachedPad
from pyart_stream.web.hand import Habits
from pyart_stream.web.notebook import Notebook
from pyart_stream.web.session import PadSession

QUICK, PAUSED, LONG_AFTER = 0.1, 0.7, 60.0  # seconds with the pen up


def ink(text, left=100, seed=0):
    """On the first row of the page's paper, whose lines are at 200 and 700."""
    strokes = [5 * np.asarray(stroke) for stroke in write_line(text, seed=seed)]
    shift = left - min(stroke[:, 0].min() for stroke in strokes), 200
    return [np.rint(stroke + shift).tolist() for stroke in strokes]


def open_notebook(path, pen=None, language="en"):
    pen = pen or (ps.load(path) if path.exists() else ps.alphabet())
    reader = ps.TextReader(pen, language=language)
    return Notebook(reader, ps.Lessons(pen, path), path, path.with_name(f"{path.name}.words"))


class Writer:
    """One open page. `state` is what it has been told, and `text` the note as it has it."""

    def __init__(self, notebook, pause_only=False):
        habits = Habits(0.6, pause_only)
        self.pad = AttachedPad(notebook, habits, len)
        self.session = PadSession(notebook, habits, self.pad)
        self._news, self.state, self.cells = self.session.watch(), {}, []
        self.listen()

    def listen(self):
        self.state |= (news := self._news())
        if splice := news.get("splice"):
            self.cells[splice["head"] : len(self.cells) - splice["tail"]] = splice["cells"]
        return news

    @property
    def text(self):
        self.listen()
        return "".join(text for _, text, _ in self.cells)

    def ask(self, *request):
        said = self.session.obey(list(request))
        self.listen()
        return said

    def write(self, strokes, first_gap=QUICK, gap=QUICK):
        for place, stroke in enumerate(strokes):
            self.ask("stroke", stroke, gap if place else first_gap)

    def correct(self, scope, text, learn=True):
        return self.ask("correct", self.state["target"]["id"], scope, text, learn)

    def undo(self, way="undo"):
        return self.ask(way, self.state["history"]["version"])
