"""Labels from the names of files or folders, as tutorials save their examples."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...models.names import normalized
from ..messages import InputError
from ..sources.opening import unpacked_name


def label_from(path: str, part: str) -> str:
    """The file's `name` or that of its `folder`, less a number at the end.

    >>> [label_from(x, "name") for x in ("a/walk_01.csv", "punch2.txt", "up (3).csv", "7_1.csv")]
    ['walk', 'punch', 'up', '7']
    >>> label_from("data/dws_11/sub_1.csv", "folder"), label_from("digits/10/a.csv", "folder")
    ('dws', '10')
    """
    file = unpacked_name(path)
    name = normalized(file.stem if part == "name" else file.absolute().parent.name)
    return re.sub(r"[\s_.-]*(\d+|\(\d+\))$", "", name) or name


def files_in(paths: Iterable[str]) -> Iterator[str]:
    """The paths, with each folder replaced by the visible files below it, in order of name."""
    for path in paths:
        if not Path(path).is_dir():
            yield path
            continue
        files = sorted(
            str(file)
            for file in Path(path).rglob("*")
            if file.is_file() and not any(x.startswith(".") for x in file.relative_to(path).parts)
        )
        if not files:
            raise InputError(f"{path} holds no files.")
        yield from files
