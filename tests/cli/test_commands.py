"""The commands on files and standard input, run in this process for speed."""

import csv
import io
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.algorithms import ALGORITHMS
from pyart_stream.cli.group import COMMANDS, commands
from pyart_stream.streams import Source
from pyart_stream.streams.learning import Feed
from pyart_stream.streams.output import csv_lines

TABLE = "x,y,label\n" + "1,1,low\n9,9,high\n" * 3
ONE_PASS = [name for name in ALGORITHMS if ALGORITHMS[name]().one_pass]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(line, text=None, status=0):
    """Run a command line; `text` is written to in.csv."""
    if text is not None:
        Path("in.csv").write_text(text, "utf-8")
    words = line.split() if isinstance(line, str) else line
    result = CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def labels(result):
    return [label for label, *_ in csv.reader(io.StringIO(result.stdout))]


def synthetic(rows):
    """Lines with a number, a word that hints at the class, a number, and the class."""
    rng = random.Random(1)
    classes = [rng.randrange(4) for _ in range(rows)]
    return [
        f"{rng.gauss(c, 0.4):.3f},{'pqrst'[c + rng.randrange(2)]},{rng.random():.2f},c{c}\n"
        for c in classes
    ]


@pytest.fixture
def trained():
    cli("train in.csv --model m.art", TABLE)
    return Path("m.art")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented_and_has_an_example(name):
    assert f"  pyart-stream {name}" in cli([name, "--help"]).stdout.partition("Example")[2]
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    assert f"## {name}\n" in page
    options = [x for p in commands.get_command(None, name).params for x in p.opts if x[0] == "-"]
    assert [option for option in options if f"`{option}" not in page] == []


def test_run_prints_one_line_for_each_data_row_and_learns_after_answering():
    result = cli("run in.csv", TABLE + "\n# note\n1,x,low\n9,9,?\n1,1,\n?,?,?\n")
    assert labels(result) == ["?", "?", *["low", "high"] * 2, "?", "high", "low", "?"]
    assert "Label: column 'label'. 2 features: x, y." in result.stderr
    assert "in.csv, line 10: column 'y' holds 'x'" in result.stderr
    assert "10 rows: 6 learned, 3 not learned, 1 bad." in result.stderr


def test_json_lines_carry_the_ranking_and_null_for_no_answer():
    result = cli("run in.csv --json", TABLE + "x,1,low\n1,1,\n")
    first, *_, bad, last = map(json.loads, result.stdout.splitlines())
    assert (first["label"], first["ranking"], first["bad_row"]) == (None, [], False)
    assert (bad["label"], bad["bad_row"]) == (None, True)
    assert last["label"] == last["ranking"][0][0] == "low"
    assert 0 < last["confidence"] <= 1


def test_an_answer_below_the_least_confidence_is_a_question_mark(trained):
    result = cli("run in.csv --model m.art --frozen --min-confidence 0.2", "1,1\n1e9,-1e9\n")
    assert labels(result) == ["low", "?"]


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        (-1, "-1"),
        ("-1.5e3", "-1.5e3"),
        ('naïve, "x"', 'naïve, "x"'),
        ("=SUM(A1)", "'=SUM(A1)"),
        ("-1+cmd", "'-1+cmd"),
        ("a\x1b[2J\nb", r"a\x1b[2J\nb"),
    ],
)
def test_a_label_is_written_as_text_and_exactly_in_json(label, cell):
    model = ps.StreamARTMAP()
    model.learn_one([1.0], label)
    model.save("m.art")
    assert labels(cli("run in.csv --model m.art", "1\n")) == [cell]
    assert json.loads(cli("run in.csv --model m.art --json").stdout)["label"] == label
    assert "\x1b" not in cli("info m.art").stdout


def test_a_long_label_that_is_nearly_a_number_is_written_promptly():
    label = f"-{'1' * 500_000}x"  # this took hours
    assert cli("run in.csv", f"1,{label}\n1,\n").stdout.splitlines()[1].startswith(f"'{label},")


def test_text_that_spells_an_integer_label_means_that_label():
    ps.StreamARTMAP().fit([[1.0], [9.0]], [-1, 10]).save("m.art")
    cli("run in.csv --model m.art --label last", "1,-1\n9,10\n")
    assert list(ps.load("m.art").classes_) == [-1, 10]
    cli("forget m.art -1")
    assert list(ps.load("m.art").classes_) == [10]


