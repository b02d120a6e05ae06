"""Writes a small model of each kind, trained on synthetic data, with inputs and its answers.

    python tests/saved_models/make.py [NAME...]

The files beside this one have format 1, and those of a later format go into a folder named for it.
Later versions must open them all, so once a version is released, only add to them.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np

import pyart_stream as ps

FOLDER = Path(__file__).parent
LABELS = ["low", "naïve", 7]
TAUGHT, ASKED = 30, 6


def row(kind, random):
    return random.normal([kind, 1.7e9 + kind % 2, -5 - kind], 0.2).round(2).tolist()


def mixed_row(kind, random):
    """A gap, a word, a code, and more towns than the column has room for."""
    level = None if random.random() < 0.2 else round(kind + random.normal(0, 0.2), 2)
    town = f"town {3 * random.integers(2) + kind}"
    return {"level": level, "sky": ["sun", "rain", "fog"][kind], "gear": 10**kind, "town": town}


def signal(kind, random):
    time = np.linspace(0, 1, 16)[:, None]
    waves = np.sin(np.pi * (kind + 1) * time * [1, 2])
    return (100 * waves + random.normal(0, 5, waves.shape)).round().tolist()


def strokes(kind, random):
    shapes = [
        [[(0, 0), (0, 90), (60, 90)]],
        [[(0, 0), (40, 90), (80, 0)]],
        [[(0, 0), (80, 0)], [(40, 0), (40, 90)]],
    ]
    return [(line + random.normal(0, 3, (len(line), 2))).round().tolist() for line in shapes[kind]]


def kinds():
    """The name, the new model, and what draws a sample of a class."""
    small = {"max_categories": 12}
    for bits in 8, 16:
        for learner in ps.StreamARTMAP, ps.FuzzyARTMAP, ps.MicroARTMAP, ps.BoostedARTMAP:
            yield f"{learner.algorithm}-{bits}", learner(bits=bits, **small), row
        yield f"probart-{bits}", ps.ProbART(0.7, bits=bits, max_classes=4, **small), row
        yield f"cluster-{bits}", ps.FuzzyART(0.6, bits=bits, **small), row
        yield f"regressor-{bits}", ps.FuzzyARTMAPRegressor(bits=bits, **small), row
    yield "rules", ps.StreamARTMAP(**small), row
    yield "profiles", ps.StreamARTMAP(max_categories=1000), row
    yield "voting", ps.FuzzyARTMAP(voters=3, **small), row
    yield "distributed", ps.FuzzyARTMAP(distributed=1, max_classes=4, **small), row
    for bins in "nested", "range", "trimmed", "overlap":
        yield f"cbe-{bins}", ps.CBE(bins, max_classes=4), row
    yield "categorical", ps.StreamARTMAP(categorical=["gear"], max_values=4, **small), mixed_row
    yield "cbe-categorical", ps.CBE(categorical=["gear"], max_classes=4, max_values=8), mixed_row
    yield "late-text", ps.StreamARTMAP(**small), mixed_row
    for front_end, draw in [
        (ps.Ink(), strokes),
        (ps.Strokes(), strokes),
        (ps.Window(16, 8), signal),
        (ps.Gesture(), signal),
    ]:
        model = ps.StreamARTMAP(**front_end.model_settings, max_categories=6)
        yield front_end.kind, ps.Recognizer(front_end, model), draw


def answers_of(model, X):
    if isinstance(model, ps.FuzzyARTMAPRegressor):
        return {"answers": model.predict(X).tolist()}
    confidence = model.answer(X, learn=False).confidence
    return {"answers": model.predict(X).tolist(), "confidence": confidence.tolist()}


def contents_of(model):
    """What shows that all of a model is there."""
    classes = model.classes_.tolist() if hasattr(model, "classes_") else None
    counts = {"categories": model.n_categories_, "samples": model.n_samples_seen_}
    return {"algorithm": model.algorithm, "classes": classes, **counts, "notes": model.notes}


def make(name, model, draw):
    random = np.random.default_rng(0)
    classes = [index % len(LABELS) for index in range(TAUGHT + ASKED)]
    X = [draw(kind, random) for kind in classes]
    y = [[0.5, 2, 40][k] if name.startswith("regressor") else LABELS[k] for k in classes]
    if name == "late-text":
        model.learn_one({**X[0], "sky": None}, y[0])
        model.partial_fit(X[:TAUGHT], y[:TAUGHT])
    else:
        model.fit(X[:TAUGHT], y[:TAUGHT])
    model = model.compact(3) if name == "rules" else model
    model.notes["data"] = "synthetic"
    data = model.to_bytes()
    folder = FOLDER / f"format-{int.from_bytes(data[8:12], 'little')}"
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.art").write_bytes(data)
    asked = {"X": X[TAUGHT:], "y": y[TAUGHT:]}
    expected = {**asked, "contents": contents_of(model), **answers_of(model, asked["X"])}
    (folder / f"{name}.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    for kind in kinds():
        if kind[0] in sys.argv[1:] or not sys.argv[1:]:
            make(*kind)
