"""Who may use the page: this machine, or else whoever has the token."""

import re
import secrets
import socket
from collections.abc import Mapping

LOOPBACK = "127.0.0.1"
_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.I)  # any port, for tunnels
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


class Access:
    """With no `host` the page is for this machine alone. With one, it needs a token."""

    def __init__(self, host: str | None = None) -> None:
        self.host = LOOPBACK if host is None else host
        self.token = None if host is None else secrets.token_urlsafe(12)

    def url(self, port: int) -> str:
        name = self.host
        if name in _EVERY_ADDRESS:
            name = socket.gethostname()
            name += "" if "." in name else ".local"
        address = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        return f"{address}?token={self.token}" if self.token else address

    def refusal(self, headers: Mapping[str, str], token: str) -> str | None:
        """Why a request is refused, if it is."""
        host, origin = headers.get("Host", ""), headers.get("Origin")
        if self.token:
            if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
                return "Open the whole address that pyart-stream printed, with its token."
        elif not _LOCAL_HOST.fullmatch(host):  # another site's name may resolve to this machine
            return "This page is served only as localhost. For other machines, pass --host."
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return "Pages from other sites may not use this one."
        return None
