"""Which human tags an import gives."""

import pytest
from django.core.management import CommandError

from tagging import questions
from tagging.engine.question import QuestionSpec
from tagging.human_tags import withdraw_tag
from tagging.imports import from_path
from tagging.models import HumanTag, Origin, Photo, Priority, Project, Question
from tests.factories import answer, picture
from tests.importing import every_row, human_tags, import_photos, write

pytestmark = pytest.mark.usefixtures("project")

RECIPE = {
    "name": "tiles",
    "questions": {
        "defective": {"type": "noul", "instructions": "Defective?", "labels": {"good": "false", "*": "true"}},
        "kind": {
            "type": "choice",
            "instructions": "Which?",
            "criteria": {"crack": "a crack", "fray": "a fray"},
        },
    },
}


def tag_keys(slug):
    return list(Question.objects.get(project__slug=slug).tags.values_list("key", flat=True))


def test_folders_become_the_tags_of_a_new_project(tmp_path):
    said = import_photos(
        write(tmp_path / "in", ["rear_left/a.jpg", "Rear left/b.jpg", "front/a.jpg", "c.jpg"]), project="new"
    )
    assert len(tag_keys("new")) == 2
    assert human_tags("new")["rear_left/a.jpg"] == human_tags("new")["Rear left/b.jpg"]
    assert "Photos: 4 new" in said
    assert "Human tags from folder names: 3 new" in said
    assert set(Photo.objects.values_list("priority", "upload__history_until")) == {(Priority.BULK, None)}
    assert set(HumanTag.objects.values_list("origin", flat=True)) == {Origin.IMPORT}


def test_importing_twice_changes_nothing(tmp_path):
    files = {
        "good/a.jpg": None,
        "crack/b.jpg": None,
        "x.txt": "x",
        "labels.csv": "file,group\ngood/a.jpg,7\n",
    }
    folder, recipe = write(tmp_path / "in", files), write(tmp_path, {"r.json": RECIPE}) / "r.json"
    import_photos(folder, "--recipe", recipe, project="new")
    before = every_row()
    assert "0 new, 2 already in new" in import_photos(folder, "--recipe", recipe, project="new")
    import_photos(f"{folder}/../in/", project="new")
    assert every_row() == before


def test_a_dry_run_says_what_the_import_does_and_changes_nothing(tmp_path):
    folder, before = write(tmp_path / "in", {"cat/a.jpg": None, "dog/b.jpg": None, "x.txt": "x"}), every_row()
    preview = import_photos(folder, "--dry-run", project="new")
    assert every_row() == before
    assert not Project.objects.filter(slug="new").exists()
    assert not (tmp_path / "stored").exists()
    assert preview.splitlines()[1:] == import_photos(folder, project="new").splitlines()


def test_a_recipes_folders_are_remembered_for_later_imports(tmp_path):
    import_photos(write(tmp_path / "1", {"recipe.json": RECIPE, "good/a.jpg": None}), project="new")
    import_photos(
        write(tmp_path / "2", ["Crack/b.jpg", "stain/c.jpg", "GOOD/d.jpg", "_unlabeled/e.jpg"]), project="new"
    )
    assert human_tags("new", "kind") == {"Crack/b.jpg": "crack"}
    assert human_tags("new", "defective") == {
        "good/a.jpg": "false",
        "Crack/b.jpg": "true",
        "stain/c.jpg": "true",
        "GOOD/d.jpg": "false",
    }


def test_a_recipe_lying_in_the_folder_leaves_a_running_projects_questions_alone(tmp_path, project):
    said = import_photos(write(tmp_path / "in", {"recipe.json": RECIPE, "red/a.jpg": None}))
    assert [question.key for question in project.questions.all()] == ["colour"]
    assert "recipe.json was not used" in said


def test_a_folder_that_is_no_tag_is_reported_until_someone_says_that_it_is_one(tmp_path):
    folder = write(tmp_path / "in", ["RED/a.jpg", "gren/b.jpg"])
    said = import_photos(folder)
    assert human_tags() == {"RED/a.jpg": "red"}
    assert "gren/b.jpg: “gren” is not a tag of colour." in said
    assert "--new-tags" in said
    import_photos(folder, "--new-tags")
    assert human_tags() == {"RED/a.jpg": "red", "gren/b.jpg": "gren"}


