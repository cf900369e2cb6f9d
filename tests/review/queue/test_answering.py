import uuid

import pytest
from django.utils import timezone

from tagging.deletion import delete_photo
from tagging.models import HumanTag, Origin, Source, Status, Tag
from tagging.questions import retire_tag


def test_an_answer_becomes_a_human_tag_with_its_author_and_seconds(desk, cast, queue_up):
    [photo] = queue_up()

    assert desk.answer(photo, "blue", seconds=2.5).status_code == 204

    tag = photo.answers.get().human_tag
    assert (tag.tag.key, tag.author, tag.seconds, tag.origin) == ("blue", cast.reviewer, 2.5, Origin.REVIEW)


def test_a_long_absence_is_not_counted_as_time_spent(desk, queue_up):
    desk.answer(*queue_up(), "red", seconds=4000)

    assert HumanTag.objects.get().seconds is None


def test_none_of_these_closes_the_photo_and_teaches_nothing(project, desk, queue_up):
    desk.answer(*queue_up(), None)

    assert desk.deal() == []
    assert project.answers.human().exists() and not project.answers.teaching().exists()


def test_only_the_server_decides_what_is_an_audit(desk, queue_up):
    [queued], [audit] = queue_up(), queue_up(audit=True)
    red = audit.answers.get().suggestion
    audit.answers.update(source=Source.AUTO, tag=red, calibrated=True, automatic_at=timezone.now())

    desk.answer(queued, "red", origin="audit")
    desk.answer(audit, "blue", origin="review")

    assert queued.human_tags.get().origin == Origin.REVIEW
    assert audit.answers.audited().get().tag.key == "blue"


def test_a_repeated_request_records_nothing_more_even_after_an_undo(desk, queue_up):
    [photo] = queue_up()
    key = uuid.uuid4()

    statuses = [desk.answer(photo, "red", request_key=key).status_code for _ in range(2)]
    statuses += [desk.post("undo/", photo=photo.pk, request_key=key).status_code for _ in range(2)]
    statuses += [desk.answer(photo, "red", request_key=key).status_code]

    assert statuses == [204] * 5
    assert photo.human_tags.get().ended_by == "reviewer"
    assert desk.deal() == [photo]


def test_the_second_reviewer_is_told_who_was_first_and_cannot_undo_them(desk, other_desk, queue_up):
    [photo] = queue_up()
    key = uuid.uuid4()
    other_desk.answer(photo, "green", request_key=key)

    second = desk.answer(photo, "red")
    desk.post("undo/", photo=photo.pk, request_key=key)

    assert second.status_code == 409
    assert "teammate already tagged this photo “green”" in second.text
    assert photo.answers.get().tag.key == "green"


@pytest.mark.parametrize(
    "wrong",
    [{"tag": "x"}, {"tag": []}, {"seconds": "nan"}, {"seconds": -1}, {"request_key": ""}, {"photo": 10**30}],
)
def test_a_malformed_answer_is_refused_for_good(desk, queue_up, wrong):
    [photo] = queue_up()
    fields = {"photo": photo.pk, "question": photo.answers.get().question_id, "tag": ""}

    assert desk.post("answer/", **fields | {"request_key": uuid.uuid4()} | wrong).status_code == 422
    assert not HumanTag.objects.exists()


def test_a_tag_of_another_project_or_question_is_refused(desk, more_questions, queue_up):
    [photo] = queue_up()
    wrong = [Tag.objects.filter(question__project__slug="other").first(), Tag.objects.get(key="true")]

    assert [desk.answer(photo, "red", tag=tag.pk).status_code for tag in wrong] == [422, 422]


def test_an_answer_that_arrives_after_its_tag_or_photo_has_gone_says_so(project, desk, queue_up):
    kept, deleted = queue_up(2)
    desk.deal()
    retire_tag(project.questions.get().tags.get(key="blue"))
    late = {
        "photo": deleted.pk,
        "question": project.questions.get().pk,
        "tag": "",
        "request_key": uuid.uuid4(),
    }
    delete_photo(deleted)

    assert "has been retired" in desk.answer(kept, "blue").text
    assert desk.post("answer/", **late).text == "That photo has been deleted."
    assert not HumanTag.objects.exists()


def test_rotating_has_the_photo_embedded_again(desk, queue_up):
    [photo] = queue_up()

    desk.post("rotate/", photo=photo.pk, turns=1)

    photo.refresh_from_db()
    assert (photo.turns, photo.status) == (1, Status.PENDING)


def test_a_manager_cannot_answer(desk, cast, queue_up):
    desk.client.force_login(cast.manager)

    assert desk.answer(*queue_up(), "red").status_code == 403
