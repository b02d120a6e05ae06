"""Firmware that was built with parts left out, and what the host does about it."""

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core.engine import SMALL_MODEL
from pyart_stream._core.link import Command
from pyart_stream.bridge import Board, BoardError
from pyart_stream.bridge.image import Image
from tests.support import boards
from tests.support.samples import blobs

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")]

X, Y = blobs(300, spread=0.6)


@pytest.fixture
def built_with(programs, tmp_path):
    programs("cc")

    def plug_in(*options):
        program = boards.build_host_board(tmp_path / "board", *(f"-DART_{x}" for x in options))
        return boards.host_board(program, tmp_path / "flash", 4_000_000, 2**20)

    return plug_in


@pytest.mark.parametrize(
    ("option", "lack"),
    [("SMALL_ONLY=1", f"more than {SMALL_MODEL} categories"), ("WITH_PROFILES=0", "profiles")],
)
def test_a_model_is_refused_until_it_is_shrunk_to_what_the_firmware_has(option, lack, built_with):
    model = ps.StreamARTMAP().fit(X[:200], Y[:200])
    with built_with(option) as device, Board(device.port) as board:
        with pytest.raises(BoardError, match=f"{lack}.*fit_to_memory"):
            board.push(model)
        with pytest.raises(BoardError, match="refused 'write model'"):
            board._link.call(Command.WRITE_MODEL, Image(model).to_bytes())
        small = board.fit_to_memory(model).model
        assert (small.capacity_ <= SMALL_MODEL) == option.startswith("SMALL")
        board.push(small)
        board.partial_fit(X[200:], Y[200:])
        assert board.pull().to_bytes() == small.partial_fit(X[200:], Y[200:]).to_bytes()


def test_the_host_stands_in_for_a_lean_bridge_and_says_when_it_cannot(built_with):
    rows = np.rint(X * 10)
    model = ps.StreamARTMAP(max_categories=9).fit(rows, Y)
    with built_with("BRIDGE_LEAN=1", "BRIDGE_LEARNS=0") as device:
        with Board(device.port) as board:
            board.push(model)
            assert board.classify_one(rows[0]) == model.classify_one(rows[0])
            for label in (0, "new"):
                with pytest.raises(BoardError, match="no room for learning"):
                    board.learn_one(rows[0], label)
            board.forget(1)
        device.reset()
        model.forget(1)
        with Board(device.port) as board:
            assert board.pull().to_bytes() == model.to_bytes()
