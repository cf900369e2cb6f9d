"""A running Certo, used over HTTP, which remembers everything that it was told had been saved."""

import sys
from contextlib import contextmanager

import requests

from tagging.engine.question import QuestionSpec
from tagging.questions import define_question
from tests import factories
from tests.install import Install
from tests.programs import free_port, wait_for

METRICS_TOKEN = "m" * 32
QUESTIONS = {"colour", "warm"}
RECOVERY_SECONDS = 120
# Not green itself, which would draw the very pictures that `seed` draws in its own process.
NEARLY_GREEN = (45, 195, 65)


def seed():
    """Runs in the install. Prints an API token."""
    from review.models import Token

    project = factories.make_project()
    factories.add_history(project, per_tag=4)
    define_question(project, QuestionSpec("warm", "noul", "Is it warm?", {"true": "warm", "false": "cold"}))
    print(Token.objects.issue(project, name="test", can_write=True))


class Site(Install):
    """The one-machine default: `certo serve`, with SQLite and its own worker."""

    def __init__(self, folder, **environment):
        self.gates = folder / "gates"
        self.gates.mkdir(parents=True)
        super().__init__(
            folder,
            DJANGO_SETTINGS_MODULE="tests.faults.settings",
            CERTO_TEST_GATES=str(self.gates),
            CERTO_METRICS_TOKEN=METRICS_TOKEN,
            **environment,
        )
        self.port = free_port()
        self.accepted = set()
        self.acknowledged = {}
        self.untagged = []
        self.poisoned = 0

    def open(self):
        self.token = self.run("shell", "-v0", "-c", f"from {__name__} import seed; seed()").stdout.strip()
        self.start("serve", "--port", self.port)
        self.start_workers()
        wait_for(lambda: self.request("GET", "/health/").ok, ignoring=requests.ConnectionError)
        self.upload(6)
        self.settle()
        return self

    def start_workers(self):
        pass

    def start_another_worker(self):
        return self.start("process", "--watch")

    def restart_what_died(self):
        """Here that is the job of `certo serve`."""

    def request(self, method, path, token=None, **options):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return requests.request(method, f"http://127.0.0.1:{self.port}{path}", headers=headers, **options)

    def upload(self, count=1, content=None):
        """Returns the last response."""
        for _ in range(count):
            file = {"file": ("a.jpg", content or factories.picture(NEARLY_GREEN))}
            response = self.request("POST", "/api/v1/photos", files=file)
            if response.ok:
                self.accepted.add(response.json()["id"])
        return response

    def tag(self):
        """Correct a photo that already has its suggestions."""
        photo = self.untagged.pop()
        given = {"question": "colour", "tag": "blue"}
        response = self.request("POST", f"/api/v1/photos/{photo}/tags", json=given)
        if response.ok:
            self.acknowledged[photo] = "blue"
        return response

    @contextmanager
    def worker_held_in(self, step):
        """Yields the process id of a worker that waits in the middle of a "batch" or a "refit"."""
        (self.gates / step).touch()
        assert (self.upload(5) if step == "batch" else self.tag()).ok
        [held] = self.wait_for(lambda: list(self.gates.glob("held.*")))
        try:
            yield int(held.suffix[1:])
        finally:
            held.unlink()

    def metric(self, name):
        lines = self.request("GET", "/metrics", METRICS_TOKEN).text.splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(name)), None)

    def wait_for(self, condition):
        return wait_for(lambda: self.restart_what_died() or condition(), RECOVERY_SECONDS)

    def settle(self):
        """Wait until the work is done, and check that nothing was lost. Returns the photos by id."""
        photos = self.wait_for(self._finished_photos)
        for photo, tag in self.acknowledged.items():
            standing = photos[photo]["tags"]["colour"]
            assert (standing["tag"], standing["source"]) == (tag, "human")
        for photo in photos.values():
            assert photo["status"] == "ready" or photo["failure"]
        self.untagged = [pk for pk in photos if photos[pk]["answers"] and pk not in self.acknowledged]
        return photos

    def _finished_photos(self):
        if self.metric("certo_photos_pending") != 0 or self.metric("certo_refits_pending") != 0:
            return None
        response = self.request("GET", "/api/v1/photos?limit=500")
        assert response.ok, response.text
        listed = response.json()["photos"]
        photos = {photo["id"]: photo for photo in listed if photo["id"] in self.accepted}
        assert set(photos) == self.accepted
        done = all(photo["failure"] or set(photo["answers"]) == QUESTIONS for photo in photos.values())
        return photos if done else None


class CelerySite(Site):
    """PostgreSQL, Redis, S3, a Celery worker and the scheduler."""

    def __init__(self, folder, postgres, redis, s3):
        self.postgres, self.redis, self.s3 = postgres, redis, s3
        super().__init__(
            folder,
            CERTO_DATABASE_URL=postgres.url,
            CERTO_REDIS_URL=redis.url,
            CERTO_S3_URL=f"s3://{s3.bucket}/faults",
            **s3.environment,
        )

    def start_workers(self):
        self.worker = self.start_another_worker()
        self.celery("beat")

    def start_another_worker(self):
        return self.celery("worker")

    def restart_what_died(self):
        """As the compose file's restart policy does."""
        if self.worker.poll() is not None:
            self.worker = self.start_another_worker()
        if self.postgres.process.poll() is not None:
            self.postgres.start()

    def celery(self, role):
        return self.launch([sys.executable, "-m", "celery", "--app", "certo_site", role])
