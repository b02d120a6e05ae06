"""The live page, on a simulated board that the user can move."""

import itertools
import random
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..models import Learner, StreamARTMAP
from ..streams import InputError, Source
from ..streams.learning import Feed
from ..streams.running import Page, Run
from ..streams.saving import Saver
from ..streams.sources.interrupts import Interrupts
from ..streams.sources.simulated import HEADER, POSES, reading, simulated_board
from . import console
from .options import Options
from .pages import live_page

_ROWS_A_SECOND = 50
_ROWS_A_POSE = 150
_ROWS_A_LESSON = 60
_MOVING = "moving by itself"
*_TAUGHT, _NEW = POSES
_LESSONS = [*_TAUGHT] * 3


class _Board:
    def __init__(self) -> None:
        self.poses, self.pose = [_MOVING, *POSES], _MOVING
        self._rng = random.Random(0)

    def hold(self, pose: str) -> None:
        self.pose = pose

    def lines(self) -> Iterator[str]:
        yield HEADER
        for pose in itertools.cycle(POSES):
            for _ in range(_ROWS_A_POSE):
                yield reading(pose if self.pose == _MOVING else self.pose, self._rng, False)

    def recording(self, pose: str) -> Source:
        lines = [HEADER, *(reading(pose, self._rng) for _ in range(_ROWS_A_LESSON)), ""]
        return Source(["\n".join(lines).encode()], live=False, label=pose)


def show_page(options: Options) -> None:
    board, model = _Board(), StreamARTMAP()
    console.say(
        f"A simulated board prints synthetic readings. It knows {len(_TAUGHT)} poses: "
        f"teach it '{_NEW}'. Ctrl-C stops, and nothing is kept."
    )
    with tempfile.TemporaryDirectory() as folder, Interrupts() as interrupts:
        path = Path(folder, "demo.art")
        for pose in _LESSONS:
            _play(model, path, board.recording(pose))
        with (
            live_page(None, options, board) as page,
            simulated_board(board.lines(), _ROWS_A_SECOND, _ignore) as source,
            suppress(InputError),  # Ctrl-C came before the first row
        ):
            _play(model, path, interrupts.ending(source), page)


def _play(model: Learner, path: Path, source: Source, page: Page | None = None) -> None:
    feed, saver = Feed(model, report=_ignore, needs_label=False), Saver(model, path)
    with Run(feed, source, saver, typed=iter(()), page=page, report=_ignore) as run:
        deque(run, maxlen=0)


def _ignore(_: str) -> None:
    pass
