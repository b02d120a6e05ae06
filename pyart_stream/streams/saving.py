"""Keeps a model's file up to date while the model learns."""

import os
import time

from ..models import Learner, ModelFileError
from .messages import Report, to_stderr
from .teaching.lessons import Lessons

SAVE_SECONDS = 30.0
LOOK_SECONDS = 2.0  # between looks at a model that is as it was saved


class Saver:
    """Saves at intervals and on leaving its `with` block, but never a model that has not changed.

    The first change after a quiet interval is saved within moments. With no path it does nothing.
    """

    def __init__(
        self,
        model: Learner,
        path: str | os.PathLike[str] | None,
        seconds: float = SAVE_SECONDS,
        report: Report = to_stderr,
    ) -> None:
        self.has_saved = False
        self.path = path
        self.error: str | None = None  # why the latest save failed, if it did
        self._lessons: Lessons | None = None
        self._model, self._seconds, self._report = model, seconds, report
        self._saved_at: object = self._progress()
        self._due = time.monotonic() + min(seconds, LOOK_SECONDS)

    def __enter__(self) -> "Saver":
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def open_lessons(self) -> Lessons:
        """Those that are kept beside the file. From now on they are saved with the model."""
        self._lessons = Lessons(self._model, self.path, self._report)
        return self._lessons

    def note_start_over(self) -> None:
        """The model is new again, and the file may be ahead of it."""
        if self.has_saved:
            self._saved_at = None

    def save_if_due(self) -> None:
        """A failure is reported and retried later, since what was learned is still in memory."""
        if time.monotonic() < self._due:
            return
        wait = self._seconds if self._is_behind() else min(self._seconds, LOOK_SECONDS)
        try:
            self.save()
        except ModelFileError as error:
            if not self.error:
                self._report(f"{error} The run goes on, and will try again.")
            self.error = str(error)
        self._due = time.monotonic() + wait

    def save(self) -> None:
        if self.path is not None and self._is_behind():
            try:
                if self._lessons is None:
                    self._model.save(self.path)
                else:
                    self._lessons.path = self.path
                    self._lessons.save()
            except OSError as error:
                raise ModelFileError(f"Cannot save {self.path}: {error.strerror}.") from error
            self._saved_at, self.has_saved, self.error = self._progress(), True, None

    def _is_behind(self) -> bool:
        return self.path is not None and self._progress() != self._saved_at

    def _progress(self) -> tuple[int, float | None, int]:
        """A sensor's rate may be measured only after its last sample was learned and saved."""
        mended = 0 if self._lessons is None else self._lessons.revision
        return self._model.n_samples_seen_, self._model.rate, mended
