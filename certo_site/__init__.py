"""Wiring only: settings, URLs, the Celery app and the `certo` entry point."""

# Importing the app binds Certo's tasks to its broker, in every process that can send one.
from certo_site.celery import app as celery_app

__all__ = ["celery_app"]