def test_codes_learned_as_numbers_in_python_match_their_text():
    ps.StreamARTMAP(categorical=[0]).fit([[3], [7]], ["a", "b"]).save("m.art")
    assert labels(cli("run in.csv --model m.art", "7\n3\n")) == ["b", "a"]


@pytest.mark.parametrize("algorithm", ONE_PASS)
def test_a_resumed_run_needs_no_flags_and_equals_an_unbroken_one(algorithm):
    lines, flags = synthetic(200), f"--label last --algorithm {algorithm}"
    whole = cli(f"run in.csv --model whole.art {flags}", "".join(lines)).stdout
    first = cli(f"run in.csv --model parts.art {flags}", "".join(lines[:70])).stdout
    assert first + cli("run in.csv --model parts.art", "".join(lines[70:])).stdout == whole
    assert Path("parts.art").read_bytes() == Path("whole.art").read_bytes()
    cli(f"train in.csv --model trained.art {flags}", "".join(lines))
    assert Path("trained.art").read_bytes() == Path("whole.art").read_bytes()


@pytest.mark.parametrize("algorithm", ONE_PASS)
def test_the_model_does_not_depend_on_how_the_bytes_arrive(algorithm):
    lines = synthetic(150)
    lines[20:20] = ["1,unseen,x,bad\n", "1,no\0ise,1,gone\n", "1,lone,1,\n", "1,q,1,c\x01\n"]
    data = "".join(lines).encode()

    def model_bytes(size):
        feed = Feed(ALGORITHMS[algorithm](), "last", report=print)
        source = Source([data[at : at + size] for at in range(0, len(data), size)])
        assert sum(block.learned for block in feed.answer(feed.read(source))) >= 150
        return feed.model.to_bytes()

    assert model_bytes(7) == model_bytes(500) == model_bytes(len(data))


@pytest.mark.parametrize("algorithm", ONE_PASS)
def test_rows_that_arrive_one_by_one_get_the_answers_of_a_block(algorithm):
    rows = np.random.default_rng(0).normal(size=(300, 3)).round(2).tolist()
    lines = [f"{x},{y},{z},{'ab?'[n % 3] if x > 0 else 'c'}\n" for n, (x, y, z) in enumerate(rows)]
    lines += ["nan,nan,nan\n", "1,nan,1\n", "90,0,0\n"]

    def answers(chunks):
        feed = Feed(ALGORITHMS[algorithm](), "last", report=print)
        source = Source([chunk.encode() for chunk in chunks])
        return "".join(map(csv_lines, feed.answer(feed.read(source))))

    assert answers(lines) == answers(["".join(lines)])


def test_a_resumed_model_matches_columns_in_any_order_and_case():
    cli("train in.csv --model m.art --label kind", "a,b,kind\n" + "1,9,p\n9,1,q\n" * 3)
    assert labels(cli("run in.csv --model m.art", "KIND;B;A\n;9;1\nq;1;9\n")) == ["p", "q"]
    assert "needs 'b'" in cli("run in.csv --model m.art", "a,c\n1,2\n", status=1).stderr


