"""Writing, correcting, undoing and mending, as the page asks for them."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.streams import InputError
from pyart_stream.streams.pads import Pen

pytest.importorskip("regex")
pytest.importorskip("spellchecker")

from pyart_stream.web import note
from pyart_stream.web.hand import Habits, Hand
from tests.support import text_trials as trials
from tests.support.writing import LONG_AFTER, PAUSED, Writer, ink, open_notebook


def line(*points):
    """Through the points, at a pen's spacing."""
    parts = [np.linspace(a, b, 8) for a, b in itertools.pairwise(points)]
    return np.concatenate(parts).tolist()


LETTER_H = [
    line((100, 200), (100, 700)),
    line((400, 200), (400, 700)),
    line((100, 450), (400, 450)),
]
LETTER_A = [
    line((300, 200), (100, 700)),
    line((300, 200), (500, 700)),
    line((170, 520), (430, 520)),
]
CROSS = [line((100, 200), (450, 700)), line((450, 200), (100, 700))]


@pytest.fixture
def book(model):
    return open_notebook(model)


@pytest.fixture
def page(book):
    return Writer(book)


def labels(book):
    return [lesson.label for lesson in book.lessons if not lesson.removed]


# ---- Writing ----


def test_a_sentence_is_read_as_it_is_written_and_teaches_nothing(page, model):
    page.write(ink("hello world"))
    assert page.text == "hello world" == model.with_name("hand.art.txt").read_text()
    assert not model.exists()
    assert page.undo() == "Undid writing “world”."
    assert page.text == "hello"


@pytest.mark.parametrize("text", ["2027", "1100", "4471", "3658"])
def test_characters_written_in_one_spot_are_parted_by_the_pens_own_pauses(book, text):
    book.reader.digits = True
    page = Writer(book)
    for digit in text:
        page.write(ink(digit), first_gap=PAUSED)
    assert page.text == text


@pytest.mark.parametrize(("strokes", "text"), [(LETTER_H, "H"), (LETTER_A, "A"), (CROSS, "X")])
def test_a_letter_drawn_slowly_stays_one(page, strokes, text):
    page.write(strokes, gap=PAUSED)
    assert page.text.upper() == text


@pytest.mark.slow
def test_a_slow_writers_real_lines_read_about_as_well_as_they_do_whole(book, data_dir):
    lines = [line for writer in trials.writers(tuning=True) for line in writer[:1]][:40]
    book.save, caret, pairs = lambda: None, book.active, []
    for each in lines:
        book.clear(caret)
        hand = Hand(book, Habits(0.6), None)
        for stroke in each.strokes:
            hand.write(stroke, PAUSED, caret)
        pairs.append((" ".join(note.text_of(book.note.cells).split()), each.text))
    assert trials.error(pairs) < trials.error(trials.readings(book.reader, lines)) + 0.03


def test_going_back_to_the_left_starts_the_next_word(page):
    page.write(ink("hello"))
    page.write(ink("world"))
    page.write(ink("again"), first_gap=LONG_AFTER)
    assert page.text == "hello world again"


def test_a_stray_click_writes_nothing_but_a_full_stop_does(page):
    assert "slip" in page.ask("stroke", [[300, 400]], LONG_AFTER)
    page.write(strokes := ink("hello"))
    right = max(x for stroke in strokes for x, _ in stroke)
    assert "slip" in page.ask("stroke", [[right + 2000, 690], [right + 2003, 692]], PAUSED)
    page.ask("stroke", [[right + 80, 690]], PAUSED)
    assert page.text == "hello."


def test_with_pause_only_all_ink_up_to_a_pause_is_one_symbol(model):
    page = Writer(open_notebook(model, ps.Recognizer(ps.Ink())), pause_only=True)
    river = [line((x, 200), (x, 700)) for x in (100, 600, 1100)]
    page.write(river)
    page.ask("key", "川", True)
    page.write(river)
    page.write(river, first_gap=PAUSED)
    assert page.text == "川川川"


