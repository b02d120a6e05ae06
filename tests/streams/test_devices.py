"""Several devices in one source give what each would give alone."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.streams import OptionError, Request, RowReader, Source, devices
from pyart_stream.streams.changes import Changes
from pyart_stream.streams.rate import RateMeter
from pyart_stream.streams.sources.payloads import Payloads, Subscription
from pyart_stream.streams.table.rows import PAUSE
from tests.streams.test_changes import ROW

FRONT_ENDS = {
    "rows": (lambda: None, 30),
    "windows": (lambda: ps.Window(16, 5), 50),
    "gestures": (lambda: ps.Gesture(), 60),
    "sounds": (lambda: ps.Sound(rate=8000), 1500),
}


def quiet(_):
    pass


def recording(stretch, pitches, seed):
    """Lines of `x,time,label`: bursts of a tone between rests."""
    rng, lines = np.random.default_rng(seed), []
    for pitch in pitches:
        wave = np.sin(np.arange(stretch) * pitch) * np.hanning(stretch) / 2
        values = np.concatenate([np.zeros(2 * stretch + seed), wave, np.zeros(2 * stretch)])
        lines += [f"{x:.4f},{{}},p{pitch}" for x in values + rng.normal(0, 0.001, len(values))]
    return [line.format(number) for number, line in enumerate(lines)]


def interleaved(by_device, seed=0):
    turns = [device for device, lines in by_device.items() for _ in lines]
    random.Random(seed).shuffle(turns)
    rest = {device: iter(lines) for device, lines in by_device.items()}
    return [(device, next(rest[device])) for device in turns]


def table(lines, header="x,time,label", block=1 << 20):
    text = "\n".join([header, *lines, ""]).encode()
    return Source([text[at : at + block] for at in range(0, len(text), block)])


def keyed(by_device, header="x,time,label", **keywords):
    return table(map(",".join, interleaved(by_device)), f"fan,{header}", **keywords)


def new_model(front_end):
    return ps.Recognizer(front_end) if front_end else ps.StreamARTMAP()


def answers(decisions):
    return [(decision.label, decision.confidence) for decision in decisions]


@pytest.mark.parametrize("kind", FRONT_ENDS)
def test_each_device_gets_the_answers_that_it_would_alone(kind):
    make, stretch = FRONT_ENDS[kind]
    model = new_model(make())
    list(ps.run(model, table(recording(stretch, [0.3, 0.9], 0)), report=quiet))
    fans = {name: recording(stretch, [0.9, 0.3], seed) for seed, name in enumerate("ab", 1)}
    together = list(ps.run(model, keyed(fans, block=997), key="fan", frozen=True, report=quiet))
    for name, lines in fans.items():
        alone = answers(ps.run(model, table(lines), frozen=True, report=quiet))
        assert len(alone) >= 2
        assert answers(x for x in together if x.device == name) == alone


@pytest.mark.parametrize("kind", ["windows", "gestures"])
def test_no_answer_waits_for_a_row_that_it_does_not_need(kind):
    make, stretch = FRONT_ENDS[kind]
    lines = recording(stretch, [0.3, 0.9], 0)

    def rows_before_each_answer(prefix, **key):
        sent = []
        chunks = (sent.append(line) or f"{prefix}{line}\n".encode() for line in lines)
        run = ps.run(new_model(make()), Source(chunks), label="last", report=quiet, **key)
        return [len(sent) for _ in run]

    assert rows_before_each_answer("a,", key=1) == rows_before_each_answer("") != []


@pytest.mark.parametrize("size", [None, 16])
def test_each_device_settles_and_raises_alarms_as_it_would_alone(size):
    rng = np.random.default_rng(0)

    def lines(count, level=0):
        return [f"{x:.3f},{y:.3f}" for x, y in rng.normal(level, 1, (count, 2))]

    model = new_model(size and ps.Window(size))
    list(ps.run(model, table(lines(3000), "x,y"), as_label="well", report=quiet))
    fans = {
        "well": lines(300),
        "stuck": lines(100) + [f"0.1,{line.split(',')[1]}" for line in lines(200)],
        "unusual": lines(100) + lines(100, 30) + lines(100),
        "missing": lines(100) + [f"?,{line.split(',')[1]}" for line in lines(200)],
    }

    def changes(source, **key):
        return list(ps.run(model, source, frozen=True, changes=True, report=quiet, **key))

    def states(decisions):
        return [(x.label, getattr(x, "cause", None), getattr(x, "detail", "")) for x in decisions]

    together = changes(keyed(fans, "x,y", block=997), key="fan")
    for name, own in fans.items():
        found = states(x for x in together if x.device == name)
        assert found == states(changes(table(own, "x,y")))
        assert any(name in state for state in found)


def silences(times_by_device, until, hold_up=(0, 0)):
    """When each device is reported. During the `hold_up` the run reads nothing, and rows wait."""
    now, waiting, found = 0.0, [], []
    changes = Changes(5, clock=lambda: now, is_keyed=True)
    for now in np.arange(0, until, 0.5):
        waiting += [device for device, times in times_by_device.items() if now in times]
        if hold_up[0] < now < hold_up[1]:
            continue
        for device in waiting or [None]:
            rows = ROW._replace(devices=np.array([device], object)) if device else PAUSE
            found += [(alarm.device, now) for alarm in changes.listen(rows)]
        waiting = []
    return found


def test_each_device_falls_silent_at_its_own_pace_and_none_before_it_is_heard():
    times = {"steady": np.arange(9, 99, 0.5), "dies": np.arange(9, 20), "slow": range(9, 30, 2)}
    assert silences(times, 9) == []
    assert silences(times, 60) == [("dies", 22.5), ("slow", 35.5)]


def test_a_run_that_was_held_up_does_not_take_its_devices_for_silent():
    assert silences(dict.fromkeys("abc", np.arange(0, 99, 0.5)), 30, hold_up=(5, 15)) == []


def test_the_model_does_not_depend_on_how_the_rows_were_cut_into_blocks():
    fans = {str(n): recording(20, [0.3 * (n + 1)], n) for n in range(3)}
    models = [ps.Recognizer(ps.Window(16)) for _ in range(2)]
    for model, block in zip(models, (100, 1 << 20), strict=True):
        list(ps.run(model, keyed(fans, block=block), key="fan", report=quiet))
    assert models[0].channels_.names == ("x",) and len(models[0].classes_) == 3
    assert models[0].to_bytes() == models[1].to_bytes()


@pytest.mark.parametrize("by_topic", [False, True])
def test_a_recording_keeps_the_devices_apart_with_no_option(by_topic, tmp_path):
    fans = {name: recording(20, [0.3 * (n + 1)], n) for n, name in enumerate(["=a,1", "b"])}
    names, lines = zip(*interleaved(fans), strict=True)
    chunk = Payloads.of([line.encode() for line in lines], names)
    source = Source([chunk], baud=0, subscription=Subscription(is_keyed=True))
    if not by_topic:
        source = table(f'{x},"{name}"' for x, name in zip(lines, names, strict=True))
        source = source._replace(chunks=[source.chunks[0].replace(b"label", b"label,fan")])
    live, replayed, path = *(ps.Recognizer(ps.Window(16)) for _ in range(2)), tmp_path / "r.csv"
    key = None if by_topic else "fan"
    first = list(ps.run(live, source, label=3, key=key, record=path, report=quiet))
    assert list(ps.run(replayed, path, report=quiet)) == first
    assert {x.device for x in first} == set(fans) and live.to_bytes() == replayed.to_bytes()


def test_the_commands_take_a_key_and_name_the_device(tmp_path):
    fans = {name: recording(20, [pitch], 0) for name, pitch in (("a", 0.3), ("=b", 0.9))}
    path, model = tmp_path / "fans.csv", str(tmp_path / "m.art")
    path.write_bytes(keyed(fans).chunks[0])

    def output(command, *options):
        result = CliRunner().invoke(commands, [command, str(path), "--key", "fan", *options])
        assert result.exit_code == 0, result.output
        return result.stdout

    assert "24 windows: 24 learned. They came from 200 rows. 2 devices." in output(
        "train", "--window", "12", "--hop", "8", "--model", model
    )
    assert json.loads(output("evaluate", "--window", "50", "--json"))["rows"] == 6
    run = ("run", "--model", model, "--frozen", "--keep", "time")
    cells = [line.split(",")[2:] for line in output(*run).splitlines()]
    assert sorted(cells) == sorted([x, str(n)] for x in ("a", "'=b") for n in range(11, 100, 8))
    objects = list(map(json.loads, output(*run, "--json").splitlines()))
    assert [[x["device"], x["kept"]["time"]] for x in objects] == [
        [name.lstrip("'"), time] for name, time in cells
    ]


@pytest.mark.parametrize("row", ["a,1,2", "a,1,2,low"])
def test_a_model_taught_with_no_key_takes_rows_with_one_and_no_header(row):
    model = ps.StreamARTMAP()
    list(ps.run(model, table(["1,2,low", "8,9,high"], "x,y,label"), report=quiet))
    (decision,) = ps.run(model, table([], row), key=1, report=quiet)
    assert (decision.label, decision.device) == ("low", "a")


def test_rows_past_the_limits_or_with_no_device_are_bad(monkeypatch):
    monkeypatch.setattr(devices, "MAX_DEVICES", 2)
    notes, model = [], ps.StreamARTMAP()
    lines = ["a,1,low", f"{'n' * 101},2,low", "b,9,high", "c,5,mid", ",5,mid", "a,2,low"]
    decisions = list(ps.run(model, table(lines, "fan,x,label"), key="fan", report=notes.append))
    assert [x.device for x in decisions] == ["a", None, "b", None, None, "a"]
    assert model.n_samples_seen_ == 3
    reasons = ["over 100 characters", "the limit is 2 devices", "names no device"]
    assert all(reason in note for reason, note in zip(reasons, notes[-3:], strict=True))


def test_a_key_that_is_no_column_is_refused():
    with pytest.raises(OptionError, match="--key 'fan' is not a column"):
        list(ps.run(ps.StreamARTMAP(), table(["1,2,a"]), key="fan"))


def test_the_rate_is_that_of_one_device():
    clock = iter(np.arange(1000) / 150)
    meter = RateMeter(lambda: now)
    lines = (f"{'abc'[n % 3]},{n % 7}\n".encode() for n in range(400))
    rates = set()
    for rows in RowReader(Source(lines), Request("none", key="1"), quiet):
        now = next(clock) if len(rows.usable) else 0
        rates.add(meter.add(rows))
    assert rates == {None, 50}
