import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import boards, fuzzing

ONLY_FOR_SLOW_TESTS = [
    "artlib",
    "dask",
    "emlearn",
    "gpiozero",
    "jinja2",
    "playwright",
    "polars",
    "river",
    "websockets",
]
ALL_SLOW = re.compile(r"^pytestmark = .*\bslow\b", re.M)

collect_ignore = ["support"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("PYART_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public data sets are missing; point PYART_DATA at them")
    return folder


@pytest.fixture(scope="session")
def programs():
    """A function that skips the test unless all the named programs are installed."""

    def need(*names):
        if absent := [name for name in names if not shutil.which(name)]:
            pytest.skip(f"needs {', '.join(absent)}; .ci/run lists the packages")

    return need


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    """This checkout's pyart-stream, whichever may be installed."""
    path = tmp_path_factory.mktemp("bin") / "pyart-stream"
    python = shlex.join(["env", f"PYTHONPATH={Path(__file__).parents[1]}", sys.executable])
    path.write_text(f'#!/bin/sh\nexec {python} -m pyart_stream "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture(scope="session")
def fuzz_library(programs, tmp_path_factory):
    programs("clang")
    return fuzzing.build_library(tmp_path_factory.mktemp("fuzz_library"))


@pytest.fixture
def fuzz(fuzz_library, tmp_path):
    """`fuzzing.run_target`, from its `target` parameter on."""
    return partial(fuzzing.run_target, fuzz_library, tmp_path)


@pytest.fixture(scope="session")
def board_program(programs, tmp_path_factory):
    programs("cc")
    return boards.build_host_board(tmp_path_factory.mktemp("bridge") / "board")


@pytest.fixture(autouse=True)
def no_bootloader(monkeypatch):
    """Opening a pseudo-terminal resets nothing, so there is nothing to wait for."""
    monkeypatch.setattr("pyart_stream.bridge.link.BOOT_SECONDS", 0)


@pytest.fixture
def plug_in(board_program, tmp_path):
    """A function that starts the bridge, built for this machine, on a pseudo-terminal."""
    with ExitStack() as stack:
        yield lambda memory=4_000_000, slot=65536: stack.enter_context(
            boards.host_board(board_program, tmp_path / "flash", memory, slot)
        )


def is_everyday_run(config):
    return config.option.markexpr == "not slow"


class AsIfNotInstalled:
    """So that an everyday test which needs more than `make test` installs fails on any machine."""

    def find_spec(self, name, *_):
        if name in ONLY_FOR_SLOW_TESTS:
            raise ModuleNotFoundError(f"only a slow test may import {name}", name=name)


def pytest_configure(config):
    if is_everyday_run(config):
        sys.meta_path.insert(0, AsIfNotInstalled())


def pytest_ignore_collect(collection_path, config):
    """A file of slow tests may import what an everyday run lacks."""
    if is_everyday_run(config) and collection_path.match("test_*.py"):
        return bool(ALL_SLOW.search(collection_path.read_text("utf-8"))) or None


def fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip fails in CI: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)  # the style that Debian's pytest, on a Pi, knows too
def pytest_runtest_makereport():
    fail_a_skip_in_ci((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_a_skip_in_ci((yield).get_result())
