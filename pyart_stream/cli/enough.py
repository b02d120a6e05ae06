"""Tells someone who is teaching what is normal when they may stop."""

from ..streams import Rows
from ..streams.learning import Answered
from ..streams.running import Run
from . import console
from .summary import readiness


class Enough:
    def __init__(self, run: Run) -> None:
        self._run, self._has_told = run, False

    def see_rows(self, rows: Rows) -> None:
        pass

    def see_answers(self, block: Answered) -> None:
        tally, feed = self._run.tally, self._run.feed
        is_due = block.lone and block.learned and not self._has_told
        if is_due and tally.has_seen_enough(samples := feed.model.n_samples_seen_):
            self._has_told = True
            if len(feed.model.classes_) == 1:  # the same block may have brought another
                console.say(f"{samples:,} {feed.unit}s. {readiness(tally, feed)}")
