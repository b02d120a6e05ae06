"""What each mechanism of the default learner is worth: it is cut from a copy, which is rebuilt."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import pyart_stream as ps
from benchmarks.models import teaching
from benchmarks.report import print_table
from tests.support import accuracy_trials as trials
from tests.support import data, teaching_trials

ROOT = Path(__file__).parents[2]
COPIED = ["csrc", "firmware_bridge", "pyart_stream", "benchmarks", "tests"]
# Each is the text that turns a mechanism on, and what takes its place.
CUTS = {
    "nothing": ("#define ART_TUNING_H", "#define ART_TUNING_H"),
    "the profiles' evidence": ("if (label != ART_NONE) logs[i] +=", "if (0) logs[i] +="),
    "learned relevance": ("if (matters(gain)) learn_relevance", "if (0) learn_relevance"),
    "learned sharpness": ("&stream->sharpness, by_distance,", "&stream->sharpness, 0,"),
    "doubt": ("#define ART_DOUBT ", "#define ART_DOUBT 0 * "),
    "credit": ("if (!stored) *credit =", "if (0) *credit ="),
    "rehearsal": ("if (!small && is_worth_rehearsing", "if (0 && is_worth_rehearsing"),
    "keeping the first samples": (": !full && model->count /", ": 0 && model->count /"),
    "noticing a class taught alone": ("stream->run == ART_RUN && label", "0 && label"),
    "noticing repeats": ("taught->repeat = voters->distance[own] <=", "taught->repeat = 0 &&"),
    "pushing in a full model": ("if (cramped && !art_is_small(", "if (0 && !art_is_small("),
    "log scales": ("if (at_stake > ART_WORTH_MOVING && tailed)", "if (0 && tailed)"),
}


def marks() -> dict[str, float]:
    letter, budget = data.letter(), {"memory": 40_000, "bits": 8}
    fraud, random = data.business_table("fraud"), np.random.default_rng(0)
    chances = trials.trained(fraud).predict_proba(fraud.X_test)[:, 1]
    tails = teaching_trials.long_tails(random, 2000)
    digits = teaching_trials.drawn("pendigits", random)
    iris = teaching_trials.sensor_at_rest(teaching_trials.drawn("iris", random), random)
    junk = np.r_[random.uniform(-1e9, 1e9, (200, 16)), digits.X[200:]]
    fuzzy = ps.FuzzyARTMAP().fit(junk, digits.y)
    return {
        "KEEL": teaching.on_keel(trials.shuffled),
        "KEEL by class": teaching.on_keel(trials.sorted_by_class),
        "letter": teaching.in_order(letter, trials.shuffled, 2),
        "in 40,000 B": teaching.in_order(letter, trials.shuffled, 2, **budget),
        "that by class": teaching.in_order(letter, trials.sorted_by_class, 2, **budget),
        "FuzzyARTMAP after junk": 100 * fuzzy.score(digits.X_test, digits.y_test),
        "confidence after a rest": 100 * trials.trained(iris).answer(iris.X_test).confidence.mean(),
        "fraud AUC": 100 * roc_auc_score(fraud.y_test, chances),
        "elec2": teaching.elec2_without_its_date(),
        "long tails": 100 * trials.accuracy(tails, bits=8),
    }


def source_with(text: str, root: Path = ROOT) -> Path:
    (path,) = (path for path in root.glob("csrc/**/*.[ch]") if text in path.read_text())
    return path


def marks_without(cut: tuple[str, str], copy: Path) -> dict[str, float]:
    def run(*arguments: str) -> bytes:
        where = {**os.environ, "PYTHONPATH": str(copy), "PYART_DATA": str(data.FOLDER)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=copy, env=where, check=True, capture_output=True).stdout

    path = source_with(cut[0], copy)
    whole = path.read_text()
    path.write_text(whole.replace(*cut))
    run("setup.py", "build_ext", "--inplace", "--force")
    path.write_text(whole)
    return json.loads(run("-m", "benchmarks.models.ablation", "--marks"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in COPIED:
            shutil.copytree(ROOT / name, copy / name)
        for path in filter(Path.is_file, ROOT.iterdir()):
            shutil.copy(path, copy)
        found = {name: marks_without(cut, copy) for name, cut in CUTS.items()}
    whole = found.pop("nothing")
    rows = [["nothing", *(f"{mark:.1f}" for mark in whole.values())]]
    for name, marks_left in found.items():
        rows.append([name, *(f"{round(marks_left[k] - whole[k], 1) + 0:+.1f}" for k in whole)])
    print_table(["removed", *whole], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if "--marks" in sys.argv:
        print(json.dumps(marks()))
    else:
        main()
