"""Who may use the page: whoever has its token. Loopback alone would let in every local user."""

import errno
import os
import re
import secrets
import socket
import sys
from contextlib import suppress
from pathlib import Path

from .._files import FilePath, replace_files, target_of
from ..streams.messages import InputError, Report, to_stderr
from . import LOOPBACK

PAD_PORT, LIVE_PORT = 8765, 8770
_SPARE_PORTS = 50  # tried after the usual one. The system's own choice may not be free next time.
_EVERY_ADDRESS = ("", "0.0.0.0", "::")
_KEPT = re.compile(r"http://\S+:(\d{1,5})/\?token=([\w-]{16,})\s*", re.ASCII)
_NO_TOKEN = "Open the whole address that pyart-stream printed, with its token."
_OLD_TOKEN = "The address has changed. Open the one that pyart-stream printed last."


class Access:
    def __init__(self, host: str = LOOPBACK) -> None:
        self._host, self.token = host, secrets.token_urlsafe(12)

    def url(self, port: int) -> str:
        name = self._host
        if name in _EVERY_ADDRESS:
            name = socket.gethostname()
            name += "" if "." in name else ".local"
        return f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={self.token}"

    def refusal(self, token: str, host: str, origin: str | None) -> str | None:
        """Why a request is refused, if it is."""
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return _OLD_TOKEN if token else _NO_TOKEN
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return "Pages from other sites may not use this one."
        return None

    def listen(
        self, port: int | None, usual: int, model: FilePath | None, report: Report = to_stderr
    ) -> socket.socket:
        """The token, and the port unless one is given, are those that `model` had last time."""
        path = None if model is None else address_file(model)
        if kept := path and _kept_address(path):
            port, self.token = int(kept[1]) if port is None else port, kept[2]
        ports = range(usual, usual + _SPARE_PORTS) if port is None else range(port, port + 1)
        listener = _listen(self._host, ports)
        line = f"{self.url(listener.getsockname()[1])}\n"
        if path and not (kept and kept[0] == line):
            try:
                _keep_address(path, line)
            except OSError as error:
                report(f"The page's address cannot be kept in {path}: {error.strerror}.")
        return listener


def address_file(model: FilePath) -> Path:
    """It is hidden, so that copying a model with its lessons leaves it behind."""
    target = target_of(model)
    return target.with_name(f".{target.name}.page")


def _is_private(status: os.stat_result) -> bool:
    return sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & 0o077)


def _kept_address(path: Path) -> re.Match[str] | None:
    """A token that others could have read or chosen is not used."""
    with suppress(OSError):
        if _is_private(path.lstat()):
            return _KEPT.fullmatch(path.read_text("utf-8", "replace"))
    return None


def _keep_address(path: Path, line: str) -> None:
    if os.path.lexists(path) and not _is_private(path.lstat()):
        path.unlink()  # or the new file would have its owner and mode
    replace_files({path: line.encode()}, durable=True, mode=0o600)
    if not _is_private(path.lstat()):
        path.unlink()
        raise PermissionError(errno.EPERM, "Files there cannot be private")


def _listen(host: str, ports: range) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, ports[0]), family=family)
    except (OSError, OverflowError) as error:
        if len(ports) > 1 and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, ports[1:])
        why = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen: {why}. Check --host and --port.") from error
