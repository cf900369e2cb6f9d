"""Both kinds of storage, and the check of what is in them."""

import base64
import errno
import hashlib
import io
import uuid

import pytest
import urllib3
from botocore.awsrequest import AWSResponse
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from tagging import files, ingest, runs
from tagging.deletion import delete_project
from tagging.models import Leftover, Status
from tagging.work import suggest
from tagging.work.batch import run_batch
from tests.factories import add_photos, answer, picture, process


def use_bucket(settings, bucket):
    options = {"bucket_name": bucket, "location": uuid.uuid4().hex}
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {"BACKEND": "tagging.storage.s3.BucketStorage", "OPTIONS": options},
    }
    return options["location"]


@pytest.fixture
def in_s3(s3, settings, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return use_bucket(settings, s3.bucket)


@pytest.fixture
def photos(project):
    add_photos(project, "red", 2, tag="red")
    add_photos(project, "green", 2)
    process()
    return list(project.photos.order_by("pk"))


def problems(capsys, *options):
    with pytest.raises(CommandError, match="Problems found"):
        call_command("check_files", *options)
    return capsys.readouterr().out.splitlines()


@pytest.mark.own_servers
def test_a_deleted_project_leaves_nothing_in_the_bucket(in_s3, s3, photos, project):
    def objects():
        return s3.client.list_objects_v2(Bucket=s3.bucket, Prefix=in_s3)["KeyCount"]

    assert objects() >= 12
    delete_project(project)
    process()
    assert (objects(), Leftover.objects.count()) == (0, 0)


@pytest.mark.own_servers
def test_a_missing_object_fails_its_photo_but_a_missing_bucket_does_not(in_s3, project, settings):
    [lost] = add_photos(project)
    default_storage.delete(files.original_name(lost))
    process()
    add_photos(project)
    use_bucket(settings, "misspelt")
    with pytest.raises(OSError, match="NoSuchBucket"):
        run_batch()
    assert list(project.photos.order_by("pk").values_list("status", "attempts")) == [
        (Status.FAILED, 1),
        (Status.PENDING, 0),
    ]


@pytest.fixture
def sent(settings, monkeypatch):
    """The requests to a bucket over HTTPS, which are answered before they leave this process."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", "https://127.0.0.1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "certo")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    use_bucket(settings, "photos")
    requests = []

    def respond(request, **_):
        body = request.body.read() if hasattr(request.body, "read") else request.body
        requests.append((request.headers, body))
        listing = io.BytesIO(b"<Result><Contents><Key>photo</Key></Contents></Result>")
        return AWSResponse(request.url, 200, {}, urllib3.HTTPResponse(listing, preload_content=False))

    default_storage.connection.meta.client.meta.events.register("before-send", respond)
    return requests


def test_a_photo_is_sent_as_it_is_with_its_hash_for_the_store_to_check(sent):
    files.save_stored("photo", b"bytes")
    [(headers, body)] = sent
    assert (body, headers["X-Amz-Content-SHA256"].decode()) == (b"bytes", hashlib.sha256(body).hexdigest())


def test_deleting_many_files_sends_the_checksum_that_older_stores_require(sent):
    default_storage.clear_folder("projects/1", 10)
    headers, body = sent[-1]
    assert base64.b64decode(headers["Content-MD5"]) == hashlib.md5(body).digest()


@pytest.mark.own_servers
def test_clearing_a_folder_spares_one_whose_name_only_starts_alike(in_s3):
    for name in ("projects/1/a", "projects/1/b", "projects/10/a"):
        files.save_stored(name, b"bytes")
    assert [default_storage.clear_folder("projects/1", 1) for _ in range(3)] == [False, False, True]
    assert default_storage.exists("projects/10/a")


def test_a_file_that_is_cut_short_never_appears(standin, settings):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError(errno.ENOSPC, "full")
            return super().read(1)

    with pytest.raises(OSError, match="full"):
        default_storage.save("half", Failing(b"whole"))
    assert not any(settings.MEDIA_ROOT.iterdir())


def test_one_file_on_a_bad_sector_holds_up_no_other(project, monkeypatch):
    bad, *_ = add_photos(project, count=3)
    open_original = files.open_original

    def open_all_but_one(photo):
        if photo == bad:
            raise OSError(errno.EIO, "Input/output error")
        return open_original(photo)

    monkeypatch.setattr(files, "open_original", open_all_but_one)
    with pytest.raises(OSError, match="Input/output"):
        run_batch()
    assert list(project.photos.pending()) == [bad]


def test_a_worker_that_finds_a_runs_files_gone_fits_it_again(photos, project, monkeypatch):
    runs.delete_files(project.questions.get().run.folder)
    monkeypatch.setattr(suggest, "_scorers", {})
    [photo] = add_photos(project)
    process()
    assert photo.answers.get().suggestion


def test_a_refit_that_keeps_failing_holds_up_no_suggestion(photos, project, standin, monkeypatch):
    answer(photos[-1], "green")
    monkeypatch.setattr(standin, "embed_sentences", lambda sentences: 1 / 0)
    [photo] = add_photos(project)
    with pytest.raises(ZeroDivisionError):
        process()
    process()
    assert photo.answers.get().suggestion


def test_the_check_passes_an_untouched_install(photos, capsys):
    call_command("check_files")
    assert capsys.readouterr().out == "Every file is present and unaltered.\n"


def test_the_check_names_missing_and_altered_originals(photos, project, tmp_path, capsys):
    default_storage.delete(files.original_name(photos[0]))
    files.save_stored(files.original_name(photos[1]), picture())
    mine, upload = tmp_path / "mine.jpg", project.uploads.create(name="in place")
    mine.write_bytes(picture())
    with mine.open("rb") as file:
        ingest.register(upload, [ingest.receive(upload, "mine.jpg", file, location=str(mine))])
    mine.write_bytes(picture())
    missing, altered, in_place = problems(capsys, "--repair")
    assert missing.startswith("fleet, 0.jpg: the original is missing")
    assert altered.startswith("fleet, 1.jpg") and altered.endswith("has been altered")
    assert in_place == f"fleet, mine.jpg: the original at {mine} has been altered"


def test_lost_previews_and_runs_are_made_again(photos, project, capsys):
    default_storage.delete(files.rendition_name(photos[0], "thumbnail", 0))
    files.save_stored(files.rendition_name(photos[2], "preview", 0), picture()[:700])
    files.save_stored(f"{project.questions.get().run.folder}/{runs.HELD_OUT}", b"damaged")
    assert len(problems(capsys)) == 3
    call_command("check_files", "--repair")
    process()
    call_command("check_files")
    assert capsys.readouterr().out.endswith("Every file is present and unaltered.\n")
    assert project.questions.get().run.examples == 2
