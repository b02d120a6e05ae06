"""Model files on disk: atomic saving, and one writer at a time."""

import os
import stat
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .._core.container import FormatError, verify
from .._files import FilePath, naming, replace_files, status_for_writing, target_of

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SIGNATURE_BYTES = 8


class ModelFileError(ValueError):
    """A model file is damaged, is not a model, or is being written by another process."""


class _Locks:
    """This process's own. A forked child starts with none."""

    def __init__(self) -> None:
        self.guard = threading.RLock()
        self.held: dict[Path, BaseFileLock] = {}


_locks = _Locks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.__init__)  # type: ignore[misc]


class ModelLock:
    """Keeps other processes from writing a model file. It ends with the process, however that ends.

    The lock is on a hidden file beside the model, since saving replaces the model's own file.
    """

    def __init__(self, path: FilePath) -> None:
        self._shown, target = os.fspath(path), target_of(path)
        self._path = target.with_name(f".{target.name}.lock")

    def __enter__(self) -> "ModelLock":
        from filelock import FileLock, Timeout  # slow to import, and only a writer needs it

        with _locks.guard, naming(self._shown):
            status_for_writing(self._shown)
            self._path.parent.stat()  # or filelock would make the folder
            # Any user may take over the lock file of a process that was killed, even root's.
            lock = _locks.held.get(self._path) or FileLock(
                self._path, timeout=0, mode=0o666, thread_local=False
            )
            try:
                lock.acquire()
            except Timeout:
                raise ModelFileError(
                    f"{self._shown} is being written by another process."
                ) from None
            _locks.held[self._path] = lock
        return self

    def __exit__(self, *_: object) -> None:
        with _locks.guard:
            if lock := _locks.held.get(self._path):
                if lock.lock_counter == 1:
                    del _locks.held[self._path]
                    with suppress(OSError):
                        self._path.unlink()  # filelock lets go of a file that is gone
                lock.release()


def read_file(path: FilePath) -> bytes:
    """The file's bytes; of a file that is plainly no model, however large, only the first few."""
    with naming(path), Path(path).open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
        return start + file.read() if start.startswith(b"\x89ART") else start


def write_file(path: FilePath, data: bytes) -> None:
    """Replace the file in one step that survives a power cut. Only a sound model is replaced."""
    with _locks.guard, ModelLock(path):
        old = status_for_writing(path)
        try:
            if old and not stat.S_ISREG(old.st_mode):
                raise FormatError("is not a regular file")
            if old and old.st_size:
                verify(read_file(path))
        except FormatError as problem:
            raise ModelFileError(
                f"{os.fspath(path)} {problem}, so it was not overwritten."
            ) from None
        replace_files({Path(path): data}, durable=True)
