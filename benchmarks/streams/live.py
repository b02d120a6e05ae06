"""A run on a Linux pseudo-terminal: its latency, its CPU time, and its memory over a long soak.

python -m benchmarks.streams.live [SOAK_ROWS]
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.cli.command_line import RUN
from benchmarks.report import fastest, print_table, write_result

HERTZ = 100
READLINE_LOOP = """
import serial, sys
port = serial.Serial(sys.argv[1], 115200)
print("Reading", file=sys.stderr, flush=True)
while True:
    values = [float(cell) for cell in port.readline().split(b",")]
"""
RIVER_LOOP = """
import serial, sys
from river.tree import HoeffdingTreeClassifier
from benchmarks.streams.live import synthetic_rows
tree = HoeffdingTreeClassifier()
for *values, label in (line.split(b",") for line in synthetic_rows(2000, labelled=True)):
    tree.learn_one(dict(enumerate(map(float, values))), label.strip().decode())
port = serial.Serial(sys.argv[1], 115200)
print("Reading", file=sys.stderr, flush=True)
while True:
    shares = tree.predict_proba_one(dict(enumerate(map(float, port.readline().split(b",")))))
    label = max(shares, key=shares.get)
    print(f"{label},{shares[label]:.3f}", flush=True)
"""


def synthetic_rows(count: int, labelled: bool = False) -> list[bytes]:
    """Lines as an accelerometer and a gyroscope print them, from four classes."""
    rng = random.Random(0)
    return [
        ",".join(
            [f"{rng.gauss(row % 4 - 1.5, 0.3) * scale:.3f}" for scale in (1, 1, 1, 20, 20, 20)]
            + [f"c{row % 4}"] * labelled
        ).encode()
        + b"\r\n"
        for row in range(count)
    ]


class Cable:
    """A pseudo-terminal behind a name that outlasts an unplugging."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plug_in()

    def plug_in(self) -> None:
        board, self._host = os.openpty()
        self._wire = os.fdopen(board, "wb")
        self.path.symlink_to(os.ttyname(self._host))

    def unplug(self) -> None:
        self.path.unlink()
        self._wire.close()
        os.close(self._host)

    def send(self, data: bytes) -> None:
        self._wire.write(data)
        self._wire.flush()


@contextmanager
def listening(
    folder: Path, command: Sequence[str], stdout: int
) -> Iterator[tuple[Cable, subprocess.Popen[bytes]]]:
    cable = Cable(Path(tempfile.mkdtemp(dir=folder), "board"))
    pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, cable.path], bufsize=0, **pipes) as process:
        try:
            wait_for(process, b"Reading")
            yield cable, process
        finally:
            process.kill()
            cable.unplug()


def wait_for(process: subprocess.Popen[bytes], note: bytes) -> None:
    if not any(note in line for line in process.stderr):
        raise RuntimeError(f"the run ended before it said {note!r}")


def latencies(folder: Path, run: Sequence[str], count: int = 1000) -> list[float]:
    seconds = []
    with listening(folder, run, subprocess.PIPE) as (cable, process):
        cable.send(b"\n")
        for line in synthetic_rows(count):
            time.sleep(1 / HERTZ)
            started = time.perf_counter()
            cable.send(line)
            process.stdout.read(100)
            seconds.append(time.perf_counter() - started)
    return seconds


def used_seconds(process: subprocess.Popen) -> float:
    """CPU time, of all its threads."""
    tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def cpu_shares(folder: Path, commands: Sequence[Sequence[str]], seconds: int = 10) -> list[float]:
    """The commands listen at the same time, so that load falls on all alike."""

    with ExitStack() as stack:
        runs = [stack.enter_context(listening(folder, x, subprocess.DEVNULL)) for x in commands]
        for number, line in enumerate(synthetic_rows((1 + seconds) * HERTZ)):
            if number == HERTZ:  # past the start-up
                before = np.array([used_seconds(process) for _, process in runs])
            for cable, _ in runs:
                cable.send(line)
                time.sleep(1 / HERTZ / len(runs))
        return (
            (np.array([used_seconds(process) for _, process in runs]) - before) / seconds
        ).tolist()


