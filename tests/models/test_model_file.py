"""The model file: its layout, and what happens when it or the disk is at fault."""

import os
import struct
import subprocess
import sys
import zlib

import pytest

import pyart_stream as ps
from pyart_stream._core.container import FormatError, read_sections
from tests.saved_models.make import FOLDER
from tests.support.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def small(learner=ps.StreamARTMAP):
    X, y = blobs(12, features=2)
    return learner(max_values=3).fit([[*x, "ab"[k % 2]] for x, k in zip(X, y, strict=True)], y)


def resealed(data):
    return bytes(data[:-4]) + struct.pack("<I", zlib.crc32(data[:-4]))


def test_the_layout_is_as_documented():
    data, at, names = small().to_bytes(), 12, []
    assert data[:12] == b"\x89ART\r\n\x1a\n\x02\x00\x00\x00"
    while at < len(data):
        name, length = struct.unpack_from("<4sI", data, at)
        names.append(name)
        at += 8 + length
    assert names == [b"PARM", b"COLS", b"LABL", b"MODL", b"END "]
    assert resealed(data) == data


@pytest.mark.parametrize("old", [False, True], ids=["format 2", "format 1"])
def test_every_changed_byte_and_every_cut_is_noticed(old):
    data = (FOLDER / "categorical.art").read_bytes() if old else small().to_bytes()
    for at in range(len(data)):
        for damaged in (
            data[:at],
            data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :],
            data + b"\0",
        ):
            with pytest.raises(ps.ModelFileError):
                ps.from_bytes(damaged)


def test_clusters_with_a_class_limit_are_refused_since_learning_would_pass_it():
    data = bytearray(small(ps.FuzzyART).to_bytes())
    data[data.index(b"MODL") + 8 + 14] = 8
    with pytest.raises(FormatError):
        read_sections(resealed(data))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "is not a pyart-stream model"),
        (b"\x89ART\r\n\x1a\n\x03\x00\x00\x00", "later pyart-stream"),
        (b"\x89ART\r\n\x1a\n\x01\x00\x00\x00PARM", "cut short"),
    ],
)
def test_a_foreign_or_damaged_file_is_named_and_never_overwritten(tmp_path, content, message):
    path = tmp_path / "m.art"
    path.write_bytes(content)
    for attempt in (ps.load, small().save):
        with pytest.raises(ps.ModelFileError, match=f"m.art.*{message}"):
            attempt(path)
    assert path.read_bytes() == content
    assert list(tmp_path.iterdir()) == [path]


def test_saving_syncs_the_file_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    path, seen = tmp_path / "m.art", []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(path.exists()))
    small().save(path)
    assert seen == [False, True]


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    small().save(path := tmp_path / "m.art")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        small(ps.CBE).save(path)
    assert path.read_bytes() == small().to_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_saving_keeps_a_link_and_the_files_permissions(tmp_path):
    small().save(real := tmp_path / "real.art")
    real.chmod(0o600)
    (link := tmp_path / "link.art").symlink_to(real)
    small(ps.CBE).save(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert isinstance(ps.load(real), ps.CBE)


def test_another_process_cannot_write_a_locked_model(tmp_path):
    path = tmp_path / "m.art"
    command = [
        sys.executable,
        "-c",
        "import sys, pyart_stream as ps; ps.CBE().save(sys.argv[1])",
        path,
    ]
    with ps.ModelLock(path):
        small().save(path)
        assert b"another process" in subprocess.run(command, capture_output=True).stderr
    subprocess.run(command, check=True)
    assert ps.load(path).predict_one([1]) is None


def test_a_forked_child_does_not_share_its_parents_lock(tmp_path):
    path = tmp_path / "m.art"
    with ps.ModelLock(path):
        if (child := os.fork()) == 0:
            try:
                small().save(path)
            except ps.ModelFileError:
                os._exit(7)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        small().save(path)
    assert list(tmp_path.iterdir()) == [path]
