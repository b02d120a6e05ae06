"""Runs a line of shell in the background, as a user at a terminal would."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PATIENCE = 120
TICK = 0.02


class Terminal:
    """A command that is running, and what it has printed."""

    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def text(self):
        return self._log.read_text("utf-8", errors="replace")

    def wait_for(self, pattern, meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.text, re.M)):
            assert self.process.poll() is None and time.monotonic() < deadline, self.text
            meanwhile()
            time.sleep(TICK)
        return found[0]

    def stop(self, number=signal.SIGINT):
        os.killpg(self.process.pid, number)


@contextmanager
def terminal(command):
    with (
        tempfile.NamedTemporaryFile() as output,
        subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            bufsize=0,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Terminal(process, Path(output.name))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
