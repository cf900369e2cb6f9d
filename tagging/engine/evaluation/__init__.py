"""Certo's method beside the simpler ones, on the same splits of a folder of labelled photos."""
