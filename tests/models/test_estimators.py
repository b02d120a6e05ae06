"""The models among other libraries: scikit-learn, pandas, river, pickle and threads."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import CLASSIFIERS, STREAMING, blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("learner", [*CLASSIFIERS, ps.FuzzyART, ps.FuzzyARTMAPRegressor])
def test_scikit_learns_estimator_checks_pass(learner):
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    results = checks.check_estimator(learner(), on_fail=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_a_pipeline_is_tuned_by_a_grid_search():
    pytest.importorskip("sklearn")
    from sklearn import model_selection, pipeline, preprocessing

    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), ps.ProbART())
    search = model_selection.GridSearchCV(steps, {"probart__vigilance": [0.0, 0.9]}).fit(*blobs())
    assert search.best_params_ == {"probart__vigilance": 0.9}
    assert search.best_score_ > 0.98


@pytest.mark.slow
def test_rivers_progressive_validation_matches_our_own():
    pytest.importorskip("river")
    from river import datasets, evaluate, metrics

    from pyart_stream.river import RiverClassifier

    model = RiverClassifier()
    score = evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get()
    rows, labels = zip(*datasets.Phishing(), strict=True)
    answers = ps.StreamARTMAP().test_then_train([dict(sorted(r.items())) for r in rows], labels)
    assert score == pytest.approx(np.mean(answers[1:] == labels[1:]))
    assert score > 0.85
    assert model.clone().model.n_categories_ == 0 < model.model.n_categories_


def test_neither_scikit_learn_nor_river_nor_pandas_is_imported_unasked():
    program = (
        "import sys, pyart_stream as ps; ps.CBE().fit([[1, 'a']], [1]).predict([[2, 'b']]);"
        "print(sorted({'sklearn', 'river', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_frame_may_have_text_categories_gaps_and_another_column_order(learner):
    pd = pytest.importorskip("pandas")
    colour = ["red", "green", None, "blue"] * 10
    frame = pd.DataFrame(
        {
            "colour": colour,
            "code": pd.Categorical([404, 200, 500, 200] * 10),
            "mass": pd.array([1, None, 3, 4] * 10, "Int64"),
            "typed": ["1.5", "?", "2", "3"] * 10,
        }
    )
    y = pd.Series(list("wxyz") * 10)
    model = learner().fit(frame, y)
    assert set(model.columns_.vocabularies) == {0, 1}
    assert model.feature_names_in_.tolist() == list(frame)
    shuffled = frame[["typed", "mass", "code", "colour"]].rename(columns=str.upper)
    assert model.predict(shuffled).tolist() == y.tolist()
    assert (
        model.predict_one(frame.iloc[3]) == model.predict_one({"colour": "blue", "mass": 4}) == "z"
    )
    with pytest.raises(ValueError, match="no column 'mass'"):
        model.predict(frame.drop(columns="mass"))
    with pytest.raises(ValueError, match="'colur'"):
        model.predict_one({"colur": "red"})


@pytest.mark.parametrize("learner", STREAMING)
def test_declared_codes_have_no_order_and_may_come_as_text(learner):
    codes, y = [[1], [2], [1000]] * 5, ["a", "b", "c"] * 5
    model = learner(categorical=[0]).fit(codes, y)
    assert model.predict([[1], ["2"], [1000.0]]).tolist() == ["a", "b", "c"]
    if learner is ps.StreamARTMAP:  # to which an unknown code is as far from each known one
        assert model.classify_one([999]).confidence < 0.5
    else:
        assert model.predict_one([999]) is None


def test_every_kind_of_array_gives_the_same_model():
    X, y = blobs()
    X = (X * 20).round()
    forms = [
        X.astype(np.float32),
        X.astype(">i2"),
        np.asfortranarray(X),
        X.astype(object),
        X.tolist(),
    ]
    forms += [X.astype(str), np.repeat(X, 2, axis=1)[:, ::2]]
    assert {ps.StreamARTMAP().fit(form, y).to_bytes() for form in forms} == {
        ps.StreamARTMAP().fit(X, y).to_bytes()
    }


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_pickles_and_copies_are_whole_and_independent(learner):
    X, y = blobs()
    model = learner().fit(X, y)
    model.notes["site"] = "roof"
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), copy.copy(model)):
        assert twin.to_bytes() == model.to_bytes()
        twin.forget(0)
        assert model.score(X, y) > 0.95


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP, ps.BoostedARTMAP])
def test_ctrl_c_interrupts_a_long_fit_and_the_old_model_stays(learner):
    model = learner().fit(*blobs())
    before = model.to_bytes()
    rng = np.random.default_rng(0)
    X, y = rng.random((300_000, 32)), rng.integers(9, size=300_000)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            model.fit(X, y)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    "model",
    [
        ps.StreamARTMAP(bits=12),
        ps.StreamARTMAP(ranges=(1, 0)),
        ps.StreamARTMAP(ranges=([0, 0, 0], 1)),
        ps.StreamARTMAP(categorical=["absent"]),
        ps.FuzzyARTMAP(vigilance=float("nan")),
        ps.FuzzyARTMAP(match_tracking="MT~"),
        ps.FuzzyARTMAP(epochs="many"),
        ps.MicroARTMAP(step=0),
        ps.CBE(bins="wide"),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(model):
    with pytest.raises(ValueError, match=repr(model).split("(")[1].split("=")[0]):
        model.fit([[0, 1], [1, 0]], [0, 1])


def test_a_categorical_column_that_is_no_name_or_index_is_refused():
    with pytest.raises(ValueError, match="categorical lists"):
        ps.StreamARTMAP(categorical=1.5).fit([[1, 2]], ["a"])


def test_a_masked_value_is_missing():
    X, y = blobs(60)
    X[::7, 0] = np.nan
    masked = np.ma.masked_equal(np.nan_to_num(X, nan=-9999), -9999)
    by_row = ps.StreamARTMAP()
    for x, label in zip(masked, y, strict=True):
        by_row.learn_one(x, label)
    expected = ps.StreamARTMAP().fit(X, y).to_bytes()
    assert ps.StreamARTMAP().fit(masked, y).to_bytes() == by_row.to_bytes() == expected


def test_the_bins_that_pandas_cuts_are_categories():
    pd = pytest.importorskip("pandas")
    frame, y = pd.DataFrame({"age": pd.cut([5, 40, 9, 70], [0, 18, 99])}), ["child", "adult"] * 2
    model = ps.FuzzyARTMAP().fit(frame, y)
    assert model.predict(frame).tolist() == y
    assert model.rules()[0].sentence == "IF age = '(0, 18]' THEN child"
    assert model.predict_one(frame.iloc[1]) == "adult"


def test_our_not_fitted_error_is_still_caught_once_scikit_learn_is_loaded():
    theirs = pytest.importorskip("sklearn.exceptions").NotFittedError
    with pytest.raises(ps.NotFittedError) as caught:
        ps.StreamARTMAP().predict([[1]])
    assert isinstance(caught.value, theirs)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), theirs)


@pytest.mark.parametrize(
    ("taught", "asked"), [(["TRUE", "false"], [True, False]), ([True, False], ["True", "False"])]
)
def test_true_and_false_mean_the_same_as_text_and_as_booleans(taught, asked):
    model = ps.StreamARTMAP().fit([[value] for value in taught], ["on", "off"])
    assert model.predict([[value] for value in asked]).tolist() == ["on", "off"]


def test_scoring_numbers_against_a_model_of_text_labels_is_an_error_and_not_zero():
    X, y = blobs()
    with pytest.raises(ValueError, match="text and numbers"):
        ps.StreamARTMAP().fit(X, y.astype(str)).score(X, y)
