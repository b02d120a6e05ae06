"""Exported sources, compiled and run on this machine, and models shrunk to fit."""

import re
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.bridge import export
from pyart_stream.bridge.folder import models_in
from pyart_stream.cli.group import commands
from tests.support import data, emulators
from tests.support.footprint import ROOT, STRICT, output_of
from tests.support.samples import CLASSIFIERS, STREAMING_BOXES, blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")

X, Y = blobs(600, spread=0.5)
AS_M0 = "-mcpu=cortex-m0 -Os"  # on the board that has the RAM for any model
FORMS = pytest.mark.parametrize("frozen", [False, True], ids=["learning", "frozen"])


@pytest.fixture(scope="module")
def compiled(programs, tmp_path_factory):
    """The object file for the text of an art.c, which models of one kind share."""
    programs("cc")
    objects = {}

    def object_of(core):
        if (text := core.read_text()) not in objects:
            objects[text] = tmp_path_factory.mktemp("core") / "art.o"
            output_of("cc", *STRICT, "-c", core, "-o", objects[text])
        return objects[text]

    return object_of


@pytest.fixture
def on_device(compiled, tmp_path):
    """Exports, builds and feeds a model. Gives its texts and rate, and its answers."""

    def run(model, rows, labels=None, **options):
        export(model, tmp_path, **options)
        program = tmp_path / "program"
        output_of(
            "cc",
            *STRICT,
            f"-I{tmp_path}",
            compiled(tmp_path / "art.c"),
            tmp_path / "pyart_model.c",
            ROOT / "tests/c/use_export.c",
            "-o",
            program,
        )
        labels = [-1] * len(rows) if labels is None else labels
        lines = (
            f"{label} {' '.join(map(repr, row))}\n"
            for label, row in zip(labels, np.asarray(rows).tolist(), strict=True)
        )
        done = subprocess.run(
            program, input="".join(lines), capture_output=True, text=True, check=True
        )
        head, *answers = (
            [
                bytes.fromhex(word[1:]).decode() if word[0] == "x" else float(word)
                for word in line.split()
            ]
            for line in done.stdout.splitlines()
        )
        return head, [(label, share / 65535) for label, share in answers]

    return run


def decisions(model, rows):
    return [(str(d.label), d.confidence) for d in map(model.classify_one, rows)]


def test_a_model_that_maps_two_values_gives_the_same_answers_on_the_board(on_device):
    model = ps.StreamARTMAP().fit([[0.2], [0.8]], ["a", "b"])
    answers = on_device(model, [[0.2], [0.8]], frozen=True)[1]
    assert [label for label, _ in answers] == ["a", "b"]
    assert answers == decisions(model, [[0.2], [0.8]])


def test_a_float_on_a_board_meets_a_rules_bound_as_it_is_printed(on_device):
    rows, labels = [[-5.1], [-5.2], [5.2], [5.1], [0.7], [0.6]], list("abcdef")
    model = ps.StreamARTMAP().fit(rows, labels).compact(6, rows, labels)
    assert [label for label, _ in on_device(model, rows, frozen=True)[1]] == labels


@pytest.mark.slow
@FORMS
@pytest.mark.parametrize("learner", [*CLASSIFIERS, ps.FuzzyART, "compacted"])
def test_every_single_network_exports_and_answers_as_on_the_host(learner, frozen, on_device):
    model = (
        ps.StreamARTMAP().fit(X, Y).compact(6) if learner == "compacted" else learner().fit(X, Y)
    )
    rows = blobs(40, spread=0.8, seed=1)[0]
    rows[:4] *= 16  # far outside what was taught
    assert on_device(model, rows, frozen=frozen)[1] == decisions(model, rows)


@pytest.mark.slow
def test_an_exported_model_goes_on_learning_and_holds_back_doubtful_answers(on_device):
    model = ps.StreamARTMAP(max_categories=20).fit(X[:3], range(3))
    answers = on_device(model, X, Y, min_confidence=0.7)[1]
    expected = model.answer(X, Y)
    assert [share for _, share in answers] == expected.confidence.tolist()
    assert [label == "" for label, _ in answers] == (expected.confidence < 0.7).tolist()


