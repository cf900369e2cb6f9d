"""The worker of a one-machine install: a child of `certo serve`, started again whenever it dies."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2
STOP_SECONDS = 5


@contextmanager
def embedded_worker() -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_supervise, args=[stop], name="supervisor")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _supervise(stop: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "django", "process", "--watch", "--parent", str(os.getpid())]
    while not stop.is_set():
        worker = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        while worker.poll() is None and not stop.wait(0.2):
            pass
        if stop.wait(0.2):
            _end(worker)
        else:
            logger.warning(
                "The worker stopped (exit status %s), and will be started again.", worker.returncode
            )
            stop.wait(RESTART_SECONDS)


def _end(worker: subprocess.Popen[bytes]) -> None:
    worker.terminate()
    with suppress(subprocess.TimeoutExpired):
        worker.wait(STOP_SECONDS)
    worker.kill()
    worker.wait()