@pytest.mark.parametrize("flags", ["--frozen", ""])
def test_a_run_that_learns_nothing_does_not_write(trained, flags):
    before = trained.stat()
    result = cli(f"run in.csv --model m.art {flags}", TABLE if flags else "1,1\n")
    assert "Nothing was learned" in result.stderr
    assert (trained.stat().st_ino, trained.stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model m.art --algorithm cbe", "algorithm=stream"),
        ("--model m.art --bits 8", "bits=16"),
        ("--model m.art --memory 100", "too little"),
        ("--model m.art --set max_categories=1", "each of the 2 classes"),
        ("--model m.art --label x", "contradicts the model"),
        ("--model m.art --categorical x", "reads as numbers"),
        ("--frozen", "--model"),
        ("--bits 7", "bits"),
        ("--memory lots", "not a size"),
        ("--set colour=red", "no parameter 'colour'"),
        ("--set max_categories", "NAME=VALUE"),
        ("--set max_categories=many", "max_categories"),
        ("--algorithm fuzzy --set vigilance=2", "vigilance"),
        ("--label z", "x, y, label"),
    ],
)
def test_bad_usage_is_status_2_and_changes_nothing(trained, flags, message):
    before = trained.read_bytes()
    result = cli(f"run in.csv {flags}", status=2)
    assert message in result.stderr
    assert (result.stdout, trained.read_bytes()) == ("", before)


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        ("run absent.csv", "", "absent.csv: No such file"),
        ("run .", "", "directory"),
        ("run in.csv", "", "it is empty"),
        ("run in.csv --model m.art", "1,2,3,4,5\n", "has 5 fields"),
        ("run in.csv --model absent.art --frozen", TABLE, "absent.art"),
        ("run in.csv --model absent/m.art", TABLE, "absent"),
        ("run in.csv --model in.csv", TABLE, "in.csv"),
        ("run /dev/ttyUSB99", "", "pyart-stream ports"),
        ("run nothing://here", "", "nothing"),
        ("train in.csv --model new.art", "x,label\n1,\n", "no row has a label"),
        ("evaluate in.csv", "x,label\n1,\n", "no row has a label"),
        ("info in.csv", TABLE, "in.csv"),
        ("forget m.art low medium", "", "no class 'medium'"),
    ],
)
def test_bad_input_is_status_1_and_changes_nothing(trained, line, text, message):
    before = trained.read_bytes()
    assert message in cli(line, text, status=1).stderr
    assert (trained.read_bytes(), Path("in.csv").read_text()) == (before, text)
    assert not Path("new.art").exists()


def test_options_reach_the_learner_and_may_be_repeated_on_resuming():
    line = "train in.csv --model m.art --algorithm fuzzy --memory 4KiB --bits 8"
    line += " --set vigilance=0.5 --set match_tracking=MT- --set ranges=(0,10)"
    for _ in range(2):
        cli(line, TABLE)
    facts = json.loads(cli("info m.art --json").stdout)
    wanted = {"memory": 4096, "bits": 8, "vigilance": 0.5, "match_tracking": "MT-"}
    assert wanted.items() <= facts["parameters"].items()
    assert (facts["rows"], facts["classes"], facts["label_column"]) == (
        12,
        ["high", "low"],
        "label",
    )
    assert facts["bytes"] <= 4096


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,a\n2,a\n", "Only one class"),
        ("1,walk\n2,Walk\n", "'Walk' and 'walk'"),
        ("x,label\n1,\n", "Nothing was learned"),
    ],
)
def test_the_summary_points_out_odd_labels(text, message):
    assert message in cli("run in.csv", text).stderr


def test_a_full_model_says_so_in_one_plain_line():
    result = cli("run in.csv --label last --set max_categories=4", "".join(synthetic(300)))
    assert "full" in result.stderr.splitlines()[1]
    assert "Warning" not in result.stderr


def test_clusters_are_learned_without_labels_and_frozen_on_request():
    line = "run in.csv --model m.art --algorithm cluster --set ranges=(0,10)"
    assert labels(cli(line, "1,1\n9,9\n1,1\n9,9\n"))[2:] == ["0", "1"]
    assert set(labels(cli(f"{line} --frozen", "1,9\n1,9\n"))) <= {"0", "1", "?"}


def test_rows_before_a_class_too_many_are_answered_and_saved():
    line = "run in.csv --model m.art --algorithm cbe --set max_classes=2"
    result = cli(line, TABLE + "x,1,low\n5,5,middle\n1,1,low\n", status=1)
    assert "max_classes" in result.stderr
    assert (len(labels(result)), ps.load("m.art").n_samples_seen_) == (7, 6)


@pytest.mark.parametrize("algorithm", ONE_PASS)
def test_explaining_adds_a_cell_and_changes_neither_answers_nor_model(algorithm):
    text, line = (
        "".join(synthetic(40)) + "x,p,1,c0\n",
        f"run in.csv --label last --algorithm {algorithm}",
    )
    plain = cli(f"{line} --model plain.art", text).stdout
    rows = list(csv.reader(io.StringIO(cli(f"{line} --model m.art --explain").stdout)))
    assert [",".join(row[:2]) for row in rows] == plain.splitlines()
    assert Path("m.art").read_bytes() == Path("plain.art").read_bytes()
    assert rows[0][2] == rows[-1][2] == ""
    assert all(why.startswith(label) for label, _, why in rows[1:-1] if label != "?")
    assert max(len(why) for *_, why in rows) < 200


