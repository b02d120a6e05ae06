"""Every later version must open the files in saved_models, which its make.py wrote."""

import json

import pytest

import pyart_stream as ps
from pyart_stream.cli.algorithms import ALGORITHMS
from tests.saved_models.make import FOLDER, answers_of, contents_of, kinds

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
NAMES = [name for name, _, _ in kinds()]
FROZEN = ("micro", "boosted", "rules")


def opened(name):
    return ps.load(FOLDER / f"{name}.art"), json.loads((FOLDER / f"{name}.json").read_text())


def test_every_algorithm_has_a_file():
    assert {opened(name)[0].algorithm for name in NAMES} == {*ALGORITHMS, "rules", "regressor"}
    assert {path.stem for path in FOLDER.glob("*.art")} == set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_model_opens_whole_and_answers_as_it_did(name):
    model, expected = opened(name)
    for copy in model, ps.from_bytes(model.to_bytes()):
        assert contents_of(copy) == expected["contents"]
        assert answers_of(copy, expected["X"]).items() <= expected.items()
    assert model.to_bytes() == (FOLDER / f"{name}.art").read_bytes()  # while the format is 1


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith(FROZEN)])
def test_a_saved_model_goes_on_learning(name):
    model, expected = opened(name)
    X, y = expected["X"], expected["y"]
    corrected = [-3 if label == y[0] else label for label in y]
    for _ in range(20):
        model.partial_fit(X, corrected)
    assert model.n_samples_seen_ >= expected["contents"]["samples"] + 20 * len(X)
    assert model.predict(X).tolist() == (corrected if model.supervised else expected["answers"])
