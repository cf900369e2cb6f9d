import io
import json
import random
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from tagging import runs
from tagging.backups import tables
from tagging.human_tags import change_tag
from tagging.models import HumanTag, Photo, Project
from tagging.photos import rotate_photo
from tagging.questions import merge_tags
from tests.factories import add_history, add_photos, answer, make_project, process
from tests.install import Install

pytestmark = pytest.mark.django_db(transaction=True)

FORMATS = ("csv", "jsonl")


@pytest.fixture
def used(project, cast):
    """With a history, suggestions, a changed tag, a merged one, and names that need care."""
    add_history(project, per_tag=4)
    photos = add_photos(project, "green", 4)
    process()
    question = project.questions.get()
    change_tag(answer(photos[0], "red", cast.reviewer), question.tags.get(key="blue"), cast.admin)
    answer(photos[1], None, cast.teammate)
    rotate_photo(photos[2], 1)
    merge_tags(question.tags.get(key="blue"), question.tags.get(key="red"))
    Photo.objects.filter(pk=photos[3].pk).update(name='Straße, "東"\u2028.jpg')
    process()
    return project


@pytest.fixture
def backup(used, tmp_path):
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def contents():
    models = tables.kept_models()
    return {label: list(model._base_manager.order_by("pk").values()) for label, model in models.items()}


def empty_the_install(settings):
    call_command("flush", interactive=False)
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


def assert_refused(path, reason, settings):
    with pytest.raises(CommandError, match=reason):
        call_command("restore", path)
    assert not any(contents().values())
    assert not settings.MEDIA_ROOT.exists()


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return backup


def test_every_row_and_file_comes_back_and_work_goes_on(backup, settings):
    before = contents()
    empty_the_install(settings)
    call_command("restore", backup)
    assert contents() == before
    call_command("check_files")
    [photo] = add_photos(Project.objects.get(slug="fleet"), "red")
    process()
    assert photo.answers.get().suggestion.key == "red"
    assert answer(photo, "red").pk > max(row["id"] for row in before["tagging.humantag"])


@pytest.mark.own_servers
def test_a_move_to_postgres_and_s3_exports_the_same_bytes(backup, tmp_path, postgres_url, s3):
    def exports(run):
        for name in FORMATS:
            run("export_tags", "--project", "fleet", "--format", name, "--out", tmp_path / name)
        return [(tmp_path / name).read_bytes() for name in FORMATS]

    def history(path):
        return zipfile.Path(path, "tables/tagging.humantag.jsonl").read_bytes()

    original = exports(call_command)
    assert all(export.count(b"\n") >= 15 for export in [*original, history(backup)])
    bucket = f"s3://{s3.bucket}/moved"
    moved = Install(
        tmp_path / "moved", CERTO_DATABASE_URL=postgres_url, CERTO_S3_URL=bucket, **s3.environment
    )
    moved.run("restore", backup)
    assert exports(moved.run) == original
    assert "missing" not in moved.run("backup", tmp_path / "again.zip").stdout
    assert history(tmp_path / "again.zip") == history(backup)


def test_a_backup_shows_one_moment_and_holds_up_no_writer(used, tmp_path, settings, monkeypatch):
    before, dump = contents(), tables.dump

    def write():
        add_photos(used, "red", tag="red")
        connection.close()

    def dump_while_others_write(model):
        if model in (Photo, HumanTag):
            with ThreadPoolExecutor() as pool:
                pool.submit(write).result()
        return dump(model)

    monkeypatch.setattr(tables, "dump", dump_while_others_write)
    call_command("backup", tmp_path / "busy.zip")
    assert Photo.objects.count() == len(before["tagging.photo"]) + 2
    empty_the_install(settings)
    call_command("restore", tmp_path / "busy.zip")
    assert contents() == before


def test_a_backup_is_private_and_replaces_nothing(backup):
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="already exists"):
        call_command("backup", backup)


def test_an_install_that_is_in_use_is_refused(backup, settings):
    empty_the_install(settings)
    make_project("mine")
    before = contents()
    with pytest.raises(CommandError, match="This install already has"):
        call_command("restore", backup)
    assert contents() == before
    assert not settings.MEDIA_ROOT.exists()


def test_damage_anywhere_is_refused_or_harmless(backup, settings):
    before, whole = contents(), backup.read_bytes()
    empty_the_install(settings)
    for cut in (0, len(whole) // 2, len(whole) - 1):
        backup.write_bytes(whole[:cut])
        assert_refused(backup, "is damaged", settings)
    draw = random.Random(0)
    # The end of a zip file is its table of contents.
    for at in [*draw.sample(range(len(whole)), 10), *draw.sample(range(len(whole) - 3000, len(whole)), 10)]:
        backup.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            call_command("restore", backup)
        except CommandError as refusal:
            assert "is damaged" in str(refusal)
            assert not (User.objects.exists() or settings.MEDIA_ROOT.exists())
        else:
            assert contents() == before
            call_command("check_files")
            empty_the_install(settings)


def rename_a_file(members):
    members["files/projects/1/../../../escaped"] = members.pop(next(iter(members)))


def claim_a_later_release(members):
    later = {"migrations": [["tagging", "9999_later"]]}
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | later)


def claim_no_release(members):
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | {"migrations": []})


def as_the_first_release_wrote_it(members):
    manifest = json.loads(members["manifest.json"])
    manifest["migrations"] = [
        [app, "0001_initial" if app in ("review", "tagging") else name]
        for app, name in manifest["migrations"]
    ]
    members["manifest.json"] = json.dumps(manifest)
    rows = [json.loads(line) for line in members["tables/tagging.tag.jsonl"].splitlines()]
    later = rows[0].index("threshold")
    members["tables/tagging.tag.jsonl"] = "\n".join(json.dumps(r[:later] + r[later + 1 :]) for r in rows)


def test_a_backup_of_an_earlier_release_is_restored_and_upgraded(backup, settings):
    before = contents()
    empty_the_install(settings)
    call_command("restore", rewritten(backup, as_the_first_release_wrote_it))
    assert contents() == before


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda members: members.pop("tables/tagging.humantag.jsonl"), "is damaged"),
        (lambda members: members.pop(next(iter(members))), "is damaged"),
        (rename_a_file, "is damaged"),
        (claim_no_release, "is damaged"),
        (claim_a_later_release, "from a later release"),
    ],
)
def test_an_edited_backup_is_refused(backup, settings, change, reason):
    empty_the_install(settings)
    assert_refused(rewritten(backup, change), reason, settings)


def test_a_run_that_was_pruned_during_the_backup_is_fitted_again(used, tmp_path, settings):
    default_storage.delete(f"{used.questions.get().run.folder}/{runs.CALIBRATION}")
    said = io.StringIO()
    call_command("backup", tmp_path / "backup.zip", stdout=said)
    assert "1 files were missing" in said.getvalue()
    empty_the_install(settings)
    call_command("restore", tmp_path / "backup.zip")
    process()
    assert runs.calibration_of(used.questions.get().run).questions


def test_a_backup_can_leave_the_photos_out(used, tmp_path):
    call_command("backup", tmp_path, "--no-photos")
    [saved] = tmp_path.glob("certo-*.zip")
    with zipfile.ZipFile(saved) as archive:
        assert {name.split("/")[3] for name in archive.namelist() if name.startswith("files/")} == {"runs"}
