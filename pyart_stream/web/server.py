"""Serves the page, and joins each open copy of it and the attached pad to one notebook."""

import asyncio
import base64
import hashlib
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from importlib.resources import files

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from ..recognize import Segmenter
from ..streams.messages import Report
from ..streams.pads import PadEvent, Quiet
from ..streams.pads.events import TICK_SECONDS
from .access import Access
from .notebook import Notebook
from .session import Hand, Session

_MAX_MESSAGE_BYTES = 1 << 16
_HEARTBEAT_SECONDS = 20.0


def _page() -> tuple[str, str]:
    """The page with its style and script inside, and a policy that allows nothing else."""
    folder = files(__package__) / "static"
    html = (folder / "index.html").read_text("utf-8")
    policy = ["default-src 'none'", "connect-src 'self'", "img-src data:", "frame-ancestors 'none'"]
    for tag, name in (("style", "pad.css"), ("script", "pad.js")):
        source = (folder / name).read_text("utf-8")
        html = html.replace(f"/* {name} */", source)
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        policy.append(f"{tag}-src 'sha256-{digest}'")
    return html, "; ".join(policy)


class PadServer:
    def __init__(
        self,
        notebook: Notebook,
        access: Access,
        new_segmenter: Callable[[], Segmenter],
        report: Report,
    ) -> None:
        self._notebook, self._access = notebook, access
        self._new_segmenter, self._report = new_segmenter, report
        self._html, self._policy = _page()
        self._pages: set[web.WebSocketResponse] = set()
        self._pad = Hand(notebook, new_segmenter(), None)

    def report(self, message: str) -> None:
        """News of the attached pad, for the terminal and the page."""
        self._pad.status = message
        self._report(message)

    def run(
        self, listener: socket.socket, events: Iterator[PadEvent], on_ready: Callable[[], None]
    ) -> None:
        """Serve until SIGINT or SIGTERM."""

        async def reading(_: web.Application) -> AsyncIterator[None]:
            task = asyncio.create_task(self._read_pad(events))
            yield
            task.cancel()

        application = web.Application(middlewares=[self._guard])
        application.add_routes([web.get("/", self._index), web.get("/ink", self._socket)])
        application.cleanup_ctx.append(reading)
        application.on_shutdown.append(self._hang_up)
        web.run_app(application, sock=listener, print=lambda _: on_ready(), shutdown_timeout=1)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token, origin = request.query.get("token", ""), request.headers.get("Origin")
        if refusal := self._access.refusal(token, request.host, origin):
            raise web.HTTPForbidden(text=refusal)
        return await handler(request)

    async def _index(self, _: web.Request) -> web.Response:
        headers = {
            "Content-Security-Policy": self._policy,
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        return web.Response(text=self._html, content_type="text/html", headers=headers)

    async def _hang_up(self, _: web.Application) -> None:
        await asyncio.gather(*(page.close() for page in self._pages))

    async def _read_pad(self, events: Iterator[PadEvent]) -> None:
        try:
            while not isinstance(event := await asyncio.to_thread(next, events, ""), str):
                self._pad.move(event)
        except (ValueError, OSError) as error:
            self.report(str(error))
        self._pad.move(None)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(
            timeout=1, heartbeat=_HEARTBEAT_SECONDS, max_msg_size=_MAX_MESSAGE_BYTES
        )
        await page.prepare(request)
        self._pages.add(page)
        session, due = Session(self._notebook, self._new_segmenter(), self._pad), 0.0
        try:
            with suppress(ConnectionError):
                while not page.closed:
                    if session.is_behind or time.monotonic() > due:
                        due = time.monotonic() + TICK_SECONDS
                        if news := session.news():
                            await page.send_json(news)
                    await _listen(page, session)
        finally:
            self._pages.remove(page)
            session.hand.move(None)
        return page


async def _listen(page: web.WebSocketResponse, session: Session) -> None:
    try:
        message = await page.receive(TICK_SECONDS)
    except asyncio.TimeoutError:
        session.hand.move(Quiet(time.monotonic()))
        return
    if message.type is WSMsgType.TEXT and (error := session.obey(message.data)):
        await page.send_json({"error": error})
