"""The C sources, gathered into one flat folder that any build system can take."""

import re
import zlib
from collections.abc import Container, Mapping
from pathlib import Path

# A wheel carries the two folders here. A checkout has them at its top.
_PACKAGED = Path(__file__).with_name("c")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
_BANNER = "Written by pyart-stream export, which replaces it unless it is edited."

_FOR_BOARDS = (
    "csrc/*.h",
    *(f"csrc/{folder}/**/*.[ch]" for folder in ("core", "learners", "front", "kernels")),
    "firmware_bridge/*.[ch]",
)
_INCLUDE = re.compile(r'^#include "(?:[^"]*/)?([^"/]+)"', re.MULTILINE)


def _flat_name(name: str) -> str:
    """With a prefix, since names such as stream.h are taken in other code: Arduino has Stream.h."""
    return name if name == "art.h" else f"art_{name}"


def core_files(options: str, without: Container[str] = ()) -> dict[str, str]:
    """The text of each file, by name. `options` are preprocessor lines that set the defaults."""
    paths = [path for pattern in _FOR_BOARDS for path in sorted(ROOT.glob(pattern))]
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


def _stamped(path: Path, text: str) -> str:
    banner = f"{_BANNER} {zlib.crc32(text.encode()):08x}"
    return (f"# {banner}\n" if path.suffix == ".properties" else f"/* {banner} */\n") + text


def _is_ours(path: Path) -> bool:
    """Whether an export wrote it, and it has not changed since."""
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return text == _stamped(path, text.partition("\n")[2])


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Replace an earlier export, and touch no file that someone else has written or changed."""
    targets = {folder / name: text for name, text in files.items()}
    for path in targets:
        if path.exists() and not _is_ours(path):
            raise ValueError(
                f"{path} has been edited, or is not from an export, so nothing was written. Move "
                "it away, or choose another folder."
            )
    for place in {path.parent for path in targets}:
        place.mkdir(parents=True, exist_ok=True)
        for path in place.glob("*.[ch]"):
            if path.name.startswith(("art_", "pyart_")) and path not in targets and _is_ours(path):
                path.unlink()
    for path, text in targets.items():
        path.write_text(_stamped(path, text), "utf-8")
