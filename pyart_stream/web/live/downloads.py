"""The files that the page offers. Each is made from a copy of the model, away from the stream."""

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
from ..server import Download

MOST_RULES = 300
_FOLDER = "pyart_model"


def model_file(model: Learner, _: Mapping[str, str]) -> Download:
    return Download(_taught(model).to_bytes())


def rules(model: Learner, query: Mapping[str, str]) -> Download:
    """As JSON. With `most`, a summary in so many rules."""
    copy: Learner = from_bytes(_taught(model).to_bytes())
    found = (copy.compact(_whole(query["most"])) if query.get("most") else copy).rules()
    shown = {"how": found.how, "count": len(found), "rules": [*map(str, found[:MOST_RULES])]}
    return Download(json.dumps(shown).encode())


def board_export(model: Learner, query: Mapping[str, str]) -> Download:
    """What `export` writes, zipped. `kind` is frozen, arduino or else C that goes on learning."""
    copy, kind = from_bytes(_taught(model).to_bytes()), query.get("kind")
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
    return Download(packed.getvalue(), " ".join([needs, *done.changes]))


def _taught(model: Learner) -> Learner:
    if not model.n_categories_:
        raise InputError("The model has learned nothing yet.")
    return model


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError("That is not a whole number above 0.")
    return int(text)
