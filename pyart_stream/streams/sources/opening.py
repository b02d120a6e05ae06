"""Where bytes come from: standard input, a file, a serial port or a broker."""

import os
import re
import select
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..messages import InputError, Report, to_stderr
from . import PAUSE_SECONDS
from .payloads import Subscription

BLOCK_BYTES = 1 << 20  # rows or windows enough to repay the learner's index
DEFAULT_BAUD = 115200
PACKINGS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}  # and the module that reads each

_PORT_NAME = re.compile(r"\w+://|(\\\\\.\\)?COM\d+$|/dev/(tty.|cu\.|serial|pts/|rfcomm)", re.I)
_NOT_PORTS = ("/dev/stdin", "/dev/tty", os.devnull)


class Source(NamedTuple):
    """Bytes in blocks, as they arrive.

    Among `chunks`, `b""` marks a pause and None a break: the port was opened or reopened, so what
    follows does not continue what came before. A `live` source may have to be waited for. A
    folder's chunks are the paths of its files, so that a signal can end it between two.
    """

    chunks: Iterable[bytes | None]
    name: str = "input"
    live: bool = True
    size: int | None = None
    baud: int | None = None  # of a device; 0 if it has none to show
    label: str | None = None  # of every row
    ink: bool = False  # known to send JSON lines of strokes, or to be a folder of ink
    subscription: Subscription | None = None  # to a broker. Its chunks are then Payloads.
    is_ready: Callable[[], bool] | None = None  # set to have it read ahead, whenever that is true


def open_source(
    name: str | os.PathLike[str] = "-", *, baud: int = DEFAULT_BAUD, report: Report = to_stderr
) -> Source:
    """Standard input (`-`), a file, a folder of ink, a serial device, or a pyserial or MQTT URL.

    It is opened when first read.
    """
    name = os.fspath(name)
    if name.lower().startswith("mqtt") and "://" in name:
        return _broker_source(name, report)
    if _PORT_NAME.match(name):
        return _serial_source(name, baud, report)
    try:
        found = os.fstat(0) if name == "-" else Path(name).stat()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    if name != "-" and stat.S_ISCHR(found.st_mode) and name not in _NOT_PORTS:
        return _serial_source(name, baud, report)
    if stat.S_ISREG(found.st_mode) and Path(name).suffix.lower() in PACKINGS:
        return Source(_unpacked_chunks(name), name, live=False)
    if name != "-" and stat.S_ISDIR(found.st_mode):
        return Source(map(os.fsencode, _files_in(Path(name))), name, live=False, ink=True)
    size = found.st_size if stat.S_ISREG(found.st_mode) else None
    return Source(_file_chunks(name), "stdin" if name == "-" else name, size is None, size)


def unpacked_name(name: str) -> Path:
    path = Path(name)
    return path.with_suffix("") if path.suffix.lower() in PACKINGS else path


def _unpacked_chunks(name: str) -> Iterator[bytes]:
    module = import_module(PACKINGS[Path(name).suffix.lower()])
    held = bytearray()
    try:
        with module.open(name) as file:
            while part := file.read1(BLOCK_BYTES - len(held)):
                held += part
                if len(held) == BLOCK_BYTES:
                    yield bytes(held)
                    held.clear()
        yield bytes(held)
    except (OSError, EOFError, zlib.error, getattr(module, "LZMAError", OSError)) as error:
        yield bytes(held)  # the rows before the damage still count
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {reason}.") from error


def _serial_source(name: str, baud: int, report: Report) -> Source:
    from .ports import port_chunks  # pyserial is slow to import

    return Source(port_chunks(name, baud, report), name, baud=baud)


def _broker_source(url: str, report: Report) -> Source:
    from ..mqtt.address import parse_url

    address = parse_url(url)
    from ..mqtt.subscribing import message_chunks  # it needs an extra

    subscription = Subscription(address.has_wildcard, address.is_shared)
    return Source(message_chunks(address, report), url, baud=0, subscription=subscription)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "data" in folders and "include" in folders:  # a UNIPEN release
            folders.remove("include")
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _widen_pipe(descriptor: int) -> None:
    """A read gives no more than the pipe holds, which is 64 KB at first."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is no pipe, or the user's pipes hold enough already
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, BLOCK_BYTES)


def _file_chunks(name: str) -> Iterator[bytes]:
    try:
        with open(0 if name == "-" else name, "rb", buffering=0, closefd=name != "-") as file:
            _widen_pipe(file.fileno())
            while True:
                if os.name == "posix" and not select.select([file], [], [], PAUSE_SECONDS)[0]:
                    yield b""
                elif chunk := file.read(BLOCK_BYTES):
                    yield chunk
                else:
                    return
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
