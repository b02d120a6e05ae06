"""The least that a page like ours could do: send each event to aiohttp, and show the echo."""

import socket

from aiohttp import web

PAGE = """<canvas id=paper width=700 height=300></canvas><p id=status class=saved></p><script>
const link = new WebSocket(`ws://${location.host}/ink`);
link.onmessage = ({ data }) => document.querySelector("p").replaceChildren(data);
link.onopen = onpointerup = onkeydown = (event) => link.send(event.timeStamp)</script>"""


async def index(_: web.Request) -> web.Response:
    return web.Response(text=PAGE, content_type="text/html")


async def echo(request: web.Request) -> web.WebSocketResponse:
    await (link := web.WebSocketResponse()).prepare(request)
    async for message in link:
        await link.send_str(message.data)
    return link


if __name__ == "__main__":
    application, listener = web.Application(), socket.create_server(("127.0.0.1", 0))
    application.add_routes([web.get("/", index), web.get("/ink", echo)])
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    web.run_app(application, sock=listener, print=None)
