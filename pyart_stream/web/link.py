"""Carries out each of a page's requests once and in order, however often its connection breaks.

A page numbers its requests, and sends them again on each new connection until a message's `done`
has reached their number. An aside has no number and no reply, and may be lost. static/link.js is
the other end.
"""

import json
import secrets
from collections.abc import Callable
from typing import Any, Protocol

State = dict[str, Any]
UNKNOWN = "The page sent a request that this server does not know."


class Session(Protocol):
    """What the server keeps for one open copy of a page."""

    def obey(self, request: list[Any]) -> str | None:
        """Returns what to tell the user. Raises ValueError to refuse."""

    def watch(self) -> Callable[[], State]:
        """For a new connection: a function that gives the state, and from then on its changes."""


class Link:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.id = secrets.token_hex(
            8
        )  # by which a page that comes back knows that it is remembered
        self.done = 0
        self._replies: dict[int, State] = {}  # that the page may not have had

    def receive(self, message: str) -> bool:
        """Whether a reply is due. Raises ValueError for what no page of ours would send."""
        try:
            parsed = json.loads(message)
        except RecursionError as error:
            raise ValueError("The message is nested too deeply.") from error
        match parsed:
            case {"heard": int(heard), "request": [int(number), *request]}:
                self._replies = {n: reply for n, reply in self._replies.items() if n > heard}
                if number > self.done:
                    self.done = number
                    self._obey(request)
                return True
            case {"aside": list(request)}:
                self.session.obey(request)
                return False
            case _:
                raise ValueError("The message is not a numbered request.")

    def _obey(self, request: list[Any]) -> None:
        self._replies[self.done] = {"refused": "That failed. The server's terminal says why."}
        try:
            said = self.session.obey(request)
            self._replies[self.done] = {"said": said} if said else {}
        except ValueError as error:
            self._replies[self.done] = {"refused": str(error)}

    def replies_after(self, number: int) -> dict[int, State]:
        return {n: reply for n, reply in self._replies.items() if n > number}


def changes(now: State, before: State) -> State:
    """The parts that differ. They are also put into `before`."""
    found = {
        name: part
        for name, part in now.items()
        if name not in before or (before[name] is not part and before[name] != part)
    }
    before.update(found)
    return found
