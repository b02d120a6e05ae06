"""Serial pads: packets from the drivers' sources, and greetings on pseudo-terminals."""

import itertools
import math
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyart_stream.streams import InputError, OptionError
from pyart_stream.streams.pads import SERIAL_PROTOCOLS, Pen, Quiet, WacomIV, open_pad, serial_pad
from pyart_stream.streams.pads.protocol import AWAY, Sample

virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")
FIRMWARES, VirtualPad = virtual.FIRMWARES, virtual.VirtualPad

PATIENCE = 30
BINARY = ["wacom4", "isdv4", "summa"]
WACOM_DOWN = bytes.fromhex("E8 4E 10 0C 3A 4C 24")
ISDV4_DOWN = bytes.fromhex("A1 18 0E 0D 21 48 31 00 00")
LINE = [(1000 + 10 * step, 2000 + 7 * step) for step in range(12)]


def samples(protocol, *chunks):
    protocol = SERIAL_PROTOCOLS.get(protocol, protocol)()
    return [sample for chunk in chunks for sample, _ in protocol.read(chunk)]


def packets(protocol, points, down=True):
    return b"".join(FIRMWARES[protocol].encode(Pen(x, y, down, 0)) for x, y in points)


def until(events, is_last):
    """The events up to one that `is_last`, which must come in time."""
    deadline = time.monotonic() + PATIENCE
    for event in events:
        assert time.monotonic() < deadline
        yield event
        if is_last(event):
            return


def pens(events, count):
    found = (event for event in until(events, lambda _: False) if isinstance(event, Pen))
    return list(itertools.islice(found, count))


def ink(events):
    return [event[:2] for event in events if isinstance(event, Pen) and event.down]


def is_lift(event):
    return isinstance(event, Pen) and not event.down


@pytest.fixture
def captured(tmp_path):
    def read(protocol, data, **options):
        (tmp_path / "capture").write_bytes(data)
        return list(open_pad(str(tmp_path / "capture"), protocol, **options))

    return read


@pytest.mark.parametrize(
    ("protocol", "packet", "expected"),
    [
        ("wacom4", "E8 4E 10 0C 3A 4C 24", Sample(10000, 7500, True, 201)),
        ("wacom4", "E1 1C 20 00 00 0D 40", Sample(20000, 13, False, 0)),
        ("wacom4", "E8 4E 10 0C 3A 4C 24 7F 01", Sample(10000, 7500, True, 201)),  # with tilt
        ("wacom4", "A0 4E 10 00 3A 4C 40", AWAY),
        ("wacom4", "E8 07 68 28 0F 50 6D", Sample(1000, 2000)),  # the eraser
        ("wacom4", "C8 07 68 08 0F 50 00", Sample(1000, 2000, True)),  # a puck
        (lambda: WacomIV(pressure_bits=7), "E8 4E 10 0C 3A 4C 24", Sample(10000, 7500, True, 100)),
        (lambda: WacomIV(pressure_bits=9), "EC 27 6F 08 1C 7F 0B", Sample(5103, 3711, True, 301)),
        ("isdv4", "A1 18 0E 0D 21 48 31 00 00", Sample(12345, 6790, True, 200)),
        ("isdv4", "A0 18 0E 0D 21 00 30 00 00", Sample(12345, 6790, False, 0)),
        ("isdv4", "80 00 00 00 00 00 00 00 00", AWAY),
        ("isdv4", "A5 18 0E 0D 21 48 31 00 00", Sample(12345, 6790)),  # the eraser
        ("summa", "99 38 17 52 09", Sample(3000, 16383 - 1234, True)),
        ("summa", "98 38 17 52 09", Sample(3000, 16383 - 1234)),
        ("summa", "D8 38 17 52 09", AWAY),
    ],
)
def test_packets_mean_what_the_drivers_say(protocol, packet, expected):
    assert samples(protocol, bytes.fromhex(packet)) == [expected]


def test_isdv4_skips_fingers_and_replies_and_writes_with_the_side_switch_held():
    others = b"\x91" + bytes(12) + b"\x90" + bytes(4) + FIRMWARES["isdv4"].replies[b"*"]
    switch_held = b"\xa5" + ISDV4_DOWN[1:]
    found = samples("isdv4", ISDV4_DOWN + b"\0\0" + others + switch_held)
    assert found == [Sample(12345, 6790, True, 200)] * 2


@pytest.mark.parametrize(
    "line",
    [
        "12,-34.5,600",
        "12, -34.5, 600,",
        "12;-34,5;600",
        '"1.2e1","-34.5","600"',
        "tilt:5,y:-34.5,x:12,z:600",
        " 12\t-34.5   600 ",
        "x:12,y:-34.5,z:600",
        "X = 12\tY = -34.5\tPressure = 600",
        '{"x": 12, "y": -34.5, "pressure": 600}',
    ],
)
def test_text_lines_are_read_as_sketches_print_them(captured, line):
    assert ink(captured("text", f"{line}\r\nx,y,p\n{line}".encode())) == [(12, -34.5)] * 2


