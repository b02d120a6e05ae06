"""USB tablets. python-evdev reads the records from a pipe; only its ioctl calls are replaced."""

import errno
import os
import struct
from decimal import Decimal

import pytest

from pyart_stream.streams import InputError
from pyart_stream.streams.pads import Pen, Quiet, open_pad

evdev = pytest.importorskip("evdev")
codes = evdev.ecodes
X, Y, PRESSURE = ((codes.EV_ABS, axis) for axis in (codes.ABS_X, codes.ABS_Y, codes.ABS_PRESSURE))
PEN, TOUCH = ((codes.EV_KEY, key) for key in (codes.BTN_TOOL_PEN, codes.BTN_TOUCH))
REPORT, DROPPED = (codes.EV_SYN, codes.SYN_REPORT), (codes.EV_SYN, codes.SYN_DROPPED)
NATIVE_RECORD = "llHHi"  # 24 bytes, or 16 in a 32-bit process

# The strokes in each.
RECORDINGS = {
    "Genius EasyPen i405X": 0,  # it only hovers
    "Wacom Cintiq 12WX": 1,  # and one of the eraser
    "Wacom Intuos4 6x9.stylus-drag": 1,
    "Wacom Intuos4 6x9.stylus-tap": 1,
}


def recording(data_dir, name):
    text = (data_dir / "captures" / "evemu" / f"{name}.events").read_text()
    rows = [line.split()[1:5] for line in text.splitlines() if line.startswith("E:")]
    return [(Decimal(t), int(kind, 16), int(code, 16), int(value)) for t, kind, code, value in rows]


def records(events):
    return [
        struct.pack(NATIVE_RECORD, int(t), int(t % 1 * 1_000_000), *rest) for t, *rest in events
    ]


def frame(*changes):
    return [(1, *kind, value) for kind, value in (*changes, (REPORT, 0))]


class Device(evdev.eventio.EventIO):
    def __init__(self, path, name="Pen", keys=(codes.BTN_TOOL_PEN, codes.BTN_TOUCH)):
        self.fd, self._kernel_end = os.pipe()
        self.path, self.name, self.uniq, self.keys = path, name, "", keys
        self.held, self.resolutions = [], {}
        self.is_grabbed = self.is_unplugged = False

    def capabilities(self, absinfo):
        return {codes.EV_KEY: self.keys, codes.EV_ABS: [X[1], Y[1], PRESSURE[1]]}

    def absinfo(self, axis):
        return evdev.AbsInfo(77, 0, 60000, 0, 0, self.resolutions.get(axis, 0))

    def active_keys(self):
        return self.held

    def grab(self):
        self.is_grabbed = True

    def read(self):
        if self.is_unplugged:
            raise OSError(errno.ENODEV, "No such device")
        return super().read()

    def send(self, events):
        os.write(self._kernel_end, b"".join(records(events)))


@pytest.fixture
def plug(monkeypatch):
    devices, made = {}, []

    def plug_in(path, **description):
        made.append(Device(path, **description))
        devices[path] = made[-1]
        return made[-1]

    monkeypatch.setattr(evdev, "list_devices", lambda: list(devices))
    monkeypatch.setattr(evdev, "InputDevice", devices.__getitem__)
    yield plug_in
    for device in made:
        os.close(device.fd)
        os.close(device._kernel_end)


def opened(source="-", **options):
    events = iter(open_pad(source, "evdev", **options))
    assert next(events) is None
    assert isinstance(next(events), Quiet)
    return events


def pens(device, events, sent):
    """What these kernel events become, sent a pipeful at a time."""
    found = []
    for start in range(0, len(sent), 2000):
        device.send(sent[start : start + 2000])
        while isinstance(event := next(events), Pen):
            found.append(event)
    return found


