"""Putting the text right, and teaching the model what the ink behind it was."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..recognize import Character
from ..streams.messages import InputError
from ..streams.teaching.lesson import Lesson
from .history import Step
from .note import Caret, Cell, Splice, graphemes, text_of
from .notebook import Notebook, checked_text, shown

SCOPES = ("character", "word", "symbol")  # a symbol is all of a word's ink as one character


def correct(book: Notebook, place: int, scope: str, text: str, learn: bool, caret: Caret) -> str:
    """Replace the cell at `place`, or its word, by `text`."""
    if not (text := checked_text(text).strip()):
        raise InputError("Type what it should be first.")
    start, end = (place, place + 1) if scope == "character" else book.note.word_around(place)
    old = book.note.cells[start:end]
    new = _recut(book, old, text) if scope == "word" else [_joined(old, text)]
    splice = Splice(start, old, new)
    book.note.check_room(splice)
    is_same = text_of(old) == text and len(old) == len(new)
    to_teach = [
        cell
        for cell in new
        if learn and cell.ink and not cell.is_taught and (is_same or cell not in old)
    ]
    ends_word = caret.ends_word and caret.place == end
    if to_teach:
        book.take(_taught(book, splice, to_teach, scope == "word"), caret)
        said = f"Learned {shown(text)}{_doubt(book, to_teach)}."
    elif is_same:
        return f"It is {shown(text)} already."
    else:
        book.take(Step(f"changing {shown(text_of(old))} to {shown(text)}", splice), caret)
        said = f"Changed it to {shown(text)}. "
        said += "No ink fits that, so nothing was learned." if learn else "Nothing was learned."
    caret.ends_word = ends_word
    return said


def _as(cell: Cell, text: str) -> Cell:
    return cell if cell.text == text else replace(cell, text=text, confidence=1, is_taught=False)


def _strokes(cells: Sequence[Cell]) -> list[object]:
    """All their ink, if they were written in one go and so share their coordinates."""
    if len({cell.word_choices for cell in cells}) > 1:
        return []
    return [stroke for cell in cells if cell.ink for stroke in cell.ink.strokes]


def _joined(old: Sequence[Cell], text: str) -> Cell:
    if len(old) == 1:
        return _as(old[0], text)
    first, strokes = old[0].ink, _strokes(old)
    return Cell(text, replace(first, strokes=strokes) if first and strokes else None)


def _recut(book: Notebook, old: Sequence[Cell], text: str) -> list[Cell]:
    """A cell for each character of the text, with its share of the ink if that can be found."""
    letters, choices = graphemes(text), old[0].word_choices
    if text == text_of(old):
        return list(old)
    if len(letters) == 1:
        return [_joined(old, text)]
    try:
        inks = book.reader.lessons(_strokes(old), text)
    except ValueError:
        inks = []
    if len(inks) != sum(not letter.isspace() for letter in letters):
        if len(letters) == len(old):
            return list(map(_as, old, letters))
        return [Cell(letter, word_choices=choices) for letter in letters]
    cells, shares = [], iter(inks)
    for letter in letters:
        ink = None if letter.isspace() else next(shares)
        same = next((cell for cell in old if ink and _is_same_ink(cell.ink, ink)), None)
        cells.append(_as(same, letter) if same else Cell(letter, ink, word_choices=choices))
    return cells


def _is_same_ink(one: Character | None, other: Character) -> bool:
    return (
        one is not None
        and len(one.strokes) == len(other.strokes)
        and all(map(np.array_equal, one.strokes, other.strokes))
    )


def _taught(book: Notebook, splice: Splice, cells: Sequence[Cell], is_word: bool) -> Step:
    """Gives the lessons. Ink that was taught before has its lesson mended, and gets no second."""
    lessons, text = book.lessons, text_of(splice.new)
    labels = {cell: book.label_of(cell.text) for cell in cells}
    kept = {lesson.number: lesson for lesson in lessons}
    recut = {cell.lesson for cell in splice.old} - {cell.lesson for cell in splice.new}
    mended = [replace(kept[number], removed=True) for number in recut if number in kept]
    given: list[Lesson] = []
    numbers = {}
    try:
        for cell, label in labels.items():
            if cell.lesson in kept:
                mended.append(lesson := replace(kept[cell.lesson], label=label, removed=False))
            else:
                given.append(lesson := lessons.teach(cell.ink, label))
            numbers[cell] = lesson.number
        lessons.mend(mended)
    except ValueError:
        lessons.remove(*(lesson.number for lesson in given))
        raise
    known = set(book.reader.words)
    if is_word:
        book.reader.learn_words(text)
    new = [
        replace(cell, lesson=numbers[cell], is_taught=True) if cell in numbers else cell
        for cell in splice.new
    ]
    before = [kept[lesson.number] for lesson in mended]
    before += [replace(lesson, removed=True) for lesson in given]
    words = sorted(set(book.reader.words) - known)
    return Step(f"teaching {shown(text)}", splice._replace(new=new), before, mended + given, words)


def _doubt(book: Notebook, taught: Sequence[Cell]) -> str:
    for cell in taught:
        if (answer := str(book.lessons.model.predict_one(cell.ink))) != cell.text:
            return f", but this {shown(cell.text)} still reads as {shown(answer)}"
    return ""
