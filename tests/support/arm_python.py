"""Debian's Python for a Raspberry Pi's CPU, unpacked into a folder and run under qemu-user."""

import shlex
from pathlib import Path
from typing import NamedTuple

from tests.support.footprint import output_of


class Target(NamedTuple):
    triplet: str
    emulator: tuple[str, ...]


TARGETS = {
    "arm64": Target("aarch64-linux-gnu", ("qemu-aarch64", "-cpu", "cortex-a53")),
    "armhf": Target("arm-linux-gnueabihf", ("qemu-arm", "-cpu", "cortex-a7")),
}
_LIBRARIES = "cffi numpy serial tqdm evdev setuptools wheel pip pytest hypothesis"
_PACKAGES = ["libpython3-dev", "libstdc++6", *(f"python3-{name}" for name in _LIBRARIES.split())]


def _unpack(architecture: str, folder: Path) -> None:
    """With apt's state kept apart, so that neither root nor a foreign architecture is needed."""
    for part in ("lists/partial", "archives/partial", "root"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder,
        "Dir::Cache::archives": folder / "archives",
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
    output_of(*apt, "update")
    output_of(*apt, "install", "-y", "--download-only", "--no-install-recommends", *_PACKAGES)
    for package in (folder / "archives").glob("*.deb"):
        output_of("dpkg-deb", "-x", package, folder / "root")


def install(architecture: str, folder: Path) -> Path:
    """A script that stands for that Python, also in its own subprocesses. It unpacks only once."""
    triplet, emulator = TARGETS[architecture]
    script, usr = folder / "python", folder / "root/usr"
    if not script.exists():
        _unpack(architecture, folder)
    python = (usr / "bin/python3").resolve()
    variables = {
        "PYTHONHOME": usr,
        "_PYTHON_HOST_PLATFORM": "linux-aarch64",  # a Pi 4's kernel, under either system
        "LD_LIBRARY_PATH": f"{usr}/lib/{triplet}/blas:{usr}/lib/{triplet}/lapack",
        "CFLAGS": f"-g0 -I{usr}/include/{python.name} -idirafter {usr}/include",
    }
    settings = [word for pair in variables.items() for word in ("-E", "{}={}".format(*pair))]
    command = [*emulator, "-L", usr.parent, "-0", script, *settings, python]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    script.chmod(0o755)
    return script