@pytest.mark.portable  # on 32-bit ARM the records are smaller, and the ink must be the same
@pytest.mark.parametrize(("name", "strokes"), RECORDINGS.items())
def test_real_recordings_give_their_strokes(plug, data_dir, name, strokes):
    device, sent = plug("event5"), recording(data_dir, name)
    found = pens(device, opened(), sent)
    assert device.is_grabbed
    assert len(found) == sum(event[1:3] == REPORT for event in sent)
    assert found[-1].time - found[0].time == pytest.approx(float(sent[-1][0] - sent[0][0]), abs=0.1)
    downs = "".join("x" if pen.down else " " for pen in found)
    assert len(downs.split()) == strokes
    state, written = {}, []
    for _, kind, code, value in sent:
        state[kind, code] = value
        if (kind, code) == REPORT and state.get(TOUCH) and state.get(PEN):
            written.append((state[X], state[Y]))
    assert [pen[:2] for pen in found if pen.down] == written


def test_after_dropped_events_the_key_state_ends_the_stroke_and_the_broken_frame_is_no_ink(plug):
    device = plug("event5")
    sent = frame((PEN, 1), (TOUCH, 1), (X, 10), (Y, 20))
    sent += frame((X, 9000), (DROPPED, 0), (Y, 9000)) + frame((X, 11))
    found = pens(device, opened(), sent)
    assert [pen[:3] for pen in found] == [(10, 20, True), (77, 77, False), (11, 77, False)]


def test_a_pen_that_was_down_before_opening_writes_until_it_leaves_range(plug):
    device = plug("event5")
    device.held = [codes.BTN_TOOL_PEN, codes.BTN_TOUCH]
    found = pens(device, opened(), frame((X, 10)) + frame((PEN, 0), (X, 0), (Y, 0)))
    assert [pen[:3] for pen in found] == [(10, 77, True), (0, 0, False)]


def test_a_touch_screen_writes_and_unequal_resolutions_keep_a_circle_round(plug):
    device = plug("event5", keys=[codes.BTN_TOUCH])
    device.resolutions = {codes.ABS_X: 100, codes.ABS_Y: 200}
    (pen,) = pens(device, opened("event5"), frame((TOUCH, 1), (X, 100), (Y, 200)))
    assert pen[:3] == (100, 100, True)


def test_contact_overrides_the_touch_key(plug):
    device = plug("event5")
    sent = frame((PEN, 1), (TOUCH, 1), (PRESSURE, 5)) + frame((PRESSURE, 50))
    assert [pen.down for pen in pens(device, opened(contact=10), sent)] == [False, True]


def test_a_tablet_is_found_again_under_a_new_number_and_its_old_one_is_left_alone(plug):
    device, messages = plug("event5"), []
    events = opened(report=messages.append)
    device.is_unplugged = True
    device.send(frame())
    keyboard = plug("event5", name="Keyboard", keys=[codes.KEY_A])
    assert [next(events), next(events)] == [None, None]
    device = plug("event6")
    assert next(events) is None
    assert ["is gone" in messages[1], "event6" in messages[2]] == [True, True]
    assert pens(device, events, frame((PEN, 1), (TOUCH, 1)))[0].down
    assert not keyboard.is_grabbed


def test_the_choice_of_a_tablet_is_never_silent(plug):
    with pytest.raises(InputError, match="input group"):
        opened()
    plug("event1", name="Keyboard", keys=[codes.KEY_A])
    with pytest.raises(InputError, match="'Keyboard', which is not for writing"):
        opened("event1")
    plug("event5")
    plug("event6")
    with pytest.raises(InputError, match=r"event5 \(Pen\), event6 \(Pen\)\. Choose"):
        opened()


def test_python_evdev_itself_refuses_what_is_no_device(tmp_path):
    with pytest.raises(InputError, match="no such device"):
        opened(str(tmp_path / "event9"))
    (tmp_path / "event9").touch()
    with pytest.raises(InputError, match="not an input device"):
        opened(str(tmp_path / "event9"))