@pytest.mark.parametrize(
    "line",
    [
        b"1,2",
        b"1,,3",
        b"1.400;1.300;600",
        b"1,400\t1,300\t600",
        b'"1,400",300,600',
        b"1,2,3,4,5",
        b"1,\xa92,3",
        b"x:1,y:2,tilt:3",
        b"nan,2,3",
        b"1e999,2,3",
        b"9" * 240 + b"e99,2,3",
    ],
)
def test_a_broken_text_line_is_never_repaired(line):
    assert samples("text", b"2.5,2,3\n" + line + b"\n7,8,9\n") == [Sample(7, 8, True, 9)]


def test_a_header_orders_the_columns_and_a_skipped_line_is_reported(captured):
    messages = []
    events = captured("text", b"note,Pressure,Y,X\na,9,2,1\nb,9,n/a,1\n", report=messages.append)
    assert ink(events) == [(1, 2)]
    assert "Skipped 'b,9,n/a,1'" in messages[0]


def test_a_mark_that_may_be_for_thousands_is_refused_until_a_number_shows_what_it_is(captured):
    messages = []
    lines = b"1.400;1.300;9\n1,5;1.300;9\n0.250;1.300;9\n1.400;1.300;9\n1,400;2;9\n"
    events = captured("text", lines, report=messages.append)
    assert ink(events) == [(0.25, 1.3), (1.4, 1.3), (1.4, 2)]
    assert len(messages) == 2 and "1.400 may have a mark for thousands" in messages[0]
    assert ink(captured("text", b"1.400,1.300,9\nx,y,p,t\n1,2,9,\n")) == [(1.4, 1.3), (1, 2)]


def test_a_gap_lifts_the_pen_of_a_sketch_that_prints_only_while_pressed(captured):
    events = captured("text", b"1,1,9,0\n2,2,9,20\n5,5,9,400\n")
    assert [(pen.down, pen.time) for pen in events] == [(1, 0), (1, 0.02), (0, 0.02), (1, 0.4)]


def test_silence_on_a_port_lifts_that_pen_too():
    with VirtualPad("text") as pad:
        events = iter(open_pad(pad.port, "text"))
        next(events)
        pad.send(b"\n1,2,300\n")
        assert ink(until(events, is_lift)) == [(1, 2)]


def test_contact_overrides_the_tip_switch(captured):
    assert ink(captured("wacom4", WACOM_DOWN, contact=200)) == [(10000, 7500)]
    assert ink(captured("wacom4", WACOM_DOWN, contact=201)) == []


@pytest.mark.parametrize("protocol", SERIAL_PROTOCOLS)
@given(noise=st.binary(max_size=300), cuts=st.lists(st.integers(0, 400), max_size=8))
def test_after_any_noise_and_in_any_chunks_the_packets_are_found(protocol, noise, cuts):
    gone = b"\x80" + bytes(8) if protocol == "isdv4" else b"\n"
    data = noise + gone + packets(protocol, LINE)
    edges = [0, *sorted(cuts), None]
    found = samples(protocol, *(data[a:b] for a, b in itertools.pairwise(edges)))
    assert found == samples(protocol, data)
    assert found[-len(LINE) :] == samples(protocol, b"\n" + packets(protocol, LINE))


@pytest.mark.parametrize("protocol", SERIAL_PROTOCOLS)
def test_endless_garbage_takes_bounded_memory(protocol):
    reader = SERIAL_PROTOCOLS[protocol]()
    for _ in range(20):
        assert not list(reader.read(b"1 " * 5000))
    assert len(reader._unread) <= 256


@pytest.mark.parametrize("protocol", BINARY)
def test_lost_bytes_cost_points_but_never_throw_the_pen_across_the_pad(captured, protocol):
    def greeted():
        reader = SERIAL_PROTOCOLS[protocol]()
        reader.size = virtual.WIDTH, virtual.HEIGHT
        return reader

    data = packets(protocol, LINE)
    length = len(data) // len(LINE)
    for start, lost in itertools.product(range(length), range(1, 2 * length)):
        cut = 3 * length + start
        points = ink(captured(greeted, data[:cut] + data[cut + lost :]))
        assert points[:3] + points[-5:] == LINE[:3] + LINE[-5:]
        assert all(math.dist(point, LINE[2]) <= virtual.WIDTH / 8 for point in points)
    far = [(x + 4000, y) for x, y in LINE]
    assert ink(captured(greeted, packets(protocol, LINE + far))) == LINE + far


def test_a_pen_snatched_away_ends_the_stroke_with_no_point_at_the_origin(captured):
    events = captured("isdv4", ISDV4_DOWN + bytes.fromhex("81 00 00 00 00 48 00 00 00"))
    assert ink(events) == [(12345, 6790)]
    assert is_lift(events[-1])


