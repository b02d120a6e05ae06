"""A classifier that learns while the data streams in, in fixed memory."""
