"""What the commands do to files: owners, modes, links, and failures halfway."""

import errno
import os
import stat
from pathlib import Path

import pytest

import pyart_stream as ps
from tests.cli.test_commands import TABLE, cli, in_a_scratch_folder  # noqa: F401

WRITERS = ["forget m.art low", "run in.csv --model m.art", "train in.csv --model m.art"]


@pytest.fixture
def model_file():
    cli("train in.csv --model m.art", TABLE)
    return Path("m.art")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_save_keeps_the_owner_and_the_mode(command, model_file):
    owner = (1234, 2345) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(model_file, *owner)
    model_file.chmod(0o640)
    before = model_file.read_bytes()
    cli(command)
    after = model_file.stat()
    assert model_file.read_bytes() != before
    assert (after.st_uid, after.st_gid, stat.S_IMODE(after.st_mode)) == (*owner, 0o640)


@pytest.mark.parametrize("command", WRITERS)
def test_a_read_only_model_is_refused_before_anything_is_learned(command, model_file):
    model_file.chmod(0o444)
    before = contents(".")
    result = cli(command, status=1)
    assert (result.stdout, result.stderr) == ("", "Error: m.art: The file is read-only.\n")
    with pytest.raises(PermissionError):
        ps.load(model_file).save(model_file)
    assert cli("run in.csv --model m.art --frozen").stdout
    assert contents(".") == before


def test_a_save_through_a_link_replaces_the_file_behind_it(model_file):
    Path("link.art").symlink_to(model_file)
    cli("forget link.art low")
    assert Path("link.art").is_symlink()
    assert ps.load(model_file).classes_.tolist() == ["high"]


@pytest.mark.parametrize(
    "command",
    [
        "run loop",
        "run in.csv --model loop",
        "run in.csv --model loop --frozen",
        "run in.csv --record loop",
        "train in.csv --model loop/m.art",
        "evaluate in.csv --test loop",
        "forget loop low",
        "info loop",
        "compact m.art --max-rules 2 -o loop",
        "export m.art -o loop",
        "plot m.art -o loop",
    ],
)
def test_a_loop_of_links_is_named_and_left_alone(command, model_file):
    Path("loop").symlink_to("loop")
    assert "loop" in cli(command, status=1).stderr.splitlines()[-1]
    assert Path("loop").is_symlink()


@pytest.mark.parametrize("failing_write", [1, 2])
def test_a_failed_export_leaves_the_earlier_one_whole(failing_write, model_file, monkeypatch):
    cli("export m.art -o firmware")
    before, real_open, opened = contents("firmware"), os.open, []

    def full_disk(name, flags, *args):
        if flags & os.O_CREAT and opened.append(name) is None and len(opened) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(name, flags, *args)

    monkeypatch.setattr(os, "open", full_disk)
    error = cli("export m.art -o firmware --frozen", status=1).stderr
    assert error.startswith("Error: firmware/") and "No space" in error and ".tmp" not in error
    assert contents("firmware") == before


def test_the_users_notes_are_theirs_alone(model_file):
    model = ps.load(model_file)
    assert model.notes == {}
    notes = {"label": "x", "skipped": ["mine"], "repeats": {"rows": 1}, "pictures": 3}
    model.notes.update(notes)
    model.save(model_file)
    assert cli("run in.csv --model m.art", "1,1,low\n").stdout.startswith("low,")
    assert ps.load(model_file).notes == notes
    untaught = ps.StreamARTMAP()
    untaught.notes.update(notes)
    assert ps.from_bytes(untaught.to_bytes()).notes == notes


def test_a_model_of_format_1_brings_its_label_column_out_of_its_notes():
    model = ps.load(Path(__file__).parents[1] / "saved_models/format-1/commands.art")
    assert model.notes == {"site": "roof"}
    model.save("m.art")
    cli("run in.csv --model m.art", "c,12:00,50,50\n")
    assert ps.load("m.art").classes_.tolist() == ["a", "b", "c"]
