"""ps.run does what the command does."""

import json
from pathlib import Path

import pytest

import pyart_stream as ps
from pyart_stream.streams import InputError, OptionError, Source
from tests.cli.test_commands import TABLE, cli, in_a_scratch_folder, synthetic  # noqa: F401
from tests.cli.test_ink_commands import LESSONS
from tests.cli.test_sensors import text
from tests.recognize.test_sensors import hum

ROWS = "".join(synthetic(100)) + "1,p,oops,c1\n" + "".join(synthetic(20))
HUMS = text(hum(1, 200), ["a"] * 200) + text(hum(3, 200), ["b"] * 200)


@pytest.mark.parametrize(
    ("new", "data", "flags", "keywords"),
    [
        (
            ps.StreamARTMAP,
            ROWS,
            "--label last --min-confidence 0.6",
            {"label": "last", "min_confidence": 0.6},
        ),
        (
            ps.StreamARTMAP,
            ROWS,
            "--label 4 --ignore 2 --settle 2",
            {"label": 4, "ignore": [2], "settle": 2},
        ),
        (ps.StreamARTMAP, "1,2\n3,4\n", "--as idle", {"as_label": "idle"}),
        (
            lambda: ps.Recognizer(ps.Window(32)),
            HUMS,
            "--window 32 --label last --rate 50 --changes",
            {"label": "last", "rate": 50, "changes": True},
        ),
        (lambda: ps.Recognizer(ps.Ink()), LESSONS * 2, "", {}),
    ],
    ids=["rows", "changes", "one label", "windows", "ink"],
)
def test_it_gives_the_commands_answers_model_and_recording(new, data, flags, keywords):
    printed = cli(f"run in.csv --json --model a.art --record a.rec {flags}", data).stdout
    expected = [(x["label"], x["confidence"]) for x in map(json.loads, printed.splitlines())]
    decisions = ps.run(new(), "in.csv", save="b.art", record="b.rec", **keywords)
    assert [(x.label, pytest.approx(x.confidence, abs=0.0006)) for x in decisions] == expected
    for kind in "art", "rec":
        assert Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes()


def test_a_frozen_run_gives_the_models_own_decisions_and_learns_nothing():
    Path("in.csv").write_text(TABLE)
    list(ps.run(model := ps.StreamARTMAP(), Path("in.csv")))
    before = model.to_bytes()
    decisions = list(ps.run(model, "in.csv", frozen=True))
    assert decisions == [model.classify_one([x, x]) for x in (1, 9) * 3]
    assert model.to_bytes() == before


def test_leaving_the_loop_early_saves_and_unlocks():
    for _ in ps.run(ps.StreamARTMAP(), Source([TABLE.encode()]), save="m.art"):
        break
    assert ps.load("m.art").n_samples_seen_ > 0
    assert list(Path().iterdir()) == [Path("m.art")]


def test_a_mistake_is_raised_by_the_call_or_by_the_first_row():
    Path("ink.jsonl").write_text(LESSONS)
    with pytest.raises(InputError, match="absent"):
        ps.run(ps.StreamARTMAP(), "absent.csv")
    with pytest.raises(OptionError, match="all its rows at once"):
        ps.run(ps.MicroARTMAP(), "ink.jsonl")
    with pytest.raises(TypeError, match="classifier"):
        ps.run("m.art", "ink.jsonl")
    with pytest.raises(InputError, match="holds ink"):
        next(ps.run(ps.StreamARTMAP(), "ink.jsonl"))


def test_the_command_prints_the_packages_version():
    assert cli("--version").stdout.split()[-1] == ps.__version__


def test_typed_labels_teach_the_callers_model_and_can_be_undone(monkeypatch):
    typed = iter([[], ["a"], ["b"], ["undo"]])
    monkeypatch.setattr("pyart_stream.streams.keywords.typed_lines", lambda: typed)
    model = ps.StreamARTMAP().fit([[0, 0]], ["first"])
    list(ps.run(model, Source([b"1,1\n", b"9,9\n", b"5,5\n"]), by_hand=True))
    assert model.classes_.tolist() == ["a", "first"]
