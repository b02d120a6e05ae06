"""The C sources, gathered into one flat folder that any build system can take."""

import re
from collections.abc import Container, Mapping
from pathlib import Path

# A wheel carries the two folders here. A checkout has them at its top.
_PACKAGED = Path(__file__).with_name("c")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
BANNER = "Written by pyart-stream export, which replaces this file."

_INCLUDE = re.compile(r'^#include "(?:[^"]*/)?([^"/]+)"', re.MULTILINE)


def _flat_name(name: str) -> str:
    """With a prefix, since names such as stream.h are taken in other code: Arduino has Stream.h."""
    return name if name == "art.h" else f"art_{name}"


def core_files(options: str, without: Container[str] = ()) -> dict[str, str]:
    """The text of each file, by name. `options` are preprocessor lines that set the defaults."""
    folders = (ROOT / "csrc", ROOT / "csrc/kernels", ROOT / "firmware_bridge")
    paths = [path for folder in folders for path in sorted(folder.glob("*.[ch]"))]
    files = {
        _flat_name(path.name): _INCLUDE.sub(
            lambda found: f'#include "{_flat_name(found[1])}"', path.read_text("utf-8")
        )
        for path in paths
        if path.stem not in without
    }
    files["art_options.h"] = options + files["art_options.h"]
    return files


def arduino_files() -> dict[str, str]:
    folder = ROOT / "firmware_bridge/arduino"
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return BANNER.encode() in file.readline(2 * len(BANNER))


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Replace an earlier export, and touch no file that is not part of one."""
    targets = {folder / name: text for name, text in files.items()}
    for path in targets:
        if path.exists() and not (path.is_file() and _is_ours(path)):
            raise ValueError(f"{path} is not from an earlier export, so nothing was written.")
    for place in {path.parent for path in targets}:
        place.mkdir(parents=True, exist_ok=True)
        for path in place.glob("*.[ch]"):
            if path.name.startswith(("art_", "pyart_")) and path not in targets and _is_ours(path):
                path.unlink()
    for path, text in targets.items():
        banner = f"# {BANNER}" if path.suffix == ".properties" else f"/* {BANNER} */"
        path.write_text(f"{banner}\n{text}", "utf-8")
