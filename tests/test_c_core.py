"""Builds and runs tests/c: under sanitizers on the host, and for ARM under emulation."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [ROOT / "tests/c/test_core.c", *sorted((ROOT / "csrc").rglob("*.c"))]
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror"]
SANITIZED = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
NEON, DSP = "1", "4"

pytestmark = pytest.mark.slow


def run_c_tests(folder, compiler, flags, emulator=(), sources=SOURCES):
    """What the test program printed, as {first word of a line: the rest}."""
    for tool in (compiler, *emulator[:1]):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    program = folder / "test_core"
    command = [compiler, *STRICT, *flags, f"-I{ROOT / 'csrc'}", *sources, "-lm", "-o", program]
    subprocess.run(command, check=True)
    done = subprocess.run([*emulator, program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return run_c_tests(tmp_path_factory.mktemp("host"), "gcc", SANITIZED)


def test_c_tests_pass_under_address_and_undefined_behaviour_sanitizers(host):
    assert host["checks"].endswith("failures 0")


def test_clang_builds_the_same_answers(host, tmp_path):
    assert run_c_tests(tmp_path, "clang", ["-O2"])["digest"] == host["digest"]


def test_neon_under_emulation_gives_the_hosts_bytes(host, tmp_path):
    emulator = ("qemu-aarch64", "-cpu", "cortex-a53")
    arm = run_c_tests(tmp_path, "aarch64-linux-gnu-gcc", ["-O2", "-static"], emulator)
    assert arm["kernel"] == NEON
    assert arm["digest"] == host["digest"]


@pytest.mark.parametrize(
    ("compiler", "flags", "kernels"),
    [
        ("arm-linux-gnueabihf-gcc", [], {"cortex-a7": NEON}),
        # Debian's armhf C library needs ARMv7, so its armel one stands in for Raspberry Pi OS's.
        (
            "arm-linux-gnueabi-gcc",
            ["-marm", "-march=armv6", "-mfpu=vfp", "-mfloat-abi=softfp"],
            {"arm1176": DSP, "cortex-a7": NEON},
        ),
    ],
    ids=["armhf", "armv6"],
)
def test_one_32_bit_build_uses_neon_only_where_the_cpu_has_it(
    host, tmp_path, compiler, flags, kernels
):
    for cpu, kernel in kernels.items():
        arm = run_c_tests(tmp_path, compiler, ["-O2", "-static", *flags], ("qemu-arm", "-cpu", cpu))
        assert (arm["kernel"], arm["digest"]) == (kernel, host["digest"])


@pytest.mark.parametrize(
    "names",
    [
        ("tests/c/test_ink.c", "csrc/ink*.c", "csrc/strokes.c", "csrc/segmenter.c"),
        (
            "tests/c/test_sensors.c",
            "csrc/gesture*.c",
            "csrc/window.c",
            "csrc/readings.c",
            "csrc/number.c",
        ),
    ],
    ids=["ink", "sensors"],
)
def test_random_input_is_safe_and_gives_the_same_features_on_32_bit_arm(tmp_path, names):
    sources = [path for name in names for path in ROOT.glob(name)]
    on_host = run_c_tests(tmp_path, "gcc", SANITIZED, sources=sources)
    flags = ["-Os", "-static"]
    assert on_host == run_c_tests(tmp_path, "arm-linux-gnueabi-gcc", flags, ["qemu-arm"], sources)
