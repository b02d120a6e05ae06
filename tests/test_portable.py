"""What must hold on every CPU. test_raspberry_pi.py runs the marked tests in ARM Pythons."""

import hashlib
import json
import os
import platform
import subprocess
import sys

import pytest

import pyart_stream as ps
from pyart_stream.bridge import export
from tests.support import data

pytestmark = pytest.mark.portable


def pendigits_digest():
    split = data.pendigits()
    model = ps.StreamARTMAP().fit(split.X, split.y)
    return hashlib.sha256(model.to_bytes()).hexdigest(), model.kernel_


def test_all_of_pendigits_gives_the_same_bytes_as_plain_c_or_another_machine(data_dir, monkeypatch):
    digest, kernel = pendigits_digest()
    assert kernel == "neon" or platform.machine() not in ("aarch64", "armv7l")
    monkeypatch.setenv("PYART_KERNEL", "plain")
    assert digest == (os.environ.get("PYART_PENDIGITS_DIGEST") or pendigits_digest()[0])


def test_the_package_carries_the_sources_that_an_export_needs(tmp_path):
    export(ps.StreamARTMAP().fit([[0], [1]], ["a", "b"]), tmp_path, arduino=True)
    for name in ("src/art.h", "src/art.c", "examples/Bridge/Bridge.ino"):
        assert (tmp_path / name).stat().st_size > 200


def test_the_commands_learn_evaluate_and_resume(tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "pyart_stream", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    rows, model = tmp_path / "rows.csv", tmp_path / "m.art"
    rows.write_text(
        "time,colour,label\n" + "1700000000123,red,7\n1700000000987,blue,3000000000\n" * 9
    )
    assert json.loads(run("evaluate", rows, "--test", rows, "--json"))["test_accuracy"] == 1
    run("train", rows, "--model", model)
    assert run("run", rows, "--model", model).splitlines()[-1].startswith("3000000000,")
