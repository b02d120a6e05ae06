"""What the page shows: the text so far, and a model that learns only what it is told."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from ..models import ModelFileError
from ..models.names import normalized
from ..models.storage import write_file
from ..models.table import Label
from ..recognize import Character, Recognizer
from ..streams.learning import labels_by_text
from ..streams.messages import InputError, printable, quoted
from .lessons import UNDO_DEPTH, Lesson, Lessons
from .pictures import class_pictures, sketches, thinned
from .text import Entry, Text

ANSWERS = 3
MAX_LABEL = 40
SHOWN_POINTS = 1000


class Notebook:
    """Every change is saved at once. `revision` counts the changes to `view()` and `pictures`."""

    def __init__(self, recognizer: Recognizer, path: Path) -> None:
        self.path, self.revision = path, 0
        self._lessons = Lessons(recognizer)
        self._saved = self._lessons.content
        self._relabelled: deque[tuple[Entry | None, Label | None]] = deque(maxlen=UNDO_DEPTH)
        self._text = Text(path.with_name(f"{path.name}.txt"))
        self._unfinished: Character | None = None
        self._done: str | None = None
        self._save_error: str | None = None
        self._sketches = sketches(recognizer)
        self.pictures = class_pictures(recognizer, self._sketches)

    @property
    def recognizer(self) -> Recognizer:
        return self._lessons.recognizer

    def view(self) -> dict[str, Any]:
        entry = self._text.selected
        selected = entry and entry.character
        shown = self._unfinished or selected
        ranking = self.recognizer.classify_one(shown).ranking[:ANSWERS] if shown else []
        return {
            "revision": self.revision,
            "model": self.path.name,
            "saveError": self._save_error,
            "classes": list(self.pictures),
            "earlier": self._text.earlier,
            "text": [entry.view() for entry in self._text.recent],
            "selected": entry and entry.id,
            "ink": selected
            and {"strokes": thinned(selected.strokes, SHOWN_POINTS), "lines": selected.lines},
            "canTeach": shown is not None,
            "answers": [(str(label), share) for label, share in ranking],
            "canUndo": bool(self._relabelled),
            "done": self._done,
        }

    def save(self) -> None:
        """Write the model and the text, if their files are behind."""
        if self._saved is not self._lessons.content:
            write_file(self.path, self._lessons.content)
            self._saved = self._lessons.content
        self._text.save()

    def _changed(self, done: str | None = None) -> None:
        self.preview(None)
        try:
            self.save()
            self._save_error = None
        except (OSError, ModelFileError) as error:  # it is still in memory, for the next attempt
            self._save_error = str(error)
        self._done = done

    # ---- The text ----

    def preview(self, unfinished: Character | None) -> None:
        """Answer for strokes that may yet get company."""
        self._unfinished, self._done = unfinished, None
        self.revision += 1

    def add(self, character: Character) -> None:
        decision = self.recognizer.classify_one(character)
        self._text.add(Entry(self.revision, character, decision.label, decision.confidence))
        self._changed()

    def space(self) -> None:
        self._text.add(Entry(self.revision, None, " "))
        self._changed()

    def select(self, id: int) -> None:
        self._text.select(id)
        self._changed()

    def delete(self) -> None:
        self._text.delete()
        self._changed()

    def clear(self) -> None:
        self._text.clear()
        self._changed()

    # ---- The model ----

    def teach(self, label: str) -> None:
        """Say what the selected character is."""
        entry, text = self._text.selected, normalized(label)
        if entry is None or entry.character is None:
            raise InputError("Write a character first, then say what it is.")
        if not 0 < len(text) <= MAX_LABEL or printable(text) != text:
            raise InputError(f"A label has 1 to {MAX_LABEL} characters that can be printed.")
        if np.isnan(self.recognizer.front_end.transform([entry.character])).all():
            raise InputError("It has too many pieces for this model. Nothing was learned.")
        meant = labels_by_text(self.recognizer.model_).get(text, text)
        self._lessons.give(Lesson(meant, entry.character))
        self._relabelled.append((entry, entry.taught))
        entry.taught = meant
        answer = self.recognizer.predict_one(entry.character)
        doubt = "" if answer == meant else f", but this one still reads as “{answer}”"
        self._model_changed(f"Learned “{text}”{doubt}.")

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
        self.pictures = class_pictures(self.recognizer, self._sketches)
        self._changed(done)
