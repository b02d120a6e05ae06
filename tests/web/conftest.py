import os
import re
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.cli.test_processes import COMMAND, ROOT, read_until


@pytest.fixture
def model(tmp_path):
    return tmp_path / "hand.art"


@pytest.fixture
def serve(model):
    """Starts `pad`, and gives its process with the printed address as `url`."""
    processes = []

    def serve(*arguments, port=0, **environment):
        command = [*map(str, [*COMMAND, "pad", "--model", model, "--port", port, *arguments])]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, **pipes)
        processes.append(process)
        process.url = re.search(r"http\S+", read_until(process.stdout, b"\n").decode())[0]
        process.port = int(re.search(r":(\d+)/", process.url)[1])
        return process

    yield serve
    for process in processes:
        with process:
            process.kill()
            print(said := process.stderr.read().decode())  # shown if the test failed
            assert "Traceback" not in said


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def new_tab(request, programs):
    programs(request.param)
    browsers = pytest.importorskip("tests.support.browser")
    if request.param == "chromium":
        launch, tab = browsers.chromium, browsers.ChromiumTab
    else:
        launch, tab = browsers.firefox, browsers.FirefoxTab
    with launch() as browser:
        yield lambda size: tab(browser, size)


@pytest.fixture
def visit(new_tab):
    from tests.support.pad_page import DESKTOP, PadPage

    with ExitStack() as tabs:

        def visit(url, size=DESKTOP):
            tab = tabs.enter_context(closing(new_tab(size)))
            tabs.callback(lambda: tab.problems and pytest.fail(str(tab.problems)))
            return PadPage(tab, url, "mouse" if size == DESKTOP else "touch")

        yield visit
