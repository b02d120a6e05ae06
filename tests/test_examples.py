"""Runs the shell examples of the README, the docs and --help, and the examples that need a board.

Each block starts in a new folder with those files of stand_ins.py that it names. A `console` block
must print what it shows, where ... stands for any text. The README gets no files.
"""

import doctest
import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import emulators, stand_ins
from tests.support.footprint import output_of
from tests.support.pages import PAGES, ROOT, code_block, shell_examples
from tests.support.terminal import PATIENCE, terminal

NOT_RUN_HERE = {
    r".*mqtts?://|pyart-stream merge worker": "test_mqtt_examples.py gives them a broker",
    r"make (demo|test)\b|pip install |\. \.venv/": "test_install.py and CI do these",
    r"sudo|/opt/|pyart-stream service": "they change the system; test_service.py runs the service",
    r"echo .*/run/pyart-stream\.teach": "test_service.py sends these to the service",
    r"pyart-stream pad --pad evdev": "it needs a USB tablet",
}
SERIAL_PORT = r"/dev/(tty[A-Z]+|pts/|serial)\d+"
EXAMPLES = list(shell_examples())


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN_HERE)


RUN = {  # by its steps, so that one that is repeated runs once
    kept: pytest.param(source, kept, id=f"{source}: {kept[0][0][:60]}")
    for source, steps in reversed(EXAMPLES)
    if (kept := tuple(step for step in steps if is_run(step[0])))
}


def test_each_reason_not_to_run_an_example_is_still_needed():
    commands = [command for _, steps in EXAMPLES for command, _ in steps]
    assert [x for x in NOT_RUN_HERE if not any(re.match(x, line) for line in commands)] == []


@pytest.fixture(scope="module")
def files(launcher, data_dir, tmp_path_factory):
    stand_ins.write_files(folder := tmp_path_factory.mktemp("files"), data_dir, launcher)
    return folder


@pytest.fixture(scope="module")
def board(programs, tmp_path_factory):
    """The port of an emulated micro:bit that runs the bridge, and keeps its model."""
    programs(*emulators.CORTEX_M_TOOLS)
    elf = emulators.build_cortex_m("microbit", tmp_path_factory.mktemp("board") / "bridge.elf")
    with emulators.cortex_m("microbit", elf) as microbit:
        yield microbit.port


def open_the_page(shell):
    address = shell.wait_for(r"http://127\.0\.0\.1:\S+")
    with build_opener(ProxyHandler({})).open(address, timeout=PATIENCE) as page:
        assert b"<canvas" in page.read()


def teach_and_watch(shell, command, send):
    shell.wait_for("^Reading ")
    if not re.search("--(frozen|label|as) ?", command):
        shell.process.stdin.write(b"wave\n")
        shell.wait_for("^Teaching ")
    shell.wait_for(r"^[^?\s][\w ]*,[01]\.\d+|^\{", send)


def run(command, board_port):
    """Do what a user would while the command runs, and return what it printed."""
    # The page stays on this machine, and a hidden answer could not be waited for.
    command = command.replace("0.0.0.0", "127.0.0.1").replace(" > /dev/null", "")
    assert "/dev/" not in re.sub(f"{SERIAL_PORT}|/dev/null", "", command), (
        "that device has no stand-in"
    )
    with ExitStack() as stack:
        port, send = "", None
        if "pyart-stream board" in command:
            port = board_port()
        elif re.search(SERIAL_PORT, command):
            protocol = re.search(r"--pad (\w+)", command)
            device = (
                stand_ins.pad(protocol[1]) if protocol else stand_ins.sensor("--label" in command)
            )
            port, send = stack.enter_context(device)
        shell = stack.enter_context(terminal(re.sub(SERIAL_PORT, port, command)))
        if re.search("pyart-stream pad|--page", command):
            open_the_page(shell)
            if send and "--page" in command:
                teach_and_watch(shell, command, send)
            shell.stop()
        elif send and "pyart-stream write" in command:
            shell.wait_for("^Found ")
            send()
            shell.wait_for("^[0Oo]$")
            shell.stop()
        elif send:
            teach_and_watch(shell, command, send)
            shell.stop()
        shell.process.stdin.close()
        assert shell.process.wait(PATIENCE) == 0, f"{command}\n{shell.text}"
        return shell.text


@pytest.fixture
def home(launcher, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(launcher.parent), prepend=os.pathsep)
    return tmp_path


def copy_files_named(command, files):
    """Leaves out a recording, which the command must start itself."""
    words = re.findall(r"[\w.-]+", re.sub(r"--record \S+|#.*", "", command))
    for path in files.iterdir():
        if path.name in words and not Path(path.name).exists():
            if path.is_dir() and not path.is_symlink():
                shutil.copytree(path, path.name, symlinks=True)
            else:
                shutil.copy(path, path.name, follow_symlinks=False)


@pytest.mark.slow
@pytest.mark.parametrize(("source", "steps"), list(RUN.values()))
def test_a_shell_example_runs(source, steps, files, home, programs, request):
    ports = []
    with ExitStack() as emulator:
        for command, shown in steps:
            if source != "README.md":
                copy_files_named(command, files)
            if re.match("make -f|qemu", command):
                programs(*emulators.CORTEX_M_TOOLS)
            if command.startswith("qemu"):
                ports.append(emulator.enter_context(terminal(command)).wait_for(SERIAL_PORT))
                continue
            printed = run(command, lambda: ports[0] if ports else request.getfixturevalue("board"))
            if shown is not None:
                assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), (
                    f"{command}\n{printed}"
                )


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, text in PAGES.items() if "+SKIP" in text])
def test_the_python_examples_that_need_a_board_run_on_one(name, board, home):
    text = re.sub(SERIAL_PORT, board, PAGES[name].replace("# doctest: +SKIP", ""))
    examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "model", "answer"),
    [("boards.md", "walk.art", "jogging"), ("front-ends.md", "wand.art", "a gesture")],
)
def test_a_c_fragment_runs_in_its_surroundings(name, model, answer, files, home):
    Path("fragment.inc").write_text(code_block(name, "c"))
    output_of("pyart-stream", "export", files / model, "-o", "model", "--memory", "12k")
    main = ROOT / "tests/c" / f"example_{Path(name).stem.replace('-', '_')}.c"
    output_of("cc", "-Werror", "-I.", "-Imodel", main, *Path("model").glob("*.c"), "-o", "example")
    assert output_of("./example") == f"{answer}\n"
