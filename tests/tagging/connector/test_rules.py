"""What the connector learns, writes and leaves alone."""

import json

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from tagging.connector.column import TagColumn
from tagging.connector.images import Images
from tagging.deletion import delete_photo, delete_project
from tagging.human_tags import withdraw_tag
from tagging.models import HumanTag, LedgerEntry, LiveRow, Origin, Photo
from tagging.questions import edit_tag
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests.factories import UNFAMILIAR, answer
from tests.live import HISTORY


@pytest.fixture
def written(live):
    """The ids of two rows into which Certo has written `red`."""
    live.learn()
    ids = live.automatic(2)
    live.connect("--write")
    assert live.tags(*ids) == ["red", "red"]
    return ids


def learned_since_history():
    return [(tag.tag.key, tag.origin) for tag in HumanTag.objects.order_by("pk")[3 * HISTORY :]]


def send_all_back_to_people(live):
    live.question.answers.automatic().update(margin=0.5)
    live.question.answers.open().update(margin=0.5)
    set_threshold(live.question, Setting(0.5, margin=1))


def test_it_is_a_dry_run_until_told_to_write(live):
    live.learn()
    [clear], [strange] = live.automatic(), live.add(UNFAMILIAR)

    printed = live.connect()
    assert f"Row {clear}: empty -> 'red'" in printed
    assert live.tags(clear, strange) == [None, None]
    assert not LedgerEntry.objects.exists()

    assert "1 filled" in live.connect("--write")
    assert live.tags(clear, strange) == ["red", None]
    assert live.answer(strange) in live.question.answers.open()
    assert {tag.origin for tag in HumanTag.objects.all()} == {Origin.IMPORT}


def test_a_second_run_fetches_nothing_writes_nothing_and_learns_nothing(live, written, monkeypatch):
    monkeypatch.setattr(Images, "open", pytest.fail)

    assert "0 filled, 0 replaced, 0 taken back" in live.connect("--write")
    assert learned_since_history() == []
    entries = [json.loads(line) for line in live.connect("--ledger").splitlines()]
    assert [(int(e["key"]), e["after"], e["outcome"]) for e in entries] == [
        (i, "red", "done") for i in written
    ]


def test_a_change_to_its_own_write_is_a_correction_that_it_never_touches(live, written):
    live.set(written[0], "blue")

    live.connect("--write")
    live.connect("--write", "--take-back")

    assert learned_since_history() == [("blue", Origin.REVIEW)]
    assert live.tags(*written) == ["blue", None]
    assert len([tag for tag in live.tags().values() if tag]) == 3 * HISTORY + 1


def test_taking_back_is_a_dry_run_too_and_spares_a_change_that_was_not_yet_read(live, written):
    live.set(written[0], "Red")

    assert "2 taken back" in live.connect("--take-back")
    assert live.tags(*written) == ["Red", "red"]
    live.connect("--take-back", "--write")
    assert live.tags(*written) == ["Red", None]


def test_a_reviewers_answer_replaces_its_write_and_is_not_learned_back(live, written):
    admin = User.objects.create_superuser("admin")
    given = answer(live.answer(written[0]).photo, "green", admin)
    answer(live.answer(written[1]).photo, None)

    assert "1 replaced, 1 taken back" in live.connect("--write")
    assert live.tags(*written) == ["green", None]

    withdraw_tag(given, admin)
    send_all_back_to_people(live)
    live.connect("--write")
    assert live.tags(*written) == [None, None]
    assert not given.photo.human_tags.current().exists()


def test_a_stricter_threshold_takes_back_its_writes_and_restores_what_empty_was(live):
    live.learn()
    ids = live.automatic(3)
    live.set(ids[0], "")
    live.set(ids[1], "todo")
    live.config["write"]["empty"] = "todo"
    live.config["read"]["untagged"] = (
        "SELECT id, path image FROM photos WHERE kind IS NULL OR kind IN ('', 'todo')"
    )
    live.connect("--write")
    assert live.tags(*ids) == ["red"] * 3

    send_all_back_to_people(live)
    live.connect("--write")

    assert live.tags(*ids) == ["", "todo", None]


def test_a_cell_that_a_person_emptied_stays_empty_until_a_later_human_tag(live, written):
    live.set(1, None)
    live.set(written[0], None)

    assert "A person emptied its tag" in live.connect("--write")
    assert live.tags(1, written[0]) == [None, None]

    answer(live.answer(written[0]).photo, "blue")
    live.connect("--write")
    assert live.tags(1, written[0]) == [None, "blue"]


def test_people_who_disagree_are_reported_and_neither_is_overwritten(live):
    live.learn()
    live.set(1, "blue")

    assert "Row 1: It says 'blue' and Certo says 'red'" in live.connect("--write")
    assert (live.tags(1), live.answer(1).tag.key) == (["blue"], "red")


