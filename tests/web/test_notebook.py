"""Teaching, undoing and forgetting, as the page does them."""

import json
import socket

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.streams import InputError
from pyart_stream.web import lessons, text
from pyart_stream.web.access import Access
from pyart_stream.web.lessons import Lesson, Lessons
from pyart_stream.web.notebook import Notebook
from pyart_stream.web.session import Hand, Session
from tests.support.ink_data import synthetic_digits

DIGITS = list(synthetic_digits(12))


def taught(digits, label=str, front_end=None):
    labels = [label(digit.label) for digit in digits]
    return ps.Recognizer(front_end or ps.Ink()).fit(digits, labels)


@pytest.fixture
def notebook(tmp_path):
    return Notebook(ps.Recognizer(ps.Ink()), tmp_path / "hand.art")


def teach(notebook, character, label):
    notebook.add(character)
    notebook.teach(label)


def test_a_hundred_lessons_are_undone_byte_for_byte():
    course = Lessons(ps.Recognizer(ps.Ink()))
    states = []
    for digit in DIGITS:
        states.append(course.recognizer.to_bytes())
        course.give(Lesson(digit.label, digit))
    for state in reversed(states[-lessons.UNDO_DEPTH :]):
        course.undo()
        assert course.recognizer.to_bytes() == state


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([None, *DIGITS[:4]])), max_size=20)
)
def test_any_mix_of_teaching_relabelling_and_forgetting_is_undone_exactly(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lessons, "_REPLAYED", 4)
        course, states = Lessons(taught(DIGITS[5:8])), []
        for step in steps:
            states.append(course.recognizer.to_bytes())
            course.give(Lesson(*step))
        while states:
            course.undo()
            assert course.recognizer.to_bytes() == states.pop()


def test_correcting_a_mistyped_label_leaves_no_trace_of_it(notebook, tmp_path):
    careful = Notebook(ps.Recognizer(ps.Ink()), tmp_path / "careful.art")
    teach(careful, DIGITS[1], "1")
    teach(careful, DIGITS[3], "3")
    teach(notebook, DIGITS[3], "e")
    teach(notebook, DIGITS[1], "1")
    notebook.select(notebook.view()["text"][0]["id"])
    notebook.teach("3")
    assert notebook.path.read_bytes() == careful.path.read_bytes()
    notebook.undo()
    assert [entry["label"] for entry in notebook.view()["text"]] == ["e", "1"]


def test_one_correction_outweighs_a_habit(tmp_path):
    notebook = Notebook(taught(DIGITS * 5), tmp_path / "hand.art")
    for digit in DIGITS[:10]:
        teach(notebook, digit, f"not {digit.label}")
        assert ps.load(notebook.path).predict_one(digit) == f"not {digit.label}"


def test_a_key_teaches_the_class_that_a_file_gave_as_a_number(tmp_path):
    notebook = Notebook(taught(DIGITS[:10], int), tmp_path / "hand.art")
    teach(notebook, DIGITS[13], "3")
    assert notebook.recognizer.classes_.tolist() == list(range(10))


def test_each_class_has_a_picture_which_goes_when_it_is_forgotten(notebook):
    teach(notebook, ps.Character([[(5, 5)]]), "dot")
    teach(notebook, ps.Character([[(0, 0), (8, 0)], [(0, 4), (8, 4)]]), "equals")
    assert notebook.pictures == {
        "dot": ["[[[0,0]]]"],
        "equals": ["[[[-50,-25],[50,-25]],[[-50,25],[50,25]]]"],
    }
    notebook.forget("equals")
    assert b"equals" not in notebook.path.read_bytes()


def test_a_class_taught_elsewhere_is_drawn_from_its_categories(tmp_path):
    lines = [[[(0, 0), (0, 9)]], [[(0, 0), (9, 0)]]]
    notebook = Notebook(ps.Recognizer(ps.Ink()).fit(lines, [1, "-"]), tmp_path / "hand.art")
    sizes = [np.ptp(json.loads(first)[0], axis=0) for first, *_ in notebook.pictures.values()]
    assert (np.array(sizes) > 50).tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("label", ["", "x" * 41, "a\nb", "\x1b[2J", "\ud800"])
