"""One server for a page (`access`, `link`, `server`), the handwriting page, and `live`."""

LOOPBACK = "127.0.0.1"
