"""Rules that a person can read, and the search for a short list of them. It knows no model."""
