"""The core and the device layer as one header and one source file."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# A wheel carries the two folders here. A checkout has them at its top.
_PACKAGED = Path(__file__).with_name("c")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_CORE, _BRIDGE = ROOT / "csrc", ROOT / "firmware_bridge"

_INCLUDE = re.compile(r'^#include "(.+)".*\n', re.MULTILINE)
_GUARD = re.compile(r"^#ifndef (\w+_H)\n#define \1$", re.MULTILINE)
_MACRO = re.compile(r"^#define (?!ART_)(\w+)", re.MULTILINE)
# A function, variable or type that is a file's own. This relies on clang-format's layout.
_PRIVATE = re.compile(
    r"^(?:(?:\w+ )?static|INLINE|typedef|\}) (?:__attribute__\(\(.*?\)\) |[\w ]+?[ *]+)*?"
    r"(\w+)(?<!__attribute__)(?:[(\[;]| =| __attribute__)",
    re.MULTILINE,
)
_NEED_LEARNING = ("bridge", "exchange")


@cache
def _text(path: Path) -> str:
    return path.read_text("utf-8")


@cache
def _found(name: str, folder: Path) -> Path:
    places = (folder / name, _BRIDGE / name, _CORE / name)
    return next(place for place in places if place.exists()).resolve()


def _expanded(path: Path, headers: dict[Path, str]) -> str:
    """Its text with what it includes, but for guarded headers. Those join `headers`, each after all
    that it needs, since the first place that includes one may be compiled out."""

    def include(line: re.Match[str]) -> str:
        other = _found(line[1], path.parent)
        if not _GUARD.search(_text(other)):
            return _expanded(other, headers)
        if other not in headers:
            headers[other] = _expanded(other, headers)
        return ""

    return _INCLUDE.sub(include, _text(path))


def _set_apart(text: str, suffix: str, taken: set[str]) -> str:
    """Keeps a file's own names from meeting those of the files around it."""
    own = set(_PRIVATE.findall(text))
    if clashes := "|".join(own & taken):
        text = re.sub(rf"(?<![.\w])(?<!->)(?<!NAME\()({clashes})\b", rf"\1_{suffix}", text)
    taken |= own
    return text + "".join(f"#undef {name}\n" for name in dict.fromkeys(_MACRO.findall(text)))


def _joined(parts: Iterable[tuple[Path, str]]) -> str:
    return "".join(f"\n/* ==== {path.name} ==== */\n{text}" for path, text in parts)


@cache
def amalgam() -> tuple[str, str]:
    """The text of art.h, and that of art.c from after its #include."""
    headers: dict[Path, str] = {}
    public = [path for path in sorted(_CORE.glob("*.h")) if path.name != "options.h"]
    for path in (path.resolve() for path in [*public, _BRIDGE / "bridge.h"]):
        headers[path] = _expanded(path, headers)
    header, n_public = _joined(headers.items()), len(headers)

    # NEON comes last, since its #pragma may change the target for all that follows.
    kernels = sorted(_CORE.glob("kernels/*.c"), key=lambda path: (path.stem == "neon", path))
    core = [_CORE / name for name in _INCLUDE.findall(_text(_CORE / "art.c"))]
    sources, taken = [], set[str]()
    for path in [*core, *sorted(_BRIDGE.glob("*.c")), *kernels]:
        text = _set_apart(_expanded(path, headers), path.stem, taken)
        learns = path.stem in _NEED_LEARNING
        sources.append((path, f"#if !ART_PREDICT_ONLY\n{text}#endif\n" if learns else text))
    return header, _joined([*list(headers.items())[n_public:], *sources])
