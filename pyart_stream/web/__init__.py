"""One server for a page (`access`, `link`, `server`), the handwriting page, and `live`."""
