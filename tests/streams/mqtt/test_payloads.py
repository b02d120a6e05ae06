"""What messages and URLs may hold, with no broker."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.streams import OptionError, Request, RowReader, Schema, Source
from pyart_stream.streams.mqtt.address import parse_url
from pyart_stream.streams.mqtt.intake import Inbox, Packets
from pyart_stream.streams.sources.payloads import Payloads, Subscription
from tests.support.broker import publish_packet
from tests.support.fuzzing import run_property

XY = Schema(2, ("x", "y"))
ROWS = [[1, 2], [3, 4], [5, 6]]


def source_of(*blocks, is_shared=False):
    """Each block is a list of (device, payload), or None for a lost connection."""
    chunks = [x and Payloads.of([p.encode() for _, p in x], [d for d, _ in x]) for x in blocks]
    return Source(chunks, "broker", baud=0, subscription=Subscription(True, is_shared))


def read(source, schema=None, **request):
    """The device and values of each usable row, the features' names, and the notes."""
    notes, found = [], []
    reader = RowReader(source, Request(schema=schema, needs_label=False, **request), notes.append)
    for rows in reader:
        if len(rows.usable):
            found += zip(rows.devices[rows.usable], rows.features.values.tolist(), strict=True)
    return found, reader.request.schema.names, notes


@pytest.mark.parametrize("schema", [None, XY])
@pytest.mark.parametrize(
    "payloads",
    [
        ["1,2", "3,4\r\n", "5,6\0"],
        ["\ufeff1;2\r\n3;4\r\n\r\n", "", "5;6"],
        ["x,y\n1,2\n3,4", "y,x\n6,5"],
        ["x:1 y:2", "x:3 y:4", "x:5 y:6"],
        ['{"x": 1, "y": 2}', '{\n "y": 4,\n "x": 3\n}', '{"x": 5, "y": 6}'],
        ['{"x": 1, "y": 2}\n{"x": 3, "y": 4}\n{"x": 5, "y": 6}'],
        [
            '{"x": [1, 3,], "y": [2, 4,], "time": nan, "id": "a,]",}',
            '{"x": [5], "y": [6], "time": nan}',
        ],
        ['{"x": [1, 3], "y": [2, 4]}\n{"x": [5], "y": [6]}'],
        ["[1, 2]", "[3, 4]", "[5, 6]"],
        ["[[1, 2]]", "[[3, 4]]", "[[5, 6]]"],
        ['{"x": [1], "y": [2]}', '{"x": [3], "y": [4]}', '{"x": [5], "y": [6]}'],
        ["[1, 2]", "[[3, 4], [5, 6]]", "[]"],
        ['[{"x": 1, "y": 2}, {"x": 3, "y": 4}]', '{"x": 5, "y": 6}'],
        ['{"x": [1, 3], "y": [2, 4], "id": "50%s"}', '{"x": [5], "y": [6]}', '{"x": [], "y": []}'],
        ['{"time": [7, 8, 9], "x": [1, 3, 5], "y": [2, 4, 6]}'],
        ['{"id": 7, "data": {"samples": [{"x": 1, "y": 2}, {"x": 3, "y": 4}, {"x": 5, "y": 6}]}}'],
        ['{"id": 7, "samples": [[1, 2], [3, 4], [5, 6]]}'],
    ],
)
def test_every_form_of_message_gives_the_same_rows(payloads, schema):
    found, _, notes = read(source_of([("fan", payload) for payload in payloads]), schema)
    assert found == [("fan", row) for row in ROWS], notes


def test_a_short_array_is_a_vector_and_a_long_one_a_batch_unless_the_features_say_otherwise():
    short, long = [("a", '{"v": [1, 2, 3]}')], [("a", '{"v": [1, 2, 3, 4, 5]}')]
    assert read(source_of(short))[1] == ("v.1", "v.2", "v.3")
    assert len(read(source_of(long + short))[0]) == 8
    assert len(read(source_of(short), columns=["v"])[0]) == 3
    spectrum = Schema(5, tuple(f"v.{n}" for n in range(1, 6)))
    assert read(source_of(long), spectrum)[0] == [("a", [1, 2, 3, 4, 5])]
    assert len(read(source_of([("a", "[1, 2, 3]")]), Schema(1))[0]) == 3


