"""`pyart-stream pad` as a process, used through a plain client."""

import asyncio
import os
import signal
import socket
import sys

import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.web.access import Access
from tests.cli.test_processes import PATIENCE
from tests.support.cable import Cable
from tests.support.footprint import output_of

aiohttp = pytest.importorskip("aiohttp")
PLAIN = "--empty", "--language", "none"  # which starts soonest


def link_address(url):
    return url.replace("/?", "/link?page=1&")


async def ask(link, number, *request):
    """The message that acknowledges it."""
    await link.send_json({"heard": 0, "request": [number, *request]})
    while (message := await link.receive_json(timeout=PATIENCE))["done"] < number:
        pass
    return message


def statuses(*requests):
    """Of each (address, headers): the page's status, and that of its socket."""

    async def ask(session, url, headers):
        async with session.get(url, headers=headers) as page:
            try:
                address = page.url.with_path("/link").with_query(page.url.query)
                async with session.ws_connect(address, headers=headers):
                    return page.status, 101
            except aiohttp.WSServerHandshakeError as error:
                return page.status, error.status

    async def ask_all():
        async with aiohttp.ClientSession() as session:
            return [await ask(session, *request) for request in requests]

    return asyncio.run(ask_all())


def test_it_is_for_its_own_page_and_only_with_the_printed_token(serve):
    url = serve(*PLAIN).url
    bare, _, token = url.partition("/?token=")
    assert bare.startswith("http://127.0.0.1:")
    allowed = [{}, {"Origin": bare}, {"Host": "localhost:9", "Origin": "http://localhost:9"}]
    refused = [(bare, {}), (url[:-1], {}), (f"{bare}?token=é", {}), (f"{bare}/old/pad.js", {})]
    refused += [(url, {"Origin": x}) for x in ("http://site.example", "http://127.0.0.1:1", "null")]
    found = statuses(*((url, headers) for headers in allowed), *refused)
    assert found == [(200, 101)] * len(allowed) + [(403, 403)] * len(refused)
    files = statuses(*((f"{bare}/{token}/{name}", {}) for name in ("pad.js", "absent.js")))
    assert [status for status, _ in files] == [200, 404]


def test_bad_requests_are_refused_and_one_that_comes_twice_is_done_once(serve, model):
    bad = [[], ["close"], ["key", 5, True], ["undo", 0], ["forget", "a"], ["mend", 1, "a", False]]
    bad += [["stroke", points, 1] for points in ([], [[1]], [["a", {}]], [[1e9, 0]], [[None, 0]])]

    async def talk(url):
        async with aiohttp.ClientSession() as session:
            async with session.ws_connect(url) as link:
                for number, request in enumerate(bad, 1):
                    assert "refused" in (await ask(link, number, *request))["replies"][str(number)]
                assert [path.name for path in model.parent.glob("[!.]*")] == []
                await ask(link, 20, "insert", "a")
            async with session.ws_connect(url) as link:
                await ask(link, 20, "insert", "a")
                await ask(link, 21, "insert", "b")
                await link.send_str("[" * 50_000)
                async for _ in link:  # until the server hangs up
                    pass

    asyncio.run(talk(link_address(serve(*PLAIN).url)))
    assert model.with_name("hand.art.txt").read_text() == "ab"


@pytest.fixture(scope="module")
def oldest_aiohttp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aiohttp")
    output_of(sys.executable, "-m", "pip", "install", "-q", "--target", folder, "aiohttp==3.9.*")
    return os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])


@pytest.mark.slow
@pytest.mark.parametrize("is_oldest", [False, True])
def test_ctrl_c_stops_it_while_one_page_is_open_and_another_is_cut_off(serve, is_oldest, request):
    environment = {"PYTHONPATH": request.getfixturevalue("oldest_aiohttp")} if is_oldest else {}
    server = serve(*PLAIN, **environment)
    cable = Cable(server.port)
    request.addfinalizer(cable.close)

    async def stop(url):
        async with aiohttp.ClientSession() as session:
            async with session.get(server.url) as page:
                assert ("aiohttp/3.9." in page.headers["Server"]) == is_oldest
            near = await session.ws_connect(url)
            far = await session.ws_connect(url.replace(f":{server.port}/", f":{cable.port}/"))
            await ask(near, 1, "insert", "a")
            await far.receive_json(timeout=PATIENCE)
            cable.cut()
            server.send_signal(signal.SIGINT)
            assert await asyncio.to_thread(server.wait, PATIENCE) == 0

    asyncio.run(stop(link_address(server.url)))


def test_the_printed_address_names_the_machine_when_it_listens_everywhere(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "raspberrypi")
    assert Access("0.0.0.0").url(80).startswith("http://raspberrypi.local:80/?token=")
    assert Access("::1").url(80).startswith("http://[::1]:80/?token=")


def test_pad_names_what_stops_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ps.StreamARTMAP().fit([[1]], ["a"]).save("rows.art")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, status, message in [
            ("--port 0 --model rows.art", 1, "not a model of handwriting"),
            ("--port 0 capture", 2, "Pass --pad"),
            ("--port 0 capture --pad summa", 1, "Cannot read capture"),
            (f"--port {taken.getsockname()[1]}", 1, "Check --host and --port"),
        ]:
            result = CliRunner().invoke(commands, f"pad {arguments}")
            assert (result.exit_code, message in result.stderr) == (status, True)
