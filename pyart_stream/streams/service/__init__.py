"""Keeping a run going as a systemd service."""