def test_a_pads_ink_goes_to_the_caret_of_the_page_last_used(book, page):
    other = Writer(book)
    other.ask("insert", "()")
    page.ask("move", 1)
    for stroke in ink("hello"):
        for x, y in stroke:
            other.pad.move(Pen(x, y, True, 1.0))
        other.pad.move(Pen(0, 0, False, 1.0))
    assert (page.text, other.text) == ("(hello)", "(hello)")
    assert page.state["caret"] == {"place": 6, "selects": True}


# ---- Editing ----


def test_ink_and_keys_go_in_at_the_caret_and_deleting_takes_whole_characters(model):
    file = model.with_name("hand.art.txt")
    file.write_text("👨‍👩‍👧 🇪🇸\né", "utf-8")
    page = Writer(open_notebook(model))
    page.ask("move", -99)
    page.ask("delete", False)
    assert page.text == "👨‍👩‍👧 🇪🇸\né"
    page.ask("delete", True)
    page.write(ink("hello"))
    page.ask("move", 2)
    page.ask("delete", False)
    page.ask("key", "!", True)
    assert page.text == file.read_text("utf-8") == "hello !\né"


def test_a_long_note_is_sent_only_where_it_changed_and_is_bounded(page, model):
    page.ask("insert", "x" * (note.MOST_CELLS - 1))
    page.ask("move", -5000)
    page.session.obey(["insert", "y"])
    assert len(page.listen()["splice"]["cells"]) == 1
    for request in (["insert", "z"], ["stroke", LETTER_A[0], 1]):
        with pytest.raises(InputError, match="20,000"):
            page.ask(*request)
    assert model.with_name("hand.art.txt").stat().st_mode & 0o077 == 0


# ---- Correcting ----


def test_a_fix_changes_only_the_text_and_a_lesson_the_model_too(book, page, model):
    page.write(ink("hello"))
    page.correct("character", "0", learn=False)
    assert (page.text, model.exists()) == ("hell0", False)
    choices = page.state["target"]["character"]["choices"]
    for text in ("ø", "ö", "ö"):
        page.correct("character", text)
    assert (page.text, labels(book)) == ("hellö", ["ö"])
    assert page.state["target"]["character"]["choices"] == choices
    assert "ö" in ps.load(model).classes_ and "ø" not in ps.load(model).classes_


def test_a_corrected_word_teaches_its_changed_letters_and_is_remembered(book, page, model):
    page.write(ink("hello"))
    page.correct("word", "hexlo")
    assert (page.text, labels(book)) == ("hexlo", ["x"])
    assert model.with_name("hand.art.words").read_text() == "hexlo\n"
    page.undo()
    assert (page.text, labels(book), book.reader.words) == ("hello", [], [])
    assert "nothing was learned" in page.correct("word", "a text much too long for that ink")


def test_a_symbol_that_was_read_as_several_letters_is_taught_as_one(book, page):
    page.write(strokes := ink("no"))
    page.correct("symbol", "number")
    (lesson,) = book.lessons
    assert (page.text, lesson.label, len(lesson.ink[0].strokes)) == (
        "number",
        "number",
        len(strokes),
    )


def test_each_page_corrects_its_own_ink_and_cannot_undo_what_it_has_not_seen(book, page):
    other = Writer(book)
    page.write(LETTER_A)
    other.ask("move", 9)
    other.write(CROSS)
    with pytest.raises(InputError, match="elsewhere"):
        page.undo()
    page.ask("key", "#", True)
    assert page.text[0] == "#" and book.lessons[1].ink[0].strokes[2].tolist() == LETTER_A[2]
    target = page.state["target"]["id"]
    other.ask("clear")
    with pytest.raises(InputError, match="has changed"):
        page.ask("correct", target, "character", "H", True)


@pytest.mark.parametrize("label", ["x" * 41, "a\nb", "\x1b[2J", "\ud800", " "])
def test_a_bad_label_is_refused_and_changes_nothing(book, page, label):
    page.write(LETTER_A)
    with pytest.raises(InputError):
        page.correct("character", label)
    assert (page.text, labels(book)) == ("A", [])


def test_a_key_teaches_the_class_that_a_file_gave_as_a_number(model):
    book = open_notebook(model, ps.Recognizer(ps.Ink()).fit([LETTER_A, CROSS], [1, 2]))
    (page := Writer(book)).write(ink("3"))
    page.ask("key", "2", True)
    assert ps.load(model).classes_.tolist() == [1, 2]


