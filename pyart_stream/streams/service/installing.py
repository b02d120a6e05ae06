"""Puts a service's files in place, and has systemd start it."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from ..._files import copy_access, replace_files
from ..messages import InputError
from .units import USER, Service, units

ROOT = Path("/")
_START_SECONDS = 30.0  # for its first words, which take a Pi Zero a while
_WATCH_SECONDS = 2.0  # after those, in which a wrong source or option shows


def _on_disk(path: Path) -> Path:
    return ROOT / path.relative_to("/")


def _call(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise InputError(f"{' '.join(command[:2])} failed: {' '.join(done.stderr.split())}")
    return done.stdout.strip()


def check_system() -> None:
    if not _on_disk(Path("/run/systemd/system")).is_dir():
        raise InputError("This system does not run systemd. --dry-run prints the units.")
    if not os.access(_on_disk(Path("/etc/systemd/system")), os.W_OK):
        raise InputError("Only root can set up a service. Put sudo before the command.")


def has_file(service: Service, name: str) -> bool:
    return os.path.lexists(_on_disk(service.state_folder / name))


def give_files(service: Service, paths: Iterable[Path]) -> None:
    """Copy them into the service's folder. If that is new, systemd hands it over at the start."""
    folder = _on_disk(service.state_folder)
    folder.mkdir(0o755, parents=True, exist_ok=True)
    for path in paths:
        data, copy = path.read_bytes(), folder / path.name
        copy.unlink(missing_ok=True)  # root must not write through a link that the service left
        with copy.open("xb") as file:
            copy_access(os.stat_result((0o640, *folder.stat()[1:])), file.fileno())
            file.write(data)
            file.flush()
            os.fsync(file.fileno())


def install(service: Service) -> None:
    """It replaces an earlier service of that name, whose passwords may be another broker's."""
    _call("systemd-sysusers", "--inline", f"u {USER} - - /var/lib/{USER}")
    vault = _on_disk(service.secrets_folder)
    shutil.rmtree(vault, ignore_errors=True)
    if service.secrets:
        vault.parent.mkdir(0o700, exist_ok=True)
        vault.mkdir(0o700)
        secrets = {vault / name: secret for name, secret in service.secrets.items()}
        replace_files(secrets, durable=True, mode=0o600)
    folder = _on_disk(Path("/etc/systemd/system"))
    texts = {folder / name: text.encode() for name, text in units(service).items()}
    replace_files(texts, durable=True, mode=0o644)
    _call("systemctl", "daemon-reload")
    _call("systemctl", "enable", f"{service.name}.service")


def start(service: Service) -> tuple[bool, list[str]]:
    """Whether it is running a moment later, and what it has said."""
    unit = f"{service.name}.service"
    _call("systemctl", "stop", unit, f"{service.name}.socket")
    _call("systemctl", "start", unit)

    def state(name: str) -> str:
        return _call("systemctl", "show", "--value", "--property", name, unit)

    invocation = f"_SYSTEMD_INVOCATION_ID={state('InvocationID')}"

    def said() -> list[str]:
        return _call("journalctl", "--quiet", "--output=cat", invocation).splitlines()

    deadline = time.monotonic() + _START_SECONDS
    while not said() and state("SubState") == "running" and time.monotonic() < deadline:
        time.sleep(_WATCH_SECONDS / 4)
    time.sleep(_WATCH_SECONDS)
    return state("SubState") == "running", said()
