"""Replacing files so that a failure leaves the old ones whole."""

import errno
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """An OSError names this file, and not a hidden one beside it or none at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


def target_of(path: FilePath) -> Path:
    """The file behind any links. Unlike `Path.resolve`, this leaves a loop to whoever opens it."""
    return Path(os.path.realpath(path))


def status_for_writing(path: FilePath) -> os.stat_result | None:
    """None if there is no such file. Raises OSError if it is read-only, even for root."""
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return None
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is read-only", os.fspath(path))
    return status


def copy_access(status: os.stat_result, descriptor: int) -> None:
    """Give an open file the mode of another, and its group and owner as far as we may."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(descriptor, -1, status.st_gid)
            os.chown(descriptor, status.st_uid, -1)
        os.chmod(descriptor, stat.S_IMODE(status.st_mode))


def replace_files(
    contents: Mapping[Path, bytes], *, durable: bool = False, mode: int = 0o666
) -> None:
    """Write all beside their places before any is replaced. Each keeps its owner and mode.

    `durable` files survive a power cut. `mode`, less the umask, is that of a new file.
    """
    targets = {path: target_of(path) for path in contents}
    drafts = {path: target.with_name(f".{target.name}.tmp") for path, target in targets.items()}
    try:
        for path, draft in drafts.items():
            with naming(path):
                _write_draft(draft, contents[path], status_for_writing(path), durable, mode)
        for path, target in targets.items():
            with naming(path):
                drafts[path].replace(target)
                del drafts[path]
                if durable and sys.platform != "win32":
                    _sync_folder(target.parent)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write_draft(
    draft: Path, data: bytes, old: os.stat_result | None, durable: bool, mode: int
) -> None:
    draft.unlink(missing_ok=True)
    with open(
        draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else mode)
    ) as file:
        if old:
            copy_access(old, file.fileno())
        file.write(data)
        file.flush()
        if durable:
            os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