def test_a_model_of_strokes_is_taught_too(model):
    book = open_notebook(model, ps.Recognizer(ps.Strokes()).fit([CROSS], ["x"]))
    (page := Writer(book, pause_only=True)).write(LETTER_A)
    assert page.ask("key", "H", True) == "Learned “H”."
    page.write([line((x, 200), (x, 700)) for x in range(100, 800, 100)])
    with pytest.raises(InputError, match="nothing to learn"):
        page.ask("key", "f", True)


def test_a_lesson_that_cannot_be_saved_is_shown_kept_and_saved_later(tmp_path):
    book = open_notebook(tmp_path / "card" / "hand.art")
    (page := Writer(book)).write(CROSS)
    page.ask("key", "✕", True)
    assert "hand.art" in page.state["saveError"]
    book.path.parent.mkdir()
    book.save()
    assert ps.load(book.path).predict_one(CROSS) == "✕"


# ---- Undoing and mending ----

EDITS = [
    *(["stroke", stroke, PAUSED] for stroke in LETTER_A),
    *(["key", key, learn] for key in "ab" for learn in (True, False)),
    *(["move", -1], ["delete", False], ["delete", True], ["clear"], ["insert", "\n"]),
    *(["forget", "a"], ["bring back", "a"], ["mend", 1, "c", False], ["mend", 2, None, True]),
]


@settings(max_examples=10)
@given(st.lists(st.sampled_from(EDITS), max_size=14))
def test_any_edits_are_undone_and_redone_exactly(tmp_path_factory, edits):
    pen = ps.Recognizer(ps.Ink()).fit([CROSS], ["x"])
    book = open_notebook(tmp_path_factory.mktemp("note") / "m", pen, language=None)
    page, first = Writer(book), ("", pen.to_bytes())
    for edit in [EDITS[0], EDITS[3], *edits]:
        try:
            page.ask(*edit)
        except InputError as error:
            assert "There is no" in str(error)
    last = page.text, pen.to_bytes()
    for way, expected in (("undo", first), ("redo", last)):
        while page.state["history"][way]:
            page.undo(way)
        assert (page.text, book.path.read_bytes()) == expected


def test_undo_after_clear_brings_back_the_note_and_leaves_the_lesson(book, page):
    page.write(CROSS)
    page.ask("key", "✕", True)
    page.ask("clear")
    assert page.state["history"]["undo"] == "clearing the note"
    page.undo()
    assert (page.text, labels(book), page.state["history"]["undo"]) == ("✕", ["✕"], "teaching “✕”")


def test_after_a_restart_a_lesson_is_seen_and_mended(page, model):
    page.write(ink("7"))
    page.ask("key", "1", True)
    page = Writer(open_notebook(model))
    page.ask("look", "1")
    (example,) = page.state["examples"]
    assert len(json.loads(example["pictures"][0])) == len(ink("7"))
    page.ask("mend", example["number"], "7", False)
    assert [label for label, _ in page.state["classes"]["changed"]] in (["1", "7"], ["7", "1"])
    careful = Writer(open_notebook(model.with_name("careful.art")))
    careful.write(ink("7"))
    careful.ask("key", "7", True)
    assert model.read_bytes() == model.with_name("careful.art").read_bytes()


def test_a_class_that_is_taught_anew_shows_no_example_from_before_it_was_forgotten(page):
    for strokes in (CROSS, ink("7")):
        page.write(strokes)
        page.ask("key", "✕", True)
        if strokes is CROSS:
            page.ask("forget", "✕")
    page.ask("look", "✕")
    assert [example["number"] for example in page.state["examples"]] == [3]


def test_a_class_taught_elsewhere_is_drawn_from_its_categories(model):
    lines = [[[(0, 0), (0, 9)]], [[(0, 0), (9, 0)]]]
    classes = open_notebook(model, ps.Recognizer(ps.Ink()).fit(lines, [1, "-"])).gallery.classes()
    sizes = [np.ptp(json.loads(classes[label]["pictures"][0])[0], axis=0) for label in "-1"]
    assert (np.array(sizes) > 50).tolist() == [[True, False], [False, True]]
