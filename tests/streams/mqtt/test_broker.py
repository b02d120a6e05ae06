"""Runs that read from and publish to a real Mosquitto."""

import json
import re
import signal
import socket
import threading
import time
from contextlib import closing
from datetime import datetime, timezone
from itertools import takewhile
from pathlib import Path

import pytest
from jinja2 import Template

import pyart_stream as ps
from pyart_stream.streams import InputError, OptionError, Source, open_source
from pyart_stream.streams.changes import Change
from pyart_stream.streams.mqtt import link, publishing, session
from pyart_stream.streams.mqtt.address import parse_url
from pyart_stream.streams.mqtt.publishing import Publisher
from tests.streams.test_metrics import get
from tests.support.broker import PASSWORD, USER, Network, publish_packet, wait_until
from tests.support.terminal import PATIENCE, terminal

pytestmark = pytest.mark.slow


def door():
    return ps.StreamARTMAP().fit([{"x": 1}, {"x": 9}] * 20, ["shut", "open"] * 20)


def publisher(broker, notes=None):
    return Publisher(
        parse_url(f"{broker.url}/pyart/door"), print if notes is None else notes.append
    )


def test_a_source_goes_on_after_the_brokers_restart_and_skips_retained_messages(broker, launcher):
    broker.client().send("fans/old/imu", '{"x": 5, "label": "stale"}', retain=True)
    with terminal(
        f"exec {launcher} run {broker.url}/fans/+/imu --label label --model m.art"
    ) as run:
        run.wait_for("^Reading ")
        broker.client().send("fans/a/imu", '{"x": 1, "label": "low"}')
        run.wait_for(r"^\?,0.000,a$")
        broker.stop()
        run.wait_for("is gone")
        broker.start()
        run.wait_for("is back")
        broker.client().send("fans/b/imu", '{"x": [9, 9], "label": "high"}')
        run.wait_for(r"^high,[\d.]+,b$")
        run.stop()
        assert run.process.wait(PATIENCE) == 0 and "3 rows: 3 learned. 2 devices." in run.text
    assert sorted(ps.load("m.art").classes_) == ["high", "low"]


@pytest.mark.parametrize("where", ["PYART_MQTT_PASSWORD", "PYART_MQTT_PASSWORD_FILE"])
def test_tls_and_a_password_that_shows_nowhere(where, broker, launcher, monkeypatch):
    Path("secret").write_text(f"{PASSWORD}\n", "utf-8")
    monkeypatch.setenv(where, "secret" if where.endswith("FILE") else PASSWORD)
    monkeypatch.setenv("SSL_CERT_FILE", str(broker.certificate))
    url, client = f"mqtts://{USER}@127.0.0.1:{broker.secure_port}", broker.client("#")
    options = f"--label label --model m.art --record r.csv --settle 1 --publish {url}/out"
    with terminal(f"exec {launcher} run {url}/in {options}") as run:
        run.wait_for("^Reading ")
        client.send("in", json.dumps({"x": [1, 2] * 9000, "label": "low"}))  # several TLS records
        client.wait_for_state("out", label="low")
        run.stop()
        assert run.process.wait(PATIENCE) == 0 and "18,000 learned" in run.text
        seen = [run.text.encode(), *(message.payload for message in client.heard)]
    seen += [path.read_bytes() for path in (*Path().glob("m.art*"), Path("r.csv"))]
    assert not any(b"s3cret" in text for text in seen)


@pytest.mark.parametrize(
    ("url", "password", "is_trusted", "reason"),
    [
        ("mqtts://fan@127.0.0.1", "wrong", True, "the password is wrong"),
        ("mqtts://fan@127.0.0.1", "", True, "set PYART_MQTT_PASSWORD"),
        ("mqtts://127.0.0.1", PASSWORD, True, "wants a login"),
        ("mqtts://fan@127.0.0.1", PASSWORD, False, "certificate is not trusted"),
        ("mqtts://fan@127.1", PASSWORD, True, "Hostname mismatch"),
        ("mqtt://fan@127.0.0.1", "wrong", True, "it needs mqtts://"),
    ],
)
def test_a_failure_to_connect_says_why(url, password, is_trusted, reason, broker, monkeypatch):
    monkeypatch.setenv("PYART_MQTT_PASSWORD", password)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(broker.certificate))
    with pytest.raises(InputError, match=reason):
        next(ps.run(door(), f"{url}:{broker.secure_port}/in"))


