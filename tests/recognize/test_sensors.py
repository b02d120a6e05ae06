"""Window, Gesture and SensorStream, through the Python API."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream._core.sensing import WindowCore
from tests.support import sensor_data as data
from tests.support import sensor_trials, window_peer

CIRCLES = ["clockwise", "anticlockwise"]
FRONT_ENDS = pytest.mark.parametrize("front_end", [ps.Window(32, 12), ps.Gesture()], ids=repr)


def drawn(shapes, seed=0):
    rng = np.random.default_rng(seed)
    return [data.synthetic_gesture(shape, rng, wobble=0.02) for shape in shapes]


def performed(shapes, seed=0):
    """A stream, where each gesture lies in it, and a label for each row."""
    rows, spans = data.with_rest(drawn(shapes, seed), 0.02, np.random.default_rng(seed))
    labels = np.full(len(rows), None)
    for shape, (start, end) in zip(shapes, spans, strict=True):
        labels[start:end] = shape
    return rows, spans, labels


def taught(shapes=CIRCLES, seed=9):
    return ps.Recognizer(ps.Gesture()).fit(drawn(shapes * 3, seed), shapes * 3)


def hum(pitch, rows=1280, size=1.0, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.05, (rows, 2))
    return size * np.sin(pitch * np.arange(rows)[:, None] + [0, 1]) + noise + [0, 9.8]


# ---- Both ----


@FRONT_ENDS
@settings(max_examples=15)
@given(st.lists(st.integers(0, 1500), max_size=12))
def test_chunking_changes_neither_the_events_nor_the_model(front_end, cuts):
    rows, _, labels = performed(CIRCLES * 2)
    whole, chunked = (ps.SensorStream(ps.Recognizer(front_end)) for _ in range(2))
    parts = zip(np.split(rows, sorted(cuts)), np.split(labels, sorted(cuts)), strict=True)
    events = [event for part in parts for event in chunked.feed(*part)]
    assert events == whole.feed(rows, labels) != []
    assert chunked.recognizer.to_bytes() == whole.recognizer.to_bytes()


@FRONT_ENDS
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-9, 0), (1, 1e9), ([9.81, 16384, 0.3], [0, 512, -7])]
)
def test_units_make_no_difference(front_end, scale, offset):
    rows, _, labels = performed(CIRCLES * 4)
    plain, scaled = (
        ps.SensorStream(ps.Recognizer(front_end)).feed(values, labels)
        for values in (rows, rows * scale + offset)
    )
    assert [event.end for event in scaled] == pytest.approx([event.end for event in plain], abs=2)
    same = [a.decision.label == b.decision.label for a, b in zip(plain, scaled, strict=True)]
    assert np.mean(same) > 0.95


@FRONT_ENDS
def test_channels_are_matched_by_name(front_end):
    samples = [pd.DataFrame(rows[:32], columns=list("xyz")) for rows in drawn(CIRCLES)]
    recognizer = ps.Recognizer(front_end).fit(samples, CIRCLES)
    assert recognizer.channels_.names == ("x", "y", "z")
    shuffled = samples[0][["z", "x", "y"]]
    assert recognizer.classify_one(shuffled) == recognizer.classify_one(samples[0].to_numpy())
    assert recognizer.predict([shuffled, samples[1]]).tolist() == CIRCLES


@FRONT_ENDS
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.zeros((32, 2)), "2 channels, and earlier ones had 3"),
        (np.full((32, 3), np.inf), "infinite"),
        (np.full((32, 3), "a"), "not a number"),
        (np.zeros((70_000, 3)), "70,?000"),
    ],
)
def test_a_bad_sample_is_refused_and_nothing_is_learned(front_end, bad, message):
    good = drawn(CIRCLES)[0][:32]
    recognizer = ps.Recognizer(front_end).fit([good], ["a"])
    before = recognizer.to_bytes()
    with pytest.raises(ValueError, match=message):
        recognizer.learn_one(bad, "b")
    with pytest.raises(ValueError, match=message):
        recognizer.partial_fit([good, bad], ["b", "b"])
    assert recognizer.partial_fit([], []).to_bytes() == before


@FRONT_ENDS
def test_gaps_are_bridged_and_a_sample_of_nothing_has_no_answer(front_end):
    samples = [rows[:32] for rows in drawn(CIRCLES)]
    recognizer = ps.Recognizer(front_end).fit(samples, CIRCLES)
    samples[1][::7, 0] = samples[1][:, 2] = np.nan
    assert recognizer.predict_one(samples[1]) == CIRCLES[1]
    assert recognizer.predict_one(np.full((32, 3), np.nan)) is None


@FRONT_ENDS
def test_a_compacted_recognizer_still_takes_raw_samples(front_end):
    samples = [rows[:32] for rows in drawn(CIRCLES)]
    small = ps.Recognizer(front_end).fit(samples, CIRCLES).compact(2)
    assert ps.from_bytes(small.to_bytes()).score(samples, CIRCLES) == 1
    assert len(small.rules()) == 2


def test_a_flat_row_is_never_taken_for_one_channel():
    stream = ps.SensorStream(ps.Recognizer(ps.Window(4)))
    with pytest.raises(ValueError, match="one row or one channel"):
        stream.feed([1, 2, 3], "a")
    forms = [{"x": 1, "y": 2, "z": 3}, [], [1, 2, 3], np.arange(3), [[1, 2, 3]]]
    assert [event.end for rows in forms for event in stream.feed(rows, "a")] == [4]
    assert stream.recognizer.channels_.names == ("x", "y", "z")


@pytest.mark.parametrize(
    ("front_end", "rows", "channels"),
    [(ps.Window(16384, 65535, "basic"), 16384, 819), (ps.Gesture(32, 1000), 65535, 481)],
    ids=repr,
)
def test_each_limit_can_be_reached_but_not_passed(front_end, rows, channels):
    assert np.isfinite(front_end.transform([hum(1, rows)])).all()
    for name, value in list(front_end.get_params().items())[:2]:
        with pytest.raises(ValueError, match=f"{name} must be .* to {value:,}"):
            type(front_end)(**{name: value + 1})
    small = ps.Window(4, features="basic") if isinstance(front_end, ps.Window) else front_end
    assert ps.Recognizer(small).fit([np.eye(4, channels)], ["a"]).channels_.count == channels
    with pytest.raises(ValueError, match=f"the limit is {channels}"):
        small.transform([np.eye(4, channels + 1)])


# ---- Window ----


@pytest.mark.parametrize("size", [4, 7, 16, 33, 64, 100, 129, 1024, 16384])
def test_window_features_agree_with_numpy(size):
    values = [1e6 + hum(0.4, size) + hum(2.0, size, 0.5, seed=1), hum(np.pi, size), hum(0, size)]
    basic = ps.Window(size, features="basic").transform(values)
    assert basic == pytest.approx(window_peer.features(values), abs=0.025)
    fine = ps.Window(size, features="fine").transform(values)
    assert np.array_equal(fine.reshape(3, 2, -1)[..., :20].reshape(3, -1), basic)
    errors = np.abs(fine - window_peer.features(values, fine=True))
    # Rounding may take a value or two across a threshold, and the coarsest scale counts few.
    assert np.mean(errors > 0.025) < 0.02 and errors.max() < max(0.08, 5 / size)


def test_a_model_keeps_its_features_and_too_many_channels_have_a_way_out():
    for features, count in (("fine", 90), ("basic", 20)):
        motor = ps.Recognizer(ps.Window(128, features=features)).fit([hum(1, 128)], ["a"])
        opened = ps.from_bytes(motor.to_bytes())
        assert (opened.front_end.features, len(opened.front_end.aspects)) == (features, count)
        assert opened.classify_one(hum(1, 128)) == motor.classify_one(hum(1, 128))
    with pytest.raises(ValueError, match=r'limit is 182\. With features="basic"'):
        ps.Window(128, features="fine").transform([np.eye(128, 183)])
    with pytest.raises(ValueError, match="features must be one of 'basic', 'fine'"):
        ps.Window(features="all")


def test_tones_within_an_octave_and_a_wave_from_its_mirror_are_told_apart():
    def window(kind, seed):
        time = np.arange(2048)[:, None] + np.random.default_rng(seed).uniform(0, 1000)
        waves = [np.sin(2 * time) + np.sin(2.8 * time), np.sin(2.3 * time) + np.sin(2.5 * time)]
        waves += [time % 40 / 20 - 1, 1 - time % 40 / 20]
        return waves[kind] + np.random.default_rng(seed).normal(0, 0.05, time.shape)

    kinds = [0, 1, 2, 3] * 8
    X = [window(kind, seed) for seed, kind in enumerate(kinds)]
    motor = ps.Recognizer(ps.Window(2048, features="fine"))
    assert motor.fit(X[:12], kinds[:12]).score(X[12:], kinds[12:]) == 1


@pytest.mark.slow
def test_bearing_faults_are_recognised_at_another_load(data_dir):
    window = ps.Window(2048, features="fine")
    scores = [sensor_trials.in_both_orders(window, x) for x in sensor_trials.bearings()]
    assert np.mean(scores, axis=0).min() > 0.9


def test_a_stream_gives_the_windows_that_split_does():
    rows, window = hum(0.5, 300), ps.Window(40, 50)
    streamed = ps.Recognizer(window)
    events = ps.SensorStream(streamed).feed(rows, "hum")
    assert [event.start for event in events] == [0, 50, 100, 150, 200, 250]
    assert ps.Recognizer(window).fit(window.split(rows), ["hum"] * 6).to_bytes() == (
        streamed.to_bytes()
    )


def test_a_window_that_spans_two_labels_or_a_break_is_not_learned():
    stream = ps.SensorStream(ps.Recognizer(ps.Window(8, 4)))
    events = stream.feed(hum(1, 28), ["a"] * 10 + ["b"] * 14 + [None] * 4)
    assert [event.taught for event in events] == ["a", None, None, "b", "b", None]
    stream.feed(hum(1, 3), "b")
    stream.reset()
    assert [(event.start, event.taught) for event in stream.feed(hum(1, 9), "b")] == [(31, "b")]


def test_a_model_of_normal_vibration_is_unsure_of_anything_else():
    window = ps.Window(128)
    motor = ps.Recognizer(window)
    ps.SensorStream(motor).feed(hum(0.5, 6400), "normal")
    assert np.median(motor.answer(window.split(hum(0.5, seed=1))).confidence) > 0.8
    for fault in (
        hum(0.6),
        hum(0.5, size=1.5),
        hum(0.5) + hum(2.3, size=0.2) - [0, 9.8],
        0 * hum(1),
    ):
        assert motor.answer(window.split(fault)).confidence.max() < 0.5


@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize("features", ["basic", "fine"])
def test_a_fan_with_a_coin_is_less_familiar_than_a_sound_one(features):
    sound, coin = data.fan("low_0_weight"), data.fan("low_1_weight")
    fan = ps.Recognizer(ps.Window(200, features=features)).fit(sound[:150], ["normal"] * 150)
    assert fan.answer(coin).confidence.max() < 0.5 < fan.answer(sound[150:]).confidence.min()


@pytest.mark.slow
def test_motionsense_is_recognised_in_unseen_people(data_dir):
    shuffled, in_file_order, *_ = (score for _, score in sensor_trials.activities(shuffles=3))
    assert shuffled > 0.95
    assert in_file_order > 0.92  # short of the 94% aimed for: see docs/front-ends.md


# ---- Gesture ----


def test_shape_and_direction_are_told_apart_at_any_speed_and_with_any_rest():
    shapes = list(data.SHAPES)
    wand, rng = taught(shapes), np.random.default_rng(0)
    for speed in (0.3, 1, 3):
        tests = [data.at_speed(rows, speed) for rows in drawn(shapes)]
        assert wand.predict(tests).tolist() == shapes
    padded = [data.with_rest([rows], 0.02, rng)[0] for rows in drawn(shapes)]
    assert wand.predict(padded).tolist() == shapes


def test_an_untaught_motion_gets_a_low_confidence():
    wands = [taught(list(data.SHAPES)[:6], seed) for seed in range(9, 14)]

    def share_trusted(shapes):
        return np.mean([wand.answer(drawn(shapes)).confidence > 0.5 for wand in wands])

    assert share_trusted(CIRCLES * 15) > 0.85
    for shape in ("shake", "push", "down"):
        assert share_trusted([shape] * 30) < 0.1


@pytest.mark.usefixtures("data_dir")
def test_other_peoples_motions_seldom_get_a_high_confidence():
    random, people = np.random.default_rng(0), data.arduino_gestures()
    trials = [sensor_trials.real_trial(person, random) for person in people for _ in range(5)]
    sure, untaught_yet_sure = np.mean(trials, axis=0)[3:]
    assert sure > 0.8 and untaught_yet_sure < 0.05


def test_gestures_are_found_where_they_were_made():
    rows, spans, _ = performed(CIRCLES * 3)
    events = ps.SensorStream(taught()).feed(rows)
    assert [event.decision.label for event in events] == CIRCLES * 3
    assert np.abs(np.array([event[:2] for event in events]) - spans).max() < 12


def test_rest_gives_no_event():
    events = dict(sensor_trials.rests(rows=20_000))
    assert events.pop("noise through a low-pass filter of about 1 Hz") <= 4  # as it starts
    assert set(events.values()) == {0}


def test_a_gesture_is_found_soon_after_long_vibration_stops():
    rng, (gesture,) = np.random.default_rng(0), drawn(CIRCLES[:1])
    shaking, rest = (gesture[0] + rng.normal(0, *x) for x in ((0.5, (3000, 3)), (0.02, (150, 3))))
    events = ps.SensorStream(taught()).feed(np.concatenate([shaking, rest, gesture, rest]))
    assert [event.decision.label for event in events] == CIRCLES[:1]


def test_gestures_are_found_again_after_a_wild_spike_or_endless_motion():
    rows, _, _ = performed(CIRCLES)
    spike, shaking = rows[:100].copy(), np.tile(drawn(["shake"])[0], (40, 1))
    spike[50] = 1e300
    for before in (spike, np.concatenate([rows[:100], shaking, rows[:100]])):
        stream = ps.SensorStream(taught())
        stream.feed(before)
        assert [event.decision.label for event in stream.feed(rows)] == CIRCLES


def test_each_cut_block_is_one_sample_even_with_a_pause_in_it():
    first, second = drawn(CIRCLES)
    block = np.concatenate([first, np.tile(first[-1], (60, 1)), second])
    stream, events = ps.SensorStream(ps.Recognizer(ps.Gesture())), []
    for _ in range(3):
        events += stream.feed(block, "twice") + stream.cut() + stream.cut()
    assert [event.end - event.start for event in events + stream.finish()] == [len(block)] * 3
    fitted = ps.Recognizer(ps.Gesture()).fit([block] * 3, ["twice"] * 3)
    assert stream.recognizer.to_bytes() == fitted.to_bytes()


def test_the_end_closes_a_gesture_and_a_break_drops_it():
    rows, spans, _ = performed(CIRCLES[:1])
    stream = ps.SensorStream(taught())
    assert stream.feed(rows[: spans[0][1]]) == []
    assert [event.decision.label for event in stream.finish()] == CIRCLES[:1]
    stream.feed(rows[: spans[0][1]])
    stream.reset()
    assert stream.feed(rows[:90]) + stream.cut() + stream.finish() == []


@pytest.mark.slow
def test_real_gestures_are_learned_from_three_examples_and_found_in_a_stream(data_dir):
    rng = np.random.default_rng(0)
    trials = [sensor_trials.real_trial(x, rng) for x in data.arduino_gestures() for _ in range(15)]
    mean = sensor_trials.Trial(*np.mean(trials, axis=0))
    assert min(mean.right, mean.right_in_stream) > 0.97
    assert mean.found_once > 0.99


@pytest.mark.parametrize(
    "form",
    [list, tuple, np.array, np.float32, lambda row: [list(row)], lambda row: [row], np.atleast_2d],
)
@pytest.mark.parametrize("channels", [1, 2])
def test_lone_rows_give_each_window_as_soon_as_it_is_whole(form, channels):
    rows = np.random.default_rng(0).normal(size=(90, channels)).astype("f").astype("d")
    labels = ["a"] * 37 + [None] * 20 + list(np.array(["b"] * 33))
    whole, lone = (ps.SensorStream(ps.Recognizer(ps.Window(16, 8))) for _ in range(2))
    expected, events = whole.feed(rows, labels), lone.feed(rows[:1], "a")
    for end, (row, label) in enumerate(zip(rows[1:], labels[1:], strict=True), 2):
        if end % 7 == 0:
            with pytest.raises(ValueError, match="infinite"):
                lone.feed(form(row * np.inf), label)
        found = lone.feed(form(row), label)
        assert {event.end for event in found} <= {end}
        events += found
    assert events == expected
    assert lone.recognizer.to_bytes() == whole.recognizer.to_bytes()


@pytest.mark.parametrize("form", [list, np.array, np.atleast_2d, lambda row: [list(row)]])
@pytest.mark.parametrize("channels", [1, 3])
def test_lone_rows_with_equal_labels_reach_the_core_together(form, channels, monkeypatch):
    stream, lengths, run = ps.SensorStream(ps.Recognizer(ps.Window(16))), [], WindowCore.run
    monkeypatch.setattr(WindowCore, "run", lambda core, x: lengths.append(len(x)) or run(core, x))
    stream.feed(np.zeros((2, channels)), "a")
    for label in np.array(["a"] * 22):
        stream.feed(form(np.ones(channels)), label)
    assert lengths == [2, 1, 13, 8]


def test_lone_rows_may_be_followed_by_none_or_by_a_block():
    stream = ps.SensorStream(ps.Recognizer(ps.Window(4, 4)))
    forms = [{"x": 1, "y": 2}, {"x": 2, "y": 2}, {}, np.ones((2, 2)), np.ones((1, 2))]
    assert [[event.end for event in stream.feed(rows)] for rows in forms] == [[], [], [], [4], []]
    with pytest.raises(ValueError, match="has 1 channels"):
        stream.feed(np.ones((2, 1)))


@pytest.mark.parametrize(
    ("asked", "memory", "features"),
    [(None, None, "fine"), (None, 90_000, "basic"), ("fine", 90_000, "fine")],
)
def test_a_budget_gets_the_basic_features_unless_others_are_asked_for(asked, memory, features):
    motor = ps.Recognizer(ps.Window(32, features=asked), ps.StreamARTMAP(memory=memory))
    for copy in ps.from_bytes(motor.to_bytes()), motor.fit([hum(1, 32)], ["a"]):
        assert ps.from_bytes(copy.to_bytes()).front_end.features == features