def test_rows_that_share_bytes_are_one_photo_and_a_copied_write_is_not_learned(live, written):
    image = f"{written[0]} é#.jpg"
    photos = Photo.objects.count()
    empty, copied, of_history = (
        *live.add(image=image),
        *live.add(tag="red", image=image),
        *live.add(image="1 é#.jpg"),
    )

    assert f"Row {copied}: Its tag may be Certo's own" in live.connect("--write")
    assert live.tags(empty, of_history) == ["red", "red"]
    assert (Photo.objects.count(), learned_since_history()) == (photos, [])


def test_a_renamed_table_does_not_turn_its_writes_into_human_tags(live, written):
    live.sql("CREATE TABLE moved AS SELECT * FROM photos")
    live.config["write"]["table"] = "moved"

    live.connect("--write")

    assert learned_since_history() == []


def test_a_second_project_on_the_same_column_does_not_learn_the_firsts_writes(live, written):
    live.top["project"] = "again"

    assert f"learned {3 * HISTORY} human tags" in live.connect()


def test_a_row_that_now_has_another_photo_is_filled_if_empty_and_otherwise_left_alone(live, written):
    live.sql("UPDATE photos SET path = :path WHERE id >= :id", path=f"{HISTORY + 1} é#.jpg", id=written[0])
    live.set(written[0], None)

    assert f"Row {written[1]}: It says 'red' and Certo says 'green'" in live.connect("--write")

    assert live.tags(*written) == ["green", "red"]


def test_only_rows_that_the_untagged_query_gives_are_filled(live):
    live.learn()
    first, second = live.automatic(2)
    live.config["read"]["untagged"] = f"SELECT id, path AS image FROM photos WHERE id = {second}"

    live.connect("--write")

    assert live.tags(first, second) == [None, "red"]


def test_tags_are_written_as_people_there_spell_them_even_after_a_rename(live):
    live.learn({"red": "Rot's", "green": "Grün", "blue": "Blau"})
    live.add("red", " rot's ")
    [row] = live.automatic()
    edit_tag(live.question.tags.get(key="Rot's"), "red", "")

    live.connect("--write")

    assert live.tags(row) == ["Rot's"]
    assert [tag.key for tag in live.question.tags.all()] == ["red", "Grün", "Blau"]


def test_a_value_outside_the_configs_tags_is_left_out_until_it_is_named(live):
    live.config["tags"] = {"1": "red", "2": "green"}
    live.add("red", "1")
    [odd] = live.add("blue", "7")

    assert f"Row {odd}: Its value '7' is not among the config's [tags]" in live.connect()
    assert Photo.objects.count() == 1

    live.config["tags"]["7"] = "blue"
    live.connect()
    assert live.answer(odd).tag.key == "blue"


def test_a_question_that_an_admin_made_gains_no_tags_from_the_table(live, project):
    live.add("red", "RED")
    [odd] = live.add("blue", "bleu")

    assert f"Row {odd}: The question “colour” has no tag 'bleu'." in live.connect()
    assert (live.answer(1).tag.key, live.question.tags.count()) == ("red", 3)


@pytest.mark.parametrize("applied", [False, True])
def test_after_dying_in_a_write_a_value_that_may_be_a_persons_is_neither_learned_nor_changed(
    live, monkeypatch, applied
):
    live.learn()
    [row] = live.automatic()

    def die(column, *change, swap=TagColumn.swap):
        swap(column, *change) if applied else live.set(row, "red")
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(TagColumn, "swap", die)
        live.connect("--write")
    live.connect("--write")
    live.connect("--write", "--take-back")

    assert (live.tags(row), learned_since_history()) == (["red"], [])
    live.set(row, "green")
    live.connect("--write")
    assert learned_since_history() == [("green", Origin.REVIEW)]


def test_a_photo_deleted_in_certo_does_not_come_back_and_its_row_can_be_taken_back(live, written):
    photo = live.answer(written[0]).photo
    delete_photo(photo)

    live.connect("--write")
    assert not Photo.objects.filter(sha256=photo.sha256).exists()
    live.connect("--write", "--take-back")
    assert live.tags(*written) == [None, None]

    delete_project(live.question.project)
    assert not LiveRow.objects.exists()


def test_an_id_column_that_is_not_unique_stops_the_run_before_any_write(live):
    live.learn()
    [row] = live.automatic()
    live.sql("CREATE TABLE twice AS SELECT * FROM photos UNION ALL SELECT * FROM photos")
    live.config["write"]["table"] = "twice"

    with pytest.raises(CommandError, match="must be unique"):
        live.connect("--write")

    assert live.sql("SELECT kind FROM twice WHERE id = :id", id=row) == [(None,), (None,)]
