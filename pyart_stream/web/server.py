"""Serves one page from static/, and keeps each open copy of it joined to its session."""

import asyncio
import html
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import PurePath
from types import MappingProxyType
from typing import Any
from urllib.parse import quote

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from ..streams.messages import printable
from .access import Access
from .link import Link, Session

BEAT_SECONDS = 1.0  # a page hears from us this often, and so can notice silence
_PING_SECONDS = 20.0
_CLOSING_SECONDS = 1.0
_MAX_MESSAGE_BYTES = 1 << 20
_REMEMBERED_PAGES = 64
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


Query = Mapping[str, str]
Download = tuple[bytes, str]  # a file, and a note for the user
Downloads = Mapping[str, Callable[[Query], Awaitable[Download]]]


class Server:
    def __init__(
        self,
        page: str,
        access: Access,
        new_session: Callable[[], Session],
        downloads: Downloads = MappingProxyType({}),
    ) -> None:
        """`page` is the name of its HTML file. Each of the `downloads` makes a file from a query,
        or refuses with ValueError."""
        self._downloads = downloads
        self._page, self._access, self._new_session = page, access, new_session
        folder = files(__package__) / "static"
        self._files = {file.name: file.read_text("utf-8") for file in folder.iterdir()}
        self._links: dict[str, Link] = {}  # by the page's own name, the latest to connect last
        self._alarms: dict[web.WebSocketResponse, asyncio.Event] = {}

    @property
    def is_watched(self) -> bool:
        return bool(self._alarms)

    def wake(self) -> None:
        """There may be news. A page that is slow to take it gets several changes as one."""
        for alarm in self._alarms.values():
            alarm.set()

    def run(
        self,
        listener: socket.socket,
        on_ready: Callable[[], None],
        alongside: Callable[[], Coroutine[Any, Any, None]],
    ) -> None:
        """Serve, and run `alongside`, until SIGINT or SIGTERM."""

        async def running(_: web.Application) -> AsyncIterator[None]:
            task = asyncio.create_task(alongside())
            yield
            task.cancel()

        application = self._application()
        application.cleanup_ctx.append(running)
        web.run_app(
            application,
            sock=listener,
            print=lambda _: on_ready(),
            shutdown_timeout=_CLOSING_SECONDS,
        )

    @asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        """Serve in the running loop, and leave the signals alone."""
        # An access log would hold the token.
        runner = web.AppRunner(
            self._application(), shutdown_timeout=_CLOSING_SECONDS, access_log=None
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield
        finally:
            await runner.cleanup()

    def _application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard])
        application.router.add_get("/", self._index)
        application.router.add_get("/link", self._socket)
        # A module's imports keep its folder but not its query, so here the token is the folder.
        application.router.add_get("/{token}/{name}", self._static)
        application.on_shutdown.append(self._hang_up)
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token = request.match_info.get("token") or request.query.get("token", "")
        if refusal := self._access.refusal(token, request.host, request.headers.get("Origin")):
            page = self._files["refused.html"].replace("$refusal", html.escape(refusal))
            return _response(page, "text/html", 403)
        return await handler(request)

    async def _index(self, _: web.Request) -> web.Response:
        page = self._files[self._page].replace("$token", self._access.token)
        return _response(page, "text/html")

    async def _static(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name in self._downloads:
            return await self._download(name, request.query)
        if name not in self._files or not (kind := _TYPES.get(PurePath(name).suffix)):
            raise web.HTTPNotFound
        return _response(self._files[name], kind)

    async def _download(self, name: str, query: Query) -> web.Response:
        try:
            content, note = await self._downloads[name](dict(query))
        except (ValueError, OSError) as error:
            return _response(printable(error), "text/plain", 400)
        note = quote(note, errors="replace")
        headers = _HEADERS | {"Content-Disposition": "attachment", "Note": note}
        return web.Response(body=content, headers=headers)

    async def _hang_up(self, _: web.Application) -> None:
        closing = asyncio.gather(*(page.close() for page in self._alarms), return_exceptions=True)
        with suppress(asyncio.TimeoutError):  # a dead connection never takes its farewell
            await asyncio.wait_for(closing, _CLOSING_SECONDS)

    def _link_of(self, name: str) -> Link:
        link = self._links.pop(name) if name in self._links else Link(self._new_session())
        self._links[name] = link
        if len(self._links) > _REMEMBERED_PAGES:
            del self._links[next(iter(self._links))]
        return link

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(
            timeout=_CLOSING_SECONDS, heartbeat=_PING_SECONDS, max_msg_size=_MAX_MESSAGE_BYTES
        )
        await page.prepare(request)
        link = self._link_of(request.query.get("page", ""))
        self._alarms[page] = asyncio.Event()
        telling = asyncio.create_task(_tell(page, link, self._alarms[page]))
        try:
            with suppress(ValueError):
                async for message in page:
                    if message.type is WSMsgType.TEXT and link.receive(message.data):
                        self.wake()
        finally:
            telling.cancel()
            del self._alarms[page]
        return page


def _response(text: str, kind: str, status: int = 200) -> web.Response:
    response = web.Response(status=status, text=text, content_type=kind, headers=_HEADERS)
    response.force_close()  # or after a cut the browser would try each dead connection in turn
    return response


async def _tell(page: web.WebSocketResponse, link: Link, alarm: asyncio.Event) -> None:
    news, told, loop = link.session.watch(), 0, asyncio.get_running_loop()
    with suppress(ConnectionError):
        while not page.closed:
            alarm.clear()
            message = {"link": link.id, "done": link.done, "replies": link.replies_after(told)}
            told = link.done
            await page.send_json(message | {"news": news()})
            beat = loop.call_later(BEAT_SECONDS, alarm.set)
            await alarm.wait()
            beat.cancel()
