"""One run follows 1,000 devices at 50 rows a second each, from a pipe and through Mosquitto.

python -m benchmarks.streams.fleet [SECONDS]
"""

import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np

import pyart_stream as ps
from benchmarks.cli.command_line import RUN
from benchmarks.report import print_table, write_result
from tests.support.broker import Broker, publish_packet

DEVICES, HERTZ, BATCH = 1000, 50, 25
CHANNELS = ("ax", "ay", "az", "gx", "gy", "gz")
CYCLE = 4 * HERTZ  # rows of each device, which are sent again and again
CONNECT = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"  # a clean session with no keep-alive
FRONT_ENDS = {"rows": None, "windows": ps.Window(128), "gestures": ps.Gesture()}


def readings(unit: str, devices: int, seed: int) -> np.ndarray:
    """Synthetic, as (device, time, channel), of four classes. A gesture comes once a cycle."""
    rng, kind = np.random.default_rng(seed), np.arange(devices)[:, None, None] % 4
    step = np.arange(CYCLE)[:, None]
    wave = np.sin((step + np.arange(len(CHANNELS))) * (kind + 1) * 2 * np.pi / HERTZ)
    noise = rng.normal(0, 0.02, wave.shape)
    return np.round(
        noise + (wave * (abs(step - 100) < 25) if unit == "gestures" else wave + kind), 3
    )


def teach(unit: str, path: Path) -> None:
    lines = [",".join([*CHANNELS, "label"])]
    for number, rows in enumerate(readings(unit, 100, 0).tolist()):
        lines += [",".join([*map(str, row), f"c{number % 4}"]) for row in rows]
    path.with_suffix(".csv").write_text("\n".join(lines))
    model = ps.Recognizer(FRONT_ENDS[unit]) if FRONT_ENDS[unit] else ps.StreamARTMAP()
    list(ps.run(model, path.with_suffix(".csv"), save=path, report=lambda _: None))


def piped(device: int, rows: list[list[float]], step: int) -> bytes:
    return f"fan{device},{','.join(map(str, rows[step]))}\n".encode()


def singly(device: int, rows: list[list[float]], step: int) -> bytes:
    row = dict(zip(CHANNELS, rows[step], strict=True))
    return publish_packet(b"fans/fan%d" % device, json.dumps(row).encode())


def in_batches(device: int, rows: list[list[float]], step: int) -> bytes:
    if step % BATCH != device % BATCH:
        return b""
    start = step - step % BATCH
    columns = dict(zip(CHANNELS, zip(*rows[start : start + BATCH], strict=True), strict=True))
    return publish_packet(b"fans/fan%d" % device, json.dumps(columns).encode())


WAYS = {
    "pipe, CSV": piped,
    "broker, a JSON row a message": singly,
    "broker, 25 a message": in_batches,
}


@contextmanager
def following(
    model: Path, broker: Broker, is_piped: bool
) -> Iterator[tuple[Callable[[bytes], object], str]]:
    """A function that sends bytes to a run, and the address of the run's metrics."""
    source = ["--key", "1"] if is_piped else [f"{broker.url}/fans/+"]
    options = [
        "--model",
        str(model),
        "--frozen",
        "--metrics",
        "0",
        "--publish",
        f"{broker.url}/out",
    ]
    with (
        subprocess.Popen(
            [*RUN, *source, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as run,
        socket.create_connection(("127.0.0.1", broker.port)) as sender,
    ):
        sender.sendall(CONNECT)
        notes = b"".join(islice(run.stderr, 2 if is_piped else 3)).decode()
        try:
            send = (
                (lambda x: (run.stdin.write(x), run.stdin.flush())) if is_piped else sender.sendall
            )
            yield send, re.search(r"http://\S+/metrics", notes)[0]
        finally:
            run.send_signal(signal.SIGINT)
            run.communicate()


def figures(address: str) -> tuple[float, float]:
    with build_opener(ProxyHandler({})).open(address) as answer:
        text = answer.read().decode()
    names = ("pyart_rows_total", "process_cpu_seconds_total")
    return tuple(float(re.search(rf"^{name} (.*)", text, re.M)[1]) for name in names)


def measure(unit: str, way: str, model: Path, broker: Broker, seconds: int) -> str:
    """The share of a core, and any rows that were late by over a second or never came."""
    each = readings(unit, DEVICES, 1).tolist()
    ticks = [b"".join(WAYS[way](*x, step) for x in enumerate(each)) for step in range(CYCLE)]
    with following(model, broker, WAYS[way] is piped) as (send, address):
        cpu_before, start = figures(address)[1], time.monotonic()
        for number, tick in enumerate(islice(cycle(ticks), seconds * HERTZ)):
            time.sleep(max(0, start + number / HERTZ - time.monotonic()))
            send(tick)
        expected, give_up_at = DEVICES * HERTZ * seconds, time.monotonic() + seconds
        while figures(address)[0] < expected and time.monotonic() < give_up_at:
            time.sleep(0.2)
        lag = time.monotonic() - start - seconds
        rows, cpu = figures(address)
    share = f"{(cpu - cpu_before) / seconds:.0%}"
    if rows < expected:
        return f"{share}, {expected - rows:,.0f} rows lost"
    return f"{share}, {lag:.0f} s late" if lag > 1 else share


def main(seconds: int = 10) -> None:
    table = {way: [way] for way in WAYS}
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        for unit in FRONT_ENDS:
            teach(unit, model := Path(folder, f"{unit}.art"))
            for way, cells in table.items():
                cells.append(measure(unit, way, model, broker, seconds))
    print_table(["share of a core", *FRONT_ENDS], table.values())
    _, *shares = next(cells for way, cells in table.items() if WAYS[way] is singly)
    write_result(
        f"Share of a core for {DEVICES:,} devices at {HERTZ} Hz over MQTT",
        "; ".join(f"{unit} {share}" for unit, share in zip(FRONT_ENDS, shares, strict=True)),
        "speed.md",
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
