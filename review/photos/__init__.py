"""Browsing a project's photos, and each photo's answers and history."""
