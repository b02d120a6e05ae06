import os
import re
import subprocess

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
