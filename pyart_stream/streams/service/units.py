"""The text of a service's unit, and of the socket unit through which it is taught."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

USER = "pyart-stream"
_HIDDEN = ("/home/", "/root/", "/tmp/", "/var/tmp/")  # by ProtectHome and PrivateTmp
# The run stays the main process, so that systemd waits for its last save.
_PIPED = 'exec "$@" > >(exec /bin/sh -c "$0")'

_SERVICE = """\
# Written by `pyart-stream service`, which replaces it. Add settings with `systemctl edit`.
[Unit]
Description=Classify a sensor, and learn while it runs
Requires={name}.socket
After={name}.socket{after}
# Keep trying for as long as the sensor is unplugged or the network is down.
StartLimitIntervalSec=0

[Service]
Type=exec
User={user}
StateDirectory={name}
WorkingDirectory=%S/{name}
SyslogIdentifier={name}
{settings}

# Lessons come from the socket unit's FIFO.
StandardInput=socket
StandardOutput=journal
StandardError=journal

# SIGTERM makes it save and exit. Status 2 is a wrong option, which a restart cannot cure.
TimeoutStopSec=60
Restart=always
RestartSec=5
RestartPreventExitStatus=2

# Not PrivateDevices or ProtectClock, which would also deny it the sensor.
CapabilityBoundingSet=
LockPersonality=yes
NoNewPrivileges=yes
PrivateTmp=yes
ProtectControlGroups=yes
ProtectHome=tmpfs
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
ProtectSystem=strict
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallErrorNumber=EPERM
SystemCallFilter=@system-service
UMask=0027

[Install]
WantedBy=multi-user.target
"""

_SOCKET = """\
# Written by `pyart-stream service`, which replaces it.
[Unit]
Description=The FIFO through which {name} is taught
PartOf={name}.service

[Socket]
ListenFIFO={fifo}
SocketUser={teacher}
SocketGroup={user}
SocketMode=0660
RemoveOnStop=yes
# An unread line would start a failed service again at once, or label rows of a later run.
FlushPending=yes
"""


class Service(NamedTuple):
    name: str
    arguments: Sequence[str]  # of `run`
    pipe: str | None  # a shell command that reads the answers
    needs_network: bool
    groups: Sequence[str]
    teacher: int  # the user who may write to the FIFO
    secrets: Mapping[str, bytes]  # by the variable that is to name each one's file

    @property
    def fifo(self) -> Path:
        return Path("/run", f"{self.name}.teach")

    @property
    def state_folder(self) -> Path:
        return Path("/var/lib", self.name)

    @property
    def secrets_folder(self) -> Path:
        return Path("/etc/credstore", self.name)


def _quoted(word: str) -> str:
    r"""As one word of a unit, in which nothing is expanded.

    >>> print(_quoted('5% "wet"\n'))
    "5%% \x22wet\x22\x0a"
    """
    letters = (
        letter
        if letter.isprintable() and letter not in '"\\'
        else "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))
        for letter in word.replace("%", "%%")
    )
    return f'"{"".join(letters)}"'


def _command(service: Service) -> str:
    words = [sys.executable, "-m", "pyart_stream", "run", *service.arguments]
    if service.pipe:
        words = ["/bin/bash", "-c", _PIPED, service.pipe, *words]
    return ":" + " ".join(map(_quoted, words))  # the colon leaves each $ alone


def _hidden_installation() -> list[str]:
    """The folders of this Python and this package that the service would otherwise not see."""
    folders = {sys.prefix, sys.base_prefix, str(Path(__file__).parents[3])}
    return sorted(folder for folder in folders if folder.startswith(_HIDDEN))


def units(service: Service) -> dict[str, str]:
    """By the names of their files. They hold no secret."""
    settings = [f"ExecStart={_command(service)}"]
    settings += [f"SupplementaryGroups={group}" for group in service.groups]
    settings += [f"BindReadOnlyPaths={_quoted(folder)}" for folder in _hidden_installation()]
    for variable in service.secrets:
        settings.append(f"LoadCredential={variable}:{service.secrets_folder / variable}")
        settings.append(f"Environment={variable}=%d/{variable}")
    if service.needs_network:
        settings.append("RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK")
    else:
        settings += ["RestrictAddressFamilies=AF_UNIX", "PrivateNetwork=yes"]
    fields = {
        "name": service.name,
        "user": USER,
        "after": " network.target" if service.needs_network else "",
        "settings": "\n".join(settings),
        "fifo": service.fifo,
        "teacher": service.teacher,
    }
    return {
        f"{service.name}.service": _SERVICE.format_map(fields),
        f"{service.name}.socket": _SOCKET.format_map(fields),
    }
