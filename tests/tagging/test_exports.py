import csv
import io
import json
import shutil
import zipfile

import pytest
from django.core.management import CommandError

from tagging import files, questions
from tagging.engine.question import QuestionSpec
from tagging.exports import formats
from tagging.exports.spreadsheet import csv_lines
from tagging.human_tags import give_tag
from tagging.models import Answer, HumanTag, Origin, Photo, Source
from tests.factories import answer
from tests.importing import human_tags, import_photos, run, write

NAMES = ["=cmd|x.jpg", "'@a.jpg", "x/IMG.JPG", "y/IMG.JPG", "none.jpg", "auto.jpg", "open.jpg"]
TAGS = ["=SUM(A1)", "../no_label", "red", "Red_"]
COLUMNS = "file_name,sha256,question,tag,source,suggestion,probability,margin,confidence,abstain,"


def export(*options):
    return run("export_tags", "--project", "fleet", *options)


def record(slug):
    current = HumanTag.objects.filter(photo__project__slug=slug).current()
    fields = (
        "photo__sha256",
        "photo__reference",
        "question__key",
        "tag__key",
        "origin",
        "author_name",
        "created_at",
    )
    return {(*row[:-1], row[-1].replace(microsecond=0)) for row in current.values_list(*fields)}


@pytest.fixture
def photos(project, cast, tmp_path):
    """The folder of a project that has awkward names, and every kind of answer."""
    import_photos(write(tmp_path / "in", NAMES))
    by_name, question = {photo.name: photo for photo in project.photos.all()}, project.questions.get()
    for key in {*TAGS} - {"red"}:
        questions.add_tag(question, key)
    for name, key in zip(NAMES, [*TAGS, None], strict=False):
        answer(by_name[name], key, cast.reviewer, Origin.IMPORT if key == "red" else Origin.REVIEW)
    blue = question.tags.get(key="blue")
    suggested = {
        "suggestion": blue,
        "probability": 0.9,
        "margin": 0.81234567,
        "confidence": 1,
        "calibrated": True,
    }
    Answer.objects.filter(photo__name="open.jpg").update(**suggested)
    Answer.objects.filter(photo__name="auto.jpg").update(source=Source.AUTO, tag=blue, **suggested)
    project.photos.filter(name="x/IMG.JPG").update(reference="-7")
    return tmp_path / "in"


def test_csv_has_the_promised_columns_and_no_cell_that_runs_as_a_formula(photos):
    text = export()
    rows = {row["file_name"]: row for row in csv.DictReader(io.StringIO(text))}
    assert text.startswith(f"{COLUMNS}tagged_by,tagged_at,")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows.values() for cell in row.values())
    assert [rows["'=cmd|x.jpg"][column] for column in ("tag", "source", "tagged_by")] == [
        "'=SUM(A1)",
        "human",
        "reviewer",
    ]
    assert list(rows["auto.jpg"].values())[3:10] == [
        "blue",
        "auto",
        "blue",
        "0.9",
        "0.812346",
        "1.0",
        "false",
    ]
    assert list(rows["open.jpg"].values())[3:6] == ["", "", "blue"]


def test_a_negative_number_stays_a_number():
    assert list(csv_lines([[-1.5, "-1.5", None, True]])) == ["-1.5,'-1.5,,true\r\n"]


def test_label_studio_gets_automatic_tags_as_predictions_only(photos):
    tasks = {
        task["data"]["image"].partition("?d=")[2]: task
        for task in json.loads(export("--format", "label-studio"))
    }
    assert tasks["auto.jpg"]["annotations"] == []
    assert tasks["auto.jpg"]["predictions"][0]["result"][0]["value"] == {"choices": ["blue"]}
    assert tasks["x/IMG.JPG"]["annotations"][0]["result"][0]["value"] == {"choices": ["red"]}
    assert tasks["open.jpg"]["annotations"] == tasks["open.jpg"]["predictions"] == []


@pytest.mark.parametrize("questions_asked", [1, 2])
@pytest.mark.parametrize("name", formats.FORMATS)
def test_an_export_reimports_its_human_tags_exactly_and_no_automatic_one(
    photos, project, tmp_path, name, questions_asked
):
    if questions_asked == 2:
        spec = QuestionSpec("dented", "noul", "Dented?", {"true": "a dent", "false": "no dent"})
        dented, photo = questions.define_question(project, spec), project.photos.get(name="auto.jpg")
        give_tag(
            HumanTag(photo=photo, question=dented, tag=dented.tags.get(key="true"), origin=Origin.IMPORT)
        )
    before, out = record("fleet"), tmp_path / "out"
    export("--format", name, "--out", out)
    source = [out] if name == "folders" else [photos, "--labels", out]
    for slug in ("copy", "fleet"):
        assert "Left out" not in import_photos(*source, project=slug)
        assert record(slug) == before
    assert Photo.objects.filter(project__slug="copy").count() == len(NAMES)


def test_exported_folders_give_no_automatic_tag_even_without_their_labels_file(photos, tmp_path):
    export("--format", "folders", "--out", tmp_path / "out")
    shutil.copytree(
        tmp_path / "out", tmp_path / "part", ignore=shutil.ignore_patterns("*.csv", "*label", "R*", "=*")
    )
    import_photos(tmp_path / "part", project="copy")
    assert (tmp_path / "part/blue/auto.certo-auto.jpg").is_file()
    assert human_tags("copy") == {"red/IMG.JPG": "red"}


def test_zipped_folders_hold_the_originals_and_list_any_that_are_missing(photos, tmp_path):
    (tmp_path / "stored" / files.original_name(Photo.objects.get(name="open.jpg"))).unlink()
    export("--format", "folders", "--out", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.read("red/IMG.JPG") == (photos / "x/IMG.JPG").read_bytes()
        assert b"open.jpg" in archive.read("missing.csv")
        assert not any(name.startswith((".", "/")) for name in archive.namelist())


def test_a_failed_export_leaves_the_earlier_file_as_it_was(photos, tmp_path, monkeypatch):
    def failing(project):
        yield b"half"
        raise OSError("No space left")

    monkeypatch.setitem(formats.FORMATS, "csv", formats.Format("csv", "", failing))
    out = write(tmp_path / "out", {"tags.csv": "earlier"})
    with pytest.raises(CommandError, match="No space"):
        export("--out", out / "tags.csv")
    assert [path.read_text() for path in out.iterdir()] == ["earlier"]


def test_folders_are_never_written_over_other_files(photos):
    with pytest.raises(CommandError, match="is in the way"):
        export("--format", "folders", "--out", photos)


def test_an_export_is_one_query_however_many_rows(photos, project, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert b"".join(formats.FORMATS["jsonl"].chunks(project)).count(b"\n") == len(NAMES)
