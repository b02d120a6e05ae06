"""What `evaluate` reports agrees with scikit-learn's metrics, and says when accuracy misleads."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn import metrics

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.streams import OptionError


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, y, apart=1.5, seed=0):
    """Writes synthetic rows of these labels, and returns them."""
    X = np.random.default_rng(seed).normal(size=(len(y), 2)).round(3)
    X += apart * np.unique(y, return_inverse=True)[1][:, None]
    lines = (f"{a!r},{b!r},{label}\n" for (a, b), label in zip(X.tolist(), y, strict=True))
    Path(name).write_text("a,b,label\n" + "".join(lines))
    return X, np.array(y)


def rare(count, seed):
    return np.where(np.random.default_rng(seed).random(count) < 0.1, "yes", "no")


def cli(line, status=0):
    result = CliRunner().invoke(commands, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("algorithm", ["stream", "cbe", "micro"])
@pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")
def test_a_saved_models_figures_are_scikit_learns(algorithm):
    table("train.csv", rare(300, 0))
    X, y = table("test.csv", rare(500, 1), seed=1)
    cli(f"train train.csv --model m.art --algorithm {algorithm}")
    saved, model = Path("m.art").read_bytes(), ps.load("m.art")
    figures = json.loads(cli("evaluate --model m.art --test test.csv --json").stdout)
    assert figures["test_accuracy"] == model.score(X, y) and figures["rows"] == 0
    assert (figures["majority_label"], figures["majority_accuracy"]) == ("no", np.mean(y == "no"))
    auc = metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])
    assert figures["auc"] == pytest.approx(auc, abs=1e-3)
    precision, recall, _, rows = metrics.precision_recall_fscore_support(y, model.predict(X))
    expected = zip(["no", "yes"], rows, recall, precision, strict=True)
    assert [tuple(each.values()) for each in figures["by_class"]] == list(expected)
    in_python = ps.evaluate(model, test="test.csv")
    assert in_python | {"test_rows_per_second": 0} == figures | {"test_rows_per_second": 0}
    assert Path("m.art").read_bytes() == model.to_bytes() == saved


def test_doubtful_answers_count_as_run_prints_them():
    table("train.csv", rare(300, 0))
    _, y = table("test.csv", rare(300, 1), seed=1)
    cli("train train.csv --model m.art")
    printed = cli("run test.csv --model m.art --frozen --min-confidence 0.85").stdout
    answers = np.array([line.split(",")[0] for line in printed.splitlines()])
    line = "evaluate --model m.art --test test.csv --min-confidence 0.85"
    figures = json.loads(cli(f"{line} --json").stdout)
    assert 0.2 < figures["answered"] == np.mean(answers != "?") < 1
    assert figures["answered_accuracy"] == np.mean((answers == y)[answers != "?"])
    assert figures["test_accuracy"] == np.mean(answers == y)
    assert "Right when answered" in cli(line).stdout


def test_it_says_when_the_commonest_label_would_do_as_well():
    table("noise.csv", rare(600, 0), apart=0)
    result = cli("evaluate noise.csv")
    assert "Always answering 'no' would score" in result.stderr and "runs" not in result.stderr
    assert all(word in result.stdout for word in ("Always answering 'no'", "AUC", "recall"))
    table("clear.csv", rare(600, 0), apart=9)
    assert "Always answering" not in cli("evaluate clear.csv").stderr


@pytest.mark.parametrize(("labels", "in_runs"), [(np.repeat, True), (np.tile, False)])
def test_it_says_when_test_then_train_only_measures_runs(labels, in_runs):
    table("rows.csv", labels(["a", "b", "c"], 50), apart=9)
    said = []
    figures = ps.evaluate(ps.StreamARTMAP(), ["rows.csv"], report=said.append)
    assert figures["labels_come_in_runs"] == any("come in runs" in line for line in said) == in_runs
    assert figures["auc"] is None
    assert figures["change_accuracy"] == (0 if in_runs else figures["prequential_accuracy"])


def test_it_needs_something_to_measure():
    X, y = table("rows.csv", rare(60, 0), apart=9)
    Path("bare.csv").write_text("a,b\n1,2\n")
    ps.StreamARTMAP().fit(X, y).compact(2).save("rules.art")
    cli("train rows.csv --model m.art")
    assert "a trained --model" in cli("evaluate --test rows.csv", status=2).stderr
    assert "a trained --model" in cli("evaluate --model m.art", status=2).stderr
    assert "no test row has a label" in cli("evaluate --model m.art --test bare.csv", 1).stderr
    assert "Pass only --test" in cli("evaluate rows.csv --model rules.art", status=2).stderr
    with pytest.raises(OptionError, match="not both"):
        ps.evaluate(ps.StreamARTMAP(), "rows.csv", test="rows.csv", holdout=0.5)
