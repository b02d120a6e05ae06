"""Builds and runs tests/c: under sanitizers on the host, and for ARM under emulation."""

import pytest

from tests.support.footprint import CORE, ROOT, STRICT, host_sources, output_of
from tests.support.fuzzing import SANITIZED

SOURCES = [ROOT / "tests/c/test_core.c", *host_sources()]
NEON, DSP = "1", "4"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run_c_tests(programs, tmp_path_factory):
    """Gives what the test program printed, as {first word of a line: the rest}."""

    def run(compiler, flags, emulator=(), sources=SOURCES):
        programs(compiler, *emulator[:1])
        program = tmp_path_factory.mktemp("c") / "test"
        output_of(compiler, *STRICT, *flags, f"-I{CORE}", *sources, "-lm", "-o", program)
        return dict(line.split(" ", 1) for line in output_of(*emulator, program).splitlines())

    return run


@pytest.fixture(scope="module")
def host(run_c_tests):
    return run_c_tests("gcc", ["-O1", *SANITIZED])


def test_c_tests_pass_under_address_and_undefined_behaviour_sanitizers(host):
    assert host["checks"].endswith("failures 0")


def test_clang_builds_the_same_answers(host, run_c_tests):
    assert run_c_tests("clang", ["-O2"])["digest"] == host["digest"]


def test_neon_under_emulation_gives_the_hosts_bytes(host, run_c_tests):
    emulator = ("qemu-aarch64", "-cpu", "cortex-a53")
    arm = run_c_tests("aarch64-linux-gnu-gcc", ["-O2", "-static"], emulator)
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
    host, run_c_tests, compiler, flags, kernels
):
    for cpu, kernel in kernels.items():
        arm = run_c_tests(compiler, ["-O2", "-static", *flags], ("qemu-arm", "-cpu", cpu))
        assert (arm["kernel"], arm["digest"]) == (kernel, host["digest"])


@pytest.mark.parametrize(
    "names",
    [
        (
            "tests/c/test_ink.c",
            "csrc/front/ink*.c",
            "csrc/front/strokes.c",
            "csrc/front/segmenter.c",
        ),
        (
            "tests/c/test_sensors.c",
            "csrc/front/gesture*.c",
            "csrc/front/sound*.c",
            "csrc/front/mel.c",
            "csrc/front/window*.c",
            "csrc/front/spectrum.c",
            "csrc/front/readings.c",
            "csrc/core/number.c",
        ),
    ],
    ids=["ink", "sensors"],
)
def test_random_input_is_safe_and_gives_the_same_features_on_32_bit_arm(run_c_tests, names):
    sources = [path for name in names for path in ROOT.glob(name)]
    on_host = run_c_tests("gcc", ["-O1", *SANITIZED], sources=sources)
    flags = ["-Os", "-static"]
    assert on_host == run_c_tests("arm-linux-gnueabi-gcc", flags, ["qemu-arm"], sources)
