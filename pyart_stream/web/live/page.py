"""Serves the live page from a thread of its own, beside a run."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial

from ..._files import FilePath
from ...recognize.ink import InkFrontEnd
from ...streams.messages import InputError, OptionError, Report, to_stderr
from ...streams.running import Run
from ...streams.sources.opening import Source
from .. import LOOPBACK
from ..access import LIVE_PORT, Access
from ..server import Download, Downloads, Query, Server
from . import downloads
from .errands import elsewhere
from .scene import Scene, shown_name
from .session import LiveSession, Simulator
from .shelf import Shelf

_TICK_SECONDS = 0.1


class LivePage:
    """A page to watch and teach a run on. Open it with `with`, and pass it to `run` as `page`.

    Args:
        model_file: The address is kept beside this file, and is then the same at each start.
        host: Where to listen. Other machines can reach "0.0.0.0".
        port: By default the one that was kept, or else the first free one from 8770.

    `url` is the address, with the token that lets its holder in.
    """

    url: str

    def __init__(
        self,
        model_file: FilePath | None = None,
        host: str = LOOPBACK,
        port: int | None = None,
        *,
        report: Report = to_stderr,
        simulator: Simulator | None = None,
    ) -> None:
        self._access, self._model_file, self._port = Access(host), model_file, port
        self._report = report
        self._scene: Scene | None = None
        files: Downloads = {
            "model.art": self._model,
            "rules.json": partial(self._made_by, downloads.rules),
            "export.zip": partial(self._made_by, downloads.board_export),
        }
        new_session = partial(LiveSession, lambda: self._scene, simulator)
        self._server = Server("live.html", self._access, new_session, files)

    def __enter__(self) -> "LivePage":
        listener = self._access.listen(self._port, LIVE_PORT, self._model_file, self._report)
        self.url = self._access.url(listener.getsockname()[1])
        self._closing: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listener)))
        self._thread.daemon = True
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set_result(None)
        self._thread.join()

    def follow(self, run: Run, source: Source, least: float) -> None:
        if isinstance(run.feed.model.front_end, InkFrontEnd):
            raise OptionError("The page for handwriting is 'pyart-stream pad'.")
        if not source.live:
            raise OptionError(
                f"{shown_name(source.name)} is a file, which is read at once. "
                "The page is for a device, a socket or a pipe."
            )
        self._scene = Scene(run, source, least, self._report)

    async def _serve(self, listener: socket.socket) -> None:
        self._making = asyncio.Lock()
        async with self._server.serving(listener):
            jobs = self._tick, partial(self._study, Shelf.renew), partial(self._study, Shelf.judge)
            tasks = [asyncio.create_task(self._again_and_again(job)) for job in jobs]
            await asyncio.wrap_future(self._closing)
            for task in tasks:
                task.cancel()

    async def _again_and_again(self, job: Callable[[Scene], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            try:
                if self._scene:
                    await job(self._scene)
            except (ValueError, OSError) as error:
                self._report(f"The page could not be brought up to date: {error}")

    async def _tick(self, scene: Scene) -> None:
        scene.tick()
        self._server.wake()

    async def _study(self, job: Callable[[Shelf], Awaitable[None]], scene: Scene) -> None:
        if self._server.is_watched:
            await job(scene.shelf)

    async def _model(self, _: Query) -> Download:
        if self._scene is None or not self._scene.model.n_categories_:
            raise InputError("The model has learned nothing yet.")
        return self._scene.model.to_bytes(), ""

    async def _made_by(self, make: Callable[[bytes, Query], Download], query: Query) -> Download:
        model, _ = await self._model(query)
        async with self._making:  # one at a time, since a Pi has little memory
            return await elsewhere(make, model, query)
