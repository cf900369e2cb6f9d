import errno
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tagging import files
from tagging.engine.errors import CertoError
from tagging.models import Photo, Worker
from tagging.work import batch, shift
from tests.browser import PHONE, assert_usable
from tests.factories import add_photos, process

PAGE = "/p/fleet/settings/status/"
TOKEN = "t" * 32


@pytest.fixture
def admin(cast, client):
    client.force_login(cast.admin)
    return client


@pytest.fixture
def worker(project, monkeypatch):
    # After a fault it drops its connection, which here holds the test's transaction.
    monkeypatch.setattr(shift.connection, "close", lambda: None)
    return shift.Shift()


def add_failure(project):
    [photo] = add_photos(project)
    default_storage.delete(files.original_name(photo))
    process()
    return photo


def test_the_page_says_when_no_worker_is_running(admin):
    Worker.objects.create(name="gone:1", seen_at=timezone.now() - timedelta(minutes=1))
    assert "No worker is running" in admin.get(PAGE).text
    with pytest.raises(CommandError, match="No worker is running"):
        call_command("status")


def test_a_worker_is_shown_fetching_the_encoder_and_then_with_its_rate(admin, project, worker):
    worker.beat()
    assert "Fetching the encoder" in admin.get(PAGE).text
    add_photos(project, count=3)
    worker.work()
    worker.beat()
    page = admin.get(PAGE)
    assert "Embedding" in page.text
    assert page.context["rate"] > 0
    worker.leave()
    assert not Worker.objects.exists()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (CertoError("The encoder could not be downloaded."), "The encoder could not be downloaded."),
        (OSError(errno.ENOSPC, "No space left"), "The encoder cannot be loaded: No space left."),
        (ZeroDivisionError("private"), "an unexpected error"),
    ],
)
def test_a_worker_that_cannot_get_the_encoder_says_why(admin, worker, monkeypatch, error, words):
    def fail():
        raise error

    monkeypatch.setattr(batch, "load_encoder", fail)
    assert worker.work() == 0
    worker.beat()
    assert words in admin.get(PAGE).text


def test_the_oldest_pending_photo_is_this_projects(admin, project, cast):
    add_photos(cast.stranger.memberships.get().project)
    first, _ = add_photos(project, count=2)
    backlog = admin.get(PAGE).context["backlog"]
    assert (backlog.pending, backlog.oldest) == (2, first)


def test_only_an_admin_sees_the_page_or_retries(cast, client):
    for user, status in [(cast.reviewer, 403), (cast.manager, 403), (cast.stranger, 404)]:
        client.force_login(user)
        assert client.get(PAGE).status_code == client.post(f"{PAGE}retry/").status_code == status


def test_more_failures_take_no_more_queries(admin, project, django_assert_max_num_queries):
    add_photos(project, count=30)
    Photo.objects.update(status="failed", failure="Why")
    with django_assert_max_num_queries(12):
        assert "See all 30" in admin.get(PAGE).text


def test_a_failure_is_explained_and_retried_on_a_phone(cast, project, visit):
    photo = add_failure(project)
    page = visit(cast.admin, PAGE, PHONE)
    page.get_by_text("Its file is missing").wait_for()
    assert_usable(page)
    page.get_by_role("button", name="Try them again").tap()
    page.get_by_text("1 photo will be tried again.").wait_for()
    assert list(project.photos.pending()) == [photo]


def test_health_needs_no_login_and_tells_nothing_else(db, client):
    assert client.get("/health").json() == client.get("/health/").json() == {"status": "ok"}


def test_metrics_are_private_by_default(admin, settings):
    for given in ("", "Bearer ", "Bearer wrong"):
        assert admin.get("/metrics", headers={"Authorization": given}).status_code == 401
    settings.METRICS_TOKEN = TOKEN
    assert admin.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    admin.force_login(User.objects.create_superuser("root"))
    assert admin.get("/metrics").status_code == 200


def test_metrics_tell_the_backlog(client, project, settings):
    settings.METRICS_TOKEN = TOKEN
    add_failure(project)
    add_photos(project, count=2)
    Photo.objects.update(created_at=timezone.now() - timedelta(hours=1))
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    values = {family.name: family.samples[0].value for family in text_string_to_metric_families(text)}
    assert (values["certo_photos_pending"], values["certo_photos_failed"], values["certo_workers"]) == (
        2,
        1,
        0,
    )
    assert values["certo_oldest_pending_seconds"] >= 3600
