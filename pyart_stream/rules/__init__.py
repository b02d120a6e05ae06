"""Rules that a person can read, and compacting a model into a few."""