def test_an_explanation_is_that_of_the_model_before_it_learned_the_row():
    line = "run in.csv --explain --json --algorithm"
    last = json.loads(cli(f"{line} fuzzy", TABLE + "1,1,new\n").stdout.splitlines()[-1])
    assert [rule["label"] for rule in last["explanation"]] == ["low"]
    assert last["why"]["line"].startswith("low, not high: ")
    last = json.loads(cli(f"{line} cbe").stdout.splitlines()[-1])
    assert last["explanation"] == {"cues": {"x": ["high"]}, "left": ["low"]}


def test_a_window_is_explained_by_its_features():
    text = "x,label\n" + "1,low\n2,low\n" * 16 + "8,high\n9,high\n" * 16
    last = cli("run in.csv --window 8 --hop 8 --explain", text).stdout.splitlines()[-1]
    assert last.startswith("high,")
    assert re.search(r"high, not low: 'x \w+' = [\d.]+ \(usually ", last) and len(last) < 200


def test_kept_columns_are_copied_as_text():
    text = 'time,x,note,label\n12:00:01,1.50,=A1,a\n12:00:02,oops,"b,c",a\n1,2\n'
    lines = cli("run in.csv --ignore note --keep time,x,note,label", text).stdout.splitlines()
    assert lines == [
        "?,0.000,12:00:01,1.50,'=A1,a",
        '?,0.000,12:00:02,oops,"b,c",a',
        "?,0.000,,,,",
    ]
    first = json.loads(cli("run in.csv --ignore note --keep note --json").stdout.splitlines()[0])
    assert first["kept"] == {"note": "=A1"}


def test_files_are_labelled_by_name_by_folder_or_as_told():
    for name, value in {"low_1": 1, "low_2": 2, "high3": 9}.items():
        Path("data", name).mkdir(parents=True)
        Path("data", name, f"{name}.csv").write_text(f"x,y\n{value},{value}\n" * 2)
    for part in ("name", "folder"):
        result = cli(f"train data --label-from {part} --model {part}.art")
        assert "'low' is the label of data/low_1/low_1.csv, data/low_2/low_2.csv" in result.stderr
        assert "Examples learned: high 2, low 4." in result.stdout
    cli("run in.csv --as middle --model name.art", "5,5\n")
    assert labels(cli("run in.csv --model name.art", "1,1\n5,5\n9,9\n")) == [
        "low",
        "middle",
        "high",
    ]
    assert ps.load("name.art").n_samples_seen_ == 7
    line = "evaluate data/low_1 data/high3 --test data/low_2 --label-from folder --json"
    assert json.loads(cli(line).stdout)["test_accuracy"] == 1


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("".join(synthetic(50)) + '1,x\n\n0.1,\'q,,=b\n1,"#r",2,-\n', "--label last"),
        ("Date;kind;n;x\n1.2.2024;a;3;0,1\n2.2.2024;b;4;1e-320\n", "--label kind --categorical n"),
        ('{"time": 1, "x": 2, "label": "?"}\n{"x": 5, "label": null}\n', "--columns time,x"),
        ("red,round\nred,long\n", "--as fruit"),
    ],
)
def test_a_recording_replays_to_the_same_model_with_no_flags(text, flags):
    for _ in range(2):
        cli(f"run in.csv --model live.art --record rec.csv {flags}", text)
    cli("train rec.csv --model replayed.art")
    assert Path("replayed.art").read_bytes() == Path("live.art").read_bytes()
    assert ",=" not in Path("rec.csv").read_text()


def test_a_recording_keeps_the_columns_left_out_and_never_touches_another_file():
    cli("run in.csv --record rec.csv", "time,x,label\n12:00,1,a\n")
    with Path("rec.csv").open("a") as file:
        file.write("12:01,2,half a lab")
    cli("run in.csv --record rec.csv")
    rows = [line for line in Path("rec.csv").read_text().splitlines() if line[0] != "#"]
    assert rows == ["time,x,label", "12:00,1,a"] * 2
    assert "not a recording" in cli("run rec.csv --record in.csv", status=1).stderr
    assert "a file of its own" in cli("run rec.csv --record rec.csv", status=2).stderr
    assert Path("in.csv").read_text() == "time,x,label\n12:00,1,a\n"


