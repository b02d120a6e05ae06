"""`pyart-stream service` in a folder that stands for /, with a systemctl that only takes notes."""

import os
import re
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.streams.service import installing
from tests.support import stand_ins
from tests.support.footprint import ROOT, output_of
from tests.support.pages import PAGES
from tests.support.terminal import PATIENCE, terminal

UNITS, STATE = Path("etc/systemd/system"), Path("var/lib/pyart-stream")
UNIT, PORT = UNITS / "pyart-stream.service", "/dev/ttyACM9"
BROKER = "mqtt://me@127.0.0.1:1/fans"  # which nothing here connects to
PAGE, FIFO = PAGES["raspberry-pi.md"], "/run/pyart-stream.teach"
LESSONS = [line.replace(FIFO, "teach") for line in re.findall(f"^echo .*{FIFO}", PAGE, re.M)]
TOOL = """#!/bin/sh
echo "${0##*/} $*" >> calls
case "$*" in *SubState*) cat state ;; *INVOCATION_ID*) echo First words. ;; esac
"""
SHOW_THE_PIN = f"""
import runpy, gpiozero
from gpiozero.pins.mock import MockFactory, MockPin

class Pin(MockPin):
    def _set_state(self, value):
        print(self, bool(value))

gpiozero.Device.pin_factory = MockFactory(pin_class=Pin)
runpy.run_path({str(ROOT / "deploy/gpio.py")!r})
"""


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(installing, "ROOT", tmp_path)
    monkeypatch.setattr(installing, "_WATCH_SECONDS", 0)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    for folder in UNITS, Path("run/systemd/system"), Path("bin"):
        folder.mkdir(parents=True)
    for name in "systemctl", "systemd-sysusers", "journalctl":
        Path("bin", name).write_text(TOOL)
        Path("bin", name).chmod(0o755)
    Path("state").write_text("running")


def service(*words, status=0, **environment):
    result = CliRunner().invoke(commands, ["service", *words], env=environment)
    assert result.exit_code == status, result.output
    return result.output


def test_it_writes_enables_and_starts_the_service():
    assert "is running" in service(PORT, "--baud", "9600", "--name", "door", SUDO_UID="1234")
    unit = (UNITS / "pyart-stream-door.service").read_text()
    assert f'"{PORT}" "--changes" "--save-every=300" "--baud=9600" "--model=model.art"\n' in unit
    assert "PrivateNetwork=yes" in unit
    assert "SocketUser=1234\n" in (UNITS / "pyart-stream-door.socket").read_text()
    steps = re.findall(r"^systemctl (\S+)", Path("calls").read_text(), re.M)
    assert steps[:4] == ["daemon-reload", "enable", "stop", "start"]


def test_a_service_that_fails_is_reported_in_its_own_words():
    Path("state").write_text("auto-restart")
    assert re.search("First words.\n.*not running", service(PORT, status=1))


@pytest.mark.parametrize(
    "words", [[PORT, "--page"], [PORT, "--metrics", "9"], [PORT, "--publish", BROKER], [BROKER]]
)
def test_the_network_is_allowed_when_it_is_needed(words):
    assert "PrivateNetwork" not in service(*words, "--dry-run")
    assert not UNIT.exists()


def test_passwords_are_kept_from_other_users_and_from_the_next_service():
    Path("secret").write_text("from a file")
    passwords = {"PYART_MQTT_PASSWORD": 'from "here"', "PYART_PUBLISH_PASSWORD_FILE": "secret"}
    service(BROKER, **passwords)
    kept = re.findall("^LoadCredential=(.*):/(.*)", UNIT.read_text(), re.M)
    assert {name: Path(path).read_text() for name, path in kept} == {
        "PYART_MQTT_PASSWORD_FILE": 'from "here"',
        "PYART_PUBLISH_PASSWORD_FILE": "from a file",
    }
    assert {stat.S_IMODE(Path(path).stat().st_mode) for _, path in kept} == {0o600}
    assert not re.search("here|a file", UNIT.read_text() + Path("calls").read_text())
    service(PORT)
    assert not any(Path(path).exists() for _, path in kept)