def test_a_question_made_from_folders_gains_tags_from_like_folders_only(tmp_path):
    import_photos(write(tmp_path / "1", ["cat/a.jpg", "dog/b.jpg"]), project="new")
    import_photos(write(tmp_path / "2", ["monday/c.jpg", "tuesday/d.jpg"]), project="new")
    assert "New tags of tag: owl" in import_photos(write(tmp_path / "1", ["owl/e.jpg"]), project="new")
    assert tag_keys("new") == ["cat", "dog", "owl"]


def test_folders_follow_a_tag_that_was_renamed_merged_or_retired(tmp_path):
    names = ["cat", "dog", "pup", "owl"]
    import_photos(write(tmp_path / "in", [f"{name}/1.jpg" for name in names]), project="new")
    tags = {tag.key: tag for tag in Question.objects.get(project__slug="new").tags.all()}
    questions.edit_tag(tags["cat"], "feline", "")
    questions.merge_tags(tags["pup"], tags["dog"])
    questions.retire_tag(tags["owl"])
    said = import_photos(write(tmp_path / "in", [f"{name}/2.jpg" for name in names]), project="new")
    later = {name: tag for name, tag in human_tags("new").items() if "2" in name}
    assert later == {"cat/2.jpg": "feline", "dog/2.jpg": "dog", "pup/2.jpg": "dog"}
    assert "Left out: 1 " in said
    assert "owl/2.jpg: The tag “owl” is retired." in said


def test_tags_that_fit_two_questions_are_not_guessed(tmp_path, project):
    questions.define_question(
        project, QuestionSpec("roof", "choice", "Roof?", {"red": "red", "black": "black"})
    )
    folder = write(tmp_path / "in", ["red/a.jpg"])
    with pytest.raises(CommandError, match=r"could answer colour or roof.*--question"):
        import_photos(folder)
    with pytest.raises(CommandError, match="no question “rof”"):
        import_photos(folder, "--question", "rof")
    import_photos(folder, "--question", "roof")
    assert (human_tags(question="roof"), human_tags(question="colour")) == ({"red/a.jpg": "red"}, {})


def test_untagged_reads_groups_but_no_tags(tmp_path):
    import_photos(
        write(tmp_path / "in", {"red/a.jpg": None, "labels.csv": "file,label,group\nred/a.jpg,red,7\n"}),
        "--untagged",
    )
    assert human_tags() == {}
    assert Photo.objects.get().reference == "7"


def test_the_same_bytes_under_two_tags_get_neither(tmp_path):
    one, other = picture(), picture()
    said = import_photos(
        write(tmp_path / "in", {"red/a.jpg": one, "blue/b.jpg": one, "red/c.jpg": other, "red/d.jpg": other})
    )
    assert (Photo.objects.count(), human_tags()) == (2, {"red/c.jpg": "red"})
    assert "red/a.jpg: It says “red”, but blue/b.jpg says “blue” of the same photo." in said


def test_an_import_that_disagrees_with_a_person_is_reported_and_not_applied(tmp_path):
    folder = write(tmp_path / "in", ["red/a.jpg"])
    import_photos(folder, "--untagged")
    answer(Photo.objects.get(), "blue")
    assert "already has the human tag “blue”" in import_photos(folder)
    assert human_tags() == {"red/a.jpg": "blue"}


def test_a_person_who_answers_while_the_import_runs_wins(tmp_path, monkeypatch):
    folder, apply = write(tmp_path / "in", ["red/a.jpg"]), from_path.apply
    import_photos(folder, "--untagged")
    monkeypatch.setattr(
        from_path, "apply", lambda *plan: answer(Photo.objects.get(), "blue") and apply(*plan)
    )
    said = import_photos(folder)
    assert "0 new, 0 already given" in said
    assert "already has the human tag “blue”" in said


def test_a_tag_that_an_admin_took_off_is_not_put_back(tmp_path, cast):
    folder = write(tmp_path / "in", ["red/a.jpg"])
    import_photos(folder)
    withdraw_tag(HumanTag.objects.get(), cast.admin)
    assert "A person took “red” off this photo." in import_photos(folder)
    assert human_tags() == {}


