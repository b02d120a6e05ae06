"""Code and stack of the core on a Cortex-M0: `make size`."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
CORE = ROOT / "csrc"
STRICT = [
    "-std=c99",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-Wpedantic",
    "-Wundef",
    "-Werror",
]
M0 = ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb", "-ffreestanding", "-Os"]
AVR = ["avr-gcc", "-mmcu=atmega328p", "-ffreestanding", "-Os"]


class Build(NamedTuple):
    """Options, and the bytes that CI allows: of code that learns, its stack, and frozen code."""

    options: tuple[str, ...]
    code: int
    stack: int
    frozen: int


BUILDS = {
    "small models only": Build(("-DART_SMALL_ONLY=1",), 12 * 1024, 580, 2816),
    "no profiles": Build(("-DART_WITH_PROFILES=0",), 17 * 1024, 640, 3 * 1024),
    "whole": Build((), 20 * 1024, 700, 4 * 1024),
}

_CALLED_BY_POINTER = {"art_observe": {"art_stream_remap"}}
_FUNCTION = re.compile(r"^[0-9a-f]+ <(.+)>:\n((?:.+\n)*)", re.MULTILINE)


class Footprint(NamedTuple):
    """`code` counts constants, libgcc's helpers, memcpy and memset."""

    code: int
    static_ram: int
    stack: int
    deepest_calls: list[str]
    functions: dict[str, int]


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def core_sources() -> list[Path]:
    return [*CORE.glob("*.c"), *sorted(CORE.glob("kernels/*.c"))]


def host_sources() -> list[Path]:
    return core_sources() + sorted(CORE.glob("host/**/*.c"))


def deepest_stack(listing: str, entry: str) -> tuple[int, list[str]]:
    """The worst case over all call chains, from the pushes and calls in a disassembly."""
    bodies = dict(_FUNCTION.findall(listing))

    @cache
    def depth(name: str) -> tuple[int, list[str]]:
        body = bodies[name]
        by_pointer = _CALLED_BY_POINTER[name] if "\tblx\t" in body else set()
        if "\tadd\tsp, r" in body:
            raise ValueError(f"{name} has a frame of over 508 bytes")
        frame = sum(4 * len(names.split(",")) for names in re.findall(r"\tpush\t{(.*)}", body))
        frame += sum(map(int, re.findall(r"\tsub\tsp, #(\d+)", body)))
        callees = set(re.findall(r"\tb[a-z.]*\t[0-9a-f]+ <([^+>]+)", body)) - {name}
        below, chain = max(map(depth, callees | by_pointer), default=(0, []))
        return frame + below, [f"{name} {frame}", *chain]

    return depth(entry)


def measure(entry: str, bits: int, build: Build) -> Footprint:
    """Of one function in probes/size.c, with the default learner and integer input alone."""
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder, "size.elf")
        output_of(
            *M0,
            *STRICT,
            *build.options,
            *("-ffunction-sections", "-fdata-sections", "-nostdlib", "-Wl,--gc-sections"),
            *("-DART_LEARNERS=ART_STREAM", f"-DART_BITS={bits}", "-DART_WITH_NOMINAL=0"),
            *("-DART_WITH_FLOATS=0", f"-DART_PREDICT_ONLY={int(entry == 'predicting')}"),
            *(f"-I{CORE}", f"-Wl,--entry={entry}", "-o", elf),
            *core_sources(),
            ROOT / "tests/c/probes/size.c",
            ROOT / "firmware_bridge/ports/cortex_m/memory.c",
            "-lgcc",
        )
        code = int(output_of("arm-none-eabi-size", elf).split()[6])
        listing = output_of("arm-none-eabi-objdump", "-d", elf)
        symbols = output_of("arm-none-eabi-nm", "--size-sort", "-r", elf).splitlines()
    sizes = [(name, kind, int(size, 16)) for size, kind, name in map(str.split, symbols)]
    variables = sum(size for _, kind, size in sizes if kind in "bBdD")
    functions = {name: size for name, _, size in sizes}
    return Footprint(code, variables, *deepest_stack(listing, entry), functions)


def main() -> None:
    for name, build in BUILDS.items():
        for entry in "learning", "predicting":
            found = measure(entry, 8, build)
            print(f"{name}, {entry}: {found.code:,} bytes of code, {found.stack} of stack")
            print("  code:", ", ".join(f"{f} {size}" for f, size in found.functions.items()))
            print("  stack:", " > ".join(found.deepest_calls))


if __name__ == "__main__":
    main()
