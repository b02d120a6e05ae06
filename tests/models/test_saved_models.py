"""Every later version must open the files in saved_models, which its make.py wrote."""

import json
import pickle
import pkgutil
import shutil

import pytest

import pyart_stream as ps
from pyart_stream._core.offline import labels_in_use
from pyart_stream.bridge import image
from pyart_stream.cli.algorithms import ALGORITHMS
from pyart_stream.models.ensemble import members_of
from tests.models.test_fuzz_load import sealed, sections_of
from tests.saved_models.make import FOLDER, answers_of, contents_of, kinds

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
NAMES = [path.stem for path in sorted(FOLDER.glob("*.art"))]  # of format 1
FROZEN = ("micro", "boosted", "rules")
LATER = [f"{path.parent.name}/{path.stem}" for path in sorted(FOLDER.glob("format-*/*.json"))]


def opened(name):
    return ps.load(FOLDER / f"{name}.art"), json.loads((FOLDER / f"{name}.json").read_text())


def test_every_algorithm_has_a_file():
    assert {opened(name)[0].algorithm for name in NAMES} == {*ALGORITHMS, "rules", "regressor"}
    assert {f"format-2/{name}" for name, _, _ in kinds()} == set(LATER)
    assert {f"format-2/{name}" for name in NAMES} <= set(LATER)


@pytest.mark.parametrize("name", NAMES + LATER)
def test_a_saved_model_opens_whole_and_answers_as_it_did(name):
    model, expected = opened(name)
    for copy in model, ps.from_bytes(model.to_bytes()):
        assert contents_of(copy) == expected["contents"]
        answered = answers_of(copy, expected["X"])
        if model.algorithm == "stream" and name in NAMES:  # another learner answers for it now
            assert min(answered.pop("confidence")) > 0.5
        assert answered.items() <= expected.items()
    saved = (FOLDER / f"{name}.art").read_bytes()
    assert model.to_bytes() == (saved if name in LATER else ps.from_bytes(saved).to_bytes())


def test_saving_over_a_file_of_format_1_upgrades_it(tmp_path):
    path = shutil.copy(FOLDER / "stream-16.art", tmp_path / "m.art")
    ps.load(path).save(path)
    assert path.read_bytes()[8] == 2
    assert path.read_bytes() == opened("stream-16")[0].to_bytes()


def test_words_that_came_late_or_found_no_room_still_tell_the_class():
    for name, column in ("late-text", "sky"), ("categorical", "town"), ("categorical", "gear"):
        model, expected = opened(name)
        assert not model.columns_.late
        assert model.predict([{column: x[column]} for x in expected["X"]]).tolist() == expected["y"]


@pytest.mark.parametrize("name", [x for x in NAMES + LATER if not any(y in x for y in FROZEN)])
def test_a_saved_model_goes_on_learning(name):
    model, expected = opened(name)
    X, y = expected["X"], expected["y"]
    corrected = [-3 if label == y[0] else label for label in y]
    for _ in range(20):
        model.partial_fit(X, corrected)
    assert model.n_samples_seen_ >= expected["contents"]["samples"] + 20 * len(X)
    assert model.predict(X).tolist() == (corrected if model.supervised else expected["answers"])


class AsVersion01:
    """Pickles as an instance of this class with these attributes."""

    def __init__(self, path, **attributes):
        self.kind, self.attributes = pkgutil.resolve_name(f"pyart_stream.{path}"), attributes

    def __reduce__(self):
        return object.__new__, (self.kind,), self.attributes


def pickled_model(path, data):
    head = json.loads(dict(sections_of(data))[b"PARM"])
    saved = data if b"MODL" in data else None
    return AsVersion01(path, **head["params"], _notes=head["notes"], _saved=saved)


@pytest.mark.parametrize(
    ("name", "path"),
    [("stream-8", "models.stream:StreamARTMAP"), ("rules", "models.compaction:RuleSet")],
)
def test_a_pickle_of_version_01_opens(name, path):
    old = pickled_model(path, (FOLDER / f"{name}.art").read_bytes())
    assert pickle.loads(pickle.dumps(old)).to_bytes() == opened(name)[0].to_bytes()


def test_a_pickle_of_the_stroke_networks_opens():
    data, networks = (FOLDER / "strokes.art").read_bytes(), []
    for section in list(sections_of(data))[2:]:
        networks += [[]] * (section[0] == b"PARM")
        networks[-1] = [*networks[-1], section]
    models = [pickled_model("models.stream:StreamARTMAP", sealed(data[:12], x)) for x in networks]
    widths = ps.Strokes()._network_widths
    learner = AsVersion01("recognize.networks:Networks", models=models, widths=widths)
    old = AsVersion01(
        "recognize:Recognizer", front_end=ps.Strokes(), model=None, rate=None, _learner=learner
    )
    assert pickle.loads(pickle.dumps(old)).to_bytes() == opened("strokes")[0].to_bytes()


@pytest.mark.parametrize("name", ["stream-16", "fuzzy-16"])
def test_a_model_keeps_its_categories_though_its_budget_would_now_hold_fewer(name):
    data = (FOLDER / f"{name}.art").read_bytes()
    sections = dict(sections_of(data))
    sections[b"PARM"] = sections[b"PARM"].replace(b'"memory":null', b'"memory":600')
    model, expected = ps.from_bytes(sealed(data[:12], sections.items())), opened(name)[1]
    for copy in model, ps.from_bytes(model.to_bytes()):
        assert (copy.memory, contents_of(copy)) == (600, expected["contents"])


@pytest.mark.parametrize("with_notes", [True, False])
def test_the_file_of_a_board_with_the_earlier_firmware_opens(with_notes):
    data, (model, expected) = (FOLDER / "stream-8.art").read_bytes(), opened("stream-8")
    sections = dict(sections_of(data))
    parts = [(b"MODL", sections.pop(b"MODL"))]
    notes = image.pack_notes({name.decode(): text for name, text in sections.items()})
    notes, engine = image.split(sealed(data[:12], parts + [(b"NOTE", notes)] * with_notes))
    pulled = image.model_from(notes, engine, labels_in_use(engine))
    answers = (each.answer(expected["X"], learn=False).labels.codes for each in (pulled, model))
    assert next(answers).tolist() == next(answers).tolist()


def test_an_old_model_of_windows_judges_them_as_a_new_one_does():
    old = opened("window")[0]
    assert old._state.network.is_built_from(old.model_._settings(old._state.columns))


def test_a_budget_too_small_for_an_untaught_network_does_not_stop_a_file_from_opening():
    """Version 0.1 made a network only for the numbers of strokes that it was taught."""
    model = ps.load(FOLDER / "strokes.art")
    for state in {model._state, *members_of(model._state)}:
        state.params = {**state.params, "memory": 1500}
    opened_again = ps.from_bytes(model.to_bytes())
    assert opened_again.classes_.tolist() == model.classes_.tolist()
    assert opened_again.to_bytes() == model.to_bytes()
