"""The C sources, gathered into one flat folder that any build system can take."""

import re
import zlib
from collections.abc import Container, Mapping
from pathlib import Path

from .._files import naming, replace_files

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


def _exported_text(path: Path) -> str | None:
    """What it holds, if an export wrote it and it has not changed since."""
    with naming(path):
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return text if text == _stamped(path, text.partition("\n")[2]) else None


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Replace an earlier export whole or not at all, and touch no file that someone else has
    written or changed."""
    targets = {folder / name: _stamped(Path(name), text) for name, text in files.items()}
    earlier = {path: _exported_text(path) for path in targets if path.exists()}
    for path, text in earlier.items():
        if text is None:
            raise ValueError(
                f"{path} has been edited, or is not from an export, so nothing was written. Move "
                "it away, or choose another folder."
            )
    places = {path.parent for path in targets}
    for place in places:
        place.mkdir(parents=True, exist_ok=True)
    replace_files(
        {path: text.encode() for path, text in targets.items() if text != earlier.get(path)}
    )
    for path in (path for place in places for path in place.glob("*.[ch]")):
        if (
            path.name.startswith(("art_", "pyart_"))
            and path not in targets
            and _exported_text(path)
        ):
            path.unlink()
