"""Runs libFuzzer targets under ASan and UBSan, through the `fuzz` fixture, and properties."""

import os
import subprocess
import time
from itertools import count

from hypothesis import given, seed, settings

from tests.support.footprint import CORE, ROOT, host_sources, output_of

FUZZ_SECONDS = float(os.environ.get("FUZZ_SECONDS", "0"))
BRIDGE = ROOT / "firmware_bridge"
SANITIZED = ["-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CLANG = ["clang", "-O1", *SANITIZED, f"-I{CORE}", f"-I{BRIDGE}"]


def build_library(folder):
    """All of the project's C, compiled once for every target."""
    sources = [*host_sources(), *BRIDGE.glob("*.c")]
    objects = [folder / f"{index}.o" for index in range(len(sources))]
    for source, built in zip(sources, objects, strict=True):
        output_of(*CLANG, "-fsanitize=fuzzer-no-link", "-c", source, "-o", built)
    return objects


def _cpu_seconds():
    return os.times().children_user + os.times().children_system


def run_target(library, folder, target, seeds, runs=20_000, max_bytes=4096):
    """Fuzzes tests/c/TARGET.c from these inputs: `runs` times, or for FUZZ_SECONDS of CPU.

    An input that fails is left in `folder`, beside the program that replays it.
    """
    program, corpus = folder / target, folder / "corpus"
    source = ROOT / "tests/c" / f"{target}.c"
    output_of(*CLANG, "-fsanitize=fuzzer", source, *library, "-o", program)
    corpus.mkdir()
    for index, data in enumerate(seeds):
        (corpus / str(index)).write_bytes(data)

    def run(*options):
        command = [program, f"-max_len={max_bytes}", *options, corpus]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stderr[-4000:]
        print(done.stderr.splitlines()[-1])

    end = _cpu_seconds() + FUZZ_SECONDS
    run("-seed=1", f"-runs={runs}")
    while (left := end - _cpu_seconds()) > 0:  # libFuzzer itself goes by the wall clock
        run(f"-max_total_time={int(left) + 1}")


def run_property(rule, examples, **strategies):
    """Has Hypothesis try the rule on so many examples, or for FUZZ_SECONDS of CPU."""
    end = time.process_time() + FUZZ_SECONDS
    for number in count():
        seed(number)(settings(max_examples=examples)(given(**strategies)(rule)))()
        if time.process_time() > end:
            print(f"{(number + 1) * examples:,} examples")
            return
