"""Wheels in a Pi's Pythons under emulation, and the service in deploy/."""

import configparser
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import time
import tty
import zipfile
from pathlib import Path
from string import Template

import pytest
from test_portable import pendigits_digest

import pyart_stream as ps
from benchmarks import arm_python
from benchmarks.footprint import ROOT, output_of

pytestmark = pytest.mark.slow

DEPLOY = ROOT / "deploy"
INSTALLED = "/opt/pyart-stream/bin/pyart-stream"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pyart-stream")
PORTABLE = ("test_portable.py", "test_pads_tablet.py", "test_recognizer.py")


@pytest.mark.parametrize("architecture", arm_python.TARGETS)
def test_the_wheel_builds_and_passes_the_portable_tests(
    architecture, programs, data_dir, tmp_path, monkeypatch
):
    triplet, emulator = arm_python.TARGETS[architecture]
    programs("apt-get", f"{triplet}-gcc", emulator[0])
    python = arm_python.install(architecture, CACHE / f"python-{architecture}")
    left_out = shutil.ignore_patterns(".*", "build", "*.so", "*.egg-info", "__pycache__")
    monkeypatch.chdir(project := shutil.copytree(ROOT, tmp_path / "project", ignore=left_out))
    output_of(python, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", ".")
    for sources in ("pyart_stream", "csrc", "firmware_bridge"):
        shutil.rmtree(sources)
    (wheel,) = project.glob("*-abi3-*.whl")
    zipfile.ZipFile(wheel).extractall()
    monkeypatch.setenv("PYART_DATA", str(data_dir))
    monkeypatch.setenv("PYART_PENDIGITS_DIGEST", pendigits_digest()[0])
    tests = [f"tests/{name}" for name in PORTABLE]
    assert " passed" in output_of(
        python, "-m", "pytest", "-q", "-m", "portable", "--basetemp", tmp_path / "arm", *tests
    )


def test_the_units_pass_systemd_analyze(programs, tmp_path):
    programs("systemd-analyze")
    for unit in ("pyart-stream.service", "pyart-stream.socket"):
        (tmp_path / unit).write_text((DEPLOY / unit).read_text().replace(INSTALLED, sys.executable))
    assert not output_of("systemd-analyze", "verify", "--recursive-errors=no", *tmp_path.iterdir())


def service_command(**changes):
    """ExecStart, with the variables of the environment file put in as systemd does."""
    unit = configparser.ConfigParser(interpolation=None, strict=False)
    unit.read_string(
        (DEPLOY / "pyart-stream.service").read_text() + (DEPLOY / "pyart-stream.env").read_text()
    )
    values = {name.upper(): value for name, value in unit["Install"].items()} | changes
    words = shlex.split(Template(unit["Service"]["ExecStart"]).substitute(values))
    return [sys.executable, "-m", "pyart_stream", *words[1:]]


def test_the_service_is_taught_through_a_fifo_and_saves_when_stopped(tmp_path):
    sensor, port = os.openpty()
    tty.setraw(port)
    os.mkfifo(fifo := tmp_path / "teach")
    command = service_command(SOURCE=os.ttyname(port), MODEL=tmp_path / "model.art")
    with (
        fifo.open("r+b", buffering=0) as lessons,  # as systemd opens it, so that it never ends
        (log := tmp_path / "answers").open("w") as answers,
        subprocess.Popen(command, stdin=lessons, stdout=answers, cwd=ROOT) as service,
    ):
        try:
            for label, row in (("shut", b"1,900\n"), ("open", b"700,2\n")):
                fifo.write_text(f"{label}\n")
                deadline = time.monotonic() + 60
                while label not in log.read_text() and time.monotonic() < deadline:
                    os.write(sensor, row)
                    time.sleep(0.02)
        finally:
            service.terminate()
    os.close(sensor)
    os.close(port)
    assert service.returncode == 0
    assert ps.load(tmp_path / "model.art").predict([[2, 890], [690, 3]]).tolist() == [
        "shut",
        "open",
    ]


def test_the_gpio_script_follows_the_answers(monkeypatch):
    mock = pytest.importorskip("gpiozero.pins.mock")
    monkeypatch.setattr("gpiozero.Device.pin_factory", factory := mock.MockFactory())
    monkeypatch.setattr(sys, "argv", ["gpio.py", "17", "open"])
    answers = [json.dumps({"label": label}) for label in ("open", None, "open", "shut")]
    monkeypatch.setattr(sys, "stdin", answers)
    runpy.run_path(str(DEPLOY / "gpio.py"))
    assert [state for _, state in factory.pin(17).states][:5] == [False, True, False, True, False]