@pytest.mark.parametrize(
    ("first", "flags", "second"),
    [
        (TABLE, "", "5,5,middle\n"),
        ("time,x,label\n12:00,1,a\n", "", "x,label\n2,b\n"),
        ("x\n1\n", "--as a", "x,label\n2,b\n"),
    ],
)
def test_a_recording_of_runs_with_different_columns_replays(first, flags, second):
    cli(f"run in.csv --model live.art --record rec.csv {flags}", first)
    cli("run in.csv --model live.art --record rec.csv", second)
    cli("train rec.csv --model replayed.art")
    assert Path("replayed.art").read_bytes() == Path("live.art").read_bytes()


def test_a_recording_is_replayed_with_other_columns_on_request():
    for _ in range(2):
        cli("run in.csv --record rec.csv --ignore 4", "label,x,y,z\na,1,2,3\n")
    for flags, names in {"--ignore 4": "xy", "--ignore x": "y", "--columns 3-4": "yz"}.items():
        result = cli(f"run rec.csv --model {names}.art --keep z {flags}")
        assert ps.load(f"{names}.art").columns_.names == tuple(names)
        assert result.stdout.count(",3\n") == 2


@pytest.mark.parametrize("algorithm", ["stream", "fuzzy", "cbe", "micro"])
def test_a_column_that_starts_empty_may_hold_words(algorithm):
    early, late = "x,note,label\n" + "9,,none\n" * 70, "1,red,\n" + "1,red,stop\n1,green,go\n" * 20
    cli(f"train in.csv --model m.art --algorithm {algorithm}", early + late)
    assert labels(cli("run in.csv --model m.art --frozen", "1,red\n1,green\n")) == ["stop", "go"]
    if algorithm in ONE_PASS:
        for text in (early, late):
            cli(f"run in.csv --model parts.art --record rec.csv --algorithm {algorithm}", text)
        cli(f"train rec.csv --model replayed.art --algorithm {algorithm}")
        assert len({path.read_bytes() for path in Path().glob("*.art")}) == 1


def test_training_afresh_keeps_the_old_model():
    cli("train in.csv --model m.art --algorithm micro", TABLE)
    old = Path("m.art").read_bytes()
    assert "m.backup-1.art" in cli("train in.csv --model m.art", "3,3,middle\n").stderr
    assert Path("m.backup-1.art").read_bytes() == old


def test_held_out_windows_do_not_overlap_those_that_were_learned():
    noise = np.random.default_rng(0).normal(size=4000)
    text = "".join(f"{value:.3f},{'ab'[row // 2000]}\n" for row, value in enumerate(noise))
    result = cli("evaluate in.csv --window 32 --hop 1 --holdout 0.3 --json", text)
    assert json.loads(result.stdout)["test_accuracy"] < 0.65  # nothing tells a from b


def test_changes_prints_a_label_once_it_has_settled(trained):
    rows = ["1,1"] * 9 + ["9,9"] + ["1,1"] * 9 + ["9,9"] * 9 + ["nan,9"] * 9 + ["1,1"] * 9
    text = "".join(f"{row}\n" for row in [*rows, *["900,-900"] * 9])
    line = "run in.csv --model m.art --changes"
    assert labels(cli(line, text)) == ["low", "high", "?", "low", "?"]
    assert labels(cli(f"{line} --settle 1"))[:3] == ["low", "high", "low"]
    assert json.loads(cli(f"{line} --json").stdout.splitlines()[2])["label"] is None


def test_train_keeps_what_it_learned_before_a_file_that_does_not_fit():
    Path("other.csv").write_text("x,z,label\n1,2,a\n")
    result = cli("train in.csv other.csv --model m.art", TABLE, status=1)
    assert "other.csv: the model needs 'y'" in result.stderr
    assert ps.load("m.art").n_samples_seen_ == 6


def test_a_learner_that_needs_all_its_rows_is_fitted_once_and_runs_frozen(monkeypatch):
    lines = synthetic(100)
    Path("rest.csv").write_text("".join(lines[3:]))
    line = "train in.csv rest.csv --label last --algorithm fuzzy --model"
    cli(f"{line} streamed.art", "".join(lines[:3]))
    monkeypatch.setattr(ps.FuzzyARTMAP, "one_pass", False)
    cli(f"{line} m.art")
    assert Path("m.art").read_bytes() == Path("streamed.art").read_bytes()
    assert "frozen" in cli("run in.csv --model m.art").stderr
    assert ps.load("m.art").n_samples_seen_ == 100
    assert "pyart-stream train" in cli("run in.csv --algorithm fuzzy", status=2).stderr
    line = "evaluate rest.csv --label last --algorithm fuzzy --holdout 0.3 --json"
    figures = json.loads(cli(line).stdout)
    assert figures["prequential_accuracy"] is None
    assert figures["test_accuracy"] > 0.6


