"""The examples in docs/mqtt.md and the help, with a broker on loopback in place of theirs."""

import json
import random
import re
from contextlib import ExitStack

import pytest

import pyart_stream as ps
from tests.streams.mqtt.test_payloads import read, source_of
from tests.support.broker import wait_until
from tests.support.pages import PAGES, blocks, shell_examples
from tests.support.terminal import PATIENCE, terminal

pytestmark = pytest.mark.slow

(TEACH, WATCH), (*WORKERS, MERGE), (FROM_HELP,) = (
    [command for command, _ in steps if source == "mqtt.md" or "mqtt://" in command]
    for source, steps in shell_examples()
    if source in ("mqtt.md", "run --help")
)
SPEEDS = {"off": 0, "low": 10, "high": 20}


@pytest.fixture
def start(broker, launcher):
    def start(command):
        command = command.replace("mqtt://broker", broker.url).replace("metrics 9464", "metrics 0")
        assert set(re.findall(r"\w+://[^/]*", command)) <= {broker.url}, "it must reach no other"
        return shells.enter_context(
            terminal(command.replace("pyart-stream", f"exec {launcher}", 1))
        )

    with ExitStack() as shells:
        yield start


def reading(rng, speed):
    return {"hum": rng.gauss(SPEEDS[speed], 1), "draft": rng.gauss(-SPEEDS[speed], 1)}


def teach(broker, workers):
    """Sends 300 lessons, and stops the workers when all have been answered."""
    for worker in workers:
        worker.wait_for("^Reading ")
    client, rng = broker.client(), random.Random(0)
    for number, speed in enumerate(rng.choices(list(SPEEDS), k=300)):
        client.send(f"fans/fan{number % 3}", json.dumps({**reading(rng, speed), "label": speed}))
    wait_until(lambda: sum(len(re.findall(r",fan\d\n", x.text)) for x in workers) == 300)
    for worker in workers:
        worker.stop()
        assert worker.process.wait(PATIENCE) == 0, worker.text


def test_fans_are_taught_and_then_watched(broker, start):
    teach(broker, [start(TEACH)])
    for command, fan in ((WATCH, "left"), (FROM_HELP, "right")):
        shell, client = start(command), broker.client("pyart/fans/+")
        shell.wait_for("^Reading ")
        for _ in range(5):
            client.send(f"fans/{fan}", '{"hum": 10.1, "draft": -9.9}')
        client.wait_for_state(f"pyart/fans/{fan}", label="low")
        shell.stop()
        assert shell.process.wait(PATIENCE) == 0, shell.text


def test_workers_share_the_lessons_and_their_models_merge(broker, start):
    teach(broker, [start(command) for command in WORKERS])
    shares = [ps.load(f"worker{number}.art").n_samples_seen_ for number in (1, 2)]
    assert sum(shares) == 300 and min(shares) >= 100
    assert start(MERGE).process.wait(PATIENCE) == 0
    rng, speeds = random.Random(1), list(SPEEDS) * 30
    assert ps.load("fans.art").score([reading(rng, speed) for speed in speeds], speeds) == 1


def test_each_form_of_batch_gives_the_same_rows():
    for message in blocks(PAGES["mqtt.md"], "json")[0][1].splitlines():
        assert read(source_of([("a", message)]))[0] == [("a", [0.1, 9.8]), ("a", [0.2, 9.7])]