def burst_rate(folder: Path, command: Sequence[str], rows: int) -> float:
    """The rows a second that are answered when they come as fast as the port takes them."""
    burst = b"".join(islice(cycle(synthetic_rows(2000)), rows + 1))  # the first is not trusted
    with listening(folder, command, subprocess.PIPE) as (cable, process):
        started, answers = time.perf_counter(), 0
        threading.Thread(target=cable.send, args=[burst], daemon=True).start()
        while answers < rows:
            if not (chunk := process.stdout.read(1 << 16)):
                raise RuntimeError(f"{command} ended after {answers:,} answers")
            answers += chunk.count(b"\n")
        return rows / (time.perf_counter() - started)


def soak(folder: Path, rows: int, unplugs: int = 25) -> tuple[float, float]:
    """Resident megabytes after the first stretch of rows and after the last."""
    rng, burst, sizes = random.Random(0), b"".join(synthetic_rows(10_000, labelled=True)), []
    command = [*RUN, "--label", "last", "--model", str(folder / "soak.art"), "--save-every", "1"]
    with listening(folder, command, subprocess.PIPE) as (cable, process):
        answers = [0]

        def count_answers() -> None:
            while chunk := process.stdout.read(1 << 16):
                answers[0] += chunk.count(b"\n")

        threading.Thread(target=count_answers, daemon=True).start()
        for _ in range(unplugs):
            cable.send(b"\n")
            for _ in range(rows // unplugs // 10_000):
                cable.send(burst + rng.randbytes(200) + b"\n")
            cable.send(b"\xf8\x80" * 600_000 + b"\n" + burst + b"0.1,0.")
            cable.unplug()
            wait_for(process, b"is gone")
            cable.plug_in()
            wait_for(process, b"is back")
            status = Path(f"/proc/{process.pid}/status").read_text()
            sizes.append(int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6)
        if answers[0] < rows:
            raise RuntimeError(f"{rows:,} rows got only {answers[0]:,} answers")
    return sizes[0], sizes[-1]


def cost_of_bad_rows(folder: Path, rows: int = 500_000) -> float:
    """How many times as long a run takes when one row in a hundred is bad."""
    clean = list(islice(cycle(synthetic_rows(10_000, labelled=True)), rows))
    spoiled = [b"x" * (number % 100 == 99) + line for number, line in enumerate(clean)]
    jobs = []
    for name, lines in (("clean", clean), ("spoiled", spoiled)):
        (folder / name).write_bytes(b"".join(lines))
        command = [*RUN, str(folder / name)]
        jobs.append(
            lambda command=command: subprocess.run(command, capture_output=True, check=True)
        )
    without, with_bad = fastest(*jobs, rounds=3)
    return with_bad / without


def main(soak_rows: int = 50_000_000) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = [*RUN, "--model", str(folder / "model.art")]
        lessons = b"".join(synthetic_rows(2000, labelled=True))
        subprocess.run(run, input=lessons, capture_output=True, check=True)

        median, slow = np.percentile(latencies(folder, run), [50, 99]) * 1000
        river, parser = ([sys.executable, "-c", loop] for loop in (RIVER_LOOP, READLINE_LOOP))
        shares = [f"{share:.2%}" for share in cpu_shares(folder, [run, river, parser])]
        rates = burst_rate(folder, run, 500_000), burst_rate(folder, river, 10_000)
        loops = [
            (f"Share of a core at {HERTZ} Hz", *shares),
            ("Rows a second in a burst", *(f"{rate:,.0f}" for rate in rates), ""),
        ]
        print_table(["", "`run`", "`readline` and river", "`readline` alone"], loops)
        print(f"A file with 1% bad rows takes {cost_of_bad_rows(folder):.2f} times as long.")
        first, last = soak(folder, soak_rows)
    print(f"Over {soak_rows:,} rows, memory went from {first:.1f} MB to {last:.1f} MB.")
    results = {
        f"From a line to its answer, at {HERTZ} Hz": f"{median:.2f} ms; 99% under {slow:.2f} ms",
        "Share of a core for that": f"{shares[0]}; pyserial with river's tree {shares[1]}",
    }
    for task, result in results.items():
        write_result(task, result, "speed.md")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
