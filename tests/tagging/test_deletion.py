import io

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tagging import deletion, files, ingest, runs
from tagging.deletion import delete_photo, delete_project
from tagging.models import Leftover
from tagging.photos import rotate_photo
from tagging.questions import merge_tags
from tagging.work import embed
from tests.factories import add_photos, answer, make_project, picture, process


def stored(settings, pattern="*"):
    return {path for path in settings.MEDIA_ROOT.rglob(pattern) if path.is_file()}


def row_counts():
    return {model: model.objects.count() for model in apps.get_app_config("tagging").get_models()}


def take_storage_away(patch):
    def fail(name):
        raise OSError("Storage is away.")

    patch.setattr(default_storage, "delete", fail)


def test_a_deleted_photo_leaves_no_file_and_no_part_in_the_prototypes(calibrated, settings):
    photo = calibrated.photos.first()
    rotate_photo(photo, 1)
    process()
    assert len(stored(settings, f"{photo.sha256}*")) == 5
    delete_photo(photo)
    assert not stored(settings, f"{photo.sha256}*")
    process()
    learned_from = runs.photo_ids_of(calibrated.questions.get().run)
    assert set(learned_from) == set(calibrated.photos.values_list("pk", flat=True))
    assert len(learned_from) == 104


def test_an_original_imported_in_place_is_never_deleted(project, tmp_path):
    original = tmp_path / "mine.jpg"
    original.write_bytes(picture())
    upload = project.uploads.create(name="in place")
    with original.open("rb") as file:
        [photo] = ingest.register(upload, [ingest.receive(upload, "mine.jpg", file, location=str(original))])
    delete_photo(photo)
    delete_project(project)
    assert original.exists()


def test_a_deleted_project_leaves_nothing_and_takes_nothing_from_another(project, settings):
    add_photos(project, "red", 2, tag="red")
    process()
    rows_before, files_before = row_counts(), stored(settings)
    doomed = make_project("doomed")
    answer(add_photos(doomed, "green", 3)[0], "green")
    process()
    merge_tags(*doomed.questions.get().tags.all()[:2])
    process()
    delete_project(doomed)
    connection.check_constraints()
    assert (row_counts(), stored(settings)) == (rows_before, files_before)


def test_deleting_a_project_takes_as_many_queries_whatever_its_size(project):
    counts = []
    for size in (1, 150):
        doomed = make_project(f"of-{size}")
        add_photos(doomed, "red", size, tag="red")
        with CaptureQueriesContext(connection) as queries:
            delete_project(doomed)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_workers_finish_removing_a_large_project(project, settings, monkeypatch):
    monkeypatch.setattr(deletion, "FILES_AT_ONCE", 3)
    add_photos(project, "red", 10)
    delete_project(project)
    assert len(stored(settings)) == 7
    process()
    assert not stored(settings)
    assert not Leftover.objects.exists()


def test_files_are_removed_once_storage_is_back(project, settings, monkeypatch):
    [photo] = add_photos(project)
    with monkeypatch.context() as patch:
        take_storage_away(patch)
        delete_photo(photo)
    assert stored(settings, photo.sha256)
    process()
    assert not stored(settings, photo.sha256)


def test_a_photo_uploaded_again_keeps_its_file(project, monkeypatch):
    content, upload = picture(), project.uploads.create(name="twice")

    def send():
        return ingest.register(upload, [ingest.receive(upload, "a.jpg", io.BytesIO(content))])[0]

    with monkeypatch.context() as patch:
        take_storage_away(patch)
        delete_photo(send())
    again = send()
    process()
    with files.open_original(again) as file:
        assert file.read() == content


def test_a_photo_deleted_while_a_worker_has_it_leaves_no_preview(project, settings, monkeypatch):
    [photo] = add_photos(project)
    embed_photos = embed.embed_photos

    def delete_meanwhile(encoder, jobs):
        results = list(embed_photos(encoder, jobs))
        delete_photo(photo)
        return results

    monkeypatch.setattr(embed, "embed_photos", delete_meanwhile)
    process()
    assert not stored(settings, f"{photo.sha256}*")
