"""One server for a page (`access`, `link`, `server`), and the handwriting page's side of it."""
