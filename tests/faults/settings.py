"""Certo's settings for the processes of a fault test: the stand-in encoder, and short waits.

With CERTO_TEST_REAL_WAITS set, leases and pauses are as long as in a real install.
"""

import os

from certo_site.settings import *  # noqa: F403
from certo_site.settings import CELERY_BEAT_SCHEDULE, INSTALLED_APPS

INSTALLED_APPS.append("tests.faults.rigging.Rigging")

if not os.environ.get("CERTO_TEST_REAL_WAITS"):
    CELERY_BEAT_SCHEDULE["work"]["schedule"] = 0.5
