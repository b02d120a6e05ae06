"""The oldest and newest Pythons, a free-threaded one, and the oldest libraries that we allow."""

import shutil
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest

from tests.support import pythons
from tests.support.footprint import output_of

pytestmark = pytest.mark.slow

# The everyday tests that lean on a library or on the C API of Python.
TOUCHING_LIBRARIES = """
    cli/test_commands.py cli/test_files.py cli/test_sensors.py models/test_columns.py
    models/test_estimators.py models/test_frames.py models/test_model_file.py
    models/test_one_sample.py rules/test_rules.py streams/mqtt streams/test_metrics.py
    streams/pads/test_tablet.py streams/sources streams/test_saving.py web test_portable.py
    cli/test_processes.py::test_long_work_shows_progress_on_a_terminal
""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def in_a_copy(programs, data_dir, tmp_path, monkeypatch):
    programs("micromamba", "cc")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("UV_NATIVE_TLS", "1")  # the system's certificates, as pip has
    monkeypatch.setenv("PYART_DATA", str(data_dir))
    monkeypatch.chdir(pythons.copy_of_the_project(tmp_path))


def wheel_built_by(python):
    pythons.pip(python, "wheel", "--no-deps", ".")
    shutil.rmtree("pyart_stream")
    (wheel,) = Path().glob("*.whl")
    return wheel


def lower_bounds(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        needs = message_from_bytes(archive.read(name)).get_all("Requires-Dist")
    return [need.partition(";")[0] for need in needs if ">=" in need]


def passes(python, *tests):
    names = [f"tests/{name}" for name in tests]
    options = "-q", "-m", "not slow", "--basetemp", "../runs"
    return " passed" in output_of(python, "-m", "pytest", *options, *names)


def test_the_newest_pythons_wheel_works_on_the_oldest_with_the_oldest_libraries(tmp_path):
    pytest.importorskip("uv")
    wheel = wheel_built_by(pythons.new_environment("newest", tmp_path / "newest"))
    python = pythons.new_environment("oldest", tmp_path / "oldest")
    # pip would take minutes to find the other libraries' versions that go with these.
    lowest = "--resolution", "lowest-direct", "--only-binary", ":all:", "--no-binary", "evdev"
    install = sys.executable, "-m", "uv", "pip", "install", "--python", python
    output_of(*install, *lowest, *lower_bounds(wheel), f"{wheel}[test]")
    assert passes(python, *TOUCHING_LIBRARIES)


def test_a_free_threaded_python_installs_it_and_keeps_the_gil_off(tmp_path):
    python = pythons.new_environment("free-threaded", tmp_path / "free")
    pythons.pip(python, "install", "--no-compile", wheel_built_by(python), "pytest", "hypothesis")
    use = "import sys, pyart_stream as ps; ps.StreamARTMAP().learn_one([1], 1)"
    assert output_of(python, "-c", f"{use}; print(sys._is_gil_enabled())") == "False\n"
    assert passes(python, "models/test_one_sample.py", "models/test_threads.py", "test_portable.py")
