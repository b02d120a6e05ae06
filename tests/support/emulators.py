"""Builds firmware and runs it on emulated boards, for the tests and the benchmarks."""

import json
import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.footprint import ROOT, STRICT, output_of

PORTS = ROOT / "firmware_bridge/ports"
MACHINES = {"microbit": "microbit", "mps2": "mps2-an386"}
CORTEX_M_TOOLS = ("arm-none-eabi-gcc", "qemu-system-arm", "make")
MEGA_BOOTLOADER = (
    "/usr/share/arduino/hardware/arduino/avr/bootloaders/stk500v2/stk500boot_v2_mega2560.hex"
)
RISC_V_TOOLS = ("riscv64-unknown-elf-gcc", "qemu-riscv32")
UNO_TOOLS = ("arduino-builder", "avr-size", "cc")


def build_cortex_m(board: str, elf: Path, **variables: object) -> Path:
    settings = (f"{name}={value}" for name, value in variables.items())
    output_of("make", "-f", PORTS / "cortex_m/Makefile", f"BOARD={board}", f"OUT={elf}", *settings)
    return elf


def build_risc_v(exported: Path) -> Path:
    """RV32IMAC, as in an ESP32-C6 or an RP2350. Nothing sets up a global pointer."""
    output_of(
        *(RISC_V_TOOLS[0], "-march=rv32imac", "-mabi=ilp32", "-mno-relax", "-Os", *STRICT),
        *("-ffreestanding", "-nostdlib", f"-I{exported}", exported / "art.c"),
        *(ROOT / "tests/c/probes/riscv_board.c", PORTS / "cortex_m/memory.c"),
        *("-lgcc", "-o", exported / "risc-v.elf"),
    )
    return exported / "risc-v.elf"


def qemu_command(board: str, elf: Path) -> list[str]:
    return ["qemu-system-arm", "-M", MACHINES[board], "-display", "none", "-kernel", str(elf)]


@contextmanager
def running(command: list[str], stdin: int = subprocess.PIPE) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def counting(board: str, elf: Path) -> AbstractContextManager[subprocess.Popen]:
    """A board whose clock goes by its instructions, with its serial port on standard output."""
    serial = ["-monitor", "none", "-serial", "stdio", "-icount", "shift=6"]
    return running(qemu_command(board, elf) + serial)


class CortexM(NamedTuple):
    port: str
    monitor: Path

    def _ask(self, command: str, until: str, **arguments: object) -> None:
        requests = (
            {"execute": "qmp_capabilities"},
            {"execute": command, "arguments": arguments, "id": "done"},
        )
        with socket.socket(socket.AF_UNIX) as monitor, monitor.makefile("rw") as lines:
            monitor.connect(str(self.monitor))
            lines.write("\n".join(map(json.dumps, requests)))
            lines.flush()
            next(line for line in lines if until in line)

    def reset(self) -> None:
        self._ask("system_reset", '"RESET"')

    def deepest_stack(self, top: int, room: int) -> int:
        """The bytes below `top` that the stack has reached, since RAM starts as zeros."""
        dump = self.monitor.with_name("stack")
        self._ask("memsave", '"done"', val=top - room, size=room, filename=str(dump))
        return len(dump.read_bytes().lstrip(b"\0"))


@contextmanager
def cortex_m(board: str, elf: Path) -> Iterator[CortexM]:
    with tempfile.TemporaryDirectory() as folder:
        monitor = Path(folder, "monitor")
        links = ["-serial", "pty", "-monitor", "none", "-qmp", f"unix:{monitor},server,nowait"]
        with running([*qemu_command(board, elf), *links]) as process:
            port = re.search(r"/dev/\S+", process.stdout.readline())[0]
            with Path(port).open("rb"):  # or QEMU takes a second to notice each new connection
                yield CortexM(port, monitor)


def build_sketch(library: Path, sketch: Path, folder: Path, board: str = "uno") -> Path:
    """With Debian's Arduino core, which does not compile without the define."""
    folder.mkdir(exist_ok=True)
    output_of(
        *("arduino-builder", "-compile", "-fqbn", f"arduino:avr:{board}", "-tools", "/usr/bin"),
        *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        *("-libraries", library.parent, "-build-path", folder, sketch),
    )
    return folder / f"{sketch.name}.elf"


class Uno(NamedTuple):
    port: str
    process: subprocess.Popen

    def tell(self, *commands: str) -> int:
        """Returns, once they are carried out, the RAM that the stack has never reached."""
        self.process.stdin.write("".join(f"{command}\n" for command in (*commands, "stack")))
        self.process.stdin.flush()
        return int(self.process.stdout.readline())

    def reset(self) -> None:
        self.tell("reset")


@contextmanager
def uno(elf: Path, *bootloader: str) -> Iterator[Uno]:
    program, source = elf.with_name("uno"), PORTS / "simavr/uno.c"
    if not program.exists():
        output_of("cc", "-O2", source, "-I/usr/include/simavr", "-lsimavr", "-lutil", "-o", program)
    with running([str(program), str(elf), *bootloader]) as process:
        yield Uno(next(x for x in process.stdout if x.startswith("/dev/")).strip(), process)
