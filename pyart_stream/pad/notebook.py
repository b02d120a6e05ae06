"""What the page shows: the text so far, and a model that learns only what it is told."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..models import ModelFileError
from ..models.table import Label
from ..recognize import Character, Recognizer
from ..streams.learning import labels_by_text
from ..streams.messages import InputError, printable, quoted
from ..streams.schema import normalized
from .lessons import UNDO_DEPTH, Lesson, Lessons
from .pictures import class_pictures, sketches, thinned

ANSWERS = 3
MAX_TEXT = 5000
MAX_LABEL = 40
SHOWN_POINTS = 1000


@dataclass(eq=False)
class Entry:
    """One place in the text. A space has no character."""

    id: int
    character: Character | None
    guess: Label | None
    confidence: float = 1.0
    taught: Label | None = None

    def view(self) -> dict[str, Any]:
        label = self.guess if self.taught is None else self.taught
        return {
            "id": self.id,
            "label": None if label is None else str(label),
            "confidence": round(self.confidence, 2),
            "taught": self.taught is not None,
        }


class Notebook:
    """Every change to the model is saved at once. `revision` counts the changes to `view()`."""

    def __init__(self, recognizer: Recognizer, path: Path) -> None:
        self.path, self.revision = path, 0
        self._lessons = Lessons(recognizer)
        self._relabelled: deque[tuple[Entry | None, Label | None]] = deque(maxlen=UNDO_DEPTH)
        self._text: deque[Entry] = deque(maxlen=MAX_TEXT)
        self._selected: Entry | None = None
        self._unfinished: Character | None = None
        self._done: str | None = None
        self._save_error: str | None = None
        self._sketches = sketches(recognizer)
        self.classes = class_pictures(recognizer, self._sketches)

    @property
    def recognizer(self) -> Recognizer:
        return self._lessons.recognizer

    def view(self) -> dict[str, Any]:
        selected = self._selected and self._selected.character
        shown = self._unfinished or selected
        ranking = self.recognizer.classify_one(shown).ranking[:ANSWERS] if shown else []
        return {
            "model": self.path.name,
            "saveError": self._save_error,
            "text": [entry.view() for entry in self._text],
            "selected": self._selected and self._selected.id,
            "ink": selected
            and {"strokes": thinned(selected.strokes, SHOWN_POINTS), "lines": selected.lines},
            "canTeach": shown is not None,
            "answers": [(str(label), share) for label, share in ranking],
            "canUndo": bool(self._relabelled),
            "done": self._done,
        }

    # ---- The text ----

    def preview(self, unfinished: Character | None) -> None:
        """Answer for strokes that may yet get company."""
        self._unfinished, self._done = unfinished, None
        self.revision += 1

    def add(self, character: Character) -> None:
        decision = self.recognizer.classify_one(character)
        self._text.append(Entry(self.revision, character, decision.label, decision.confidence))
        self._select(self._text[-1])

    def space(self) -> None:
        self._text.append(Entry(self.revision, None, " "))
        self._select(self._text[-1])

    def select(self, id: int) -> None:
        self._select(next((entry for entry in self._text if entry.id == id), None))

    def delete(self) -> None:
        if self._selected:
            place = self._text.index(self._selected)
            del self._text[place]
            self._select(self._text[max(place - 1, 0)] if self._text else None)

    def clear(self) -> None:
        self._text.clear()
        self._select(None)

    def _select(self, entry: Entry | None) -> None:
        self._selected = entry
        self.preview(None)

    # ---- The model ----

    def teach(self, label: str) -> None:
        """Say what the selected character is."""
        entry, text = self._selected, normalized(label)
        if entry is None or entry.character is None:
            raise InputError("Write a character first, then say what it is.")
        if not 0 < len(text) <= MAX_LABEL or printable(text) != text:
            raise InputError(f"A label has 1 to {MAX_LABEL} characters that can be printed.")
        meant = labels_by_text(self.recognizer.model_).get(text, text)
        self._lessons.give(Lesson(meant, entry.character))
        self._relabelled.append((entry, entry.taught))
        entry.taught = meant
        self._model_changed(f"Learned “{text}”.")

    def forget(self, label: str) -> None:
        known = labels_by_text(self.recognizer.model_)
        if label not in known:
            raise InputError(f"There is no class {quoted(label)}.")
        self._lessons.give(Lesson(known[label]))
        self._relabelled.append((None, None))
        self._model_changed(f"Forgot “{label}”. Undo brings it back.")

    def undo(self) -> None:
        if not self._relabelled:
            raise InputError("There is nothing to undo.")
        lesson = self._lessons.undo()
        entry, earlier = self._relabelled.pop()
        if entry:
            entry.taught = earlier
        self._model_changed(f"Took back {'teaching' if entry else 'forgetting'} “{lesson.label}”.")

    def _model_changed(self, done: str) -> None:
        self.classes, self._done = class_pictures(self.recognizer, self._sketches), done
        self.revision += 1
        try:
            self.recognizer.save(self.path)
            self._save_error = None
        except (OSError, ModelFileError) as error:  # it is still in memory, for the next attempt
            self._save_error = str(error)

    def close(self) -> None:
        """Raises if what was taught still cannot be saved."""
        if self._save_error:
            self.recognizer.save(self.path)
