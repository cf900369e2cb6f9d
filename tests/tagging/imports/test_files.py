"""Which files an import takes, and from where."""

import io
import os
import shutil
import stat
import uuid
import zipfile

import pytest
from django.core.management import CommandError
from PIL import Image

from tagging import files, ingest
from tagging import s3 as buckets
from tagging.deletion import delete_photo
from tagging.engine.decoding import MAX_BYTES
from tagging.imports import sources
from tagging.models import Photo, Project, Status
from tests.factories import picture, process
from tests.importing import every_row, human_tags, import_photos, write, zipped

pytestmark = pytest.mark.usefixtures("project")


def names():
    return sorted(Photo.objects.values_list("name", flat=True))


@pytest.fixture
def read(monkeypatch):
    """The names of the files that imports open from now on."""
    opened, describe = [], ingest.describe

    def noting(upload, name, file, **more):
        opened.append(name)
        return describe(upload, name, file, **more)

    monkeypatch.setattr(ingest, "describe", noting)
    return opened


@pytest.fixture
def bucket(s3, monkeypatch):
    """`bucket(key, content)` puts an object under a prefix of this test's own, and `bucket.url` names it."""
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    buckets._shared_client.cache_clear()
    prefix = uuid.uuid4().hex

    def put(key, content):
        s3.client.put_object(Bucket=s3.bucket, Key=prefix + key, Body=content)

    put.url = f"s3://{s3.bucket}/{prefix}"
    yield put
    buckets._shared_client.cache_clear()


def test_each_bad_file_is_refused_with_its_reason_and_the_rest_go_in(tmp_path):
    png = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(png, "PNG")
    good = {"red/whole.TXT": picture(), "red/no end.jpg": picture()[:-2], "red/cafe\u0301.jpg": picture()}
    bad = {
        "empty.jpg": b"",
        "cut.jpg": picture()[:-200],
        "cut.png": png.getvalue()[:900],
        "text.jpg": "x",
        "huge.jpg": None,
    }
    folder = write(tmp_path / "in", good | bad | {".DS_Store": "x", "red/._whole.TXT": "x"})
    os.truncate(folder / "huge.jpg", MAX_BYTES + 1)
    import_photos(folder, "--left-out", tmp_path / "out.csv")
    assert names() == ["red/café.jpg", "red/no end.jpg", "red/whole.TXT"]
    reasons = dict(line.split(",", 1) for line in (tmp_path / "out.csv").read_text().splitlines()[1:])
    assert reasons.keys() == bad.keys()
    for name, cause in zip(bad, ["empty", "cut short", "cut short", "not a readable", "200 MB"], strict=True):
        assert cause in reasons[name]


@pytest.mark.own_servers
def test_bombs_are_refused_under_a_memory_cap(install, tmp_path):
    vast = io.BytesIO()
    Image.new("1", (20_000, 20_000)).save(vast, "PNG", compress_level=1)
    path = write(tmp_path, {"in.zip": zipped({"a.jpg": None, "vast.png": vast.getvalue()})}) / "in.zip"
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("zeros.jpg", bytes(MAX_BYTES))
    install.environment["OPENBLAS_NUM_THREADS"] = "1"
    command = install.command("import_photos", path, "--project", "new", "--untagged")
    assert install.launch(["sh", "-c", 'ulimit -d 300000 && exec "$@"', "sh", *command]).wait() == 0
    for line in ["Photos: 1 new", "vast.png: The photo has more than", "zeros.jpg: It unpacks to far more"]:
        assert line in install.log.read_text()


def test_certos_own_data_is_not_imported_from_a_folder_that_holds_it(tmp_path, settings):
    settings.DATA_DIR = tmp_path / "in/data"
    import_photos(write(tmp_path / "in", ["red/a.jpg", "data/previews/b.jpg"]))
    assert names() == ["red/a.jpg"]


def test_every_real_image_file_is_imported_and_embedded(shared):
    said = import_photos(shared / "formats", "--untagged", "--in-place")
    process()
    assert "Left out" not in said
    on_disk = sum(path.is_file() for path in (shared / "formats").rglob("*"))
    assert Photo.objects.filter(status=Status.READY).count() == on_disk


def test_a_name_that_is_not_text_does_not_stop_the_import(tmp_path):
    import_photos(write(tmp_path / "in", [os.fsdecode(b"red/caf\xe9.jpg"), "red/a\nb.jpg"]))
    assert human_tags() == {"red/caf\ufffd.jpg": "red", "red/a\ufffdb.jpg": "red"}


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        ("gone", [], "There is no folder"),
        ("notes", [], "There is no photo"),
        ("cut.zip", [], "not a ZIP archive"),
        ("whole.zip", ["--in-place"], "unpack it first"),
        ("whole.zip", ["--project", "My fleet"], "cannot name a project"),
    ],
)
def test_an_import_that_cannot_work_says_why_and_makes_no_project(tmp_path, path, options, cause):
    write(tmp_path, {"notes/a.txt": "x", "whole.zip": zipped(["a.jpg"]), "cut.zip": zipped(["a.jpg"])[:-30]})
    with pytest.raises(CommandError, match=cause):
        import_photos(tmp_path / path, *options, project="new")
    assert Project.objects.count() == 1


