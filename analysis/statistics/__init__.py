"""Numbers computed from a study. Nothing here draws or prints."""
