"""Runs inside Certo's processes, so that a test can stop a worker at the moment it wants."""

import os
import signal
import time
from datetime import timedelta
from pathlib import Path

from django.apps import AppConfig

from tests.standin import StandInEncoder

POISON_SIZE = (66, 66)


class RiggedEncoder(StandInEncoder):
    def embed(self, images, detail=False):
        if images[0].size == POISON_SIZE:
            os.kill(os.getpid(), signal.SIGKILL)
        hold_if_asked("batch")
        return super().embed(images, detail)

    def embed_sentences(self, sentences):
        hold_if_asked("refit")
        return super().embed_sentences(sentences)


def hold_if_asked(step):
    """The first worker to find the file `step` renames it after itself, and waits until it is removed."""
    gates = Path(os.environ["CERTO_TEST_GATES"])
    try:
        held = (gates / step).rename(gates / f"held.{os.getpid()}")
    except FileNotFoundError:
        return
    while held.exists():
        time.sleep(0.02)


class Rigging(AppConfig):
    name = "tests.faults"
    path = str(Path(__file__).parent)

    def ready(self):
        from tagging import supervisor
        from tagging.work import batch, claims, refit, shift

        batch.load_encoder = RiggedEncoder
        if not os.environ.get("CERTO_TEST_REAL_WAITS"):
            claims.LEASE = refit.LEASE = timedelta(seconds=3)
            claims.RETRY_AFTER = refit.RETRY_AFTER = timedelta(seconds=0.5)
            shift.FAULT_SECONDS = supervisor.RESTART_SECONDS = 0.3
