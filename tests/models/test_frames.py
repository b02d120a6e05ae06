"""Frames of either library, and tables that pass between Python and the commands."""

import datetime

import numpy as np
import pandas as pd
import pytest

import pyart_stream as ps

LABELS = list("wxyz") * 10
DAYS = [datetime.datetime(2026, 3, 1) + datetime.timedelta(hours=n) for n in range(40)]
FEATURES = {
    "colour": ["red", "green", None, "blue"] * 10,
    "Petal Width": [1.5, 0.2, 7.0, None] * 10,
    "count": [1, None, 3, 4] * 10,
    "open": [True, False, True, True] * 10,
}
STAMPS = {"user_id": list(range(40)), "seen": DAYS, "when": [f"{day:%d/%m/%Y}" for day in DAYS]}


def polars_frame(columns):
    return pytest.importorskip("polars").DataFrame(columns)


def dicts(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


FRAMES = [pd.DataFrame, pytest.param(polars_frame, marks=pytest.mark.slow)]
frames = pytest.mark.parametrize("frame", FRAMES)


@pytest.mark.slow
def test_pandas_and_polars_give_the_same_model():
    pl = pytest.importorskip("polars")
    by_pandas = pd.DataFrame(FEATURES | {"gear": pd.Categorical(["1", "2"] * 20)})
    by_polars = pl.DataFrame(FEATURES | {"gear": pl.Series(["1", "2"] * 20, dtype=pl.Categorical)})
    first = ps.StreamARTMAP().fit(by_pandas, pd.Series(LABELS))
    second = ps.StreamARTMAP().fit(by_polars, pl.Series(LABELS))
    assert first.to_bytes() == second.to_bytes()


@frames
def test_columns_are_found_by_name_and_the_others_left_out(frame):
    model = ps.StreamARTMAP().fit(frame(FEATURES), LABELS)
    renamed = {name.upper().replace(" ", "_"): FEATURES[name] for name in reversed(FEATURES)}
    assert model.predict(frame(renamed | {"label": LABELS})).tolist() == LABELS
    with pytest.raises(ValueError, match="no column 'Petal Width'"):
        model.predict(frame({"colour": ["red"], "count": [1], "open": [True], "petal": [1]}))


@pytest.mark.parametrize("table", [*FRAMES, dicts])
def test_dates_and_ids_are_left_out(table):
    with pytest.warns(UserWarning, match="'user_id', 'seen', 'when': dates"):
        model = ps.StreamARTMAP().fit(table(STAMPS | FEATURES), LABELS)
    assert model.to_bytes() == ps.StreamARTMAP().fit(table(FEATURES), LABELS).to_bytes()
    assert model.predict(table(FEATURES | STAMPS)).tolist() == LABELS
    for row in dicts(STAMPS | FEATURES)[:8]:
        assert model.predict_one(row) == model.predict_one({name: row[name] for name in FEATURES})


def test_an_id_is_kept_if_it_is_declared_or_alone():
    rows = [{"sensor_id": 7, "x": 1}]
    assert ps.StreamARTMAP(categorical=["Sensor ID"]).fit(rows, ["a"]).n_features_in_ == 2
    assert ps.StreamARTMAP().fit([{"time": 1}], ["a"]).feature_names_in_.tolist() == ["time"]


@frames
def test_a_window_takes_its_channels_by_name(frame):
    wave, still = np.sin(np.arange(32.0)), np.zeros(32)
    samples = [frame({"x": wave, "y": still}), frame({"x": still, "y": wave})]
    model = ps.Recognizer(ps.Window(32)).fit(samples, ["along", "across"])
    assert model.predict_one(frame({"Y": still, "X": wave})) == "along"
