"""Serves the page, and joins each open copy of it and the attached pad to one notebook."""

import asyncio
import base64
import dataclasses
import hashlib
import json
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from importlib.resources import files
from typing import Any

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from ..recognize import Character, Segmenter
from ..streams.messages import InputError, Report
from ..streams.pads import PadEvent, Pen, Quiet
from ..streams.pads.events import TICK_SECONDS
from ..streams.pads.writing import follow
from .access import Access
from .notebook import SHOWN_POINTS, Notebook
from .pictures import thinned

LINES = (200.0, 700.0)  # the page's writing lines, in thousandths of the height of its paper
_MAX_MESSAGE_BYTES = 1 << 16
_MAX_COORDINATE = 1e6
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


class Hand:
    """One source of ink. Each has its own segmenter, so that two never mix their strokes."""

    def __init__(
        self, notebook: Notebook, segmenter: Segmenter, lines: tuple[float, float] | None
    ) -> None:
        self.segmenter = segmenter
        self._notebook, self._lines = notebook, lines
        self._lifts, self._is_down = 0, False

    @property
    def settled(self) -> int:
        """How many of its strokes have become characters."""
        return self._lifts + self._is_down - len(self.segmenter.pending)

    def move(self, event: PadEvent) -> None:
        for character in follow(self.segmenter, event):
            self._notebook.add(dataclasses.replace(character, lines=self._lines))
        if not isinstance(event, Pen):
            return
        if self._is_down and not event.down:
            self._lifts += 1
            if pending := self.segmenter.pending:
                self._notebook.preview(Character(pending, lines=self._lines))
        self._is_down = event.down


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
        self._pages: dict[web.WebSocketResponse, Hand] = {}
        self._pad, self._pad_news = Hand(notebook, new_segmenter(), None), ""

    def report(self, message: str) -> None:
        """News of the attached pad, for the terminal and the page."""
        self._pad_news = message
        self._report(message)

    def application(self, events: Iterator[PadEvent]) -> web.Application:
        async def reading(_: web.Application) -> AsyncIterator[None]:
            task = asyncio.create_task(self._read_pad(events))
            yield
            task.cancel()

        application = web.Application(middlewares=[self._guard])
        application.add_routes([web.get("/", self._index), web.get("/ink", self._socket)])
        application.cleanup_ctx.append(reading)
        application.on_shutdown.append(self._hang_up)
        return application

    def run(
        self, listener: socket.socket, events: Iterator[PadEvent], on_ready: Callable[[], None]
    ) -> None:
        """Serve until SIGINT or SIGTERM."""
        application = self.application(events)
        web.run_app(application, sock=listener, print=lambda _: on_ready(), shutdown_timeout=1)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := self._access.refusal(request.headers, request.query.get("token", "")):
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
        hand = self._pages[page] = Hand(self._notebook, self._new_segmenter(), LINES)
        sent: dict[str, Any] = {}
        due = 0.0
        try:
            with suppress(ConnectionError):
                while not page.closed:
                    if sent.get("revision") != self._notebook.revision or time.monotonic() > due:
                        due = time.monotonic() + TICK_SECONDS
                        if news := self._news(hand, sent):
                            await page.send_json(news)
                    await self._listen(page, hand)
        finally:
            self._pages.pop(page).move(None)
        return page

    def _news(self, hand: Hand, sent: dict[str, Any]) -> dict[str, Any]:
        """The parts of the state that differ from what this page was sent."""
        state = {
            "lines": LINES,
            "revision": self._notebook.revision,
            "classes": self._notebook.classes,
            "settledStrokes": hand.settled,
            "padInk": thinned(self._pad.segmenter.pending, SHOWN_POINTS),
            "padNews": self._pad_news,
        }
        if state["revision"] != sent.get("revision"):
            state |= self._notebook.view()
        news = {
            name: part for name, part in state.items() if name not in sent or sent[name] != part
        }
        sent |= news
        return news

    async def _listen(self, page: web.WebSocketResponse, hand: Hand) -> None:
        try:
            message = await page.receive(TICK_SECONDS)
        except asyncio.TimeoutError:
            hand.move(Quiet(time.monotonic()))
            return
        if message.type is WSMsgType.TEXT:
            try:
                self._obey(json.loads(message.data), hand)
            except (ValueError, RecursionError) as error:
                await page.send_json({"error": str(error)})

    def _obey(self, request: Any, hand: Hand) -> None:
        match request:
            case ["pen", int(x), int(y), bool(down)] if max(abs(x), abs(y)) < _MAX_COORDINATE:
                hand.move(Pen(x, y, down, time.monotonic()))
            case (
                ["space" | "delete" | "clear" | "undo"]
                | ["teach" | "forget", str()]
                | ["select", int()]
            ):
                for writing in (self._pad, hand):  # a key need not wait for the pause
                    writing.move(None)
                getattr(self._notebook, request[0])(*request[1:])
            case _:
                raise InputError("The page sent a request that this server does not know.")
