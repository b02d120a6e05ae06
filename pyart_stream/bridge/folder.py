"""An export's folder. Each file is stamped, so that the next export can tell what is the user's."""

import re
import zlib
from collections.abc import Container, Mapping
from pathlib import Path

from .._files import naming, replace_files

_BANNER = "Written by pyart-stream export, which replaces it unless it is edited."
_NEEDS = re.compile(r"^#define \w+_NEEDS (0x[0-9a-f]+)", re.MULTILINE)


def _stamped(path: Path, text: str) -> str:
    if path.suffix == ".json":  # it has no comments, so the stamp goes behind its first brace
        text = text.removeprefix("{\n")
    banner = f"{_BANNER} {zlib.crc32(text.encode()):08x}"
    forms = {
        ".json": '{{ "description": "{}",',
        ".properties": "# {}",
        ".txt": "# {}",
        ".yml": "# {}",
    }
    return f"{forms.get(path.suffix, '/* {} */').format(banner)}\n{text}"


def _text(path: Path) -> str:
    with naming(path):
        return path.read_text("utf-8", "replace") if path.is_file() else ""


def _is_stamped(text: str) -> bool:
    return _BANNER in text.partition("\n")[0]


def _is_unedited(path: Path, text: str) -> bool:
    return text == _stamped(path, text.partition("\n")[2])


def models_in(folder: Path) -> dict[str, int]:
    """The name of each model that was exported here, with what it needs of the core."""
    headers = {path.stem: _text(path) for path in sorted(folder.glob("*.h"))}
    return {
        name: int(needs[1], 16)
        for name, text in headers.items()
        if _is_stamped(text) and name != "art" and (needs := _NEEDS.search(text))
    }


def write_folder(
    folder: Path, files: Mapping[str, str], extras: Mapping[str, str], models: Container[str]
) -> list[str]:
    """Replace an earlier export whole or not at all, and touch no file that someone else has
    written or changed. Such a file may stand in for one of the `extras`. Returns those that do.
    The `models` stay."""
    targets = {folder / name: _stamped(Path(name), x) for name, x in {**files, **extras}.items()}
    earlier = {path: _text(path) for path in targets if path.exists()}
    kept = [
        x for x in extras if (at := folder / x) in earlier and not _is_unedited(at, earlier[at])
    ]
    for name in kept:
        del targets[folder / name], earlier[folder / name]
    outdated = _outdated(
        next(path.parent for path in targets if path.name == "art.h"), targets, models
    )
    for path, text in (earlier | outdated).items():
        if not _is_unedited(path, text):
            raise ValueError(
                f"{path} has been edited, or is not from an export, so nothing was written. Move "
                "it away, or choose another folder."
            )
    for place in {path.parent for path in targets}:
        place.mkdir(parents=True, exist_ok=True)
    replace_files(
        {path: text.encode() for path, text in targets.items() if text != earlier.get(path)}
    )
    for path in outdated:
        path.unlink()
    return kept


def _outdated(place: Path, targets: Container[Path], staying: Container[str]) -> dict[Path, str]:
    """The sources that an earlier export left, other than those of models that stay."""
    paths = (*place.glob("art_*.[ch]"), *place.glob("pyart_model.[ch]"))
    others = {
        path: _text(path) for path in paths if path not in targets and path.stem not in staying
    }
    return {path: text for path, text in others.items() if _is_stamped(text)}
