"""The ink front ends and the segmenter."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.streams.ink import read_ink
from tests.support import ink_data

TURN = np.linspace(0, 2 * np.pi, 40)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])
SYMBOLS = {
    "O": [CIRCLE],
    "C": [CIRCLE[6:-6]],
    ".": [[(0, 0)]],
    ":": [[(0, 0)], [(0, 5)]],
    "-": [[(0, 0), (9, 0)]],
    "|": [[(0, 0), (0, 9)]],
    "/": [[(7, 0), (0, 9)]],
    "\\": [[(0, 0), (7, 9)]],
    "i": [[(0, 4), (0, 9)], [(0, 1)]],
    "!": [[(0, 0), (0, 6)], [(0, 9)]],
    "=": [[(0, 0), (9, 0)], [(0, 4), (9, 4)]],
    "+": [[(0, 4), (8, 4)], [(4, 0), (4, 8)]],
    "→": [[(0, 4), (9, 4)], [(6, 1), (9, 4), (6, 7)]],
    "木": [[(0, 3), (8, 3)], [(4, 0), (4, 9)], [(4, 3), (0, 8)], [(4, 3), (8, 8)]],
}
SYMBOLS["本"] = [*SYMBOLS["木"], [(2, 7), (6, 7)]]
SYMBOLS = {label: [np.array(x, float) for x in strokes] for label, strokes in SYMBOLS.items()}
FRONT_ENDS = pytest.mark.parametrize("front_end", [ps.Ink(), ps.Strokes()], ids=repr)

whole_inks = st.lists(
    st.lists(st.tuples(*[st.integers(-500, 500)] * 2), min_size=1, max_size=12).map(np.array),
    min_size=1,
    max_size=4,
)


def features(strokes, front_end=None):
    return (front_end or ps.Ink()).transform([strokes])[0]


def same(a, b):
    return np.array_equal(a, b, equal_nan=True)


def resampled(stroke, times):
    places = np.linspace(0, len(stroke) - 1, (len(stroke) - 1) * times + 1)
    return np.column_stack([np.interp(places, range(len(stroke)), axis) for axis in stroke.T])


def taught(symbols):
    return ps.Recognizer(ps.Ink()).fit(list(symbols.values()), list(symbols))


@FRONT_ENDS
@settings(max_examples=40)
@given(whole_inks, st.integers(-40, 40), st.integers(-(10**9), 10**9))
def test_moving_ink_or_doubling_its_size_changes_nothing(front_end, strokes, power, shift):
    moved = [(stroke + shift) * 2.0**power for stroke in strokes]
    assert same(features(moved, front_end), features(strokes, front_end))


@settings(max_examples=40)
@given(whole_inks, st.integers(2, 5))
def test_repeated_points_and_empty_strokes_change_nothing(strokes, times):
    assert same(features([[], *(x.repeat(times, axis=0) for x in strokes)]), features(strokes))


@FRONT_ENDS
@settings(max_examples=60)
@given(st.lists(st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2))))
def test_any_finite_ink_gives_features_within_the_range(front_end, strokes):
    values = features(ps.Character(strokes, lines=(-1.0, 1.0)), front_end)
    assert not ((values < 0) | (values > 255)).any()


@pytest.mark.parametrize(
    "change",
    [
        lambda strokes: [x * 37.3 + 1e6 for x in strokes],
        lambda strokes: [resampled(x, 50) for x in strokes],
        lambda strokes: [np.round(resampled(x, 200) * 20) for x in strokes],
        lambda strokes: [x[::-1] for x in strokes[::-1]],
        lambda strokes: [x @ [[1.1, 0.04], [-0.08, 0.95]] for x in strokes],
    ],
    ids=["size", "rate", "pixel steps", "order and direction", "another hand"],
)
def test_one_example_of_any_symbol_is_enough(change):
    answers = taught(SYMBOLS).predict([change(strokes) for strokes in SYMBOLS.values()])
    assert answers.tolist() == list(SYMBOLS)


def test_direction_still_parts_symbols_that_are_otherwise_alike():
    dash = SYMBOLS["-"][0]
    swipes = {"right": [dash], "left": [dash[::-1]], "cw": [CIRCLE], "ccw": [CIRCLE[::-1]]}
    answers = taught(swipes).predict([[x * 3 for x in strokes] for strokes in swipes.values()])
    assert answers.tolist() == list(swipes)


def test_writing_lines_tell_size_and_place():
    def written(size, wobble):
        tick, speck = np.array([(0, 0), (-2, 20 * size)]), wobble * CIRCLE[::7]
        shapes = {
            "C": CIRCLE[6:-6] * 50 * size + (0, 50),
            "c": CIRCLE[6:-6] * 25 * size + (0, 75),
            "'": tick,
            ",": tick + 90,
            ".": speck + 100,
        }
        return {label: ps.Character([x], lines=(0, 100)) for label, x in shapes.items()}

    asked = written(1.1, 2)
    assert taught(written(1, 0)).predict(list(asked.values())).tolist() == list(asked)


@pytest.mark.parametrize("scale", [1, 2**-9, 2**20])
def test_a_dot_is_less_than_a_twelfth_of_the_lines_apart(scale):
    def aspect(line):
        return features(ps.Character([[(0, 0), (0, 3 * scale)]], lines=(0, line * scale)))[0]

    assert (aspect(37), aspect(36)) == (127, 0)


def test_one_model_takes_ink_with_and_without_lines():
    lined = {label: ps.Character(x, lines=(0, 9)) for label, x in list(SYMBOLS.items())[4:]}
    assert taught(SYMBOLS).predict(list(lined.values())).tolist() == list(lined)
    assert taught(lined).predict([x.strokes for x in lined.values()]).tolist() == list(lined)


@FRONT_ENDS
@pytest.mark.parametrize("empty", [[], [[]], [np.empty((0, 2))]])
def test_an_empty_sample_has_no_answer_and_teaches_nothing(front_end, empty):
    pen = ps.Recognizer(front_end).fit([SYMBOLS["."]], ["."])
    before = pen.to_bytes()
    pen.learn_one(empty, "x")
    assert pen.predict_one(empty) is None and pen.to_bytes() == before
    assert pen.predict_one([[(5, 5)]]) == "."


@FRONT_ENDS
@pytest.mark.parametrize(
    ("ink", "cause"),
    [
        (CIRCLE, "list of strokes"),
        ([[(1, 2, 3)]], "list of strokes"),
        ([[(1, 2), (3,)]], "list of strokes"),
        (None, "list of strokes"),
        ("ab", "list of strokes"),
        ([[(0, math.nan)]], "not a finite number"),
        ([[(0, 0), (math.inf, 0)]], "not a finite number"),
        ([CIRCLE] * 101, "more than 100 strokes"),
        ([np.zeros((65536, 2))], "65,535 points"),
        (ps.Character([CIRCLE], lines=(5, 5)), "top, baseline"),
    ],
)
def test_bad_ink_is_refused_and_nothing_is_learned(front_end, ink, cause):
    pen = ps.Recognizer(front_end).fit([[CIRCLE]], ["O"])
    before = pen.to_bytes()
    with pytest.raises(ValueError, match=cause):
        pen.partial_fit([SYMBOLS["-"], ink], ["-", "x"])
    assert pen.to_bytes() == before


def test_the_largest_scribble_has_features():
    scribble = np.random.default_rng(0).random((100, 655, 2))
    assert np.isfinite(features(scribble)[:-3]).all()


def test_a_sketch_follows_the_path():
    (path,) = ps.Ink()._sketch(features([[(6, 9), (0, 9), (0, 0)]]))
    assert path[0, 1] < 0.1 and path[3, 0] < 0.3 and (path[-1] > 0.8).all()


def with_stops(*corners):
    """A trace that slows to a stop at each corner, as a hand does."""
    eased = (1 - np.cos(np.linspace(0, np.pi, 20)))[:, None] / 2
    corners = np.array(corners, float)
    return np.concatenate([a + (b - a) * eased for a, b in pairwise(corners)])


def test_strokes_are_cut_where_the_pen_slows_and_have_eleven_features():
    values = features([with_stops((0, 0), (0, 10), (10, 10))], ps.Strokes()) / 255
    down = [1 / 3, *[1, 0.5] * 3, 1, 0, 0.5, 1 / 3]
    right = [1 / 3, *[0.5, 1] * 3, 1, 0.5, 1, 2 / 3]
    assert values[:23] == pytest.approx([*down, *right, 0.5], abs=0.03)
    assert np.isnan(values[23:]).all()


@pytest.mark.parametrize("model", [None, ps.MicroARTMAP(ranges=(0, 255))], ids=repr)
def test_each_stroke_count_has_a_network_and_seven_have_no_answer(model):
    def zigzag(pieces, sign):
        return [with_stops(*((i, sign * (i % 2) * 4) for i in range(pieces + 1)))]

    inks = {f"{sign * n:+}": zigzag(n, sign) for n in range(1, 7) for sign in (1, -1)}
    pen = ps.Recognizer(ps.Strokes(), model).fit(list(inks.values()), list(inks))
    pen = pickle.loads(pickle.dumps(ps.from_bytes(pen.to_bytes())))
    assert [network.n_inputs for network in pen._state.engine.parts] == [12, 23, 34, 45, 56, 67]
    assert [label for label, _ in pen.classify_one(zigzag(3, -1)).ranking] == ["-3", "+3"]
    assert pen.predict_one(zigzag(7, 1)) is None


def test_one_example_a_character_improves_an_unseen_writer(data_dir):
    *others, writer = ink_data.uji_writers()
    lessons = [character for other in others for character in other]
    pen = ps.Recognizer(ps.Ink()).fit(lessons, [x.label for x in lessons])
    first, second = ink_data.one_of_each(writer)
    before = pen.score(second, [x.label for x in second])
    pen.partial_fit(first, [x.label for x in first])
    assert 0.6 < before < pen.score(second, [x.label for x in second])


# ---- The segmenter ----


def bar(x0, y0, x1, y1):
    return [(x0, y0), (x1, y1)]


def write(segmenter, stroke, time=0.0):
    found = [c for x, y in stroke for c in segmenter.feed(x, y, True, time)]
    return found + segmenter.feed(0, 0, False, time)


def grouped(strokes, **options):
    """The strokes' numbers, by character."""
    segmenter = ps.Segmenter(**options)
    found = [c for stroke in strokes for c in write(segmenter, stroke)] + segmenter.flush()
    return [[strokes.index(list(map(tuple, x.tolist()))) for x in c.strokes] for c in found]


