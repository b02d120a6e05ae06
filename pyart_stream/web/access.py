"""Who may use the page: whoever has its token. Loopback alone would let in every local user."""

import secrets
import socket

LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = ("", "0.0.0.0", "::")
_NO_TOKEN = "Open the whole address that pyart-stream printed, with its token."
_OLD_TOKEN = (
    "The address has changed. pyart-stream prints a new one each time it starts: open that one."
)


class Access:
    def __init__(self, host: str = LOOPBACK) -> None:
        self._host, self.token = host, secrets.token_urlsafe(12)

    def url(self, port: int) -> str:
        name = self._host
        if name in _EVERY_ADDRESS:
            name = socket.gethostname()
            name += "" if "." in name else ".local"
        return f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={self.token}"

    def refusal(self, token: str, host: str, origin: str | None) -> str | None:
        """Why a request is refused, if it is."""
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return _OLD_TOKEN if token else _NO_TOKEN
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return "Pages from other sites may not use this one."
        return None
