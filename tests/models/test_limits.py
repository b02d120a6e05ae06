"""The limits in docs/limits.md: just under works, and far over is refused with a reason."""

import numpy as np
import pytest

import pyart_stream as ps

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
X, Y = [[0.0], [1.0]], [0, 1]


@pytest.mark.parametrize(
    ("learner", "name", "most"),
    [
        (ps.StreamARTMAP, "max_categories", 65_535),
        (ps.StreamARTMAP, "max_values", 1024),
        (ps.CBE, "max_values", 1024),
        (ps.CBE, "max_classes", 65_535),
        (ps.FuzzyARTMAP, "voters", 100),
        (ps.FuzzyARTMAP, "epochs", 10_000),
        (ps.MicroARTMAP, "max_rounds", 10_000_000),
    ],
)
def test_a_parameter_works_at_its_limit_and_is_refused_past_it(learner, name, most):
    assert learner(**{name: most}).fit(X, Y).predict(X).tolist() == Y
    for value in most + 1, 10**30:
        with pytest.raises(ValueError, match=f"{name}.*{most:,}"):
            learner(**{name: value}).fit(X, Y)


@pytest.mark.parametrize("features", [16_385, 3_000_000])
def test_too_many_features_or_outputs_are_refused(features):
    with pytest.raises(ValueError, match=f"{features:,} features.*16,384"):
        ps.StreamARTMAP().fit(np.zeros((1, features)), [0])
    with pytest.raises(ValueError, match=f"{features:,} outputs.*16,384"):
        ps.FuzzyARTMAPRegressor().fit([[0]], np.zeros((1, features)))


def test_text_columns_count_max_values_times_except_in_the_default_learner():
    rows = [["a"] * 1024, ["b"] * 1024]
    assert ps.FuzzyARTMAP(max_categories=4).fit(rows, Y).predict(rows).tolist() == Y
    with pytest.raises(ValueError, match="16,400 features"):
        ps.FuzzyARTMAP().fit([["a"] * 1025], [0])
    rows = [["a"] * 2000, ["b"] * 2000]
    assert ps.StreamARTMAP(max_categories=4).fit(rows, Y).predict(rows).tolist() == Y


def test_too_many_classes_are_refused_and_nothing_is_learned():
    model = ps.StreamARTMAP().fit(X, Y)
    before = model.to_bytes()
    with pytest.raises(ValueError, match="65,536 classes"):
        model.partial_fit(np.zeros((65_536, 1)), np.arange(65_536))
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    "model", [ps.StreamARTMAP(max_categories=65_535), ps.CBE(max_classes=65_535)], ids=repr
)
def test_a_model_of_over_2_gib_is_refused(model):
    with pytest.raises(ValueError, match="2 GiB"):
        model.fit(np.zeros((1, 16_384)), [0])


def test_a_column_of_names_that_never_repeat_stops_growing_the_file():
    rows, labels = [[f"id {index}"] for index in range(60_000)], [0, 1] * 15_000
    model = ps.StreamARTMAP(max_categories=8).fit(rows[:30_000], labels)
    at_the_limit = len(model.to_bytes())
    assert len(model.partial_fit(rows[30_000:], labels).to_bytes()) < at_the_limit + 100


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP, ps.CBE])
def test_the_largest_doubles_are_values_and_a_larger_integer_is_refused(learner):
    ends = [[-np.finfo(float).max], [np.finfo(float).max]]
    model = learner().fit(ends, Y)
    assert model.predict(ends).tolist() == Y
    for call in model.predict_one, lambda x: model.partial_fit([x], [0]):
        with pytest.raises((ValueError, OverflowError), match="too large"):
            call([10**400])
