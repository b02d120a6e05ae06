"""A short seeded run of libFuzzer on the model loader. FUZZ_SECONDS makes it a long one."""

import pytest

import pyart_stream as ps
from tests.support.samples import CLASSIFIERS, blobs


def seed_models():
    for learner in [*CLASSIFIERS, ps.FuzzyART]:
        for bits in () if learner is ps.CBE else (8, 16):
            yield learner(bits=bits, max_categories=9, max_values=3)
    yield ps.FuzzyARTMAP(distributed=2, max_classes=5, max_categories=9, max_values=3)
    for bins in "nested", "range", "trimmed", "overlap":
        yield ps.CBE(bins, max_classes=5, max_values=3)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_whatever_the_loader_accepts_is_safe_to_use(fuzz):
    X, y = blobs(14, features=2, spread=0.8)
    rows = [[*x, "ab"[k % 2]] for x, k in zip(X, y, strict=True)]
    files = [model.fit(rows, y).to_bytes() for model in seed_models()]
    files.append(ps.StreamARTMAP().fit(rows, y).compact(4, rows, y).to_bytes())
    seeds = [data[data.index(b"MODL") + 8 : -12] for data in files]
    assert {seed[0] for seed in seeds} == {1, 2, 4, 8, 16, 32, 64}  # every learner of the core
    fuzz("fuzz_model", seeds)