STEM, NEXT = bar(0, 0, 0, 10), bar(6, 0, 12, 10)


@pytest.mark.parametrize("scale", [0.01, 1, 5000])
@pytest.mark.parametrize(
    ("strokes", "groups"),
    [
        ([STEM, NEXT], [[0], [1]]),
        ([NEXT, STEM], [[0], [1]]),
        ([bar(0, 5, 0, 10), [(1.5, 1)], NEXT], [[0, 1], [2]]),
        ([[(1.5, 1)], bar(0, 5, 0, 10), NEXT], [[0, 1], [2]]),
        ([STEM, bar(-2, 3, 3, 3), NEXT], [[0, 1], [2]]),
        ([bar(0, 5, 0, 10), NEXT, [(0, 1)]], [[0, 2], [1]]),
        ([STEM, NEXT, bar(-2, 3, 2, 3)], [[0, 2], [1]]),
        ([STEM, bar(6, 0, 6, 10), bar(1, 5, 5, 5)], [[0, 1, 2]]),
        ([bar(0, 4, 6, 4), bar(0, 7, 6, 7)], [[0, 1]]),
        ([[(0, 4)], [(0.5, 9)], NEXT], [[0, 1], [2]]),
        ([STEM, [(3, 10)]], [[0], [1]]),
        ([STEM, bar(0, 30, 0, 40)], [[0], [1]]),
    ],
    ids=["on", "left", "i", "dot first", "t", "late dot", "late bar", "H", "=", ":", "l.", "below"],
)
def test_strokes_are_grouped_by_where_the_pen_goes(strokes, groups, scale):
    assert grouped([[(x * scale, y * scale) for x, y in stroke] for stroke in strokes]) == groups


