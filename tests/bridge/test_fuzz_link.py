"""The host against a board whose firmware is faulty. FUZZ_SECONDS makes each run a long one."""

import json
import zlib
from contextlib import closing, suppress
from functools import partial

import pytest
from hypothesis import assume
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream._core.link import MORE, PAYLOAD, Command, asks_for_repeat, seal, unseal
from pyart_stream.bridge import Board, BoardError, image, link
from pyart_stream.streams.sources.ports import open_port
from tests.support import boards
from tests.support.fuzzing import run_property

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = boards.waves(84)[76:, :1]
MODEL = ps.Recognizer(ps.Window(4), ps.StreamARTMAP(max_categories=3, bits=8))
MODEL.fit([ROWS[:4], ROWS[4:]], ["a", "b"])
MOST_EXCHANGES = 2000


def use(board):
    """Each call gives an answer, a BoardError, or a ValueError for a sample that does not suit."""
    for call in (
        lambda: json.dumps(board.info()),
        lambda: board.predict_one(ROWS[:4]),
        lambda: board.predict_proba_one(ROWS[:4]),
        lambda: board.answer([ROWS[:4]], ["c"], ranks=2).decision(0),
        lambda: board.feed(ROWS, "d"),
        lambda: board.forget("a"),
        lambda: board.pull().predict_one(ROWS[:4]),
        lambda: board.check(MODEL),
    ):
        try:
            call()
        except (BoardError, ValueError) as error:
            assert str(error).endswith("."), "the message is not ours"


class Faulty:
    """A port that splices the replies to one command, and gives them a valid checksum."""

    def __init__(self, *settings, command, spared, splice, more, noise):
        self._port, self._command, self._spared = open_port(*settings), command, spared
        self._splice, self._more, self._noise = splice, more, noise
        self.close, self.in_waiting, self._exchanges = self._port.close, 0, 0

    def write(self, request):
        self._exchanges += 1
        assert self._exchanges < MOST_EXCHANGES, "the host goes on for ever"
        self._port.timeout = 60
        self._port.write(request)
        frame = b""
        while frame.count(0) < 2:
            frame += self._port.read(self._port.in_waiting or 1)
        sequence, command, *rest = unseal(frame[1:-1])
        if command & 0x1F == self._command:
            self._spared -= 1
            if self._spared < 0:
                start, length, new = self._splice
                rest[start : start + length] = new
                command |= MORE * self._more
                assume(not asks_for_repeat(bytes([0, 0, *rest])))  # which only the timeout ends
        self._waiting = (
            seal(bytes([sequence, command, *(rest or [0])])[: PAYLOAD + 3]) + self._noise
        )

    def read(self, _):
        waiting, self._waiting = self._waiting, b""
        return waiting


@pytest.fixture
def port(plug_in):
    return plug_in(memory=4096, slot=2048).port


ODD_BYTES = st.binary(max_size=4) | st.sampled_from([b"\0", b"\xff", b"\xff" * 2, b"\0" * 4])
SAME_LENGTH = st.builds(lambda at, new: (at, len(new), new), st.integers(0, 42), ODD_BYTES)


def test_any_reply_gives_an_answer_or_a_message(port, monkeypatch):
    def survives(**fault):
        with Board(port) as board:
            board.push(MODEL)
        with monkeypatch.context() as patch, suppress(BoardError):
            patch.setattr(link, "open_port", partial(Faulty, **fault))
            with closing((board := Board(port))._link):
                use(board)

    run_property(
        survives,
        50,
        command=st.sampled_from(Command),
        spared=st.sampled_from([0, 0, 1, 2]),
        splice=SAME_LENGTH | st.tuples(st.integers(0, 12), st.integers(0, 60), ODD_BYTES),
        more=st.sampled_from([False] * 5 + [True]),
        noise=st.binary(max_size=80),
    )


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 70_000) | st.floats() | st.text("ab1", max_size=2),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text("ab"), inner, max_size=2),
    max_leaves=5,
)


def test_any_notes_give_a_model_or_a_message(port):
    def with_change(old, path, new):
        if not path or not old or not isinstance(old, dict | list):
            return new
        key = list(old if isinstance(old, dict) else range(len(old)))[path[0] % len(old)]
        old[key] = with_change(old[key], path[1:], new)
        return old

    def survives(section, path, new):
        texts = image.Image(MODEL).texts
        texts[section] = json.dumps(with_change(json.loads(texts[section]), path, new)).encode()
        lines = b"\n".join(name.encode() + text for name, text in texts.items())
        with closing((board := Board(port))._link):
            board.push(MODEL)
            board._link.call(Command.WRITE_NOTES, b"\2\0a\0b\0" + zlib.compress(lines)[2:-4])
            use(board)

    sections = st.sampled_from(list(image.Image(MODEL).texts))
    run_property(
        survives, 30, section=sections, path=st.lists(st.integers(0, 9), max_size=3), new=VALUES
    )