@pytest.mark.slow
@FORMS
def test_any_text_is_safe_in_the_source(frozen, on_device):
    labels = ['"};int x;//', "*/ \\", "??/ ??=\n#error", "naïve ✓1", "%s\t", "é" * 3000, -1]
    model = ps.StreamARTMAP()
    for index, label in enumerate(labels):
        model.learn_one({"*/\n": index, '"\\': labels[index % 2]}, label)
    head, answers = on_device(model, [[2, np.nan], [3, np.nan]], frozen=frozen)
    assert head == [*map(str, labels), "*/\n", '"\\', *labels[:2], 0]
    assert [label for label, _ in answers] == labels[2:4]


@pytest.mark.slow
@FORMS
def test_a_front_end_goes_along_with_its_channels_and_rate(frozen, on_device):
    pandas = pytest.importorskip("pandas")
    rows = np.sin(np.arange(96)[:, None] / [[2, 9]] * np.repeat([1, 3, 1], 32)[:, None]).astype(
        np.float32
    )
    windows = [pandas.DataFrame(part, columns=["ax", "gz"]) for part in np.split(rows, 3)]
    motor = ps.Recognizer(ps.Window(32, 32)).fit(windows[:2], ["slow", "fast"])
    motor.rate = 62.5
    head, answers = on_device(motor, rows, frozen=frozen)
    assert head == ["slow", "fast", "ax", "gz", 62.5]
    assert answers == decisions(motor, windows)


def test_ensembles_and_empty_models_are_refused(tmp_path):
    stroke = [[[0, 0], [1, 5], [2, 9]]]
    several = [ps.FuzzyARTMAP(voters=3).fit(X, Y), ps.Recognizer(ps.Strokes()).fit([stroke], ["l"])]
    for model in several:
        with pytest.raises(ValueError, match="several networks"):
            export(model, tmp_path)
    with pytest.raises(ValueError, match="learned nothing"):
        export(ps.StreamARTMAP(), tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_export_replaces_an_earlier_one_and_nothing_else(tmp_path):
    model = ps.StreamARTMAP().fit(X, Y)
    (tmp_path / "art_mine.c").write_text("mine")
    export(model, tmp_path)
    export(model, tmp_path, frozen=True)
    assert (tmp_path / "art_mine.c").exists()
    options = tmp_path / "art.c"
    options.write_text(options.read_text(), newline="\r\n")  # as Git on Windows leaves it
    export(model, tmp_path)
    for text in ("mine", options.read_text() + "#define EDITED\n"):
        options.write_text(text)
        with pytest.raises(ValueError, match="nothing was written"):
            export(model, tmp_path)
        assert options.read_text() == text


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_dropping_unused_room_changes_no_answer(learner, tmp_path):
    model = learner().fit(X[:60], Y[:60])
    done = export(model, tmp_path, memory=9000)
    assert done.ram <= 9000
    assert decisions(done.model, X[:50]) == decisions(model, X[:50])


@pytest.mark.parametrize("learner", [*STREAMING_BOXES, ps.FuzzyART])
def test_a_model_is_merged_to_fit_and_can_go_on_learning(learner, tmp_path):
    model = learner() if learner is ps.StreamARTMAP else learner(0.9)
    memory = 1200 if model.supervised else 2400  # each cluster has a label to keep
    before = model.fit(X, Y).to_bytes()
    done = export(model, tmp_path, memory=memory)
    assert 0.7 * memory < done.ram <= memory and model.to_bytes() == before
    assert "8 bits" in " ".join(done.changes) and done.model.n_categories_ < model.n_categories_
    if model.supervised:
        test = blobs(500, spread=0.5, seed=1)
        assert done.model.score(*test) > model.score(*test) - 0.03
    assert done.model.partial_fit(X, Y).n_samples_seen_ == model.n_samples_seen_ + len(X)
    assert set(done.model.predict(X)) <= set(done.model.classes_)


def test_pendigits_shrunk_to_6_kb_keeps_most_of_its_accuracy(data_dir, tmp_path):
    split = data.pendigits()
    small = export(ps.StreamARTMAP().fit(split.X, split.y), tmp_path, memory=6000).model
    assert small.score(split.X_test, split.y_test) > 0.935


def test_the_command_says_what_changed_and_what_is_needed(tmp_path):
    ps.StreamARTMAP().fit(X, Y).save(path := tmp_path / "m.art")
    fitted, hopeless = (
        CliRunner().invoke(commands, ["export", str(path), "-o", str(tmp_path), "--memory", size])
        for size in ("1.2k", "100")
    )
    assert re.search(r"merged into .*RAM: 1,[12]\d\d bytes.*Flash: ", fitted.stdout, re.DOTALL)
    assert hopeless.exit_code == 1 and "needs at least" in hopeless.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "front_end", [None, ps.Window(16), ps.Gesture(), ps.Sound(), ps.Ink()], ids=repr
)
def test_the_printed_sizes_bound_the_m0_firmware(front_end, programs, tmp_path):
    programs(*emulators.CORTEX_M_TOOLS)
    sample = X[:16, : 1 if isinstance(front_end, ps.Sound) else 2]
    model = ps.StreamARTMAP(max_categories=5)
    if front_end:
        model = ps.Recognizer(front_end, model).fit(
            [[sample] if front_end.kind == "ink" else sample], ["a"]
        )
    else:
        model.fit([[1, "red"]], ["a"])
    done = export(model, tmp_path)
    elf = emulators.build_cortex_m("mps2", tmp_path / "m0.elf", MODEL=tmp_path, CFLAGS=AS_M0)
    text, variables, bss = map(int, output_of("arm-none-eabi-size", elf).split()[6:9])
    assert 0.75 * done.code < text + variables - done.flash <= done.code
    assert 0 < variables + bss - done.ram < 200  # the bridge and the storage hooks


