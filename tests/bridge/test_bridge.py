"""The Board class and the board command, against the bridge built for this machine."""

import json
import random
import tempfile
import time
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream._core.link import FIRST, MORE, PAYLOAD, Command, seal, unseal
from pyart_stream.bridge import Board, BoardError
from pyart_stream.bridge.image import Image
from pyart_stream.cli.group import commands
from tests.support import boards
from tests.support.samples import CLASSIFIERS, STREAMING, blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")

X, Y = blobs(120, spread=0.4)
NAMES = np.array(["walk", 'naïve, "x"\n', "10"])[Y]


def taught(rows=20):
    return ps.StreamARTMAP(max_categories=40).fit(X[:rows], NAMES[:rows])


def run(*words):
    return CliRunner().invoke(commands, list(map(str, words)))


@given(st.binary(min_size=1, max_size=PAYLOAD + 3), st.data())
def test_frames_are_cobs_with_zlibs_crc_and_any_changed_byte_is_noticed(body, data):
    runs = (body + zlib.crc32(body).to_bytes(4, "little")).split(b"\0")
    coded = b"".join(bytes([len(run) + 1]) + run for run in runs)
    assert seal(body) == b"\0" + coded + b"\0"
    assert unseal(coded) == body
    changed = bytearray(coded)
    changed[data.draw(st.integers(0, len(coded) - 1))] ^= data.draw(st.integers(1, 255))
    assert unseal(bytes(changed)) is None


@pytest.mark.parametrize("learner", [*STREAMING, ps.FuzzyART])
def test_half_on_the_host_and_half_on_the_board_is_all_on_the_host(learner, plug_in):
    order = np.argsort(Y == 2, kind="stable")  # one class is first met on the board
    rows, labels = X[order], NAMES[order]
    model = learner().fit(rows[:60], labels[:60])
    with Board(plug_in().port) as board:
        board.push(model)
        answers = board.test_then_train(rows[60:], labels[60:])
        assert answers.tolist() == model.test_then_train(rows[60:], labels[60:]).tolist()
        assert board.pull().to_bytes() == model.to_bytes()


@pytest.mark.parametrize("learner", [*CLASSIFIERS, "compacted"])
def test_a_board_answers_as_the_model_does(learner, plug_in):
    model = taught(120).compact(5) if learner == "compacted" else learner().fit(X, NAMES)
    odd = [[1, 2, 3, 4], [300, -200, 0, 1], [1e5, None, 1, 2], [0.5, None, 1, 2], [None] * 4]
    with Board(plug_in().port) as board:
        board.push(model)
        for x in [*X[:3], *odd, [-(2**31), 0, 0, 0]]:
            assert board.classify_one(x).ranking == model.classify_one(x).ranking
        assert board.predict_proba_one(X[0]) == model.predict_proba_one(X[0])
        assert board.score(X[:9], NAMES[:9]) == model.score(X[:9], NAMES[:9])
        assert board.classes_.tolist() == model.classes_.tolist()


def test_new_labels_codes_and_forgetting_outlast_a_reset(plug_in):
    model, device = ps.StreamARTMAP(max_categories=9), plug_in()
    model.learn_one({"size": 1, "colour": "red"}, "apple")
    with Board(device.port) as board:
        board.push(model)
        for pupil in (model, board):
            pupil.learn_one({"size": 3, "colour": "yellow"}, -1)
            pupil.forget("apple")
            pupil.learn_one({"colour": "green", "size": 9}, "melon\0")
    device.reset()
    with Board(device.port) as board:
        assert board.predict_one({"size": 9, "colour": "green"}) == "melon\0"
        assert board.pull().to_bytes() == model.to_bytes()


def test_bad_input_is_refused_and_changes_nothing(plug_in):
    with Board(plug_in().port) as board:
        with pytest.raises(BoardError, match="no model"):
            board.predict_one(X[0])
        board.push(model := taught())
        for x in ([1, 2], [1, 2, 3, np.inf], [1, 2, 3, "text"]):
            with pytest.raises(ValueError, match="Nothing was learned"):
                board.learn_one(x, "new")
        with pytest.raises(BoardError, match="fit_to_memory"):
            board.push(ps.StreamARTMAP(max_categories=65535).fit(np.eye(30), range(30)))
        assert board.pull().to_bytes() == model.to_bytes()