def test_a_character_is_given_out_as_soon_as_the_pen_is_far_away():
    segmenter = ps.Segmenter()
    assert write(segmenter, STEM) == []
    assert len(write(segmenter, bar(30, 0, 30, 10))) == len(segmenter.pending) == 1


@pytest.mark.parametrize(
    "strokes",
    [
        [bar(3, 0, 0, 4), bar(2, 3, 2, 10), bar(6, 2, 10, 2), bar(8, 0, 8, 9), bar(4, 9, 11, 9)],
        [bar(5, 0, 5, 2), bar(3, 0, 3, 2), bar(7, 0, 7, 2), bar(0, 3, 10, 3), bar(5, 3, 5, 10)],
    ],
    ids=["side by side", "ticks first"],
)
def test_the_parts_of_a_kanji_grow_together(strokes):
    assert grouped([*strokes, bar(18, 0, 18, 10)]) == [[0, 1, 2, 3, 4], [5]]


def test_real_kanji_are_kept_whole(data_dir):
    kanji = read_ink(data_dir / "ink" / "kanji-learner.jsonl.xz")
    assert np.mean([ink_data.is_kept_whole(x) for x in kanji]) > 0.96


def test_moving_on_can_be_turned_off():
    assert grouped([STEM, NEXT, bar(50, 0, 50, 9)], moving_on=False) == [[0, 1, 2]]


@pytest.mark.parametrize("start", [0.0, 1.8e9, 2**32 / 1000 - 0.2])
def test_a_pause_ends_a_character_but_a_resting_pen_does_not(start):
    segmenter = ps.Segmenter(pause=0.5)
    write(segmenter, STEM, start)
    assert segmenter.poll(start - 5) == segmenter.poll(start + 0.4) == []
    assert len(segmenter.feed(0, 0, True, start + 0.6)) == 1
    assert segmenter.poll(start + 60) == segmenter.feed(0, 9, True, start + 61) == []
    assert [x.tolist() for x in segmenter.flush()[0].strokes] == [[[0, 0], [0, 9]]]


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 2, st.booleans(), st.floats(0, 1))))
def test_every_point_comes_out_once(events):
    segmenter, found, time = ps.Segmenter(), [], 0.0
    for x, y, down, wait in events:
        found += segmenter.feed(x, y, down, time := time + wait)
    points = [tuple(p) for c in found + segmenter.flush() for x in c.strokes for p in x.tolist()]
    assert sorted(points) == sorted((x, y) for x, y, down, _ in events if down)
    assert segmenter.pending == []


def test_endless_writing_in_one_place_stays_within_a_characters_limits():
    segmenter = ps.Segmenter(pause=math.inf)
    found = [c for _ in range(130) for c in write(segmenter, STEM)]
    found += write(segmenter, STEM * 35_000) + segmenter.flush()
    assert [len(character.strokes) for character in found] == [64, 64, 3]
    assert ps.Recognizer(ps.Ink()).fit(found, list("abc")).n_samples_seen_ == 3