def test_an_array_beside_the_features_does_not_repeat_the_row():
    message = '{"x": 1, "y": 2, "networks": [{"rssi": -60}, {"rssi": -70}]}'
    assert read(source_of([("a", message)]), XY)[0] == [("a", [1, 2])]


@pytest.mark.parametrize(
    ("payload", "reason"),
    [
        ('{"x": [1, 2], "y": [3]}', "its arrays differ in length: x has 2, y has 1"),
        (json.dumps({"x": [0] * 999, "y": [0] * 999, "id": "i" * 99_999}), "would take over 16 MB"),
        ("[" + "1," * 600_000 + "1]", "longer than 1 MB"),
        ("[" * 5000, "is not a JSON row"),
        ("offline", "is not a JSON row"),
    ],
    ids=range(5),
)
def test_a_bad_message_is_reported_with_its_device_and_spoils_no_other(payload, reason):
    good = '{"x": 1, "y": 2}'
    found, _, notes = read(source_of([("a", good), ("b", payload), ("c", good)]), XY)
    assert found == [("a", [1, 2]), ("c", [1, 2])]
    assert any(note.startswith("broker, from 'b': ") and reason in note for note in notes)


def test_each_row_keeps_its_device_through_blocks_bad_rows_and_reconnections():
    rng, blocks, sent = random.Random(0), [], []
    for _ in range(150):
        block = []
        for device in rng.choices(range(50), k=rng.choice([1, 3, 400])):
            lines = rng.choices(
                [f"{device},0.5", "# note", "", "1,2,3,4"], [9, 1, 1, 1], k=rng.choice([1, 2])
            )
            sent += [(str(device), [device, 0.5])] * lines.count(f"{device},0.5")
            block.append((str(device), "\n".join(lines)))
        blocks += [block, None] if rng.random() < 0.1 else [block]
    assert read(source_of(*blocks), Schema(2))[0] == sent


JSON = st.recursive(
    st.none() | st.integers(-9, 9) | st.floats() | st.text('a%"\\\0\n', max_size=2),
    lambda inner: (
        st.lists(inner, max_size=6)
        | st.dictionaries(st.sampled_from(["x", "y", "v", "", "\0", "%s"]), inner, max_size=3)
    ),
    max_leaves=14,
)


@pytest.mark.slow
@settings(max_examples=600)
@given(
    st.lists(JSON.map(json.dumps) | st.text('[]{}",:1x\r\n\0 ', max_size=12), max_size=4),
    st.sampled_from([None, XY, Schema(1)]),
)
def test_no_message_crashes_the_reader_or_takes_the_row_of_another_device(payloads, schema):
    good = '{"x": 71}' if schema == Schema(1) else '{"x": 71, "y": 72}'
    block = [("good", good), *(("odd", payload) for payload in payloads), ("good", good)]
    found, _, _ = read(source_of(block), schema)
    assert [device for device, values in found if values[0] == 71] == ["good", "good"]


def test_messages_teach_only_with_the_label_option():
    lessons = [("a", '{"x": 1, "label": "low"}'), ("a", '{"x": 9, "label": "high"}')]
    model, clusters, notes = ps.StreamARTMAP(), ps.FuzzyART(), []
    list(ps.run(model, source_of(lessons), report=notes.append))
    list(ps.run(clusters, source_of(lessons), report=notes.append))
    assert not model.n_samples_seen_ and not clusters.n_samples_seen_
    assert sum("unless --label is given" in note for note in notes) >= 2
    list(ps.run(model, source_of(lessons), label="label", report=notes.append))
    assert model.n_samples_seen_ == 2
    list(ps.run(model, source_of(lessons), report=notes.append))  # though it knows the column
    assert model.n_samples_seen_ == 2