def test_a_run_that_is_busy_stays_connected_and_loses_nothing(broker, monkeypatch):
    monkeypatch.setattr(link, "KEEP_ALIVE_SECONDS", 1)
    notes, client = [], broker.client()
    with closing(open_source(f"{broker.url}/in", report=notes.append).chunks) as chunks:
        next(chunks)
        for number in range(30):  # for longer than a broker waits for a sign of life
            client.send("in", number)
            time.sleep(0.1)
        received = b"".join(takewhile(bool, chunks))
    assert list(map(int, received.split())) == list(range(30)) and len(notes) == 1


def numbers_from(chunks, count):
    """With None for each break."""
    found, deadline = [], time.monotonic() + PATIENCE
    while len(found) < count and time.monotonic() < deadline:
        found += [None] if (chunk := next(chunks)) is None else map(int, chunk.split())
    return found


@pytest.mark.parametrize(("qos", "is_old"), [(1, False), (0, False), (1, True)])
def test_an_outage_loses_and_repeats_nothing_or_else_is_a_break(qos, is_old, broker):
    notes, client = [], broker.client()
    with (
        closing(Network(broker, is_old)) as network,
        closing(open_source(f"{network.url}/in", report=notes.append).chunks) as chunks,
    ):
        next(chunks)
        network.carries_replies = False
        for number in range(3):
            client.send("in", number, qos=qos)
        assert numbers_from(chunks, 3) == [0, 1, 2]
        network.fail()
        wait_until(lambda: "is gone" in notes[-1])
        client.send("in", 3, qos=qos)
        client.send("other", 0)  # by now the broker has dealt with the one before
        network.is_up = True
        wait_until(lambda: "is back" in notes[-1])
        client.send("in", 4, qos=qos)
        is_kept = qos and not is_old
        assert numbers_from(chunks, 2) == [3 if is_kept else None, 4]
        assert ("missed" in notes[-1]) != is_kept


def test_a_burst_at_qos_1_is_not_held_to_the_brokers_few_in_flight(broker):
    hello = b"\x10\x0c\0\4MQTT\4\2\0\0\0\0"
    burst = [publish_packet(b"in", b"%d" % n, False, n.to_bytes(2, "big")) for n in range(1, 9001)]
    with closing(open_source(f"{broker.url}/in", report=print).chunks) as chunks:
        next(chunks)
        with socket.create_connection(("127.0.0.1", broker.port)) as sender:
            sender.sendall(hello + b"".join(burst))
            assert numbers_from(chunks, 9000) == list(range(1, 9001))


@pytest.mark.parametrize("in_order", [True, False])
def test_a_session_ends_with_its_run_or_some_time_after_a_kill(in_order, broker, monkeypatch):
    monkeypatch.setattr(session, "SESSION_SECONDS", 3600 if in_order else 1)
    with closing(session.Session(parse_url(f"{broker.url}/in"), None, print)) as subscription:
        subscription.open("in")
        subscription.close(in_order)
        time.sleep(0.2 if in_order else 3)
        subscription.open("in")
        assert subscription.has_gap


@pytest.mark.parametrize("kind", [link.Link, session.Session])
def test_a_broker_that_freezes_is_noticed(kind, broker, monkeypatch):
    monkeypatch.setattr(link, "KEEP_ALIVE_SECONDS", 1)
    notes = []
    with closing(kind(parse_url(f"{broker.url}/in"), None, notes.append)) as connection:
        connection.open("in")
        with broker.frozen():
            wait_until(lambda: not connection.is_up, lambda: connection.poll(0.1))
    assert "is gone" in notes[0]


