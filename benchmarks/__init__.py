"""Where every figure in the docs comes from. Run one with `python -m benchmarks.NAME`."""
