"""Sound behind the device layer: over the link, and exported to emulated boards."""

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.bridge import Board
from tests.support import emulators, sound_trials
from tests.support.sound_data import RATE, whistle, whistled

pytestmark = pytest.mark.slow


def test_a_board_learns_a_sound_as_the_host_does(plug_in):
    host = ps.Recognizer(ps.Sound(RATE), ps.StreamARTMAP(max_categories=20))
    host.learn_one(whistle("up"), "up")
    rows = whistled(["down", "down"]).round()
    with Board(plug_in().port) as board:
        board.push(host)
        assert len(board.feed(rows, "down")) == len(ps.SensorStream(host).feed(rows, "down")) == 2
        assert board.pull().to_bytes() == host.to_bytes()


@pytest.mark.parametrize(
    ("board", "n_words", "options"),
    [("mps2", 10, {"memory": 30_000}), ("microbit", 2, {"frozen": True})],
)
def test_ten_words_fit_a_cortex_m_and_have_the_hosts_features(
    programs, data_dir, tmp_path, board, n_words, options
):
    programs(*emulators.CORTEX_M_TOOLS)
    run = sound_trials.on_board(board, tmp_path, n_words, **options)
    found = run.model.front_end._cutter(1).feed(run.samples)
    assert np.array_equal(run.features, [sound.features[0] for sound in found])
    assert run.labels == [str(digit) for digit in range(0, 10, 10 // n_words)]
    assert run.instructions < 16_000_000 and run.ram < 32_000
