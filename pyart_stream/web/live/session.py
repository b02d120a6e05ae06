"""One open copy of the live page."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any, Protocol

from ...streams.messages import InputError
from ..link import UNKNOWN, State, changes
from ..texts import checked_label
from .scene import Scene
from .trace import SECONDS

_MOST_UNSEEN = 3  # batches of points on their way to a page
_FIRST_POINTS, _LATER_POINTS = 600, 25  # at most, in a batch


class Simulator(Protocol):
    """A made-up sensor, which the page can put in any of its poses."""

    poses: list[str]
    pose: str

    def hold(self, pose: str) -> None: ...


class LiveSession:
    def __init__(self, scene: Callable[[], Scene | None], simulator: Simulator | None) -> None:
        """There is no scene until the source has shown what it is."""
        self._scene, self._simulator = scene, simulator
        self.heard_at = time.monotonic()
        self._seen_to = -math.inf  # the time of the latest point that the page has had
        self._looked_at: str | None = None
        self._notice: State | None = None
        self._mends: set[asyncio.Task[None]] = set()

    def obey(self, request: list[Any]) -> str | None:
        self.heard_at, scene = time.monotonic(), self._scene()
        match request:
            case ["seen", int() | float() as moment]:
                self._seen_to = moment
            case ["look", str() | None as label]:
                self._looked_at = label
            case ["pose", str(pose)] if self._simulator and pose in self._simulator.poses:
                self._simulator.hold(pose)
            case ["record", str() | None as text] if scene:
                label = None if text is None else checked_label(text.strip())
                if label == "?":
                    raise InputError("“?” stands for no answer. Choose another name.")
                scene.teaching.record(label, self, scene.device)
                self._looked_at = label or self._looked_at
            case ["device", str(name)] if scene:
                scene.choose(name)
            case ["mend", int(number), bool(removed)] if scene:
                self._mends.add(task := asyncio.create_task(self._mend(scene, number, removed)))
                task.add_done_callback(self._mends.discard)
            case _:
                raise InputError(UNKNOWN)
        return None

    def warn(self, text: str) -> None:
        self._notice = {"refused": text, "time": time.monotonic()}

    async def _mend(self, scene: Scene, number: int, removed: bool) -> None:
        try:
            await scene.shelf.mend(number, removed)
            said = "Removed, as if it had never been taught." if removed else "Restored."
            self._notice = {"said": said, "time": time.monotonic()}
        except (ValueError, OSError) as error:
            self.warn(str(error))

    def watch(self) -> Callable[[], State]:
        view = _View(self._scene())
        self._seen_to = -math.inf

        def news() -> State:
            nonlocal view
            if view.scene is not self._scene():
                view = _View(self._scene())
            state: State = {"notice": self._notice}
            if simulator := self._simulator:
                state["simulator"] = {"poses": simulator.poses, "pose": simulator.pose}
            return view.news(state, self._looked_at, self._seen_to)

        return news


class _View:
    """A scene as one connection is told of it. A slow one gets fewer points."""

    def __init__(self, scene: Scene | None) -> None:
        self.scene = scene
        self._told: State = {}
        self._event = 0
        self._sent_to = time.monotonic() - SECONDS
        self._unseen: list[float] = []  # where the batches end that the page may not have had

    def news(self, state: State, looked_at: str | None, seen_to: float) -> State:
        scene, is_new = self.scene, not self._told
        if scene is None:
            return changes(state, self._told)
        examples = {"of": looked_at, "list": scene.shelf.examples.get(looked_at or "", [])}
        state |= scene.state() | {"examples": examples, "isNew": is_new}
        news = changes(state, self._told) | {"now": time.monotonic()}
        if events := scene.events_after(self._event):
            news["events"], self._event = events, events[-1]["number"]
        self._unseen = [end for end in self._unseen if end > seen_to]
        most = _FIRST_POINTS if is_new else _LATER_POINTS
        if len(self._unseen) < _MOST_UNSEEN and (points := scene.trace.since(self._sent_to, most)):
            news["points"], self._sent_to = points, points[-1][0]
            self._unseen.append(self._sent_to)
        return news