class Noisy:
    """A port that drops or flips one byte in a hundred, in both directions."""

    def __init__(self, port):
        self._port, self._rng, self.faults = port, random.Random(0), 0

    def __getattr__(self, name):
        return getattr(self._port, name)

    def _spoil(self, data):
        kept = bytearray()
        for byte in data:
            if self._rng.random() >= 0.01:
                kept.append(byte)
                continue
            self.faults += 1
            kept += bytes([byte ^ 1 << self._rng.randrange(8)]) * self._rng.randrange(2)
        return bytes(kept)

    def read(self, n):
        return self._spoil(self._port.read(n))

    def write(self, data):
        self._port.write(self._spoil(data))


def test_a_link_that_spoils_one_byte_in_a_hundred_gives_the_same_model(plug_in):
    model = taught()
    with Board(plug_in().port) as board:
        board._link._port = noisy = Noisy(board._link._port)
        board.push(model)
        board.partial_fit(X, NAMES)
        assert board.pull().to_bytes() == model.partial_fit(X, NAMES).to_bytes()
    assert noisy.faults > 80


def test_a_repeated_learn_is_applied_once(plug_in):
    with Board(plug_in().port) as board:
        board.push(taught())
        write = board._link._port.write
        board._link._port.write = lambda frame: write(frame * 3)
        board.learn_one(X[0], "walk")
        assert board.n_samples_seen_ == 21


def begin_upload(board):
    board.push(taught())
    board.learn_one(X[0], "unsaved")
    board._link._exchange(Command.WRITE_MODEL, FIRST | MORE, Image(taught(5)).to_bytes()[:PAYLOAD])


def test_during_an_upload_there_is_no_model_and_after_a_failed_one_the_saved_one(plug_in):
    with Board(plug_in().port) as board:
        begin_upload(board)
        assert board.info()["model"] is None
        with pytest.raises(BoardError, match="no model"):
            board.predict_one(X[0])
        with pytest.raises(BoardError, match="refused 'write model'"):
            board._link.call(Command.WRITE_MODEL, Image(taught(5)).to_bytes()[:-1] + b"?")
        assert board.pull().to_bytes() == taught().to_bytes()


def test_a_files_range_for_an_input_that_was_never_seen_is_dropped(plug_in):
    model = ps.StreamARTMAP(max_categories=4, ranges=(-3, 5)).fit([[1]], ["a"])
    data, ends = bytearray(Image(model).to_bytes()[:-4]), np.array([-3.0, 5]).tobytes()
    data[data.index(ends) + len(ends)] = 0  # the range's flags
    with Board(plug_in().port) as board:
        board._link.call(Command.WRITE_MODEL, data + zlib.crc32(data).to_bytes(4, "little"))
        board.learn_one([-1e300], "b")
        assert board.classify_one([1e300]) == board.pull().classify_one([1e300])


def test_an_upload_left_by_a_host_that_went_away_does_not_block_the_next(plug_in):
    device = plug_in()
    begin_upload(first := Board(device.port))
    first._link.close()
    with Board(device.port) as board:
        assert board.pull().to_bytes() == taught().to_bytes()


@pytest.mark.slow
def test_silence_ends_an_upload(plug_in):
    with Board(plug_in().port) as board:
        begin_upload(board)
        time.sleep(6)
        assert board.pull().to_bytes() == taught().to_bytes()


def test_a_restart_or_a_silent_board_is_reported(plug_in):
    device = plug_in()
    with Board(device.port) as board:
        board.push(taught())
        device.reset()
        with pytest.raises(BoardError, match="restarted"):
            board.learn_one(X[0], "walk")
    device.switch_off()
    with pytest.raises(BoardError, match="No board answers"):
        Board(device.port, timeout=0.2)