def test_a_labels_file_takes_the_place_of_folders_and_its_bad_rows_are_listed(tmp_path):
    folder = write(
        tmp_path / "in", ["red/a.jpg", "red/b.jpg", "red/c.jpg", "red/d.jpg", "blue/d.jpg", "red/e.jpg"]
    )
    rows = (
        "red\\a.jpg, Blue \nb.jpg,red\nb.jpg,green\nc.jpg,\nd.jpg,red\n=gone.jpg,red\ne.jpg,red\ne.jpg,pink\n"
    )
    write(tmp_path, {"mine.csv": f"file,label\n{rows}"})
    import_photos(folder, "--labels", tmp_path / "mine.csv", "--left-out", tmp_path / "out.csv")
    assert human_tags() == {"red/a.jpg": "blue"}
    listed = sorted(line.split('"')[1] for line in (tmp_path / "out.csv").read_text().splitlines()[1:])
    assert listed == [f"mine.csv, row {number}" for number in (3, 4, 6, 7, 8, 9)]


def test_an_unreadable_labels_file_stops_the_import_before_it_begins(tmp_path):
    folder, before = write(tmp_path / "in", {"red/a.jpg": None, "mine.csv": "nothing,useful\n"}), every_row()
    with pytest.raises(CommandError, match=r"mine\.csv cannot be read as labels"):
        import_photos(folder, "--labels", folder / "mine.csv", project="new")
    assert every_row() == before


def test_a_lying_labels_file_and_the_folders_fill_each_others_gaps_but_must_agree(tmp_path):
    files = dict.fromkeys(["red/a.jpg", "red/b.jpg", "red/c.jpg", "blue/new.jpg"])
    said = import_photos(
        write(tmp_path / "in", files | {"labels.csv": "file,label\na.jpg,red\nb.jpg,blue\nc.jpg,\n"})
    )
    assert human_tags() == {"red/a.jpg": "red", "blue/new.jpg": "blue"}
    assert "Human tags from labels.csv and folder names" in said
    assert "labels.csv, row 3 says “blue”" in said


CVAT = '<annotations><image name="{}"><tag label="{}" source="manual"/></image></annotations>'
TASK = {
    "data": {"image": "/data/upload/7/1a2b3c4d-a_1.jpg"},
    "annotations": [{"result": [{"from_name": "paint", "value": {"choices": ["Red"]}}]}],
}
EXPORTS = {
    "Roboflow": {
        "train/_classes.csv": "filename, red, blue\na 1.jpg, 1, 0\n",
        "train/a 1.jpg": None,
        "test/a 1.jpg": None,
    },
    "Hugging Face": {
        "train/metadata.csv": "file_name,label\nx/a 1.jpg,red\n",
        "train/x/a 1.jpg": None,
        "train/y/b.jpg": None,
    },
    "CVAT": {
        "annotations.xml": CVAT.format("a 1.jpg", "red"),
        "images/default/a 1.jpg": None,
        "images/default/b.jpg": None,
    },
    "FiftyOne": {
        "labels.json": {"classes": ["red"], "labels": {"a 1": 0, "b": None}},
        "data/a 1.jpg": None,
        "data/b.jpg": None,
    },
    "Label Studio": {"labels.json": [TASK], "monday/a 1.jpg": None, "tuesday/b.jpg": None},
}


@pytest.mark.parametrize("files", EXPORTS.values(), ids=EXPORTS)
def test_another_tools_export_is_imported_as_it_lies(tmp_path, files):
    said = import_photos(write(tmp_path / "in", files))
    assert human_tags() == {list(files)[1]: "red"}
    assert "Left out" not in said


def test_a_column_for_each_question_makes_the_questions_of_a_new_project(tmp_path):
    labels = "file,view,dented,notes\na.jpg,front,Yes,x\nb.jpg,rear,no,y\n"
    import_photos(write(tmp_path / "in", {"a.jpg": None, "b.jpg": None, "labels.csv": labels}), project="new")
    assert human_tags("new", "view") == {"a.jpg": "front", "b.jpg": "rear"}
    assert human_tags("new", "dented") == {"a.jpg": "true", "b.jpg": "false"}
    assert Question.objects.filter(project__slug="new").count() == 2


def test_yes_under_another_heading_does_not_answer_a_yes_no_question(tmp_path):
    files = {"recipe.json": RECIPE, "a.jpg": None, "labels.csv": "file,blurred\na.jpg,yes\n"}
    assert "no question “blurred”" in import_photos(write(tmp_path / "in", files), project="new")
    assert human_tags("new") == {}


def test_groups_reach_photos_that_were_imported_without_them(tmp_path, project):
    folder = write(tmp_path / "in", ["red/a.jpg"])
    import_photos(folder)
    revision = project.questions.get().revision
    import_photos(write(folder, {"labels.csv": "file,label,group\nred/a.jpg,red,B-7\n"}))
    assert Photo.objects.get().reference == "B-7"
    assert project.questions.get().revision > revision
