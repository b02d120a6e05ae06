"""Builds and runs tests/c: under sanitizers here, for ARM and Windows under emulation."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.footprint import CORE, ROOT, STRICT, core_sources, host_sources, output_of
from tests.support.fuzzing import CLANG, SANITIZED

MAIN = ROOT / "tests/c/test_core.c"
SOURCES = [MAIN, *core_sources(), *CORE.glob("host/batch/*.c")]
EVERYTHING = [*host_sources(), *ROOT.glob("firmware_bridge/*.c")]
PLAIN, NEON, DSP = "0", "1", "4"

pytestmark = pytest.mark.slow


def report_of(*command):
    """What a test program printed, as {first word of a line: the rest}."""
    return dict(line.split(" ", 1) for line in output_of(*command).splitlines())


@pytest.fixture
def build(programs, tmp_path):
    def built(compiler, *flags, sources=SOURCES):
        programs(compiler)
        program = tmp_path / f"{compiler}.exe"
        output_of(compiler, *STRICT, *flags, f"-I{CORE}", *sources, "-lm", "-o", program)
        return program

    return built


@pytest.fixture(scope="module")
def host(fuzz_library, tmp_path_factory):
    program = tmp_path_factory.mktemp("c") / "test"
    output_of(*CLANG, *STRICT, MAIN, *fuzz_library, "-lm", "-o", program)
    return report_of(program)


def test_c_tests_pass_under_address_and_undefined_behaviour_sanitizers(host):
    assert host["checks"].endswith("failures 0")


def test_gcc_has_no_warning(programs):
    programs("gcc")
    assert output_of("gcc", *STRICT, "-fsyntax-only", f"-I{CORE}", *EVERYTHING) == ""


def test_neon_under_emulation_gives_the_hosts_bytes(host, build, programs):
    programs("qemu-aarch64")
    program = build("aarch64-linux-gnu-gcc", "-O2", "-static")
    assert report_of("qemu-aarch64", "-cpu", "cortex-a53", program) == host | {"kernel": NEON}


def test_one_32_bit_build_uses_neon_only_where_the_cpu_has_it(host, build, programs):
    """Debian's armhf C library needs ARMv7, so its armel one stands in for Raspberry Pi OS's."""
    programs("qemu-arm")
    armv6 = "-marm", "-march=armv6", "-mfpu=vfp", "-mfloat-abi=softfp"
    program = build("arm-linux-gnueabi-gcc", "-O2", "-static", *armv6)
    for cpu, kernel in ("arm1176", DSP), ("cortex-a7", NEON):
        assert report_of("qemu-arm", "-cpu", cpu, program) == host | {"kernel": kernel}


def test_a_windows_build_gives_the_hosts_bytes_under_wine(
    host, build, programs, tmp_path, monkeypatch
):
    """MinGW supplies the C library, which zig would take two minutes to compile."""
    programs("wine", "wineserver", mingw := "x86_64-w64-mingw32-gcc")
    libgcc = Path(output_of(mingw, "-print-libgcc-file-name").strip()).parent
    program = build("clang", "--target=x86_64-w64-mingw32", "-O2", f"-L{libgcc}")
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "wine"))
    try:
        assert report_of("wine", program) == host
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)  # only this prefix's
        shutil.rmtree(tmp_path / "wine", ignore_errors=True)  # 700 MB


@pytest.mark.parametrize("target", ["aarch64-macos", "x86_64-macos", "x86_64-windows"])
def test_all_of_the_c_compiles_for_another_system(target, tmp_path, monkeypatch):
    zig = Path(pytest.importorskip("ziglang").__file__).with_name("zig")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", str(tmp_path / "cache"))
    flags = "-target", target, "-O0", "-g0", "-fno-sanitize=all", f"-I{CORE}", "-c"
    flags += ("-Wno-unused-command-line-argument",)  # of those that zig adds
    for number, source in enumerate(EVERYTHING):
        output_of(zig, "cc", *STRICT, *flags, source, "-o", f"{number}.o")
    assert len(list(tmp_path.glob("*.o"))) == len(EVERYTHING)


def test_msvc_would_meet_none_of_gccs_extensions(programs, tmp_path):
    """MSVC and its headers are not to be had here, so this reads the text that it would see."""
    programs("clang")
    for path in [*CORE.rglob("*.[ch]"), *EVERYTHING]:
        for name in re.findall(r"#include <([\w.]+)>", path.read_text("utf-8")):
            (tmp_path / name).touch()
    as_msvc = "--target=x86_64-pc-windows-msvc", "-U__clang__", "-U__x86_64__", "-nostdinc"
    text = output_of("clang", *as_msvc, "-E", "-P", f"-I{tmp_path}", f"-I{CORE}", *EVERYTHING)
    assert "art_learn" in text
    foreign = r"\b(?:__(?:attribute|builtin|int128|typeof|asm)\w*|restrict\b|_Pragma|#pragma GCC)"
    assert set(re.findall(foreign, text)) == set()


def test_the_branches_that_msvc_takes_give_the_same_answers(host, build):
    no_gcc = "-fgnuc-version=0", "-Wno-literal-range"  # which glibc's INFINITY then draws
    assert report_of(build("clang", "-O1", "-Wvla", *no_gcc)) == host | {"kernel": PLAIN}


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
def test_random_input_is_safe_and_gives_the_same_features_on_32_bit_arm(build, programs, names):
    programs("qemu-arm")
    sources = [path for name in names for path in ROOT.glob(name)]
    on_host = report_of(build("gcc", "-O1", *SANITIZED, sources=sources))
    program = build("arm-linux-gnueabi-gcc", "-Os", "-static", sources=sources)
    assert on_host == report_of("qemu-arm", program)