def test_the_state_is_retained_with_its_alarm_and_a_killed_run_leaves_its_will(broker, launcher):
    door().save("door.art")
    client, topic = broker.client("pyart/#"), "pyart/door"
    with terminal(f"exec {launcher} run --model door.art --publish {broker.url}/{topic}") as run:
        run.process.stdin.write(b'{"x": 9}\n' * 5)
        alarm = client.wait_for_state(topic, cause="silent")
        assert [state["label"] for state in client.states(topic)] == ["open", None]
        assert alarm.keys() == {"label", "confidence", "cause", "detail", "time"}
        age = datetime.now(timezone.utc) - datetime.fromisoformat(alarm["time"])
        assert 0 <= age.total_seconds() < PATIENCE
        assert client.texts(f"{topic}/availability") == ["online"]
        run.stop(signal.SIGKILL)
        wait_until(lambda: "offline" in client.texts(f"{topic}/availability"))
    late = broker.client("pyart/#")
    wait_until(lambda: len(late.heard) == 2)
    assert late.states(topic) == [alarm] and late.texts(f"{topic}/availability") == ["offline"]


def test_one_device_of_a_wildcard_falls_silent_while_another_goes_on(broker, launcher):
    door().save("door.art")
    client, options = broker.client("out/+"), f"--changes --json --publish {broker.url}/out"
    with terminal(f"exec {launcher} run {broker.url}/doors/+ --model door.art {options}") as run:
        run.wait_for("^Reading ")
        client.send("doors/back", "1\n" * 5)
        client.wait_for_state("out/back", lambda: client.send("doors/front", "9"), cause="silent")
        run.wait_for('"device": "back", "cause": "silent"')
    assert [state["label"] for state in client.states("out/back")] == ["shut", None]
    front = client.states("out/front")
    assert front[0]["label"] == "open" and all(state["cause"] != "silent" for state in front)


@pytest.mark.parametrize("kind", ["usual", "old", "taking two at once"])
def test_a_file_publishes_every_change_in_order_from_python(kind, broker):
    if "two" in kind:
        broker.restart_with("max_inflight_messages 2")
    client, rows = broker.client("pyart/#"), Source([b"x\n" + b"1\n9\n" * 100], live=False)
    with closing(Network(broker, is_old=kind == "old")) as network:
        url = f"{network.url}/pyart/door"
        assert len(list(ps.run(door(), rows, settle=1, publish=url, report=print))) == 200
    # A first connection, on terms that the broker does not take, may leave its will before these.
    wait_until(lambda: client.texts("pyart/door/availability")[-2:] == ["online", "offline"])
    assert [state["label"] for state in client.states("pyart/door")] == ["shut", "open"] * 100


def test_a_restarted_broker_is_told_the_state_again(broker):
    with publisher(broker) as publish:
        publish(Change("open", 0.9))
        broker.client("pyart/#").wait_for_state("pyart/door", label="open")
        broker.stop()
        broker.start()
        client = broker.client("#")
        client.wait_for_state("pyart/door", label="open")
        wait_until(lambda: len({message.topic for message in client.heard}) == 4)
        assert client.texts("pyart/door/availability") == ["online"]


def test_changes_that_the_broker_never_acknowledged_come_later_in_order(broker, monkeypatch):
    is_watched, reopen = threading.Event(), link.Link.reopen
    monkeypatch.setattr(link.Link, "reopen", lambda *x: is_watched.wait(PATIENCE) and reopen(*x))
    with publisher(broker) as publish:
        with broker.frozen():
            for number in range(50):
                publish(Change(number, 0.9))
        publish(Change(50, 0.9))
        broker.start()
        client = broker.client("pyart/door")
        is_watched.set()
        client.wait_for_state("pyart/door", label=50)
    assert [state["label"] for state in client.states("pyart/door")] == list(range(51))


