"""Tags out, streamed."""
