"""The text on the page, kept in a plain file so that it outlives the server."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._files import replace_files
from ..models.table import Label
from ..recognize import Character

RECENT = 200  # entries that keep their ink, and so can be corrected
_PRIVATE = 0o600


@dataclass(eq=False)
class Entry:
    """One place in the text. A space has no character."""

    id: int
    character: Character | None
    guess: Label | None
    confidence: float = 1.0
    taught: Label | None = None

    def __str__(self) -> str:
        label = self.guess if self.taught is None else self.taught
        return "?" if label is None else str(label)

    def view(self) -> dict[str, Any]:
        confidence, taught = round(self.confidence, 2), self.taught is not None
        return {"id": self.id, "label": str(self), "confidence": confidence, "taught": taught}


class Text:
    """`earlier` is plain text, from the file or from entries that are no longer `recent`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.earlier = self._saved = path.read_text("utf-8", "replace") if path.exists() else ""
        self.recent: list[Entry] = []
        self.selected: Entry | None = None

    def add(self, entry: Entry) -> None:
        self.recent.append(entry)
        self.selected = entry
        if len(self.recent) > RECENT:
            self.earlier += str(self.recent.pop(0))

    def select(self, id: int) -> None:
        self.selected = next((entry for entry in self.recent if entry.id == id), self.selected)

    def delete(self) -> None:
        if self.selected is None:
            self.earlier = self.earlier[:-1]
            return
        place = self.recent.index(self.selected)
        del self.recent[place]
        self.selected = self.recent[max(place - 1, 0)] if self.recent else None

    def clear(self) -> None:
        self.earlier, self.recent, self.selected = "", [], None

    def save(self) -> None:
        text = self.earlier + "".join(map(str, self.recent))
        if text == self._saved:
            return
        replace_files({self._path: text.encode(errors="replace")}, mode=_PRIVATE)
        self._saved = text
