"""The Celery app: `celery -A certo_site worker` and `celery -A certo_site beat`."""

import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "certo_site.settings")
# Django's checks would have every worker import every page.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
# Celery would put these, which may be another app's, before its settings.
for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
    os.environ.pop(name, None)

app = Celery("certo")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["tagging"])


@signals.celeryd_init.connect
@signals.beat_init.connect
def require_redis(**_: Any) -> None:
    if not app.conf.broker_url:
        raise SystemExit("Celery needs CERTO_REDIS_URL; without Redis, run `certo process --watch`.")


@signals.worker_ready.connect
def start_heartbeat(**_: Any) -> None:
    from tagging.work.shift import current_shift

    current_shift()
