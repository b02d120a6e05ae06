"""The SQLite file in which a model's lessons are kept. Each write is one transaction."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from ..._files import FilePath, copy_access, naming, target_of
from ...models import ModelFileError
from .lesson import Lesson

_FORMAT = 0x41524C31  # "ARL1", as SQLite's application_id
_TABLES = (
    "facts (name TEXT PRIMARY KEY, value)",
    "lessons (number INTEGER PRIMARY KEY, kind, label, time, count, outcome)",
    "parts (lesson, place, examples, PRIMARY KEY (lesson, place))",
)


class Kept(NamedTuple):
    """`start` is the model before the lessons, and `end` the digest of the one after them.

    `before` is the digest of the model in its own file, while that has yet to be replaced.
    """

    start: bytes
    lessons: Sequence[Lesson]
    end: str
    before: str | None


class LessonFile:
    def __init__(self, model: FilePath) -> None:
        self._model = target_of(model)
        self.path = self._model.with_name(f"{self._model.name}.lessons")
        self._written: Kept | None = None

    @property
    def has_lessons(self) -> bool:
        return self._written is not None

    @contextmanager
    def _transaction(self, trouble: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                database.execute("BEGIN")
                yield database
        except (sqlite3.Error, LookupError, TypeError, ValueError) as error:
            raise ModelFileError(trouble.format(path=self.path, why=error)) from error

    def read(self) -> Kept | None:
        if not self.path.exists():
            return None
        trouble = "Cannot read the lessons in {path}: {why}. Move it away to go on without them."
        with self._transaction(trouble) as database:
            if not database.execute("SELECT * FROM sqlite_master").fetchall():
                return None  # its first write was cut short
            if database.execute("PRAGMA application_id").fetchone() != (_FORMAT,):
                raise ValueError("it is another kind of database")
            facts = dict(database.execute("SELECT name, value FROM facts"))
            parts: dict[int, list[bytes]] = {}
            for number, _, part in database.execute("SELECT * FROM parts ORDER BY lesson, place"):
                parts.setdefault(number, []).append(part)
            lessons = []
            for row in database.execute("SELECT * FROM lessons ORDER BY number"):
                number, kind, label, time, count, outcome = row
                own, label = tuple(parts.get(number, ())), json.loads(label)
                lessons.append(Lesson(number, kind, label, time, count, False, own, outcome))
            self._written = Kept(facts["start"], lessons, facts["end"], facts["before"])
        return self._written

    def write(self, kept: Kept) -> None:
        """Only what differs from the last read or write is written."""
        if not self.path.exists():
            self._create()
        old = self._written
        with self._transaction("Cannot save {path}: {why}.") as database:
            if old is None:
                database.execute(f"PRAGMA application_id = {_FORMAT}")
                for table in _TABLES:
                    database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                    database.execute(f"DELETE FROM {table.split()[0]}")
            facts: dict[str, object] = {"end": kept.end, "before": kept.before}
            if old is None or old.start is not kept.start:
                facts["start"] = kept.start
            database.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
            _write_lessons(database, old.lessons if old else (), kept.lessons)
        self._written = kept

    def _create(self) -> None:
        """Whoever may use the model may use its lessons, and nobody else."""
        self._written = None
        with naming(self.path), self.path.open("xb") as file:
            if self._model.exists():
                copy_access(self._model.stat(), file.fileno())

    def remove(self) -> None:
        if self._written:
            self.path.unlink(missing_ok=True)
            self._written = None


def _write_lessons(
    database: sqlite3.Connection, old: Sequence[Lesson], new: Sequence[Lesson]
) -> None:
    gone = {lesson.number: lesson for lesson in old}
    for lesson in new:
        number, earlier = lesson.number, gone.pop(lesson.number, None)
        if earlier == lesson:
            continue
        facts = lesson.kind, json.dumps(lesson.label), lesson.time, lesson.count
        database.execute(
            "REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?)", (number, *facts, lesson.outcome)
        )
        had = earlier.parts if earlier else ()
        same = len(had) if lesson.parts[: len(had)] == had else 0
        database.execute("DELETE FROM parts WHERE lesson = ? AND place >= ?", (number, same))
        rows = [(number, place, part) for place, part in enumerate(lesson.parts)]
        database.executemany("INSERT INTO parts VALUES (?, ?, ?)", rows[same:])
    for number in gone:
        database.execute("DELETE FROM lessons WHERE number = ?", (number,))
        database.execute("DELETE FROM parts WHERE lesson = ?", (number,))
