"""After each fault, work resumes by itself, and nothing that was accepted or acknowledged is lost."""

import io
import os
import shutil
import signal
from contextlib import ExitStack

import pytest
from celery import Celery
from PIL import Image
from redis import Redis as RedisClient

from tagging.outages import DATABASE_AWAY, DISK_FULL, STORAGE_AWAY
from tests.faults.disks import filled, small_disk
from tests.faults.rigging import POISON_SIZE
from tests.faults.sites import CelerySite, Site
from tests.servers import S3, Postgres, Redis

pytestmark = pytest.mark.own_servers


class PostgresOnASmallDisk(Postgres):
    def set_up(self):
        self.mounts = ExitStack()
        self.disk = self.mounts.enter_context(small_disk(self.folder / "data", 128))
        if self.user:
            shutil.chown(self.disk, self.user)
        super().set_up()

    def __exit__(self, *_):
        self.stop()
        self.mounts.close()
        super().__exit__()


@pytest.fixture(scope="module")
def one_machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-machine")
    with small_disk(folder / "data", 32) as disk, Site(folder) as site:
        site.disk = disk
        yield site.open()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with (
        PostgresOnASmallDisk() as postgres,
        Redis() as redis,
        S3() as s3,
        CelerySite(folder, postgres, redis, s3) as site,
    ):
        site.disk = postgres.disk
        yield site.open()


@pytest.fixture(params=["one_machine", "cluster"])
def site(request):
    return request.getfixturevalue(request.param)


def assert_all_is_well(site):
    """New work is taken and done too, and no photo was blamed for the fault."""
    site.wait_for(lambda: site.upload().ok)
    assert site.tag().ok
    failures = [photo["failure"] for photo in site.settle().values() if photo["failure"]]
    assert len(failures) == site.poisoned


def assert_refused(response, reason):
    assert response.status_code == 503
    assert reason in response.text


@pytest.mark.parametrize("step", ["batch", "refit"])
def test_the_work_of_a_killed_worker_is_taken_up_again(site, step):
    with site.worker_held_in(step) as worker:
        assert site.tag().ok
        os.kill(worker, signal.SIGKILL)
    assert_all_is_well(site)


def test_work_that_is_delivered_twice_is_recorded_once(site):
    with site.worker_held_in("batch"):
        second = site.start_another_worker()
        if isinstance(site, CelerySite):
            with Celery(broker=site.redis.url, set_as_current=False, fixups=[]) as sender:
                for _ in range(2):
                    sender.send_task("tagging.tasks.work", task_id="twice")
        # The first worker's claim lapses, so the second does the same photos.
        before = site.settle()
        second.terminate()
        second.wait()
    site.upload()
    after = site.settle()
    assert {photo: after[photo] for photo in before} == before
    assert_all_is_well(site)


def test_a_full_disk_is_named_and_loses_nothing(site):
    with ExitStack() as fault:
        with site.worker_held_in("batch"):
            fault.enter_context(filled(site.disk))
        # PostgreSQL takes rows until a table needs another page.
        assert_refused(next(refusal for _ in range(100) if not (refusal := site.upload()).ok), DISK_FULL)
        site.tag()
    assert_all_is_well(site)


def test_nothing_is_lost_with_what_redis_held(cluster):
    with cluster.worker_held_in("batch"):
        cluster.upload(3)
        RedisClient.from_url(cluster.redis.url).flushall()
    cluster.settle()
    assert_all_is_well(cluster)


def test_people_carry_on_while_redis_restarts(cluster):
    with cluster.worker_held_in("batch"):
        cluster.redis.stop()
    assert cluster.upload(2).ok
    assert cluster.tag().ok
    cluster.redis.start()
    cluster.settle()
    assert_all_is_well(cluster)


@pytest.mark.parametrize("step", ["batch", "refit"])
def test_work_resumes_after_postgres_crashes(cluster, step):
    with cluster.worker_held_in(step):
        assert cluster.tag().ok
        cluster.postgres.stop()
    assert_refused(cluster.upload(), DATABASE_AWAY)
    assert_refused(cluster.request("GET", "/health/"), DATABASE_AWAY)
    cluster.postgres.start()
    assert_all_is_well(cluster)


def test_photos_wait_while_s3_is_away(cluster):
    with cluster.worker_held_in("batch"):
        cluster.s3.stop()
    assert_refused(cluster.upload(), STORAGE_AWAY)
    assert cluster.tag().ok
    cluster.wait_for(lambda: cluster.metric("certo_workers_failing"))
    cluster.s3.start()
    assert_all_is_well(cluster)


def test_a_photo_that_kills_its_worker_fails_alone(site):
    poison = io.BytesIO()
    Image.new("RGB", POISON_SIZE).save(poison, "JPEG")
    # While the worker is held, the photo joins others in one batch.
    with site.worker_held_in("batch"):
        site.upload(2)
        photo = site.upload(content=poison.getvalue()).json()["id"]
        site.upload(2)
    site.poisoned += 1
    assert "A worker stopped while reading it" in site.settle()[photo]["failure"]
    assert_all_is_well(site)
