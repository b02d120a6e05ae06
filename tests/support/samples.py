"""Synthetic data, and the learners that most tests are run on."""

import numpy as np

import pyart_stream as ps

STREAMING = [ps.StreamARTMAP, ps.FuzzyARTMAP, ps.ProbART, ps.CBE]
STREAMING_BOXES = [ps.StreamARTMAP, ps.FuzzyARTMAP, ps.ProbART]
CLASSIFIERS = [*STREAMING, ps.MicroARTMAP, ps.BoostedARTMAP]


def blobs(rows=200, features=4, classes=3, spread=0.1, seed=0):
    """Gaussian classes whose centres depend only on their number, so seeds can be mixed."""
    centres = np.random.default_rng(99).random((classes, features)) + np.arange(classes)[:, None]
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return centres[y] + rng.normal(0, spread, (rows, features)), y


def scattered_blobs(rows, classes=4, features=6, spread=0.4, seed=0):
    """Gaussian classes at random centres, which depend only on the shape."""
    centres = np.random.default_rng(99).normal(0, 1, (classes, features))
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return centres[y] + rng.normal(0, spread, (rows, features)), y


def circle(rows=1000, seed=0):
    X = np.random.default_rng(seed).random((rows, 2))
    return X, (np.hypot(*(X - 0.5).T) < 0.3989).astype(int)