def test_an_unknown_wacom_model_with_no_line_end_gets_a_warning_and_is_read():
    replies = {b"~#": b"~#ZZ-0506-R00 V1.3-1" + WACOM_DOWN}
    messages = []
    with VirtualPad("wacom4", FIRMWARES["wacom4"]._replace(replies=replies)) as pad:
        assert ink(pens(open_pad(pad.port, "wacom4", report=messages.append), 1)) == [(10000, 7500)]
    assert "'ZZ-0506-R00 V1.3-1' is unknown" in messages[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "start", "found"),
    [
        (b"ET-0405-R00 V1.1-0\r", b"ZF1\rST\r", "pressure up to 511, 5103 by 3711"),
        (b"CT-0405-R00 V1.3-5", b"PH1\rST\r", "pressure up to 255, 6400 by 4800"),
        (b"UD-1212-R00 V1.2-1\r", b"ZF1\rST\r", "pressure up to 127"),
        (b"PL-550 V2.0-1\r", b"\rSR\rST\r", "pressure up to 511"),
    ],
)
def test_each_wacom_family_gets_its_own_start(model, start, found):
    usual, messages = FIRMWARES["wacom4"], []
    firmware = usual._replace(replies=usual.replies | {b"~#": b"~#" + model}, start=start)
    with VirtualPad("wacom4", firmware) as pad:
        pad.send(WACOM_DOWN)
        assert ink(pens(open_pad(pad.port, "wacom4", report=messages.append), 1)) == [(10000, 7500)]
    assert found in messages[1]


def test_an_absurd_isdv4_reply_is_refused_and_the_other_rate_is_tried():
    class SlowPad(VirtualPad):
        def hear(self, data):
            if b"*" in data and self.host_baud != 19200:
                self.reply(bytes.fromhex("C0 00 00 00 03 00 00 00 00 00 00"))
            super().hear(data)

    messages = []
    with SlowPad("isdv4", FIRMWARES["isdv4"]._replace(baud=19200)) as pad:
        pad.send(ISDV4_DOWN)
        assert ink(pens(open_pad(pad.port, "isdv4", report=messages.append), 1)) == [(12345, 6790)]
    assert messages[1:] == [
        "Found a Wacom ISDV4 pad, 19200 baud, pressure up to 255, 6400 by 4800 points."
    ]


@pytest.mark.slow
@pytest.mark.parametrize("protocol", BINARY)
def test_the_greeting_is_repeated_until_a_board_that_resets_on_open_answers(protocol, monkeypatch):
    class Booting(VirtualPad):
        awake_at = None

        def hear(self, data):
            self.awake_at = self.awake_at or time.monotonic() + 2
            if time.monotonic() > self.awake_at > 0:
                self.awake_at = -1
                self.reply(b"\x00\xff")
            if self.awake_at < 0:
                super().hear(data)

    monkeypatch.setattr(serial_pad, "_GREETINGS_BEFORE_HINT", 1)
    messages = []
    with Booting(protocol) as pad:
        pad.send(packets(protocol, LINE))
        assert ink(pens(open_pad(pad.port, protocol, report=messages.append), len(LINE))) == LINE
    assert [message.split()[0] for message in messages] == ["Reading", "No", "Found"]


def test_a_replugged_pad_is_greeted_again_and_no_packet_spans_the_gap(tmp_path):
    name, messages, data = tmp_path / "pad", [], packets("isdv4", LINE)
    with VirtualPad("isdv4") as pad:
        name.symlink_to(pad.port)
        pad.send(data[:22])
        events = iter(open_pad(str(name), "isdv4", report=messages.append))
        assert ink(pens(events, 2)) == LINE[:2]
        name.unlink()
    assert ink(until(events, lambda _: "is gone" in messages[-1])) == []
    with VirtualPad("isdv4") as pad:
        name.symlink_to(pad.port)
        pad.send(data[22:])
        assert list(until(events, lambda event: not isinstance(event, Quiet)))[-1] is None
        assert ink(pens(events, 9)) == LINE[3:]
    assert sum("Found" in message for message in messages) == 2


def test_a_stalled_host_does_not_take_its_backlog_for_a_pause():
    with VirtualPad("isdv4") as pad:
        events = iter(open_pad(pad.port, "isdv4"))
        pad.send(ISDV4_DOWN)
        (before,) = pens(events, 1)
        pad.send(ISDV4_DOWN)
        time.sleep(0.7)
        assert pens(events, 1)[0].time - before.time < 0.5


def test_garbage_on_a_port_gets_a_hint():
    messages = []
    with VirtualPad("text") as pad:
        events = iter(open_pad(pad.port, "text", report=messages.append))
        next(events)
        pad.send(b"\xf8\x80" * 1000)
        list(until(events, lambda _: len(messages) > 1))
    assert "Check --pad and --baud" in messages[1]


def test_wrong_input_names_the_cause(captured):
    with pytest.raises(InputError, match="no Wacom IV reports"):
        captured("wacom4", b"1,2,3\n")
    with pytest.raises(OptionError, match="wacom4, isdv4"):
        open_pad("-", "bitpad")
