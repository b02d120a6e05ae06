"""Installs the package as docs/raspberry-pi.md says, in a Pi's Pythons under emulation."""

import re
import shutil

import pytest

from tests.support import arm_python, pythons
from tests.support.footprint import output_of
from tests.support.pages import PAGES
from tests.test_portable import pendigits_digest

pytestmark = pytest.mark.slow

PAGE = PAGES["raspberry-pi.md"]
PORTABLE = ("test_portable.py", "streams/pads/test_tablet.py", "recognize/test_recognizer.py")


@pytest.mark.parametrize("architecture", arm_python.TARGETS)
def test_pip_installs_it_and_it_passes_the_portable_tests(
    architecture, programs, data_dir, tmp_path, monkeypatch
):
    triplet, emulator = arm_python.TARGETS[architecture]
    programs("apt-get", f"{triplet}-gcc", emulator[0])
    python = arm_python.install(architecture, pythons.CACHE / f"python-{architecture}")
    monkeypatch.chdir(pythons.copy_of_the_project(tmp_path))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # A venv's Python would not start under qemu-user, so the user's folder stands in for one.
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    output_of(python, "-m", "pip", *re.search("pip (wheel .*)", PAGE)[1].split())
    (wheel,) = (tmp_path / "project/dist").glob("*-abi3-*.whl")
    is_thorough = architecture == "armhf"  # 64 bits differ from a PC in little but NEON
    extras = re.search(r"\.whl\)(\[.*\])", PAGE)[1] if is_thorough else ""
    for_the_user = "--user", "--break-system-packages", "--no-compile"
    output_of(python, "-m", "pip", "install", *for_the_user, f"{wheel}{extras}")

    shutil.rmtree("pyart_stream")
    monkeypatch.setenv("PYART_DATA", str(data_dir))
    monkeypatch.setenv("PYART_PENDIGITS_DIGEST", pendigits_digest()[0])
    tests = [f"tests/{name}" for name in (PORTABLE if is_thorough else PORTABLE[:1])]
    assert " passed" in output_of(
        python, "-m", "pytest", "-q", "-m", "portable", "--basetemp", tmp_path / "arm", *tests
    )
