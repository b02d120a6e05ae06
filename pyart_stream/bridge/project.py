"""What surrounds the models in an export's folder: the core, the build files and the examples."""

import re
import zlib
from collections.abc import Mapping
from functools import cache, reduce
from operator import or_
from pathlib import Path

from .. import __version__
from .._core.device import Front, Shape, learner_bit
from .amalgam import ROOT, amalgam

DEFAULT_NAME = "pyart_model"
_TEMPLATES = ROOT / "firmware_bridge/export"
# The bits of ART_NEEDS, as needs.h there reads them.
_WIDTH_SHIFT, _NOMINAL, _PROFILES, _FRONT_ENDS, _EVERYTHING = 8, 0x100, 0x200, 0x400, 0x1FFF
_PART_HEADERS = ("bridge", "device", "gesture", "ink", "segmenter", "window")
_TAKEN = """
    alignas alignof and asm auto bool break case catch char class const continue default delete do
    double else enum explicit export extern false float for friend goto if inline int long namespace
    new not null operator or private protected public register restrict return short signed sizeof
    static struct switch template this throw true try typedef typeof union unsigned using virtual
    void volatile while xor
    abs assert clock close complex ctype errno exit features free index limits locale log main
    malloc math memory open pow printf random read round setjmp signal sin sleep stdarg stdbool
    stddef stdint stdio stdlib string strings system time unistd wait wchar write
    all app arduino art clean example help install kernel loop package pyart_code pyartstream serial
    setup stream test wire zephyr
"""


def checked_name(name: str) -> str:
    """It names a variable, a header and a CMake target."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,47}", name):
        raise ValueError(
            f"The name must be up to 48 letters, digits and underscores, with a letter first, and "
            f"{name!r} is not."
        )
    if name.lower() in _TAKEN.split() or name.lower().startswith("art_"):
        raise ValueError(f"C or a build system already uses the name {name}. Try my_{name}.")
    return name


def needs_of(shape: Shape, front: Front | None) -> int:
    return (
        learner_bit(shape.learner)
        | (shape.bits or 8) << _WIDTH_SHIFT
        | _NOMINAL * (shape.n_nominal > 0)
        | _PROFILES * (shape.learner == "stream" and shape.max_classes > 0)
        | _FRONT_ENDS * (front is not None)
    )


@cache
def core_symbol() -> str:
    """It holds ART_NEEDS. By its name, a model links only with the core that it was written for."""
    return f"art_core_of_version_{zlib.crc32(''.join(amalgam()).encode()):08x}"


def core_files(needs: Mapping[str, int], on_avr: int = 0) -> dict[str, str]:
    """For models with these names and needs. A named one may meet any other in its program, so its
    core is whole unless the build says otherwise. An AVR has no room for that."""
    header, source = amalgam()
    needed = reduce(or_, needs.values(), on_avr)
    elsewhere = needed if list(needs) == [DEFAULT_NAME] else _EVERYTHING
    files = {
        "art.h": header,
        "art.c": f"""\
#include "art.h"

#if defined(__GNUC__) || defined(__clang__) /* what comes of joining many files into one */
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

#if !defined(ART_NEEDS) && defined(__AVR__)
#define ART_NEEDS {needed:#x}
#elif !defined(ART_NEEDS)
#define ART_NEEDS {elsewhere:#x}
#endif
{(_TEMPLATES / "needs.h").read_text("utf-8")}
const uint16_t {core_symbol()} = ART_NEEDS;
{source}""",
    }
    if DEFAULT_NAME in needs or not needs:
        files |= {f"art_{part}.h": '#include "art.h"\n' for part in _PART_HEADERS}
    return files


def _files_in(folder: Path) -> dict[str, str]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def build_files(needs: Mapping[str, int]) -> dict[str, str]:
    """They are named for the first of the models."""
    names = sorted(needs)
    words = {
        DEFAULT_NAME: names[0],
        DEFAULT_NAME.upper(): names[0].upper(),
        "@MODELS@": " ".join(names),
        "@NEEDS@": f"{reduce(or_, needs.values()):#x}",
        "@VERSION@": __version__,
    }
    return {
        path: re.sub("|".join(words), lambda found: words[found[0]], text)
        for path, text in _files_in(_TEMPLATES).items()
        if path != "needs.h"
    }


def arduino_files() -> dict[str, str]:
    return _files_in(ROOT / "firmware_bridge/arduino")
