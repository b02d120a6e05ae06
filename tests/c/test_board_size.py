"""The core fits small boards. `make size` shows where the bytes go."""

import pytest

from tests.support import emulators, footprint, instructions

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("compiler", [footprint.M0, footprint.AVR], ids=["m0", "atmega328p"])
def test_the_whole_core_compiles_without_a_warning(compiler, programs, tmp_path, monkeypatch):
    programs(compiler[0])
    monkeypatch.chdir(tmp_path)
    sources = [*footprint.core_sources(), *(footprint.ROOT / "firmware_bridge").glob("*.c")]
    footprint.output_of(*compiler, *footprint.STRICT, f"-I{footprint.CORE}", "-c", *sources)
    assert len(list(tmp_path.glob("*.o"))) == len(sources)


@pytest.mark.parametrize(("name", "bits"), [*((x, 8) for x in footprint.BUILDS), ("whole", 16)])
def test_the_default_learner_fits_an_m0_with_no_heap_globals_or_libc(name, bits, programs):
    programs(footprint.M0[0])
    build = footprint.BUILDS[name]
    found = footprint.measure("learning", bits, build)  # links only libgcc, memcpy and memset
    assert found.code <= build.code, found.functions
    assert found.stack <= build.stack, found.deepest_calls
    assert found.static_ram == 0
    assert footprint.measure("predicting", bits, build).code <= build.frozen


@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_an_m4_needs_a_fifteenth_of_emlearns_instructions_and_a_quarter_of_its_ram(
    programs, data_dir, tmp_path
):
    programs(*emulators.CORTEX_M_TOOLS)
    theirs, ours = instructions.emlearn_on_m4(tmp_path), instructions.ours_on_m4(tmp_path)
    assert ours.instructions <= theirs.instructions / 15
    assert ours.ram <= theirs.ram / 4
    assert ours.accuracy > theirs.accuracy


def test_neon_needs_a_quarter_of_plain_cs_instructions(programs, data_dir, tmp_path):
    programs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    plain, neon = instructions.plain_and_neon(tmp_path, "arm64", 16)
    assert 0 < neon <= plain / 4