@pytest.mark.parametrize(("is_shared", "windows"), [(False, 3), (True, 2)])
def test_no_window_spans_two_messages_of_a_shared_subscription(is_shared, windows):
    batch = ("a", json.dumps([[n % 3, 1] for n in range(12)]))
    source = source_of([batch, batch], is_shared=is_shared)
    assert len(list(ps.run(ps.Recognizer(ps.Window(8, 8)), source, report=print))) == windows


def test_a_lost_connection_breaks_the_windows_and_an_empty_row_of_another_device_does_not():
    half = [("a", f"{n % 3},1") for n in range(4)]

    def windows(*blocks):
        return len(list(ps.run(ps.Recognizer(ps.Window(8)), source_of(*blocks), report=print)))

    assert windows(half, [("b", ",")], half) == 1
    assert windows(half, None, half) == 0


# ---- URLs ----


@pytest.mark.parametrize(
    "url",
    [
        "mqtt://me:s3cret@127.0.0.1/t",
        "mqtts://me:s3cret/x@127.0.0.1/t",
        "mqtt://me:s3cret#@127.0.0.1/t",
        "mqtt://me:s3@cret@127.0.0.1",
        "mqttx://me:s3cret@127.0.0.1/t",
        "mqtt://127.0.0.1",
        "mqtt://127.0.0.1/a/#/b",
        "mqtt://127.0.0.1/a+",
        "mqtt://127.0.0.1/$share/group",
    ],
)
def test_a_bad_url_is_refused_without_showing_a_password(url):
    with pytest.raises(OptionError) as error:
        ps.run(ps.StreamARTMAP(), url)
    assert "s3" not in str(error.value)


@given(st.text("a:/@#+%[]$?1\n", max_size=12))
def test_any_url_is_taken_or_refused(rest):
    try:
        address = parse_url(f"mqtt://{rest}")
    except OptionError:
        return
    assert address.host and address.topic and address.device_of("a/b")


@pytest.mark.parametrize(
    ("subscription", "is_heard"),
    [
        ("#", True),
        ("out/#", True),
        ("+/fans", True),
        ("out/fans/+", True),
        ("out", False),
        ("in/#", False),
    ],
)
def test_a_subscription_that_would_hear_what_is_published_is_known(subscription, is_heard):
    published = parse_url("mqtt://127.0.0.1/out/fans")
    assert parse_url(f"mqtt://127.0.0.1/{subscription}").may_hear(published) == is_heard


# ---- Packets ----


def sorted_out(data, seed, has_properties):
    inbox, rng = Inbox(), random.Random(seed)
    packets = Packets(inbox, has_properties)
    while data:
        size = rng.choice([1, 2, 50, 30_000])
        packets.add(data[:size])
        data = data[size:]
    return inbox.messages, packets.replies


@pytest.mark.parametrize("properties", [None, b"", b"p" * 5, b"p" * 200])
@pytest.mark.parametrize("seed", range(5))
def test_packets_are_sorted_however_they_are_cut(seed, properties):
    rng, ping = random.Random(seed), b"\xd0\x00"
    sizes = [0, 1, *range(120, 127), 16_380, 16_381, 300_000]
    sent = [
        (b"t" * rng.choice([1, 300]), rng.randbytes(size), rng.random() < 0.3, packet_id)
        for size in sizes
        for packet_id in (b"", rng.randbytes(2))
    ]
    data = ping.join(publish_packet(*message, properties) for message in sent)
    live, replies = sorted_out(data, seed, properties is not None)
    assert live == [(topic, payload) for topic, payload, is_old, _ in sent if not is_old]
    assert replies == b"".join(b"\x40\2" + packet_id for *_, packet_id in sent if packet_id)


def is_sorted_or_ends_the_connection(data):
    for has_properties in (False, True):
        try:
            live, _ = sorted_out(data, 0, has_properties)
        except ConnectionError:
            continue
        assert sum(4 + len(topic + body) for topic, body in live) <= len(data)


def test_any_bytes_are_sorted_or_end_the_connection():
    pieces = st.lists(st.sampled_from(b"\x30\x31\x32\xd0\0\1\2\3\x80\xff"), max_size=30)
    run_property(is_sorted_or_ends_the_connection, 100, data=pieces.map(bytes) | st.binary())
