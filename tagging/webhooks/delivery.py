"""Each webhook follows its project's changes in order, and moves past one only when it was accepted."""

import json
import logging
import threading
from datetime import timedelta

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from tagging.locking import changing
from tagging.models import Answer, Project, Webhook
from tagging.outages import OUTAGES
from tagging.payloads import change_payload, with_details
from tagging.tasks import wake
from tagging.webhooks.transport import NotDelivered, post

logger = logging.getLogger(__name__)

SENDERS = 4
CHANGES_PER_TURN = 500
TURN = timedelta(seconds=15)
# Longer than a turn whose last message meets every timeout.
LEASE = timedelta(seconds=90)
FIRST_RETRY = timedelta(seconds=5)
SLOWEST_RETRY = timedelta(hours=1)

_free_senders = threading.BoundedSemaphore(SENDERS)


def add_webhook(project: Project, url: str) -> Webhook:
    """It is told of what changes from now on."""
    with changing(project.pk) as version:
        return project.webhooks.create(url=url, after_version=version)


def retry_now(webhook: Webhook) -> None:
    Webhook.objects.filter(pk=webhook.pk).update(due_at=timezone.now())
    wake()


def start_deliveries() -> None:
    """Give each webhook that is due a turn on its own thread, so that no receiver holds up the worker."""
    now = timezone.now()
    for webhook in Webhook.objects.filter(due_at__lte=now, claimed_until__lte=now).order_by("claimed_until"):
        if webhook.backlog().exists() and _free_senders.acquire(blocking=False):
            threading.Thread(target=_send_in_background, args=[webhook], name="webhook", daemon=True).start()


def deliveries_remain() -> bool:
    """A receiver that is failing is not waited for."""
    return any(webhook.backlog().exists() for webhook in Webhook.objects.filter(failures=0))


def take_turn(webhook: Webhook) -> None:
    """Send the next changes, unless another worker has claimed the webhook since it was read."""
    row, until = Webhook.objects.filter(pk=webhook.pk), timezone.now() + LEASE
    if not row.filter(claimed_until=webhook.claimed_until).update(claimed_until=until):
        return
    claimed = row.filter(claimed_until=until)
    try:
        _send_backlog(webhook, claimed)
    except NotDelivered as error:
        failures = webhook.failures + 1
        claimed.update(failures=failures, last_error=str(error), due_at=timezone.now() + back_off(failures))
    finally:
        claimed.update(claimed_until=timezone.now())


def back_off(failures: int) -> timedelta:
    return min(FIRST_RETRY * 2 ** min(failures - 1, 20), SLOWEST_RETRY)


def _send_in_background(webhook: Webhook) -> None:
    try:
        take_turn(webhook)
        wake()
    except OUTAGES as error:
        logger.warning("A webhook has stopped for now, and will be tried again: %s", error)
    finally:
        _free_senders.release()
        connection.close()


def _send_backlog(webhook: Webhook, claimed: QuerySet[Webhook]) -> None:
    ends = timezone.now() + TURN
    place: dict[str, int] = {}
    for answer in with_details(webhook.backlog())[:CHANGES_PER_TURN]:
        place = {"after_version": answer.version, "after_answer": answer.pk}
        # A photo that has only just arrived has neither a tag nor a suggestion to tell of.
        if answer.source or answer.margin is not None:
            _send(webhook, answer)
            webhook.failures = 0
            still_claimed = claimed.update(**place, failures=0, last_error="", delivered_at=timezone.now())
            if not still_claimed or timezone.now() > ends:
                return
    if place:
        claimed.update(**place)


def _send(webhook: Webhook, answer: Answer) -> None:
    now = timezone.now()
    message_id = f"msg_{answer.pk}_{answer.version}"
    event = {
        "type": "tag.given" if answer.source else "tag.needed",
        "project": webhook.project.slug,
        "data": change_payload(answer),
    }
    body = json.dumps(event, cls=DjangoJSONEncoder).encode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Certo",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, body),
    }
    post(webhook.url, headers, body)
