"""--sound, and WAV for it and for --window."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.streams import InputError, OptionError, Source
from tests.cli.test_commands import cli, in_a_scratch_folder, labels  # noqa: F401
from tests.recognize.test_sound import listener
from tests.support.sound_data import PITCHES, RATE, as_wav, whistle, whistled
from tests.support.terminal import terminal


def answers(model, data, **options):
    return [decision.label for decision in ps.run(model, Source([data], "a.wav"), **options)]


def test_a_folder_of_words_teaches_a_model_that_hears_them_at_other_rates():
    for name in PITCHES:
        Path("words", name).mkdir(parents=True)
        Path("words", name, "cut.wav").write_bytes(as_wav(whistle(name)))
        Path("words", name, "twice.WAV").write_bytes(as_wav(whistled([name] * 2, 16000), 16000))
    result = cli("train words --label-from folder --sound --set rest=0.3 --model m.art")
    assert "9 sounds: 9 learned" in result.stdout
    assert repr(ps.load("m.art").front_end) == "Sound(rate=8000, rest=0.3)"
    for rate in (8000, 16000, 44100):
        stereo = whistled(["up", "flat", "down"], rate) * [0, 1]
        Path("new.wav").write_bytes(as_wav(stereo, rate))
        assert labels(cli("run new.wav --model m.art")) == ["up", "flat", "down"]


def test_a_short_file_is_one_sound_though_it_has_a_pause():
    Path("a.wav").write_bytes(as_wav(whistled(["up", "down"])[4000:15800]))
    assert "1 sound: 1 learned" in cli("train a.wav --as both --sound --model m.art").stdout


def test_a_rate_that_cannot_be_converted_is_refused():
    assert answers(listener(48000), as_wav(whistled(["up"], 16000), 16000)) == ["up"]
    with pytest.raises(InputError, match="rate of 8000, and the model needs at least 16000"):
        answers(listener(48000), as_wav(whistled(["up"])))
    with pytest.raises(InputError, match="Only WAV is converted"):
        answers(listener(), b"1\n2\n3\n", rate=16000)


def test_rows_of_text_need_their_rate_and_a_recording_keeps_it():
    Path("a.wav").write_bytes(as_wav(whistled(["up", "up"])))
    cli("run a.wav --as up --sound --model m.art --record r.csv")
    cli("train r.csv --sound --rate 8000 --model replayed.art")
    samples = [whistle(name) for name in PITCHES]
    first, second = (ps.load(x).answer(samples).confidence for x in ("m.art", "replayed.art"))
    assert np.array_equal(first, second) and first[0] > 0
    assert "give their --rate" in cli("run r.csv --sound", status=2).stderr


def test_windows_are_cut_from_wav_and_know_its_rate():
    def hum(hertz, rate):
        return as_wav(9000 * np.sin(2 * np.pi * hertz * np.arange(rate)[:, None] / rate), rate)

    for name, hertz in (("low", 500), ("high", 1000)):
        Path(f"{name}.wav").write_bytes(hum(hertz, RATE))
    cli("train low.wav high.wav --label-from name --window 256 --model m.art")
    model = ps.load("m.art")
    assert model.rate == RATE
    assert answers(model, hum(1000, 2 * RATE)) == ["high"] * 61
    with pytest.raises(InputError, match="needs at least 8000"):
        answers(model, hum(1000, RATE // 2))
    with pytest.raises(InputError, match="2 channels, and the model 1"):
        answers(model, as_wav(np.zeros((9, 2))))
    with pytest.raises(OptionError, match="no columns"):
        answers(model, hum(1000, RATE), label="last")


def test_wav_with_no_front_end_and_other_sound_files_are_named():
    Path("a.wav").write_bytes(as_wav(whistle("up")))
    Path("a.flac").write_bytes(b"fLaC\0\0\0\x22" + bytes(range(256)))
    listener().save("m.art")
    assert "--sound or --window" in cli("run a.wav", status=1).stderr
    assert "Convert it to WAV" in cli("run a.flac --model m.art", status=1).stderr
    assert "cannot go with" in cli("run a.wav --sound --window 8", status=2).stderr


# Runs its arguments with a terminal of their own, which gets what comes on standard input.
IN_A_TERMINAL = "import pty, sys; pty.spawn(sys.argv[1:])"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["microphone", "< microphone"])
def test_a_pipe_is_taught_by_hand(launcher, source):
    os.mkfifo("microphone")
    command = f"{launcher} run --sound --model m.art {source}"
    wrapped = shlex.join([sys.executable, "-c", IN_A_TERMINAL, "sh", "-c", command])
    with terminal(wrapped) as screen:
        with Path("microphone").open("wb", buffering=0) as microphone:
            microphone.write(as_wav(np.zeros((0, 1))))
            screen.wait_for("Type a label")
            for count, name in enumerate(["up", "down"], 1):
                screen.process.stdin.write(f"{name}\n".encode())
                screen.wait_for(f"Teaching '{name}'")
                microphone.write(whistled([name]).astype("<i2").tobytes())
                screen.wait_for(rf"(?s)(,\d\.\d{{3}}.*){{{count}}}")
        screen.wait_for("Saved m.art")
    done = subprocess.run(
        [launcher, "run", "--model", "m.art", "--changes", "--min-confidence", "0"],
        input=as_wav(whistled(["down", "up"], seed=1)),
        capture_output=True,
        check=True,
    )
    assert [line.split(b",")[0] for line in done.stdout.split()] == [b"down", b"up"]
