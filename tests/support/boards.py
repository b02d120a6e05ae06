"""What the board tests share, above all the bridge as a program on a pseudo-terminal."""

import os
import subprocess
import tty
from contextlib import contextmanager

import numpy as np

from tests.support.footprint import CORE, ROOT, STRICT, core_sources, output_of
from tests.support.fuzzing import BRIDGE


def build(program, *sources_and_flags):
    sources = [*core_sources(), *BRIDGE.glob("*.c")]
    output_of("cc", f"-I{CORE}", f"-I{BRIDGE}", *sources, *sources_and_flags, "-o", program)
    return program


def build_host_board(program, *options):
    return build(program, ROOT / "tests/c/host_board.c", *STRICT, *options)


class HostBoard:
    def __init__(self, command):
        self._command = command
        self._terminal, self._other_end = os.openpty()
        tty.setraw(self._other_end)
        self.port, self._process = os.ttyname(self._other_end), None

    def switch_off(self):
        if self._process:
            crashed = self._process.poll()
            self._process.kill()
            self._process.wait()
            self._process = None
            assert crashed is None

    def reset(self):
        self.switch_off()
        self._process = subprocess.Popen(self._command, stdin=self._terminal, stdout=self._terminal)

    def close(self):
        self.switch_off()
        os.close(self._terminal)
        os.close(self._other_end)


@contextmanager
def host_board(program, flash, memory, slot):
    flash.write_bytes(bytes(2 * slot))
    board = HostBoard([program, str(memory), flash])
    board.reset()
    try:
        yield board
    finally:
        board.close()


def waves(rows):
    """Synthetic: bursts of two kinds between rests."""
    time = np.arange(rows)[:, None]
    noise = np.random.default_rng(0).normal(0, 0.01, (rows, 2))
    return np.sin(time / [3, 7] * (1 + time // 120 % 2)) * (time % 120 > 70) + noise
