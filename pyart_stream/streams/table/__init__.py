"""Reads text as a table of rows."""
