"""Celery only wakes workers. What there is to do is in the database."""

import logging

from celery import shared_task
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)


@shared_task(expires=60)
def work() -> None:
    # Imported here because the work package calls wake(), and so that web processes never load it.
    from tagging.work.shift import current_shift

    if current_shift().work():
        wake()


def wake() -> None:
    """Tell the workers, once the current transaction commits, that there is something to do."""
    if settings.CELERY_BROKER_URL:
        transaction.on_commit(_send)


def _send() -> None:
    try:
        work.apply_async(retry=False)
    except OperationalError as error:
        logger.warning("Redis cannot be reached (%s); the scheduler will wake the workers.", error)