def test_a_label_must_be_printable(notebook, label):
    with pytest.raises(InputError, match="1 to 40"):
        teach(notebook, DIGITS[0], label)
    assert not notebook.path.exists()


def test_a_lesson_that_cannot_be_saved_is_shown_kept_and_saved_later(tmp_path):
    notebook = Notebook(ps.Recognizer(ps.Ink()), tmp_path / "card" / "hand.art")
    teach(notebook, DIGITS[0], "0")
    assert "hand.art" in notebook.view()["saveError"]
    notebook.path.parent.mkdir()
    notebook.save()
    assert ps.load(notebook.path).predict_one(DIGITS[0]) == "0"


def test_a_model_of_strokes_is_taught_too(tmp_path):
    notebook = Notebook(taught(DIGITS[:10], front_end=ps.Strokes()), tmp_path / "hand.art")
    teach(notebook, DIGITS[11], "l")
    assert notebook.view()["answers"][0][0] == "l"
    with pytest.raises(InputError, match="too many pieces"):
        teach(notebook, ps.Character([[(x, 0), (x, 9)] for x in range(7)]), "fence")


def test_a_lesson_that_a_model_refuses_changes_nothing(tmp_path):
    model = ps.Recognizer(ps.Ink(), ps.MicroARTMAP(ranges=(0, 255))).fit(DIGITS[:2], ["0", "1"])
    notebook = Notebook(model, tmp_path / "hand.art")
    with pytest.raises(ValueError, match="fit"):
        teach(notebook, DIGITS[2], "2")
    assert notebook.recognizer.to_bytes() == model.to_bytes() and not notebook.view()["canUndo"]


def test_the_text_is_kept_whole_and_private_however_the_server_ends(notebook, monkeypatch):
    monkeypatch.setattr(text, "RECENT", 2)
    for digit, label in zip(DIGITS, "año", strict=False):
        teach(notebook, digit, label)
    notebook.space()
    assert (notebook.view()["earlier"], len(notebook.view()["text"])) == ("añ", 2)
    file = notebook.path.with_name("hand.art.txt")
    assert (file.read_text("utf-8"), file.stat().st_mode & 0o077) == ("año ", 0)
    again = Notebook(ps.load(notebook.path), notebook.path)
    again.delete()
    again.add(DIGITS[0])
    assert file.read_text("utf-8") == "añoa"
    again.clear()
    assert file.read_text("utf-8") == ""


def test_a_page_is_sent_only_the_pictures_that_changed(notebook):
    session = Session(notebook, ps.Segmenter(), Hand(notebook, ps.Segmenter(), None))
    for digit in DIGITS[:3]:
        teach(notebook, digit, digit.label)
    assert [*session.news()["pictures"]] == ["0", "1", "2"]
    teach(notebook, DIGITS[11], "1")
    assert [*session.news()["pictures"]] == ["1"] and not session.news()


def test_the_printed_address_names_the_machine_when_it_listens_everywhere(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "raspberrypi")
    assert Access("0.0.0.0").url(80).startswith("http://raspberrypi.local:80/?token=")
    assert Access("::1").url(80).startswith("http://[::1]:80/?token=")


def test_pad_names_what_stops_it(tmp_path, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.chdir(tmp_path)
    ps.StreamARTMAP().fit([[1]], ["a"]).save("rows.art")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, status, message in [
            ("--port 0 --model rows.art", 1, "not a model of handwriting"),
            ("--port 0 capture", 2, "Pass --pad"),
            ("--port 0 capture --pad summa", 1, "Cannot read capture"),
            (f"--port {taken.getsockname()[1]}", 1, "Check --host and --port"),
        ]:
            result = CliRunner().invoke(commands, f"pad {arguments}")
            assert (result.exit_code, message in result.stderr) == (status, True)
