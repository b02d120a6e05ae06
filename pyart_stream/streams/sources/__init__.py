"""Where bytes come from."""

PAUSE_SECONDS = 0.5  # of silence, after which a source gives an empty chunk
