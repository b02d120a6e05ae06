"""Reads a file of ink in any format, or a folder of them."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...recognize.character import Character
from ..messages import InputError, Report, to_stderr
from ..sources.opening import Source, open_source, unpacked_name
from ..table.formats import ink_format
from .common import CHARACTER, Entry, Limits
from .inkml import read_inkml
from .jsonl import read_json_lines
from .unipen import read_unipen


def no_ink(name: str) -> InputError:
    nothing = "no usable character in UNIPEN, InkML or JSON lines of ink"
    if Path(name).is_dir():
        cure = "For tables, name the files, or pass --label-from to train or evaluate."
        return InputError(f"{name} is a directory with {nothing}. {cure}")
    return InputError(f"{name} holds {nothing}.")


def entries(source: Source, report: Report, limits: Limits = CHARACTER) -> Iterator[Entry | None]:
    """A source's characters, good and bad, and None whenever all that has arrived is read."""
    folder = Path(source.name)
    if not folder.is_dir():
        yield from _file_entries(source, None, report, limits)
        return
    for path in filter(None, source.chunks):
        try:
            yield from _file_entries(open_source(os.fsdecode(path)), folder, report, limits)
        except InputError as problem:  # the other files may be sound
            yield problem


def _file_entries(
    source: Source, folder: Path | None, report: Report, limits: Limits
) -> Iterator[Entry | None]:
    kind, source = ink_format(source)
    suffix = unpacked_name(source.name).suffix.lower()
    if kind == "unipen":
        yield from read_unipen(source, folder, report, limits)
    elif kind == "xml":
        yield from read_inkml(source, limits)
    elif kind == "json" or (source.live and not folder) or suffix in (".jsonl", ".ndjson"):
        yield from read_json_lines(source, limits)


def read_ink(path: str | os.PathLike[str], report: Report = to_stderr) -> Iterator[Character]:
    """The characters in a UNIPEN, InkML or JSON-lines file, or in all such files under a folder.

    A bad character goes to `report` and is skipped. Raises InputError if a file cannot be read, or
    if there is no character at all.
    """
    yield from sound_entries(open_source(path), report)


def sound_entries(
    source: Source, report: Report, limits: Limits = CHARACTER
) -> Iterator[Character]:
    found = False
    for entry in entries(source, report, limits):
        if isinstance(entry, Character):
            found = True
            yield entry
        elif entry:
            report(f"{entry} It was skipped.")
    if not found:
        raise no_ink(source.name)
