"""The files that are made from a model's bytes, each with a note for the user."""

import io
import json
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ...bridge import export
from ...models import Learner
from ...recognize import from_bytes
from ...streams.messages import InputError

MOST_RULES = 300
_FOLDER = "pyart_model"


def rules(model: bytes, query: Mapping[str, str]) -> tuple[bytes, str]:
    """As JSON. With `most`, a summary in so many rules."""
    copy: Learner = from_bytes(model)
    found = (copy.compact(_whole(query["most"])) if query.get("most") else copy).rules()
    shown = {"how": found.how, "count": len(found), "rules": [*map(str, found[:MOST_RULES])]}
    return json.dumps(shown).encode(), ""


def board_export(model: bytes, query: Mapping[str, str]) -> tuple[bytes, str]:
    """What `export` writes, zipped. `kind` is frozen, arduino or else C that goes on learning."""
    copy, kind = from_bytes(model), query.get("kind")
    memory = 1000 * _whole(query["kilobytes"]) if query.get("kilobytes") else None
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, _FOLDER)
        done = export(
            copy, folder, frozen=kind == "frozen", memory=memory, arduino=kind == "arduino"
        )
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(scratch))
    needs = f"The model needs {done.ram:,} bytes of RAM and {done.flash:,} of flash."
    return packed.getvalue(), " ".join([needs, *done.changes])


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError("That is not a whole number above 0.")
    return int(text)