@pytest.mark.parametrize("slot", [0, 512])
def test_lessons_that_the_board_cannot_save_are_copied_to_a_file(
    slot, plug_in, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    board = Board(plug_in(slot=slot).port)
    assert board.push(taught(3)) == bool(slot)
    board.partial_fit(X, NAMES)
    with pytest.warns(UserWarning, match="not saved there") as told:
        board.close()
    (path,) = tmp_path.glob("*.art")
    assert str(path) in str(told[0].message)
    assert ps.load(path).to_bytes() == taught(3).partial_fit(X, NAMES).to_bytes()


@pytest.mark.parametrize("front_end", [ps.Window(32, 8), ps.Gesture()], ids=repr)
def test_the_boards_own_front_end_learns_as_the_hosts_does(front_end, plug_in):
    rows = boards.waves(650)
    host = ps.Recognizer(front_end, ps.StreamARTMAP(max_categories=30))
    host.learn_one(rows[75:107], "first")
    with Board(plug_in().port) as board:
        board.push(host)
        decisions = board.feed(rows, "second")
        ps.SensorStream(host).feed(rows, "second")
        assert len(decisions) >= 5
        assert board.pull().to_bytes() == host.to_bytes()
        assert board.classify_one(rows[75:107]) == host.classify_one(rows[75:107])


def test_the_board_takes_ink_point_by_point(plug_in):
    cross = [np.array([[0, 0], [40, 90], [100, 200]]), np.array([[100, 0], [0, 200]])]
    rows = [row for s in cross for row in ([*np.c_[s, [1] * len(s)], [0, 0, 0]])]
    host = ps.Recognizer(ps.Ink())
    host.learn_one(cross[:1], "\\")
    with Board(plug_in().port) as board:
        board.push(host)
        assert [d.label for d in board.feed([*rows, [-10, 210, 2]], "x")] == ["\\"]
        host.learn_one(ps.Character(cross, lines=(-10, 210)), "x")
        assert board.pull().to_bytes() == host.to_bytes()


def test_push_and_pull_keep_what_they_replace(plug_in, tmp_path):
    port, path = plug_in().port, tmp_path / "walk.art"
    assert json.loads(run("board", port, "info", "--json").stdout)["model"] is None
    for rows in (10, 20, 30):
        taught(rows).save(path)
        assert run("board", port, "push", path).exit_code == 0
    taught(40).save(path)
    assert "walk.backup-1.art" in run("board", port, "pull", path).stdout
    kept = {file.name: ps.load(file).n_samples_seen_ for file in tmp_path.glob("*.art")}
    assert kept == {
        "walk.art": 30,
        "walk.board-1.art": 10,
        "walk.board-2.art": 20,
        "walk.backup-1.art": 40,
    }
    assert "walk" in run("board", port, "info").stdout

    (notes := tmp_path / "notes.txt").write_text("mine")
    assert run("board", port, "pull", notes).exit_code == 1
    assert notes.read_text() == "mine"


def test_a_push_replaces_and_keeps_a_model_that_the_host_cannot_read(plug_in, tmp_path):
    port, path = plug_in().port, tmp_path / "walk.art"
    with Board(port) as board:
        board.push(taught())
        board._link.call(Command.WRITE_NOTES, b"\0\0 damaged")
        old = board.read_file()
    taught(5).save(path)
    assert "damaged" in run("board", port, "pull", path).stderr
    assert run("board", port, "push", path).exit_code == 0
    assert (tmp_path / "walk.board-1.art").read_bytes() == old


def test_push_shrinks_a_model_only_when_asked(plug_in, tmp_path):
    port, path = plug_in(memory=1200, slot=0).port, tmp_path / "big.art"
    ps.StreamARTMAP().fit(*blobs(900, spread=0.6)).save(path)
    refused, pushed = (run("board", port, "push", path, *more) for more in ([], ["--shrink"]))
    assert refused.exit_code == 1 and "--shrink" in refused.stderr
    assert "merged" in pushed.stdout and "until the board is reset" in pushed.stdout


def test_a_model_shrunk_for_a_board_can_be_saved_there_when_it_is_full(plug_in):
    with Board(plug_in(memory=1216, slot=512).port) as board:
        small = board.fit_to_memory(ps.StreamARTMAP().fit(X, NAMES)).model
        assert board.push(small) and small.capacity_ >= 6
        board.partial_fit(*blobs(200, spread=2)).save()


@pytest.mark.parametrize("front_end", [None, ps.Gesture(3)], ids=repr)
def test_a_model_that_a_firmware_made_comes_back_with_numbers_for_labels(front_end, plug_in):
    model, samples = ps.StreamARTMAP(max_categories=9, bits=8), X[:2]
    if front_end:
        model, samples = ps.Recognizer(front_end, model), [X[:9], X[9:30]]
    with Board(plug_in().port) as board:
        board._link.call(Command.WRITE_MODEL, model.fit(samples, ["a", "b"]).to_bytes())  # no notes
        assert board.predict(samples).tolist() == [0, 1]
        board.learn_one(samples[0][::-1], "named")
        assert board.pull().classes_.tolist() == [0, 1, "named"]