def test_it_starts_from_a_given_model_and_never_replaces_its_own():
    for label in "first", "second":
        ps.StreamARTMAP().fit([[1]], [label]).save("poses.art")
        said = service(PORT, "--model", str(Path("poses.art").absolute()), "--frozen")
    assert "goes on with /var/lib/pyart-stream/poses.art" in said
    assert ps.load(STATE / "poses.art").classes_.tolist() == ["first"]
    assert '"--model=poses.art"' in UNIT.read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "SOURCE that goes on"),
        (["state"], "SOURCE that goes on"),
        ([PORT, "--baud", "fast"], "--baud"),
        ([PORT, "--colour"], "No such option"),
        ([PORT, "--name", "../door"], "letters"),
        ([PORT, "--frozen"], "trained model"),
        (["mqtt://me:hunter2@127.0.0.1/fans"], "password"),
        ([PORT, "--publish", "mqtt://me:hunter2@127.0.0.1/fans"], "password"),
    ],
)
def test_a_mistake_changes_nothing(words, message):
    said = service(*words, status=2)
    assert message in said and "hunter2" not in said
    assert not UNIT.exists() and not Path("calls").exists()


def command_as_systemd_reads_it():
    """Quoted for a shell. The units must pass systemd's own checks without a warning."""
    verify = ["systemd-analyze", "verify", "--recursive-errors=no", *UNITS.iterdir()]
    assert subprocess.check_output(verify, stderr=subprocess.STDOUT) == b""
    dump = output_of("env", "SYSTEMD_LOG_LEVEL=debug", "SYSTEMD_LOG_TARGET=null", *verify)
    return re.search("Command Line: (.*)", dump)[1]


@pytest.mark.slow
def test_the_users_text_stays_text(programs):
    programs("systemd-analyze")
    label = "50%h of $HOME ${x} \"süß\" 'n' ; \\"
    pipe = "cat\nUser=root"
    service(BROKER, "--as", label, "--pipe", pipe, PYART_MQTT_PASSWORD="x")
    words = output_of("bash", "-c", f"printf '%s\\0' {command_as_systemd_reads_it()}").split("\0")
    assert f"--as={label}" in words and pipe.replace("\n", "\\n") in words
    assert "\nUser=root" not in UNIT.read_text() and "\nExecStart=:" in UNIT.read_text()


@contextmanager
def running(*options):
    """The service's command, run as systemd would, on a sensor, after the page's first lesson."""
    os.mkfifo("teach")
    with stand_ins.sensor(labelled=False) as (port, send):
        service(port, *options)
        with terminal(f"exec {command_as_systemd_reads_it()} <> teach") as it:
            it.wait_for("^Reading ")
            output_of("sh", "-c", LESSONS[0])
            yield it, send
            it.stop(signal.SIGTERM)
            assert it.process.wait(PATIENCE) == 0, it.text
    assert ps.load("model.art").classes_.tolist() == ["open"]


@pytest.mark.slow
def test_the_service_is_taught_through_a_fifo_and_saves_when_stopped(programs):
    programs("systemd-analyze")
    with running() as (journal, send):
        journal.wait_for("^open,", send)
        for lesson, note in zip(LESSONS[1:], ("^Predicting", "^Undid"), strict=True):
            output_of("sh", "-c", lesson)
            journal.wait_for(note, send)
        output_of("sh", "-c", LESSONS[0])
        journal.wait_for("(?s)^Undid.*^open,", send)


@pytest.mark.slow
def test_the_gpio_pipe_raises_the_pin(programs):
    programs("systemd-analyze")
    pytest.importorskip("gpiozero")
    Path("gpio.py").write_text(SHOW_THE_PIN)
    options, pipe = re.search(r"service \S+ (.*) --pipe '(.*)'", PAGE).groups()
    pipe = pipe.replace("python3 /opt/pyart-stream/", f"{sys.executable} -u ")
    with running(*options.split(), "--pipe", pipe) as (journal, send):
        journal.wait_for("^GPIO17 True", send)
        journal.wait_for("(?s)^GPIO17 True.*^GPIO17 False")  # the sensor has fallen silent


@pytest.mark.slow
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
