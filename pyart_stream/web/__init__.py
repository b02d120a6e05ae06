"""The handwriting page and its server. Only `server` needs the extra [pad]."""