def test_a_long_outage_keeps_the_latest_state_of_each_device_and_says_so(broker, monkeypatch):
    monkeypatch.setattr(publishing, "MAX_WAITING", 10)
    broker.stop()
    notes = []
    with publisher(broker, notes) as publish:
        publish(Change("early", 0.9, device="a"))
        for number in range(100):
            publish(Change(number, 0.9, device="b"))
        broker.start()
        client = broker.client("pyart/door/+")
        client.wait_for_state("pyart/door/a", label="early")
        client.wait_for_state("pyart/door/b", label=99)
    assert "will try again" in notes[0] and "only the latest of each device" in notes[1]


def test_the_health_check_names_a_lost_broker_and_a_failing_save(broker, monkeypatch):
    monkeypatch.setattr(publishing, "PARTING_SECONDS", 0.2)
    notes, expected = [], "The model cannot be saved.\nThe broker for --publish is gone.\n"
    Path("folder").mkdir()

    def chunks():
        broker.stop()
        Path("folder").rename("moved")
        yield b"x,label\n1,shut\n"
        wait_until(lambda: get(notes[1:], "/health") == (503, expected))
        Path("moved").rename("folder")

    options = {
        "publish": f"{broker.url}/out",
        "metrics": 0,
        "save": "folder/m.art",
        "save_every": 0,
    }
    assert len(list(ps.run(door(), Source(chunks()), report=notes.append, **options))) == 1


def test_a_state_that_never_arrived_is_an_error(broker, monkeypatch):
    monkeypatch.setattr(publishing, "PARTING_SECONDS", 0.2)
    broker.stop()
    with pytest.raises(InputError, match="may not have reached"), publisher(broker) as publish:
        publish(Change("open", 0.9))


def test_a_topic_that_the_broker_forbids_is_named_and_is_an_error(broker):
    Path("rights").write_text("topic read #\n")
    broker.restart_with(f"acl_file {Path('rights').absolute()}")
    notes = []
    with pytest.raises(InputError, match="may not have"), publisher(broker, notes) as publish:
        publish(Change("open", 0.9))
    assert "refuses messages to pyart/door" in notes[1]


def test_a_label_from_an_earlier_run_is_withdrawn_but_an_alarm_stays(broker):
    with publisher(broker) as publish:
        publish(Change("open", 0.9, device="dead"))
        publish(Change(None, 0.0, cause="stuck", detail="x stands still", device="stuck"))
    client = broker.client("pyart/door/+")
    with publisher(broker):
        client.wait_for_state("pyart/door/dead", label=None, cause=None)
    assert [state["detail"] for state in client.states("pyart/door/stuck")] == ["x stands still"]


def test_home_assistant_finds_each_device_whatever_its_name(broker):
    names = ["fan 1", "fan/1", "availability", "+#\x85\uffff", "/" * 100, "{{ ü }}"]
    client = broker.client("#")
    with publisher(broker) as publish:
        for name in names:
            publish(Change("open", 0.9, device=name))
            publish(Change(None, 0.0, cause="silent", device=name))
    wait_until(lambda: client.texts("pyart/door/availability") == ["online", "offline"])
    found = {x.topic: json.loads(x.payload) for x in client.heard if x.topic.endswith("/config")}
    assert len({config["unique_id"] for config in found.values()}) == 2 * len(names)
    for topic, config in found.items():
        kind = re.fullmatch(r"homeassistant/(\w+)/[a-zA-Z0-9_-]+/config", topic)[1]
        states, template = client.states(config["state_topic"]), Template(config["value_template"])
        shown = [template.render(value_json=state) for state in states]
        assert shown == {"sensor": ["open", "None"], "binary_sensor": ["OFF", "ON"]}[kind]
        assert config["device"]["name"] == states[0]["device"]
        assert config["availability_topic"] == "pyart/door/availability"


@pytest.mark.parametrize(("topic", "reason"), [("fans/out", "come back"), ("out/+", "has no +")])
def test_a_topic_that_cannot_be_published_to_is_refused(topic, reason, broker):
    with pytest.raises(OptionError, match=re.escape(reason)):
        next(ps.run(door(), f"{broker.url}/fans/#", publish=f"{broker.url}/{topic}"))
