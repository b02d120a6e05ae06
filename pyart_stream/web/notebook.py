"""What all open pages share: a note, and a model that learns only what it is told."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .._files import replace_files
from ..models import ModelFileError
from ..models.names import normalized
from ..models.table import Label
from ..recognize import TextReader
from ..streams.learning import labels_by_text
from ..streams.messages import InputError, printable
from ..streams.teaching.lesson import Lesson
from ..streams.teaching.lessons import Lessons
from .history import History, Step
from .note import Caret, Cell, Note, Splice, graphemes, text_of
from .pictures import Gallery
from .texts import checked_label

_SHOWN = 24  # characters of a text that is named in a message


def shown(text: object) -> str:
    letters = graphemes(str(text).replace("\n", "↵"))
    return f"“{''.join(letters[:_SHOWN])}{'…' * (len(letters) > _SHOWN)}”"


def checked_text(text: str) -> str:
    text = normalized(text).replace("\r\n", "\n")
    if printable(visible := text.replace("\n", "").replace("\t", "")) != visible:
        raise InputError("That has control characters, so it was left out.")
    return text


class Notebook:
    """Each change is one step that can be undone, and is saved at once.

    Changes are made at a caret, which also stands for their author.
    """

    def __init__(self, reader: TextReader, lessons: Lessons, path: Path, words: Path) -> None:
        """`lessons` are those of the reader's pen. `words` is the file of the user's words."""
        self.reader, self.lessons, self.path = reader, lessons, path
        self.note = Note(path.with_name(f"{path.name}.txt"))
        self.history, self.gallery = History(), Gallery(lessons)
        self.active = self.note.new_caret()  # of the page last used, where a pad's ink goes
        self.save_error: str | None = None
        self._words_path, self._saved_words = words, reader.words

    def save(self) -> None:
        """Write the files that are behind."""
        if self.lessons.is_unsaved:
            self.lessons.save()
        self.note.save()
        if (words := self.reader.words) != self._saved_words:
            lines = "".join(f"{word}\n" for word in words)
            replace_files({self._words_path: lines.encode()}, mode=0o600)
            self._saved_words = words

    def _try_to_save(self) -> None:
        try:
            self.save()
            self.save_error = None
        except (OSError, ModelFileError) as error:  # it is still in memory, for the next attempt
            self.save_error = str(error)

    # ---- Steps ----

    def take(self, step: Step, caret: Caret, instead_of: Step | None = None) -> Step:
        """Change the text as the step says; its lessons have been given.

        If `instead_of` is the latest step, and made the cells that this one replaces, they merge.
        """
        if step.splice:
            self.note.check_room(step.splice)
            self.note.apply(step.splice)
            caret.put(step.splice.start + len(step.splice.new))
        done = self.history.done
        if done and done[-1] is instead_of and step.splice and instead_of.splice:
            step = step._replace(splice=step.splice._replace(old=instead_of.splice.old))
            done.pop()
        self.history.add(step, caret)
        self._try_to_save()
        return step

    def retrace(self, back: bool, seen: int, caret: Caret) -> str:
        """Undo or redo."""
        step = self.history.next_step(back, seen, caret)
        versions = step.before if back else step.after
        kept = {lesson.number for lesson in self.lessons}
        if mendable := [version for version in versions if version.number in kept]:
            self.lessons.mend(mendable)
        for word in step.words:
            (self.reader.forget_word if back else self.reader.learn_words)(word)
        if step.splice:
            self.note.apply(splice := step.splice.reversed() if back else step.splice)
            caret.put(splice.start + len(splice.new))
        self.history.move(back, caret)
        self._try_to_save()
        too_old = " The lesson is too old to mend." * (len(mendable) < len(versions))
        return f"{'Undid' if back else 'Redid'} {step.name}.{too_old}"

    # ---- The text ----

    def insert(self, text: str, caret: Caret) -> None:
        if cells := [Cell(each) for each in graphemes(checked_text(text))]:
            name = {" ": "a space", "\n": "a new line"}.get(text) or f"typing {shown(text)}"
            self.take(Step(name, Splice(caret.place, new=cells)), caret)

    def delete(self, forward: bool, caret: Caret) -> None:
        start = caret.place - (not forward)
        if cells := self.note.cells[max(start, 0) : start + 1]:
            self.take(Step(f"deleting {shown(text_of(cells))}", Splice(start, cells)), caret)

    def clear(self, caret: Caret) -> str | None:
        if not self.note.cells:
            return None
        self.take(Step("clearing the note", Splice(0, self.note.cells)), caret)
        return "Cleared. Undo brings it back."

    # ---- The lessons ----

    def label_of(self, text: str) -> Label:
        text = checked_label(text)
        return labels_by_text(self.lessons.model).get(text, text)

    def mend(self, number: int, text: str | None, removed: bool, caret: Caret) -> str:
        """Give a lesson another label, or remove it, or bring it back."""
        old = self.lessons[number]
        new = replace(
            old, label=old.label if text is None else self.label_of(text), removed=removed
        )
        if new.label != old.label:
            name = f"relabelling {shown(old.label)} as {shown(new.label)}"
        else:
            name = f"{'removing' if removed else 'restoring'} an example of {shown(old.label)}"
        return self._mend(name, [old], [new], caret)

    def forget(self, text: str, caret: Caret) -> str:
        lesson = self.lessons.forget(labels_by_text(self.lessons.model).get(text, text))
        before = [replace(lesson, removed=True)]
        self.take(Step(f"forgetting {shown(text)}", None, before, [lesson]), caret)
        return f"Forgot {shown(text)}."

    def bring_back(self, text: str, caret: Caret) -> str:
        old = self.gallery.forgettings(text)
        new = [replace(lesson, removed=True) for lesson in old]
        return self._mend(f"bringing back {shown(text)}", old, new, caret)

    def _mend(self, name: str, old: Sequence[Lesson], new: Sequence[Lesson], caret: Caret) -> str:
        if old != new:
            self.lessons.mend(new)
            self.take(Step(name, None, old, new), caret)
        return f"Finished {name}."
