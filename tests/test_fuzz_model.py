"""A short seeded run of libFuzzer on the model loader. FUZZ_SECONDS makes it a long one."""

import os
import subprocess
from pathlib import Path

import pytest
from samples import CLASSIFIERS, blobs

import pyart_stream as ps

ROOT = Path(__file__).parents[1]
SANITIZED = ["-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


def seed_models():
    for learner in [*CLASSIFIERS, ps.FuzzyART]:
        for bits in () if learner is ps.CBE else (8, 16):
            yield learner(bits=bits, max_categories=9, max_values=3)
    yield ps.FuzzyARTMAP(distributed=2, max_classes=5, max_categories=9, max_values=3)
    for bins in "nested", "range", "overlap":
        yield ps.CBE(bins, max_classes=5, max_values=3)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_whatever_the_loader_accepts_is_safe_to_use(programs, tmp_path):
    programs("clang")
    (corpus := tmp_path / "corpus").mkdir()
    X, y = blobs(14, features=2, spread=0.8)
    for index, model in enumerate(seed_models()):
        data = model.fit([[*x, "ab"[k % 2]] for x, k in zip(X, y, strict=True)], y).to_bytes()
        (corpus / str(index)).write_bytes(data[data.index(b"MODL") + 8 : -12])
    sources = [ROOT / "tests/c/fuzz_model.c", *(ROOT / "csrc").rglob("*.c")]
    program = tmp_path / "fuzz"
    subprocess.run(["clang", *SANITIZED, f"-I{ROOT / 'csrc'}", *sources, "-o", program], check=True)
    seconds = os.environ.get("FUZZ_SECONDS")
    budget = f"-max_total_time={seconds}" if seconds else "-runs=20000"
    done = subprocess.run(
        [program, "-seed=1", budget, corpus], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-4000:]
