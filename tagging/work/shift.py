"""A long-running worker's life: it outlasts any fault, and tells the status page how it is doing."""

import atexit
import logging
import os
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import timedelta
from functools import cache

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from tagging.engine.errors import CertoError
from tagging.models import Worker
from tagging.outages import name_outage
from tagging.work.batch import current_encoder, run_batch
from tagging.work.claims import RETRY_AFTER

logger = logging.getLogger(__name__)

FAULT_SECONDS = 3
# Trying for the encoder starts a process of several gigabytes, so it is done less often.
ENCODER_SECONDS = 30
FORGET_AFTER = timedelta(minutes=10)


class Shift:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.has_encoder = False
        self.problem = ""
        self._resting_until = 0.0
        # When each of the last minute's heartbeats was, and how many photos had been embedded by then.
        self._counts: deque[tuple[float, int]] = deque(maxlen=timedelta(minutes=1) // Worker.HEARTBEAT + 1)
        self._embedded = 0

    def work(self) -> int:
        """One batch, unless the last one failed only just now. Returns how many things were done."""
        if time.monotonic() < self._resting_until:
            return 0
        try:
            current_encoder()
            self.has_encoder = True
            done = run_batch(self._count)
        except Exception as error:
            self._rest_after(error)
            return 0
        # An empty batch soon after a fault proves nothing: the photos that met it are still waiting.
        if done or time.monotonic() > self._resting_until + 2 * RETRY_AFTER.total_seconds():
            self.problem = ""
        return done

    def beat(self) -> None:
        now = timezone.now()
        state = {"has_encoder": self.has_encoder, "problem": self.problem, "rate": self._rate()}
        if not Worker.objects.filter(name=self.name).update(seen_at=now, **state):
            Worker.objects.filter(seen_at__lt=now - FORGET_AFTER).delete()
            Worker.objects.create(name=self.name, seen_at=now, **state)

    def keep_beating(self) -> None:
        while True:
            try:
                self.beat()
            except DatabaseError:
                # The work itself meets the same fault, and logs it.
                connection.close()
            time.sleep(Worker.HEARTBEAT.total_seconds())

    def leave(self) -> None:
        with suppress(DatabaseError):
            Worker.objects.filter(name=self.name).delete()

    def _count(self, photos: int) -> None:
        self._embedded += photos

    def _rate(self) -> float:
        self._counts.append((time.monotonic(), self._embedded))
        # Time spent idle before the photos came would make their time left look far too long.
        while len(self._counts) > 2 and self._counts[0][1] == self._counts[1][1]:
            self._counts.popleft()
        (start, before), (end, after) = self._counts[0], self._counts[-1]
        return 60 * (after - before) / (end - start) if end > start else 0

    def _rest_after(self, error: Exception) -> None:
        outage = name_outage(error)
        explained = str(error) if isinstance(error, CertoError) else outage
        if outage and not self.has_encoder and isinstance(error, OSError):
            explained = f"The encoder cannot be loaded: {error.strerror or error}."
        problem = explained or "It met an unexpected error, which is in its log."
        if problem != self.problem or not explained:
            detail = f"{problem} ({' '.join(str(error).split())})" if outage else problem
            logger.warning("Work will be tried again. %s", detail, exc_info=not explained)
        self.problem = problem
        self._resting_until = time.monotonic() + (FAULT_SECONDS if self.has_encoder else ENCODER_SECONDS)
        connection.close()


@cache
def current_shift() -> Shift:
    """This process's. The heartbeat has a thread, since fetching the encoder or a refit can take minutes."""
    shift = Shift()
    threading.Thread(target=shift.keep_beating, name="heartbeat", daemon=True).start()
    atexit.register(shift.leave)
    return shift
