"""The model file stays whole, whatever happens during a save."""

import contextlib
import errno
import itertools
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.streams.saving import Saver


def test_a_failed_save_is_reported_once_and_made_up_for(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    model, path, messages = ps.StreamARTMAP(), tmp_path / "m.art", []
    with Saver(model, path, 0, messages.append) as saver:
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full_disk)
            for value in range(3):
                model.learn_one([value], "a")
                saver.save_if_due()
        assert not path.exists()
    assert len(messages) == 1
    assert "No space left" in messages[0]
    assert ps.load(path).n_samples_seen_ == 3


def two_models():
    rows = np.random.default_rng(0).random((400, 8))
    return [ps.StreamARTMAP().fit(rows[:count], np.arange(count) % 50) for count in (200, 400)]


@pytest.mark.parametrize("kills", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_kill_at_any_moment_leaves_the_old_or_the_new_model(tmp_path, kills):
    models, path, rng = two_models(), tmp_path / "m.art", random.Random(0)
    whole = [model.to_bytes() for model in models]
    models[0].save(path)
    for _ in range(kills):
        started, start = os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.write(start, b"!")
                for model in itertools.cycle(models[::-1]):
                    model.save(path)
            finally:
                os._exit(1)
        os.read(started, 1)
        time.sleep(rng.uniform(0, 0.01))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        assert path.read_bytes() in whole
        os.close(started)
        os.close(start)
    models[1].save(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_failure_at_any_system_call_of_a_save_leaves_the_old_or_the_new_model(tmp_path):
    (old, new), path = two_models(), tmp_path / "m.art"
    calls = {"open", "write", "flush", "chmod", "fsync", "replace"}
    failed = []

    def fail_once(_, event, function):
        nonlocal to_go
        if event == "c_call" and function.__name__ in calls and (to_go := to_go - 1) < 0:
            failed.append(function.__name__)
            raise OSError(errno.EIO, "injected")  # which also switches this hook off

    for step in itertools.count():
        old.save(path)
        to_go = step
        sys.setprofile(fail_once)
        with contextlib.suppress(OSError):
            new.save(path)
        sys.setprofile(None)
        assert path.read_bytes() in (old.to_bytes(), new.to_bytes())
        if len(failed) == step:
            break
    assert set(failed) == calls


@pytest.mark.parametrize("room", [0, 100, 1000])
def test_a_disk_that_fills_up_leaves_the_old_model(tmp_path, room):
    resource = pytest.importorskip("resource")
    path = tmp_path / "m.art"
    two_models()[0].save(path)
    before = path.read_bytes()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pyart_stream", "run", "--model", path, "--as", "new"],
        input="0,0,0,0,0,0,0,0\n",
        cwd=Path(ps.__file__).parents[1],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, path.read_bytes()) == (1, before)
    assert done.stderr.splitlines()[-1].startswith(f"Error: Cannot save {path}")
    assert list(tmp_path.iterdir()) == [path]


def test_a_first_lesson_is_saved_within_seconds_and_later_ones_at_the_interval(
    tmp_path, monkeypatch
):
    model, path, saved_at, now = ps.StreamARTMAP(), tmp_path / "m.art", [], 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr(model, "save", lambda _: saved_at.append(now))
    saver = Saver(model, path)
    for now in range(200):
        if 7 <= now < 20 or now == 151:
            model.learn_one([now], "a")
        saver.save_if_due()
    assert saved_at == [8, 38, 152]
