"""The Celery app: `celery -A certo_site worker` and `celery -A certo_site beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "certo_site.settings")

app = Celery("certo")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