def test_evaluate_counts_as_a_person_would():
    Path("test.csv").write_text("label,y,x\nlow,1,1\nlow,9,9\n,1,1\nnew,9,9\nhigh,9,9\n")
    result = cli("evaluate in.csv --test test.csv --json", TABLE + "9,9,high\n9,x,low\n")
    figures = json.loads(result.stdout)
    assert (figures["rows"], figures["test_rows"], figures["bad_rows"]) == (7, 5, 1)
    assert (figures["prequential_accuracy"], figures["baseline_accuracy"]) == (5 / 7, 1 / 7)
    assert figures["test_accuracy"] == 2 / 4
    assert {"label": "low", "answer": "high", "rows": 1} in figures["confusion"]
    assert "never learned: new" in result.stderr
    table = cli("evaluate in.csv --test test.csv").stdout.splitlines()[-4:]
    assert [row.split() for row in table] == [
        ["high", "low", "new"],
        ["high", "1", ".", "."],
        ["low", "1", "1", "."],
        ["new", "1", ".", "."],
    ]


def test_a_holdout_takes_its_share_of_every_class(data_dir):
    iris = data_dir / "tables/bezdekIris.data"
    figures = json.loads(cli(["evaluate", iris, "--holdout", "0.2", "--json"]).stdout)
    assert (figures["rows"], figures["test_rows"]) == (120, 30)
    assert len({entry["label"] for entry in figures["confusion"]}) == 3


def test_evaluate_agrees_with_python_on_pendigits(data_dir):
    paths = [data_dir / "tables" / name for name in ("pendigits.tra", "pendigits.tes")]
    train, test = (np.loadtxt(path, delimiter=",") for path in paths)
    model = ps.StreamARTMAP().fit(train[:, :-1], train[:, -1])
    result = cli(["evaluate", paths[0], "--test", paths[1], "--label", "last", "--json"])
    figures = json.loads(result.stdout)
    assert figures["test_accuracy"] == pytest.approx(model.score(test[:, :-1], test[:, -1]))
    assert (figures["categories"], figures["bytes"]) == (model.n_categories_, model.nbytes)


def test_the_mushroom_file_works_as_it_is(data_dir):
    path = data_dir / "tables/agaricus-lepiota.data"
    figures = json.loads(cli(["evaluate", path, "--label", "first", "--json"]).stdout)
    assert figures["rows"] == 8124
    assert figures["prequential_accuracy"] > 0.99


def test_a_regressor_is_described_but_takes_no_rows():
    ps.FuzzyARTMAPRegressor().fit([[1, 1], [9, 9]], [0.5, 4.5]).save("m.art")
    assert "regressor" in cli("info m.art").stdout
    assert "THEN 4.5" in cli("rules m.art").stdout
    assert "no class" in cli("forget m.art low", status=1).stderr
    for command in ("run", "train"):
        assert "is a regressor" in cli(f"{command} in.csv --model m.art", TABLE, status=2).stderr


def test_a_labelled_row_with_no_values_is_not_counted_as_learned():
    summary = cli("run in.csv", TABLE + ",,ghost\n").stderr
    assert "7 rows: 6 learned" in summary
    assert "ghost" not in summary


def test_a_class_with_no_room_is_refused_until_the_model_is_resized():
    cli("train in.csv --model m.art --set max_categories=2", TABLE)
    before = Path("m.art").read_bytes()
    refused = cli("train in.csv --model m.art", "x,y,label\n5,5,middle\n", status=1)
    assert "--memory" in refused.stderr and Path("m.art").read_bytes() == before
    cli("run in.csv --model m.art --frozen --memory 5k")
    assert Path("m.art").read_bytes() == before
    assert "now has room" in cli("train in.csv --model m.art --memory 5k").stderr
    model = ps.load("m.art")
    assert (model.predict_one([5, 5]), model.memory, model.max_categories) == ("middle", 5000, None)
    cli("run in.csv --model m.art --set max_categories=3", "x,y\n5,5\n")
    assert ps.load("m.art").capacity_ == 3
