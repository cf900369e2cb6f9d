"""Logging in, passwords and the first admin."""
