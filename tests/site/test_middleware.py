import errno
import gzip
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.backends.db import SessionStore
from django.db import OperationalError
from django.db.models import F

from review.media import rendition_url
from tagging import files
from tests.factories import PASSWORD, add_photos, process

GZIP = {"Accept-Encoding": "gzip"}


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def log_in(client, name, password=PASSWORD, address="10.0.0.1"):
    return client.post("/login/", {"username": name, "password": password}, REMOTE_ADDR=address)


@pytest.fixture
def preview(cast, client, project):
    add_photos(project)
    process()
    client.force_login(cast.reviewer)
    client.raise_request_exception = False
    return rendition_url(project.slug, project.photos.get(), "preview")


@pytest.mark.parametrize("host", ["localhost", "192.168.1.20:8000", "[fd00::2]:8000", "depot", "depot.local"])
def test_certo_answers_to_addresses_and_local_names(db, client, host):
    assert client.get("/health/", headers={"Host": host}).status_code == 200


def test_any_other_name_has_to_be_the_public_url(db, client, settings):
    refusal = client.get("/health/", headers={"Host": "certo.example.com"})
    assert (refusal.status_code, "CERTO_PUBLIC_URL" in refusal.text) == (400, True)
    settings.PUBLIC_URL = "http://certo.example.com"
    assert client.get("/health/", headers={"Host": "certo.example.com"}).status_code == 200


def test_text_is_compressed_and_photos_are_not(client, preview):
    assert b"<html" in gzip.decompress(client.get("/login/", headers=GZIP).content)
    assert "Content-Encoding" not in client.get(preview, headers=GZIP)


def test_a_compressed_static_file_is_not_sent_twice(db, client):
    first = client.get("/static/css/base.css", headers=GZIP)
    assert b"body" in gzip.decompress(first.getvalue())
    again = client.get("/static/css/base.css", headers={**GZIP, "If-None-Match": first["ETag"]})
    assert again.status_code == 304


def test_no_cache_keeps_a_page_or_an_original_and_only_the_browser_keeps_a_preview(client, preview):
    for path in ("/p/fleet/photos/", preview.replace("preview-0.jpg", "original")):
        response = client.get(path)
        assert (response.status_code, response["Cache-Control"]) == (200, "private, no-store")
    assert client.get(preview)["Cache-Control"] == "private, max-age=3600"
    assert "no-store" not in client.get("/static/css/base.css").get("Cache-Control", "")


def test_guessing_locks_one_name_at_one_address_for_a_while(cast, client):
    for _ in range(5):
        log_in(client, "admin", "wrong")
    locked = log_in(client, "admin")
    assert (locked.status_code, "Too many wrong passwords" in locked.text) == (429, True)
    assert log_in(client, "reviewer").status_code == 302
    assert log_in(client, "admin", address="10.0.0.2").status_code == 302
    assert log_in(client, "admin").status_code == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert log_in(client, "admin").status_code == 302


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OSError(errno.ENOSPC, "/a/private/path"), 503, "disk is full"),
        (OSError("S3 at /a/private/path"), 503, "photo storage cannot be reached"),
        (ZeroDivisionError("/a/private/path"), 500, "Something went wrong"),
    ],
)
def test_a_page_tells_an_outage_from_a_bug(client, preview, monkeypatch, error, status, words):
    monkeypatch.setattr(files, "open_stored", raising(error))
    page = client.get(preview)
    assert (page.status_code, words in page.text, "private" in page.text) == (status, True, False)


def test_a_script_is_told_in_plain_text_that_the_database_is_away(client, preview, monkeypatch):
    monkeypatch.setattr(SessionStore, "load", raising(OperationalError()))
    response = client.get("/", headers={"HX-Request": "true"})
    assert response.status_code == 503
    assert response.text.startswith("The database cannot be reached.")
