"""run, train and evaluate on ink."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pyart_stream as ps
from pyart_stream.streams.ink import json_line, read_ink
from tests.cli.test_commands import cli, in_a_scratch_folder, labels  # noqa: F401
from tests.streams.ink.test_ink_files import INKML, UNIPEN

SHAPES = {
    "L": [[(0, 0), (0, 9), (6, 9)]],
    "T": [[(0, 0), (8, 0)], [(4, 0), (4, 9)]],
    "?": [[(0, 2), (3, 0), (6, 2), (3, 5), (3, 7)], [(3, 9)]],
}
LESSONS = "".join(json_line(ps.Character(strokes, label)) for label, strokes in SHAPES.items())
# An L with y growing upward, as UNIPEN has it.
UNIPEN_L = '.SEGMENT CHARACTER 0 ? "L"\n.PEN_DOWN\n0 9\n0 0\n6 0\n'


def test_run_answers_each_character_and_learns_those_with_labels():
    unlabelled = json_line(ps.Character(SHAPES["T"]))
    result = cli("run in.csv --json", f'{LESSONS}{unlabelled}oops\n{{"strokes": []}}\n{LESSONS}')
    answers = [json.loads(line)["label"] for line in result.stdout.splitlines()]
    assert [answers[0], *answers[3:]] == [None, "T", None, None, "L", "T", "?"]
    assert "in.csv, line 5: it is not one whole JSON object" in result.stderr
    assert "9 characters: 6 learned, 2 not learned, 1 bad." in result.stderr


def test_train_gives_the_model_that_python_does():
    cli("train in.csv --model m.art", LESSONS)
    pen = ps.Recognizer(ps.Ink()).fit(list(read_ink("in.csv")), list(SHAPES))
    assert Path("m.art").read_bytes() == pen.to_bytes()


@pytest.mark.parametrize(
    "text",
    [f"# mine\n\n// two\n{LESSONS}", "[\n" + LESSONS.strip().replace("\n", ",\n") + "\n]"],
    ids=["comments", "array"],
)
def test_ink_is_not_taken_for_a_table_of_coordinates(text):
    cli("train in.csv --model m.art", text)
    assert ps.load("m.art").predict(list(SHAPES.values())).tolist() == list(SHAPES)


@pytest.mark.parametrize("indent", [None, 2])
def test_other_json_of_ink_is_told_how_to_be_written(indent):
    text = json.dumps(list(map(json.loads, LESSONS.splitlines())), indent=indent)
    assert "write one on each line" in cli("train in.csv --model m.art", text, 1).stderr


def test_a_model_taught_from_one_format_reads_another():
    cli("train in.csv --model m.art", LESSONS.replace('"L"', '"ell"'))
    assert labels(cli("run in.csv --model m.art --frozen", UNIPEN_L)) == ["ell"]
    assert json.loads(cli("info m.art --json").stdout)["front_end"] == "Ink()"


def test_a_folder_is_read_past_other_files_and_a_broken_one():
    Path("ink").mkdir()
    files = {"a.dat": UNIPEN, "b.inkml": "<ink>", "c.inkml": INKML, "d": LESSONS, "README": "Hi"}
    for name, text in files.items():
        Path("ink", name).write_text(text)
    result = cli("evaluate ink --json")
    assert [json.loads(result.stdout)[key] for key in ("rows", "bad_rows")] == [6, 1]
    assert "b.inkml" in result.stderr


@pytest.mark.parametrize(
    "options", ["--strokes", "--strokes --algorithm micro", "--algorithm fuzzy", "--memory 20k"]
)
def test_other_learners_and_the_papers_method_take_ink(options):
    cli(f"train in.csv --model m.art {options}", LESSONS * 2)
    assert labels(cli("run in.csv --model m.art --frozen", UNIPEN_L)) == ["L"]
    assert json.loads(cli("info m.art --json").stdout)["classes"] == sorted(SHAPES)


def test_the_papers_method_prints_its_rules_and_explains():
    cli("train in.csv --model m.art --strokes --algorithm fuzzy", LESSONS)
    assert (
        cli("rules m.art").stdout.count(" THEN ") == len(cli("rules m.art").stdout.splitlines()) - 1
    )
    rules = json.loads(cli("rules m.art --json").stdout)["rules"]
    assert {rule["label"]: rule["network"] for rule in rules} == {"L": 1, "T": 2, "?": 1}
    line = cli("run in.csv --model m.art --frozen --explain", UNIPEN_L).stdout
    assert ',"L, not ?: ' in line and "(usually " in line and len(line) < 200


def test_labels_can_be_replaced_or_dropped():
    cli("train in.csv --model m.art --as x", LESSONS)
    cli("run in.csv --model m.art --label none")
    assert ps.load("m.art").classes_.tolist() == ["x"]


@pytest.mark.parametrize(
    ("taught", "given", "options", "status", "cause"),
    [
        ("1,2,a\n", UNIPEN, "", 1, "holds ink, but the model is one for rows"),
        (LESSONS, "1,2,a\n", "", 1, "no usable character"),
        (LESSONS, ".VERSION 1.0\n", "", 1, "no usable character"),
        (LESSONS, LESSONS, "--columns 1", 2, "--columns is for tables"),
        (LESSONS, LESSONS, "--strokes", 2, "--strokes needs"),
    ],
    ids=["table model", "table input", "no segment", "columns", "strokes"],
)
def test_input_that_does_not_suit_the_model_leaves_it_alone(taught, given, options, status, cause):
    cli("train in.csv --model m.art", taught)
    before = Path("m.art").read_bytes()
    assert cause in cli(f"run in.csv --model m.art {options}", given, status).stderr
    assert Path("m.art").read_bytes() == before


def test_json_lines_in_a_pipe_are_answered_as_they_come():
    command, root = [sys.executable, "-m", "pyart_stream", "run"], Path(ps.__file__).parents[1]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=root, text=True, bufsize=1, **pipes) as process:
        answers = []
        for line in LESSONS.splitlines(keepends=True)[:1] * 2:
            process.stdin.write(line)
            answers.append(process.stdout.readline().split(",")[0])
        process.communicate()
    assert (answers, process.returncode) == (["?", "L"], 0)


def test_raw_pendigits_are_read_by_writers_never_seen(data_dir):
    train, test = (data_dir / "ink" / f"pendigits-orig.{part}" for part in ("tra", "tes"))
    figures = json.loads(cli(["evaluate", train, "--test", test, "--json"]).stdout)
    assert figures["rows"] == 7494 and figures["test_accuracy"] > 0.988


def test_every_folder_in_a_command_is_read_as_ink():
    for folder, line in zip("abc", LESSONS.splitlines(keepends=True), strict=True):
        Path(folder).mkdir()
        Path(folder, "ink.jsonl").write_text(line)
    cli("train a b c --model m.art")
    assert ps.load("m.art").classes_.tolist() == sorted(SHAPES)
    assert json.loads(cli("evaluate a b --test b --json").stdout)["test_accuracy"] == 1