def test_a_later_import_reads_only_what_is_new_changed_or_was_deleted(tmp_path, read):
    folder = write(tmp_path / "in", ["red/same.jpg", "red/changed.jpg", "red/deleted.jpg"])
    import_photos(folder)
    delete_photo(Photo.objects.get(name="red/deleted.jpg"))
    read.clear()
    import_photos(write(folder, ["red/changed.jpg", "red/new.jpg"]))
    assert sorted(read) == ["red/changed.jpg", "red/deleted.jpg", "red/new.jpg"]
    process()
    assert Photo.objects.filter(status=Status.READY).count() == 5


def test_an_import_that_was_stopped_resumes_without_reading_again(tmp_path, read, monkeypatch):
    folder = write(tmp_path / "in", ["red/a.jpg", "blue/b.jpg"])
    with monkeypatch.context() as stopped, pytest.raises(SystemExit):
        stopped.setattr(ingest, "register", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        import_photos(folder)
    assert names() == []
    read.clear()
    import_photos(folder)
    assert (read, human_tags()) == ([], {"red/a.jpg": "red", "blue/b.jpg": "blue"})


def test_storage_that_cannot_be_written_stops_the_import_instead_of_leaving_photos_out(tmp_path):
    (tmp_path / "stored").touch()
    with pytest.raises(CommandError, match="Not a directory"):
        import_photos(write(tmp_path / "in", ["red/a.jpg"]))


def test_an_archive_gives_its_photos_and_refuses_what_is_unsafe(tmp_path):
    path = (
        write(tmp_path, {"in.zip": zipped(["x/red/é.jpg", "x\\blue\\b.jpg", "__MACOSX/x/._b.jpg"])})
        / "in.zip"
    )
    link = zipfile.ZipInfo("x/red/link.jpg")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        for name in ["../up.jpg", "x/../../up.jpg", "/root.jpg", "C:\\drive.jpg"]:
            archive.writestr(name, picture())
        archive.writestr(link, "é.jpg")
        archive.writestr("x/red/bomb.jpg", picture() + bytes(20_000_000))
        archive.writestr("x/red/damaged.jpg", picture() + b"intact", zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"intact", b"broken"))
    said = import_photos(path)
    assert human_tags() == {"x/red/é.jpg": "red", "x/blue/b.jpg": "blue"}
    assert len(names()) == 2
    assert "../up.jpg; /root.jpg; C:/drive.jpg; x/../../up.jpg: Its path leads out" in said
    for line in [
        "link.jpg: It is a link",
        "bomb.jpg: It unpacks to far more",
        "damaged.jpg: The archive is damaged",
    ]:
        assert line in said


def test_an_archive_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MOST_ARCHIVED_FILES", 2)
    with pytest.raises(CommandError, match="more than the limit of 2 files"):
        import_photos(write(tmp_path, {"in.zip": zipped(["a.jpg", "b.jpg", "c.jpg"])}) / "in.zip")


def test_originals_in_place_are_not_copied_changed_or_deleted(tmp_path):
    original = write(tmp_path / "in", ["red/a.jpg"]) / "red/a.jpg"
    before = original.read_bytes(), original.stat().st_mtime_ns
    import_photos(tmp_path / "in", "--in-place")
    process()
    assert Photo.objects.get().status == Status.READY
    assert not list((tmp_path / "stored").rglob("originals"))
    delete_photo(Photo.objects.get())
    assert (original.read_bytes(), original.stat().st_mtime_ns) == before


def test_another_picture_in_an_originals_place_is_never_taken_for_it(tmp_path):
    import_photos(write(tmp_path / "in", ["red/a.jpg"]), "--in-place")
    write(tmp_path / "in", {"red/a.jpg": picture("blue")})
    process()
    assert Photo.objects.get().status == Status.FAILED


def test_originals_in_place_are_followed_after_a_move_but_not_to_a_copy(tmp_path):
    import_photos(write(tmp_path / "old", ["red/a.jpg"]), "--in-place")
    import_photos(shutil.copytree(tmp_path / "old", tmp_path / "copy"), "--in-place")
    assert Photo.objects.get().location == str(tmp_path / "old/red/a.jpg")
    import_photos((tmp_path / "old").rename(tmp_path / "new"), "--in-place")
    assert Photo.objects.get().location == str(tmp_path / "new/red/a.jpg")


def test_a_prefix_in_a_bucket_is_imported_in_place_and_incrementally(bucket, read):
    odd = picture()
    for key, content in {"/red/a #1?%20+é.jpg": odd, "/red/": b"", "-other/red/x.jpg": picture()}.items():
        bucket(key, content)
    bucket("/labels.csv", "file,label,group\nred/a #1?%20+é.jpg,red,7\n".encode())
    import_photos(bucket.url, "--in-place")
    with files.open_original(Photo.objects.get(reference="7")) as original:
        assert original.read() == odd
    before = every_row()
    import_photos(f"{bucket.url}/", "--in-place")
    assert every_row() == before
    bucket("/blue/b.jpg", picture())
    import_photos(bucket.url, "--in-place")
    assert read == list(human_tags()) == ["red/a #1?%20+é.jpg", "blue/b.jpg"]


def test_what_a_bucket_refuses_is_an_os_error_of_the_matching_kind(bucket, monkeypatch):
    with pytest.raises(FileNotFoundError):
        buckets.open_object(f"{bucket.url}/gone.jpg")
    with pytest.raises(CommandError, match="NoSuchBucket"):
        import_photos("s3://no-such-bucket/x")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    buckets._shared_client.cache_clear()
    with pytest.raises(PermissionError):
        buckets.open_object(f"{bucket.url}/gone.jpg")
