"""How much faster two single-thread Celery workers are than one, on PostgreSQL and Redis."""

import sys
import time
from pathlib import Path

from benchmarks.support import print_table, shared_dir, start_certo
from tests.install import Install
from tests.programs import wait_for
from tests.servers import Postgres, Redis

WARM_UP = 64


def photos_a_second(install: Install, photos: Path, workers: int) -> float:
    """Starts one more worker. The clock runs from the end of a batch until none is left."""
    from tagging.models import Photo, Worker

    install.launch([sys.executable, "-m", "celery", "--app", "certo_site", "worker"])
    wait_for(lambda: Worker.objects.filter(has_encoder=True).count() == workers)
    install.run("import_photos", photos, "--project", f"workers-{workers}", "--untagged")

    def next_batch_ends(below: int) -> tuple[int, float]:
        wait_for(lambda: Photo.objects.pending().count() < below, seconds=600)
        return Photo.objects.pending().count(), time.perf_counter()

    before, started = next_batch_ends(Photo.objects.pending().count() - WARM_UP)
    _, ended = next_batch_ends(1)
    return before / (ended - started)


def main() -> None:
    with Postgres() as postgres, Redis() as redis:
        settings = {"CERTO_DATABASE_URL": postgres.url, "CERTO_REDIS_URL": redis.url, "CERTO_THREADS": "1"}
        with Install(start_certo(postgres.url), **settings) as install:
            install.launch([sys.executable, "-m", "celery", "--app", "certo_site", "beat"])
            one, two = (photos_a_second(install, shared_dir() / "photos/tiles", count) for count in (1, 2))
    print_table(
        ["Workers", "Photos a second", "Ratio"],
        [[1, f"{one:.1f}", ""], [2, f"{two:.1f}", f"{two / one:.2f}x"]],
    )


if __name__ == "__main__":
    main()
