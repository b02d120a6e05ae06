"""Saving under power cuts: on plain flash and EEPROM, and through each platform's hooks."""

from typing import NamedTuple

import pytest

from tests.support.footprint import CORE, ROOT, core_sources, output_of
from tests.support.fuzzing import BRIDGE, SANITIZED

pytestmark = pytest.mark.slow

KB, TESTS = 1024, ROOT / "tests/c"
COMPILE = ["cc", *SANITIZED, f"-I{CORE}", f"-I{BRIDGE}"]
VENDOR_HEADERS = (
    "esp_partition.h hal/flash_api.h platform/mbed_mpu_mgmt.h hardware/flash.h pico/flash.h "
    "r_flash_lp.h"
)


class Chip(NamedTuple):
    """The program takes the first bytes of the flash, and others keep data in the last."""

    macros: str
    address: int
    size: int
    sector: int
    word: int
    program: int = 128 * KB
    kept: int = 0
    borrowed: bool = False


MBED, PICO = "__MBED__ DEVICE_FLASH", "PICO_ON_DEVICE LIB_PICO_FLASH"
CHIPS = {
    "ESP32, encrypted": Chip("ESP_PLATFORM", 0x10000000, 256 * KB, 4 * KB, 16),
    "ESP32, Arduino's table": Chip("ESP_PLATFORM", 0x10000000, 256 * KB, 4 * KB, 4, borrowed=True),
    "Pico SDK": Chip(PICO, 0x10000000, 2048 * KB, 4 * KB, 256, kept=12 * KB),
    "Arduino-Pico": Chip(f"{PICO} ARDUINO", 0x10000000, 2048 * KB, 4 * KB, 256, kept=68 * KB),
    "Nano 33 BLE": Chip(MBED, 0x10000000, 1024 * KB, 4 * KB, 4),
    "Nano RP2040": Chip(f"{MBED} PICO_ON_DEVICE", 0x10000000, 2048 * KB, 4 * KB, 256),
    "Portenta H7": Chip(MBED, 0x08000000, 2048 * KB, 128 * KB, 32),
    "Uno R4": Chip("ARDUINO_ARCH_RENESAS", 0x40100000, 8 * KB, KB, 1, program=0),
}


@pytest.fixture(scope="module")
def run(programs, tmp_path_factory):
    """Builds a test with store.c, whose unit differs by platform, and gives what it prints."""
    programs("cc")
    folder = tmp_path_factory.mktemp("storage")
    rest = [*core_sources(), BRIDGE / "device.c", BRIDGE / "front_ends.c"]
    output_of(*COMPILE, "-r", "-nostdlib", *rest, "-o", folder / "rest.o")
    for name in VENDOR_HEADERS.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f'#include "{TESTS}/sdk_stand_ins.h"\n')

    def built_and_run(test, *flags):
        sources = [TESTS / test, BRIDGE / "store.c", folder / "rest.o"]
        output_of(*COMPILE, f"-I{folder}", *flags, *sources, "-o", folder / "test")
        return output_of(folder / "test")

    return built_and_run


def flags_for(chip):
    sizes = {"CHIP": chip.size, "SECTOR": chip.sector, "WORD": chip.word}
    sizes |= {"PROGRAM": chip.program, "KEPT": chip.kept}
    symbols = dict.fromkeys(
        ("__flash_binary_end", "__etext", "__data_start__", "__data_end__"), chip.program
    ) | {"_FS_start": chip.size - chip.kept}
    return [
        *(f"-D{macro}" for macro in [*chip.macros.split(), f"BORROWED={int(chip.borrowed)}"]),
        *(f"-D{name}_BYTES={size}u" for name, size in sizes.items()),
        *(f"-Wl,--defsym={name}={chip.address + at:#x}" for name, at in symbols.items()),
        *("-fno-pie", "-no-pie", f"-Wl,--section-start=.chip={chip.address:#x}"),
    ]


def test_power_cuts_on_flash_and_eeprom(run):
    counts = dict(map(str.split, run("test_store.c").splitlines()))
    assert min(int(counts["flash_cuts"]), int(counts["eeprom_cuts"])) > 1000


@pytest.mark.parametrize("name", CHIPS)
def test_power_cuts_through_a_platforms_hooks(name, run):
    assert int(run("test_board_storage.c", *flags_for(CHIPS[name]))) > 1000


@pytest.mark.parametrize("name", ["Pico SDK", "Nano 33 BLE"])
def test_a_program_that_reaches_into_the_storage_gets_none(name, run):
    chip = CHIPS[name]._replace(program=CHIPS[name].size - 100 * KB)
    assert run("test_board_storage.c", *flags_for(chip)) == "no room\n"
