import io
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction

from tagging import files, ingest, runs
from tagging.engine.errors import CertoError
from tagging.human_tags import AlreadyTagged, NotYours, change_tag, give_tag, withdraw_tag
from tagging.models import HumanTag, Origin, Project, Source
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tagging.work import suggest
from tests.factories import COLOURS, UNFAMILIAR, add_history, add_photos, answer, process


def table():
    return list(HumanTag.objects.order_by("pk").values())


def at_once(*actions):
    """Each action's result, or the CertoError that it raised."""
    start = threading.Barrier(len(actions))

    def attempt(action):
        start.wait()
        try:
            return action()
        except CertoError as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(attempt, actions))


def test_the_second_reviewer_is_told_who_was_first(project, cast):
    [photo] = add_photos(project)
    answer(photo, "red", cast.reviewer)
    with pytest.raises(AlreadyTagged, match="reviewer already tagged this photo “red”"):
        answer(photo, "blue", cast.teammate)
    assert photo.answers.get().tag.key == "red"


@pytest.mark.django_db(transaction=True)
def test_in_a_race_exactly_one_person_wins(project):
    for photo in add_photos(project, count=5):
        results = at_once(*(lambda key=key, photo=photo: answer(photo, key) for key in COLOURS))
        [winner] = [result for result in results if isinstance(result, HumanTag)]
        assert [result.standing for result in results if result is not winner] == [winner, winner]
        assert photo.answers.get().tag == winner.tag


@pytest.mark.django_db(transaction=True)
def test_two_workers_at_once_embed_each_photo_and_leave_human_tags_alone(project):
    add_history(project)
    add_photos(project, count=40)
    before = table()
    assert at_once(process, process) == [None, None]
    process()
    assert table() == before
    assert project.answers.exclude(margin=None).count() == 40


def test_the_database_itself_allows_one_current_tag(project):
    [photo] = add_photos(project)
    first = answer(photo, "red")
    with pytest.raises(IntegrityError), transaction.atomic():
        HumanTag.objects.create(photo=photo, question=first.question, origin=Origin.IMPORT)


def test_the_database_refuses_an_automatic_tag_over_a_human_one(project):
    [photo] = add_photos(project)
    answer(photo, "red")
    with pytest.raises(IntegrityError), transaction.atomic():
        photo.answers.update(source=Source.AUTO, calibrated=True)


def test_a_repeated_request_is_recorded_once_even_after_an_undo(project, cast):
    [photo] = add_photos(project)
    request = {"photo": photo, "question": project.questions.get(), "request_key": uuid.uuid4()}
    first = give_tag(HumanTag(**request, author=cast.reviewer, origin=Origin.REVIEW))
    withdraw_tag(first, cast.reviewer)
    assert give_tag(HumanTag(**request, author=cast.reviewer, origin=Origin.REVIEW)) == first
    assert photo.answers.get().source == Source.OPEN


def test_an_import_that_disagrees_is_not_applied(project):
    [photo] = add_photos(project, tag="red")
    before, question = table(), project.questions.get()
    again = ingest.receive(photo.upload, "again.jpg", io.BytesIO(files.open_original(photo).read()))
    blue = HumanTag(photo=again, question=question, tag=question.tags.get(key="blue"), origin=Origin.IMPORT)
    assert ingest.register(photo.upload, [again], [blue]) == [photo]
    assert blue.pk is None
    assert table() == before


def test_no_refit_or_threshold_changes_a_human_tag_that_the_model_disputes(calibrated):
    [photo] = add_photos(calibrated, "red")
    answer(photo, "blue")
    before = table()
    for margin in (0, 1):
        process()
        set_threshold(calibrated.questions.get(), Setting(0.96, margin))
    assert table() == before
    assert photo.answers.values_list("source", "tag__key").get() == ("human", "blue")


def test_an_answer_given_while_a_worker_scores_the_photo_stands(calibrated, monkeypatch):
    set_threshold(calibrated.questions.get(), Setting(0.96, 0))
    [photo] = add_photos(calibrated, "red")
    score = suggest.Scorer.suggestions

    def answered_meanwhile(*arguments):
        answer(photo, "blue")
        return score(*arguments)

    monkeypatch.setattr(suggest.Scorer, "suggestions", answered_meanwhile)
    process()
    assert photo.answers.values_list("source", "tag__key").get() == ("human", "blue")


def test_an_automatic_tag_never_enters_a_prototype(calibrated):
    question = calibrated.questions.get()
    before = runs.calibration_of(question.run).to_bytes()
    add_photos(calibrated, "red", 30)
    process()
    assert question.answers.automatic().exists()
    calibrated.questions.ask_for_refit()
    process()
    assert calibrated.questions.get().run != question.run
    assert runs.calibration_of(calibrated.questions.get().run).to_bytes() == before


def test_review_answers_teach_but_only_audits_and_history_measure(calibrated):
    reviewed, audited, none_of_these = add_photos(calibrated, count=3)
    answer(reviewed, "red")
    answer(audited, "red", origin=Origin.AUDIT)
    answer(none_of_these, None, origin=Origin.AUDIT)
    process()
    run = calibrated.questions.get().run
    assert (run.examples, run.summary["count"]) == (107, 106)


def test_only_its_author_or_an_admin_changes_a_tag_and_the_history_keeps_each(project, cast):
    [photo] = add_photos(project)
    tags = {tag.key: tag for tag in project.questions.get().tags.all()}
    first = answer(photo, "red", cast.reviewer)
    for other in (cast.teammate, cast.manager, cast.stranger):
        with pytest.raises(NotYours):
            change_tag(first, tags["blue"], other)
    change_tag(change_tag(first, tags["green"], cast.reviewer), tags["blue"], cast.admin)
    history = photo.human_tags.order_by("pk").values_list("tag__key", "author_name", "ended_by")
    assert list(history) == [
        ("red", "reviewer", "reviewer"),
        ("green", "reviewer", "admin"),
        ("blue", "admin", ""),
    ]


def test_a_change_from_an_out_of_date_page_is_refused(project, cast):
    [photo] = add_photos(project)
    first = answer(photo, "red", cast.reviewer)
    change_tag(first, None, cast.admin)
    with pytest.raises(CertoError, match="already been changed"):
        withdraw_tag(first, cast.reviewer)
    assert photo.human_tags.current().get().author == cast.admin


def test_a_withdrawn_tag_does_not_come_back_as_an_automatic_one(calibrated, cast):
    set_threshold(calibrated.questions.get(), Setting(0.96, 0))
    [photo] = add_photos(calibrated, UNFAMILIAR)
    process()
    mistake = answer(photo, "red", cast.reviewer)
    process()
    withdraw_tag(mistake, cast.reviewer)
    suggest.suggest()
    process()
    assert photo.answers.queued().get().abstain


def test_a_tag_of_another_project_is_refused(project, cast):
    [photo] = add_photos(project)
    foreign = Project.objects.named("other").questions.get().tags.first()
    with pytest.raises(CertoError, match="not a tag of this question"):
        give_tag(HumanTag(photo=photo, question=project.questions.get(), tag=foreign, origin=Origin.REVIEW))
