"""Model files on disk: atomic saving, and one writer at a time."""

import os
import stat
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from .._core.container import FormatError, verify

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

FilePath = str | os.PathLike[str]
_SIGNATURE_BYTES = 8


class ModelFileError(ValueError):
    """A model file is damaged, is not a model, or is being written by another process."""


class ModelLock:
    """Keeps other processes from writing a model file. It ends with the process, however that ends.

    The lock is on a hidden file beside the model, since saving replaces the model's own file.
    """

    _held: ClassVar[dict[Path, tuple[int, int]]] = {}  # descriptor and depth, for this process
    _guard: ClassVar = threading.RLock()

    def __init__(self, path: FilePath) -> None:
        self._shown = os.fspath(path)
        target = Path(path).resolve()
        self._path = target.with_name(f".{target.name}.lock")

    def _acquire(self) -> int:
        while True:
            try:
                descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)
            except OSError as error:
                raise OSError(error.errno, error.strerror, self._shown) from None
            try:
                if sys.platform == "win32":
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                else:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                os.close(descriptor)
                raise ModelFileError(
                    f"{self._shown} is being written by another process."
                ) from None
            # The last holder may have removed the file between our opening and locking it.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), self._path.stat()):
                    return descriptor
            os.close(descriptor)

    def __enter__(self) -> "ModelLock":
        with self._guard:
            descriptor, depth = self._held.get(self._path) or (self._acquire(), 0)
            self._held[self._path] = descriptor, depth + 1
        return self

    def __exit__(self, *_: object) -> None:
        with self._guard:
            descriptor, depth = self._held.pop(self._path)
            if depth > 1:
                self._held[self._path] = descriptor, depth - 1
                return
            with suppress(OSError):
                self._path.unlink()
            os.close(descriptor)

    @classmethod
    def _disown(cls) -> None:
        """A forked child is another process, and must not keep its parent's locks alive."""
        for descriptor, _ in cls._held.values():
            os.close(descriptor)
        cls._held.clear()
        cls._guard = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=ModelLock._disown)


def read_file(path: FilePath) -> bytes:
    """The file's bytes; of a file that is plainly no model, however large, only the first few."""
    with Path(path).open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
        return start + file.read() if start.startswith(b"\x89ART") else start


def write_file(path: FilePath, data: bytes) -> None:
    """Replace the file in one step that survives a power cut. Only a sound model is replaced."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.name}.tmp")  # ours alone while we hold the lock
    with ModelLock._guard, ModelLock(path):
        old = target.stat() if target.exists() else None
        try:
            if old and not stat.S_ISREG(old.st_mode):
                raise FormatError("is not a regular file")
            if old and old.st_size:
                verify(read_file(target))
        except FormatError as problem:
            raise ModelFileError(
                f"{os.fspath(path)} {problem}, so it was not overwritten."
            ) from None
        try:
            temporary.unlink(missing_ok=True)
            with temporary.open("xb") as file:
                if old:
                    temporary.chmod(stat.S_IMODE(old.st_mode))
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
        if sys.platform != "win32":
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
