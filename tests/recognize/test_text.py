"""Reading words and lines."""

import itertools
import math
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.recognize.synthetic import write_line
from pyart_stream.recognize.text import phrase
from pyart_stream.recognize.text.lexicon import lexicon
from tests.support import text_trials
from tests.support.text_trials import error, readings

SENTENCE = "The quick brown fox jumps over the lazy dog."


@pytest.fixture(scope="module")
def reader():
    return ps.TextReader()


def moved(strokes, x=0, y=0):
    return [stroke + np.array([x, y]) for stroke in strokes]


@pytest.mark.parametrize(
    "text", [SENTENCE, "01234", "COWS now so soon", "Ask Ngozi, it's 4:56", "room B52", "$3.75"]
)
def test_words_case_names_numbers_and_marks_are_read(reader, text):
    hands = [reader.read(write_line(text, seed)).text for seed in range(5)]
    assert hands.count(text) >= 3, hands


@pytest.mark.parametrize("scale", [1e-6, 37.3, 1e9])
def test_place_and_unit_do_not_matter(reader, scale):
    strokes = [(x * scale).tolist() for x in moved(write_line("hello world"), -5000, 7000)]
    assert reader.read(strokes).text == "hello world"


def test_rows_are_read_from_the_top_whichever_is_written_first(reader):
    rows = [moved(write_line(x), y=190 * n) for n, x in enumerate(["buy milk", "and", "Two eggs"])]
    for order in itertools.permutations(rows):
        assert reader.read([x for row in order for x in row]).text == "buy milk\nand\nTwo eggs"


@pytest.mark.parametrize("repeats", [1, 6])
def test_dots_and_bars_may_wait_until_the_end_of_the_line(reader, repeats):
    text = " ".join(["it is time to sit"] * repeats)
    strokes = write_line(text, 1)
    late = sorted(strokes, key=lambda stroke: np.ptp(stroke[:, 1]) < 25)
    assert sum(a is not b for a, b in zip(late, strokes, strict=True)) > 10
    assert reader.read(late).text == text


def test_a_draft_follows_each_stroke_and_ends_as_read_does(reader):
    strokes, draft = write_line(SENTENCE), reader.start()
    texts = [draft.add(stroke).text for stroke in strokes]
    assert "The quick" in texts and texts[-1] == reader.read(strokes).text


def test_a_stroke_takes_no_more_work_at_the_end_of_a_long_line(reader, monkeypatch):
    draft, searched, work = reader.start(), [], []
    beam = phrase.Phrase._beam
    monkeypatch.setattr(phrase.Phrase, "_beam", lambda *x: searched.append(1) or beam(*x))
    strokes = write_line("1234567890" * 12)
    for stroke in (*strokes, strokes[0][:1]):
        reading = draft.add(stroke)
        work.append(len(searched))
        searched.clear()
    assert max(work) <= 25 and reading.text.endswith("1234567890" * 11)


def test_the_result_says_where_each_letter_is_and_what_else_it_may_be(reader):
    strokes = write_line("Hold on")
    first, second = reader.read([[], *strokes]).words
    assert [*first.strokes, *second.strokes] == list(range(1, len(strokes) + 1))
    assert first.box.right < second.box.left and first.text not in first.alternatives
    assert first.alternatives and "O" in second.letters[0].alternatives
    letter = first.letters[0]
    assert letter.lines == pytest.approx((0, 100), abs=15)
    assert np.array_equal(letter.character.strokes[0], strokes[0])


def test_ruled_lines_settle_a_lone_character(reader):
    assert [reader.read(write_line(x), (0, 100)).text for x in "vVwWtz7.,"] == list("vVwWtz7.,")


def test_digits_only():
    assert ps.TextReader(digits=True).read(write_line("lO.S", seed=1)).text == "10.5"


def test_the_users_words_are_preferred_until_forgotten():
    reader, name = ps.TextReader(words=["we'll"]), write_line("Ilqvo")
    reader.learn_words("Dear Ann, 42")
    assert reader.words == ["Ann", "Dear", "we'll"]
    assert reader.read(name).text != "Ilqvo"
    reader.learn_words("Ilqvo")
    assert reader.read(name).text == "Ilqvo"
    reader.forget_word("ilqvo")
    assert reader.read(name).text != "Ilqvo"


def test_a_correction_teaches_new_characters():
    reader, ink = ps.TextReader(), write_line("the k#y")
    lessons = reader.correct(ink, "the ke\N{COMBINING ACUTE ACCENT}y")
    assert [lesson.label for lesson in lessons] == list("thekéy")
    assert reader.read(ink).text == "the kéy"


@pytest.mark.parametrize("text", ["", "a", "far too many letters"])
def test_a_correction_that_does_not_fit_teaches_nothing(text):
    reader = ps.TextReader()
    with pytest.raises(ValueError, match="cannot be cut"):
        reader.correct(write_line("hello"), text)
    assert reader.pen.to_bytes() == ps.alphabet().to_bytes() and reader.words == []


@pytest.mark.parametrize("front_end", [ps.Ink(), ps.Strokes()], ids=repr)
def test_any_pen_reads_what_it_was_taught(front_end):
    reader, ink = ps.TextReader(ps.Recognizer(front_end), None), write_line("01 10")
    assert set(reader.read(ink).text) <= {"\ufffd", " "}
    reader.pen.fit([write_line("0"), write_line("1")], [0, 1])
    assert reader.read(ink).text == "01 10"


def test_languages(monkeypatch):
    assert ps.TextReader(language="es").read(write_line("la isla")).text == "la isla"
    with pytest.raises(ValueError, match=r"no word list for 'xx'.* en, es"):
        ps.TextReader(language="xx")
    monkeypatch.setitem(sys.modules, "spellchecker", None)
    with pytest.raises(ImportError, match=r"\[pad\]"):
        lexicon.__wrapped__("en")
    assert ps.TextReader(language=None).read(write_line("bed")).text == "bed"


@pytest.mark.parametrize("stroke", [[(0, math.nan)], [(1, 2, 3)], [1, 2], "ab", None, 5])
def test_a_bad_stroke_is_refused_and_the_draft_goes_on(reader, stroke):
    draft, strokes = reader.start(), write_line("no")
    draft.add(strokes[0])
    with pytest.raises(ValueError, match=r"finite|\(n, 2\)"):
        draft.add(stroke)
    assert [draft.add(x).text for x in strokes[1:]][-1] == "no"
    assert len(draft.strokes) == len(strokes)


def test_a_pen_must_take_ink():
    with pytest.raises(TypeError, match="Recognizer of ink"):
        ps.TextReader(ps.StreamARTMAP())


numbers = st.integers(-99, 99) | st.floats(-1e59, 1e59)


@settings(max_examples=60)
@given(st.lists(st.lists(st.tuples(numbers, numbers), max_size=4), max_size=40))
def test_every_stroke_of_any_ink_is_in_one_letter(reader, strokes):
    used = sorted(n for letter in reader.read(strokes).letters for n in letter.strokes)
    assert used == [n for n, stroke in enumerate(strokes) if stroke]


@pytest.mark.slow
def test_prose_of_writers_that_were_not_tuned_on(reader, data_dir):
    prose = [x for lines in text_trials.writers() for x in lines if x.is_prose][::2]
    pairs = readings(reader, prose)
    assert error(pairs, str.lower) <= 0.08 and error(pairs) <= 0.11
    assert error(readings(reader, map(text_trials.with_late_dots, prose[::3]))) <= 0.11
