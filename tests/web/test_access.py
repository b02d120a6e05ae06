"""A page's address across restarts."""

import os
import socket
import sys

import pytest

from pyart_stream.cli.pages import help_a_phone
from pyart_stream.streams import InputError
from pyart_stream.web.access import Access, address_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs file modes")


def address(model, port=None, usual=0, report=pytest.fail):
    access = Access()
    with access.listen(port, usual, model, report) as listener:
        return listener.getsockname()[1], access.token


def test_it_is_kept_where_only_its_owner_can_read_it(model):
    port, token = first = address(model)
    assert address(model) == first and address(None)[1] != token
    assert address_file(model).stat().st_mode & 0o777 == 0o600
    with socket.create_server(("127.0.0.1", port)):
        with pytest.raises(InputError, match="--port"):
            address(model)
        moved = address(model, port=0)
        assert moved[0] != port and moved[1] == token and address(model) == moved
        assert address(None, usual=port)[0] > port


@pytest.mark.parametrize("harm", ["shared", "link", "short", "noise"])
def test_a_token_that_others_could_know_is_replaced(model, harm):
    path, token = address_file(model), address(model)[1]
    if harm == "shared":
        path.chmod(0o640)
    elif harm == "link":
        path.symlink_to(path.rename(path.with_name("elsewhere")))
    else:
        path.write_bytes(path.read_bytes()[:-9] if harm == "short" else b"\xff\0")
    renewed = address(model)
    assert renewed[1][:8] != token[:8] and address(model) == renewed
    assert path.lstat().st_mode & 0o777 == 0o600


def test_a_page_opens_even_if_its_address_cannot_be_kept(tmp_path):
    notes = []
    assert address(tmp_path / "absent" / "m.art", report=notes.append)[0]
    assert "cannot be kept" in notes[0]


def test_a_terminal_shows_a_phone_the_way(capsys, monkeypatch):
    pytest.importorskip("segno")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    help_a_phone(Access().url(80))
    assert "--host 0.0.0.0" in capsys.readouterr().err
    help_a_phone(Access("raspberrypi.local").url(80))
    assert capsys.readouterr().err.count("█") > 100
