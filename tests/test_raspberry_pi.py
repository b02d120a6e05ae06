"""Wheels in a Pi's Pythons under emulation, and the service in deploy/."""

import os
import re
import shlex
import shutil
import signal
import socket
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from string import Template

import filelock
import pytest

import pyart_stream as ps
from tests.support import arm_python, stand_ins
from tests.support.footprint import ROOT, output_of
from tests.support.pages import PAGES, blocks
from tests.support.terminal import PATIENCE, terminal
from tests.test_portable import pendigits_digest

pytestmark = pytest.mark.slow

DEPLOY = ROOT / "deploy"
INSTALLED = "/opt/pyart-stream/bin/pyart-stream"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pyart-stream")
PORTABLE = ("test_portable.py", "streams/pads/test_tablet.py", "recognize/test_recognizer.py")
PAGE, FIFO = PAGES["raspberry-pi.md"], "/run/pyart-stream.teach"
LESSONS = [line.replace(FIFO, "teach") for line in re.findall(f"^echo .*{FIFO}", PAGE, re.M)]
DROP_INS = [code for _, code in blocks(PAGE, "ini")]
SHOW_THE_PIN = f"""
import runpy, gpiozero
from gpiozero.pins.mock import MockFactory, MockPin

class Pin(MockPin):
    def _set_state(self, value):
        print(self, bool(value))

gpiozero.Device.pin_factory = MockFactory(pin_class=Pin)
runpy.run_path({str(DEPLOY / "gpio.py")!r})
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
    Path("filelock").symlink_to(Path(filelock.__file__).parent)  # as pip would: Debian's is too old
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


@contextmanager
def service(launcher, drop_in=""):
    """The last ExecStart, run as systemd would, on a sensor, after the page's first lesson."""
    unit = (DEPLOY / "pyart-stream.service").read_text() + drop_in
    line = re.findall("^ExecStart=(.*)", unit, re.M)[-1].replace(INSTALLED, str(launcher))
    settings = dict(re.findall(r"^(\w+)=(.*)", (DEPLOY / "pyart-stream.env").read_text(), re.M))
    os.mkfifo("teach")
    with stand_ins.sensor(labelled=False) as (port, send):
        settings |= {"SOURCE": port, "MODEL": "model.art"}
        environment = shlex.join(map("=".join, settings.items()))
        command = Template(line).substitute(settings)
        with terminal(f"exec env {environment} {command} <> teach") as it:
            it.wait_for("^Reading ")
            output_of("sh", "-c", LESSONS[0])
            yield it, send
            it.stop(signal.SIGTERM)
            assert it.process.wait(PATIENCE) == 0, it.text
    assert ps.load("model.art").classes_.tolist() == ["open"]


def test_the_service_is_taught_through_a_fifo_and_saves_when_stopped(launcher):
    with service(launcher) as (journal, send):
        journal.wait_for("^open,", send)
        for lesson, note in zip(LESSONS[1:], ("^Predicting", "^Undid"), strict=True):
            output_of("sh", "-c", lesson)
            journal.wait_for(note, send)
        output_of("sh", "-c", LESSONS[0])
        journal.wait_for("(?s)^Undid.*^open,", send)


def test_the_mqtt_pipe_publishes_the_answers(launcher, programs):
    programs("mosquitto", "mosquitto_pub", "mosquitto_sub")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    address = f"-h 127.0.0.1 -p {port}"
    before, _, after = DROP_INS[1].partition("-h localhost -p 1883")
    assert after, "the test must not reach another broker"
    with terminal("mosquitto -v -c broker.conf") as broker:
        broker.wait_for(" running$")
        with terminal(f"mosquitto_sub {address} -t pyart/door") as subscriber:
            broker.wait_for("SUBACK")
            with service(launcher, before + address + after) as (_, send):
                subscriber.wait_for('^{"label": "open"', send)


def test_the_gpio_pipe_raises_the_pin(launcher):
    pytest.importorskip("gpiozero")
    Path("gpio.py").write_text(SHOW_THE_PIN)
    drop_in = DROP_INS[0].replace("python3 /opt/pyart-stream/", f"{sys.executable} -u ")
    with service(launcher, drop_in) as (journal, send):
        journal.wait_for("^GPIO17 True", send)
        journal.wait_for("(?s)^GPIO17 True.*^GPIO17 False")  # the sensor has fallen silent


def test_the_pin_goes_low_when_the_service_stops():
    pytest.importorskip("gpiozero")
    Path("gpio.py").write_text(SHOW_THE_PIN)
    with terminal(f"exec {sys.executable} -u gpio.py 17 open") as script:
        script.process.stdin.write(b'{"label": "open"}\n')
        script.wait_for("^GPIO17 True")
        script.stop(signal.SIGTERM)
        script.process.stdin.close()
        script.process.wait(PATIENCE)
        assert script.text.endswith("GPIO17 False\n")