def test_shrinking_leaves_out_the_pages_pictures_and_none_of_the_users_notes(tmp_path):
    pen, corner = ps.Recognizer(ps.Ink()), ps.Character([np.array([(0, 0), (0, 9), (6, 9)])])
    pen.learn_one(corner, "L")
    pen._memo["pictures"] = {"L": ["[[[-50,-50],[-50,50],[50,50]]]"]}
    pen.notes["pictures"] = "mine"
    done = export(pen, tmp_path, memory=300_000)
    assert "The pictures of examples were left out." in done.changes
    assert (done.model.notes, done.model._memo) == ({"pictures": "mine"}, {})


@pytest.mark.parametrize("params", [{}, {"max_categories": 4}], ids=["profiles", "none"])
@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_the_exported_codes_and_options_are_those_of_the_host(params, tmp_path):
    words = [f"w{number}" for number in range(1100)]
    model = ps.StreamARTMAP(**params).fit([[0, None]], [0])
    model.partial_fit([[0, word] for word in words], [number % 2 for number in range(1100)])
    export(model, tmp_path / "out", frozen=True)
    listed = re.findall(r'{1, "(\w+)", (-\d+)}', (tmp_path / "out/pyart_model.c").read_text())
    coder = model._fitted().coder
    assert [(word, int(code)) for word, code in listed] == [(x, coder.code_of(1, x)) for x in words]
    needs = models_in(tmp_path / "out")["pyart_model"]
    assert (bool(needs & 0x100), bool(needs & 0x200)) == (True, not params)  # words, profiles


@pytest.mark.parametrize(("classes", "memory"), [(1, None), (3, None), (3, 1500)])
def test_an_export_notices_a_stuck_sensor_and_a_lone_class_a_gross_fault(
    classes, memory, compiled, tmp_path
):
    export(ps.StreamARTMAP().fit(X, Y % classes), tmp_path, frozen=True, memory=memory)
    sources = (
        compiled(tmp_path / "art.c"),
        tmp_path / "pyart_model.c",
        ROOT / "tests/c/use_monitor.c",
    )
    output_of("cc", *STRICT, f"-I{tmp_path}", *sources, "-o", program := tmp_path / "program")
    rows = np.vstack([X[:200], X[:1] + 99]).astype(np.float32)
    rows[100:200, 2] = rows[100, 2]
    printed = subprocess.run(program, input=rows.tobytes(), capture_output=True, check=True).stdout
    faults, answered = np.array(printed.split(), int).reshape(-1, 2).T
    assert not faults[:100].any() and (faults[150:200] == 2).all() and faults[200] != 2
    assert answered[:100].all() and answered[200] == (classes > 1)


def test_a_window_model_gives_up_its_fine_features_to_fit(tmp_path):
    random = np.random.default_rng(0)
    windows = [
        np.sin(np.arange(64)[:, None] * [pace, 1]) + random.normal(0, 0.1, (64, 2))
        for pace in (0.2, 2) * 40
    ]
    model = ps.Recognizer(ps.Window(64)).fit(windows[:60], ["slow", "fast"] * 30)
    done = export(model, tmp_path, memory=6000, check=windows[60:])
    assert (done.model.front_end.features, done.ram <= 6000) == ("basic", True)
    assert "On 20 samples it answers as before on 100.0%." in done.changes
    assert export(model, tmp_path, memory=60_000).model.front_end.features == "fine"
