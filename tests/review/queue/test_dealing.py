from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from review.models import Claim, Skip
from review.queue import dealing
from review.queue.claims import Reviewer
from review.queue.dealing import Wanted, deal
from review.queue.waiting import Queue
from tagging.models import Answer, Tag
from tests import factories


def test_the_lowest_margin_comes_first_and_is_in_the_page(desk, queue_up):
    wide, narrow = queue_up(margin=0.5) + queue_up(margin=0.01)

    assert f"/photos/{narrow.pk}/preview-0.jpg" in desk.page()
    assert desk.deal() == [narrow, wide]


def test_a_photo_ranks_by_its_closest_question_and_is_dealt_once(desk, more_questions, queue_up):
    first, second = queue_up(2)
    second.answers.filter(question__key="dirt").update(margin=0.001)

    assert desk.deal() == [second, first]


def test_a_page_is_not_dealt_what_it_holds(desk, queue_up):
    first, second = queue_up(2)

    assert desk.deal(held=[first.pk]) == [second]


def test_a_held_photo_goes_to_nobody_else_until_its_claim_lapses(desk, other_desk, queue_up):
    first, second = queue_up(2)

    assert desk.deal(1) == [first]
    assert other_desk.deal() == [second]
    Claim.objects.filter(photo=first).update(until=timezone.now())
    assert other_desk.deal() == [first, second]
    assert desk.post("", held=[first.pk]).context["lost"] == [first.pk]


def test_asking_again_renews_the_claims(desk, other_desk, queue_up):
    [photo] = queue_up()
    desk.deal()
    Claim.objects.update(until=timezone.now())

    assert desk.post("", held=[photo.pk], count=0).context["lost"] == []
    assert other_desk.deal() == []


def test_a_photo_of_another_project_cannot_be_claimed(desk, cast):
    [foreign] = factories.add_photos(cast.stranger.memberships.get().project)
    factories.process()

    assert f"/photos/{foreign.pk}/" not in desk.page(f"?held={foreign.pk}")
    desk.post("skip/", photo=foreign.pk)
    assert not Claim.objects.exists() and not Skip.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_reviewers_who_ask_at_the_same_moment_never_get_the_same_photo(project, queue_up):
    photos = queue_up(24)
    users = [User.objects.create_user(f"reviewer{n}") for n in range(4)]
    together = Barrier(len(users))

    def work(user):
        held = []
        try:
            for _ in range(3):
                together.wait(60)
                held += deal(Reviewer(project, user), Queue(project), Wanted(2, held)).photo_ids
        finally:
            connection.close()
        return held

    with ThreadPoolExecutor(len(users)) as pool:
        dealt = [pk for held in pool.map(work, users) for pk in held]

    assert sorted(dealt) == [photo.pk for photo in photos]


def test_a_photo_that_another_process_takes_meanwhile_is_replaced(project, cast, queue_up, monkeypatch):
    first, second, third = (queue_up(margin=margin)[0].pk for margin in (0.1, 0.2, 0.3))
    mix = dealing._mix

    def overtaken(*arguments):
        offered = mix(*arguments)
        Reviewer(project, cast.teammate).claim({first})
        return offered

    monkeypatch.setattr(dealing, "_mix", overtaken)
    assert deal(Reviewer(project, cast.reviewer), Queue(project), Wanted(2)).photo_ids == [second, third]
    assert Claim.objects.get(photo=first).user == cast.teammate


def test_a_skipped_photo_goes_to_others_at_once_and_comes_back_later(desk, other_desk, queue_up):
    [photo] = queue_up()
    desk.deal()
    desk.post("skip/", photo=photo.pk)

    assert "You skipped 1 photo." in desk.page()
    assert other_desk.deal() == [photo]
    Claim.objects.update(until=timezone.now())
    Skip.objects.update(until=timezone.now())
    assert desk.deal() == [photo]


def test_an_empty_queue_says_where_the_rest_is(project, desk, other_desk, queue_up):
    queue_up(2)
    other_desk.deal()
    factories.add_photos(project, count=3)

    page = desk.page()

    assert "2 photos are held by other reviewers" in page
    assert "3 photos are still being embedded" in page


def test_filters_narrow_by_reason_tag_and_upload(project, desk, queue_up):
    [close], [abstained], [held_back] = queue_up(), queue_up(), queue_up(suggestion="blue")
    [audit] = queue_up(audit=True)
    abstained.answers.update(abstain=True)
    Tag.objects.update(held_back="")
    Tag.objects.filter(key="blue").update(held_back="It is set to always go to a person.")
    project.questions.update(threshold=0.9)

    assert desk.deal(query="?reason=close") == [close]
    assert desk.deal(query="?reason=abstained") == [abstained]
    assert desk.deal(query="?reason=held-back") == [held_back]
    assert desk.deal(query="?reason=audit") == [audit]
    assert desk.deal(query=f"?tag={project.questions.get().tags.get(key='red').pk}") == [close, abstained]
    assert desk.deal(query=f"?upload={abstained.upload_id}") == [abstained]
    project.questions.update(paused="Audits disagreed.")
    assert desk.deal(query="?reason=no-threshold") == [close, held_back]


@pytest.mark.parametrize("query", ["tag=x", f"tag={10**30}", "reason=%00", f"held={10**30}", "turn=-1"])
@pytest.mark.parametrize("path", ["", "grid/"])
def test_a_filter_that_makes_no_sense_is_left_out_with_a_word(desk, path, query):
    assert "was left out of the filter" in desk.page(f"{path}?{query}")


@pytest.mark.parametrize(("threshold", "pattern"), [(0.9, "...A...AA"), (None, ".A.A.A...")])
def test_audits_are_mixed_in_and_sooner_while_there_is_no_threshold(
    project, desk, queue_up, threshold, pattern
):
    queue_up(6)
    audits = queue_up(3, audit=True)
    project.questions.update(threshold=threshold)

    held = []
    for turn in range(9):
        held += desk.deal(1, held=[photo.pk for photo in held], turn=turn)

    assert "".join("A" if photo in audits else "." for photo in held) == pattern


def test_the_order_of_audits_owes_nothing_to_their_margins_or_their_arrival(desk, queue_up):
    audits = queue_up(6, audit=True)
    before = desk.deal()
    for place, photo in enumerate(before):
        photo.answers.update(margin=1 - place / 10)

    assert desk.deal() == before
    assert set(before) == set(audits) and before != audits


def test_a_photo_with_one_audited_question_is_never_reached_through_another(desk, more_questions, queue_up):
    [photo] = queue_up()
    photo.answers.filter(question__key="dirt").update(audit=True)
    red = photo.answers.earliest("question").suggestion

    assert desk.deal(query=f"?tag={red.pk}") == []
    assert desk.sheet(red) is None
    assert desk.deal() == [photo]
    assert "%" not in desk.page().split('class="review-card"')[1]


def test_the_number_of_queries_does_not_grow_with_the_photos(desk, queue_up):
    def queries(path, count):
        with CaptureQueriesContext(connection) as captured:
            desk.post(path, count=count)
        return len(captured)

    [labelled] = queue_up()
    factories.answer(labelled, "red")
    queue_up(dealing.AUDIT_EVERY)
    Answer.objects.update(neighbours=[labelled.pk])
    few = queries("", dealing.AUDIT_EVERY), queries("grid/", 1)
    queue_up(12)
    Answer.objects.update(neighbours=[labelled.pk])

    assert (queries("", 10), queries("grid/", 1)) == few
