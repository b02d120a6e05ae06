"""The Sound front end, from Python."""

import numpy as np
import pytest

import pyart_stream as ps
from tests.support import sound_data as data
from tests.support import sound_trials as trials
from tests.support.sound_data import PITCHES, RATE, whistle, whistled


def listener(rate=RATE):
    return ps.Recognizer(ps.Sound(rate)).fit([whistle(x, rate) for x in PITCHES], list(PITCHES))


def heard(rows, model=None):
    stream = ps.SensorStream(model or listener())
    return [event.decision.label for event in stream.feed(rows) + stream.finish()]


@pytest.mark.parametrize("rate", [4000, 8000, 11025, 16000, 44100, 192000])
def test_sounds_are_found_where_they_are_at_any_rate(rate):
    events = ps.SensorStream(listener(rate)).feed(whistled(["flat", "down", "up"], rate))
    assert [event.decision.label for event in events] == ["flat", "down", "up"]
    spans = np.array([event[:2] for event in events]) / rate
    assert spans == pytest.approx(np.array([[0.6, 1], [1.6, 2], [2.6, 3]]), abs=0.06)


def test_units_and_an_offset_do_not_matter():
    rows = whistled(["up"]).round()
    features = ps.Sound(RATE).transform([rows, rows * 2.0**-40, rows.astype(np.int16).ravel()])
    assert (features == features[0]).all()
    for changed in (rows / 7e9, rows * 3e15, rows / 100 + 2048):
        assert heard(changed) == ["up"]


def test_chunks_make_no_difference():
    rows, model = whistled(["up", "down", "flat"]), listener()
    stream = ps.SensorStream(model)
    chunks = np.split(rows, np.sort(np.random.default_rng(0).integers(len(rows), size=400)))
    assert [e for chunk in chunks for e in stream.feed(chunk)] == ps.SensorStream(model).feed(rows)


def test_a_sound_is_found_at_the_very_start_and_end_and_in_pure_silence():
    silence = np.zeros((RATE, 1))
    rows = np.concatenate([whistle("up"), silence, whistle("flat"), silence, whistle("down")])
    assert heard(rows) == ["up", "flat", "down"]


def test_a_clip_is_one_sound_whatever_lies_around_it():
    rows = np.concatenate([whistled([], seed=n) for n in range(9)] + [whistled(["down"])])
    assert listener().predict([rows, rows[::-1]]).tolist() == ["down", "up"]
    assert heard(np.sin(np.arange(3000) * 2 * np.pi * 900 / RATE)[:, None]) == ["flat"]


def test_silence_has_no_answer_and_is_not_learned():
    model = listener()
    model.learn_one(np.full((4000, 1), 5.0), "silence")
    assert model.predict_one(np.zeros((4000, 1))) is None
    assert "silence" not in model.classes_


def test_a_fan_that_starts_or_stops_and_a_flickering_bit_are_no_sounds():
    rng = np.random.default_rng(0)
    sizes = np.repeat([1, 30, 30, 1], 3 * RATE)[:, None]
    assert heard(sizes * rng.standard_normal(sizes.shape)) == []
    assert heard(1.0 * (rng.random((60 * RATE, 1)) < 0.002)) == []


def test_a_knock_is_a_sound_and_missing_samples_are_not():
    rows = np.random.default_rng(0).normal(0, 1, (3 * RATE, 1))
    rows[::50] = np.nan
    assert heard(rows) == []
    rows[RATE : RATE + 80] *= 50
    assert len(heard(rows)) == 1


def test_a_longer_rest_joins_the_words_of_a_phrase():
    rows = np.concatenate([whistled(["up", "down"]), whistled([])])
    assert len(heard(rows, ps.Recognizer(ps.Sound(RATE, rest=0.8)))) == 1


def test_it_is_taught_in_a_stream_and_saved_with_its_rate():
    model = ps.Recognizer(ps.Sound(RATE, rest=0.3))
    stream = ps.SensorStream(model)
    for name in PITCHES:
        assert [event.taught for event in stream.feed(whistled([name] * 2), name)] == [name] * 2
    opened = ps.from_bytes(model.to_bytes())
    assert (repr(opened.front_end), opened.rate) == ("Sound(rate=8000, rest=0.3)", RATE)
    assert opened.predict([whistle(name) for name in PITCHES]).tolist() == list(PITCHES)


def test_bad_settings_and_samples_are_refused():
    for settings in ({"rate": 100}, {"rate": 8000.5}, {"rate": None}, {"rest": 250}):
        with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
            ps.Sound(**settings)
    with pytest.raises(ValueError, match="2 channels"):
        listener().predict_one(np.zeros((100, 2)))
    with pytest.raises(ValueError, match=r"(?i)inf"):
        listener().learn_one(np.full((100, 1), np.inf), "up")


@pytest.mark.usefixtures("data_dir")
def test_five_examples_teach_a_spoken_digit_that_is_then_found_in_noise():
    assert min(trials.accuracy(), trials.accuracy(shuffles=1)) >= 0.97
    once, right, others = trials.in_stream("white", 20)
    assert once >= 0.98 and right >= 0.95 and others == 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", data.NOISES)
def test_an_hour_of_noise_gives_no_event(kind):
    assert trials.false_events(kind) == 0
