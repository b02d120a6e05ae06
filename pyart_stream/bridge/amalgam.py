"""The core and the device layer as one header and one source file."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# A wheel carries the two folders here. A checkout has them at its top.
_PACKAGED = Path(__file__).with_name("c")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_CORE, _BRIDGE = ROOT / "csrc", ROOT / "firmware_bridge"

# Each starts with plain text, which is found several times faster than the start of a line.
_INCLUDE = re.compile(r'#include "(.+)".*\n')
_GUARD = re.compile(r"#ifndef (\w+_H)\n#define \1\n")
_MACRO = re.compile(r"#define (?!ART_)(\w+)")
# A function, variable or type that is a file's own. This relies on clang-format's layout.
_PRIVATE = re.compile(
    r"\n(?:(?:\w+ )?static|INLINE|typedef|\}) (?:__attribute__\(\(.*?\)\) |[\w ]+?[ *]+)*?"
    r"(\w+)(?<!__attribute__)(?:[(\[;]| =| __attribute__)"
)
# What comes before a member, the end of a longer name, or an operation that a kernel's macro names.
_NOT_A_USE = re.compile(r"(?:[.\w]|->|NAME\()\Z")
_NEED_LEARNING = ("bridge", "exchange")


@cache
def _text(path: Path) -> str:
    return path.read_text("utf-8")


@cache
def _found(name: str, folder: Path) -> Path:
    places = (folder / name, _BRIDGE / name, _CORE / name)
    return Path(os.path.normpath(next(place for place in places if place.exists())))


def _expanded(path: Path, headers: dict[Path, str]) -> str:
    """Its text with what it includes, but for guarded headers. Those join `headers`, each after all
    that it needs, since the first place that includes one may be compiled out."""

    def include(line: re.Match[str]) -> str:
        other = _found(line[1], path.parent)
        if other not in headers:
            if not _GUARD.search(_text(other)):
                return _expanded(other, headers)
            headers[other] = _expanded(other, headers)
        return ""

    return _INCLUDE.sub(include, _text(path))


def _set_apart(text: str, suffix: str, taken: set[str]) -> str:
    """Keeps a file's own names from meeting those of the files around it."""
    own = set(_PRIVATE.findall(text))

    def renamed(found: re.Match[str]) -> str:
        before = text[max(found.start() - len("NAME("), 0) : found.start()]
        return found[0] if _NOT_A_USE.search(before) else f"{found[0]}_{suffix}"

    if clashes := "|".join(sorted(own & taken)):
        text = re.sub(rf"(?:{clashes})\b", renamed, text)
    taken |= own
    return text + "".join(f"#undef {name}\n" for name in dict.fromkeys(_MACRO.findall(text)))


def _joined(parts: Iterable[tuple[Path, str]]) -> str:
    return "".join(f"\n/* ==== {path.name} ==== */\n{text}" for path, text in parts)


@cache
def amalgam() -> tuple[str, str]:
    """The text of art.h, and that of art.c from after its #include."""
    headers: dict[Path, str] = {}
    public = [path for path in sorted(_CORE.glob("*.h")) if path.name != "options.h"]
    for path in [*public, _BRIDGE / "bridge.h"]:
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
