import re

from django.utils import timezone

from review.queue.cards import cards_for
from review.queue.waiting import Queue
from tagging.models import Source
from tagging.photos import rotate_photo
from tagging.questions import add_tag, merge_tags, retire_tag
from tests import factories


def steps_of(photo):
    [card] = cards_for(Queue(photo.project), [photo.pk])
    return card.steps


def test_merged_tags_add_their_probabilities_and_retired_ones_are_not_offered(project, queue_up):
    question = project.questions.get()
    crimson, teal = add_tag(question, "crimson"), add_tag(question, "teal")
    red, green, blue = question.tags.all()[:3]
    shares = {red.pk: 0.125, crimson.pk: 0.25, teal.pk: 0.3, blue.pk: 0.3, green.pk: 0.025}
    [photo] = queue_up(probabilities=shares)
    merge_tags(crimson, red)
    retire_tag(teal)

    [step] = steps_of(photo)

    assert [(option.tag, option.probability) for option in step.options] == [
        (red, 0.375),
        (blue, 0.3),
        (green, 0.025),
    ]


def test_yes_no_and_score_keep_their_order_whatever_is_suggested(more_questions, queue_up):
    [photo] = queue_up()
    for answer in photo.answers.exclude(question__type="choice"):
        answer.probabilities = {tag.pk: place / 10 for place, tag in enumerate(answer.question.tags.all())}
        answer.save()

    _, dent, dirt = steps_of(photo)

    assert [(str(option.tag), option.suggested) for option in dent.options] == [("No", False), ("Yes", True)]
    assert [option.tag.key for option in dirt.options] == ["0", "1", "2"]


def test_neighbours_are_shown_nearest_first_while_they_have_a_human_tag(queue_up):
    photo, far, near, untagged, none_of_these = queue_up(5)
    for other, key in [(far, "blue"), (near, "green"), (none_of_these, None)]:
        factories.answer(other, key)
    photo.answers.update(neighbours=[untagged.pk, 10**9, none_of_these.pk, near.pk, far.pk])

    [step] = steps_of(photo)

    assert [(other, tag.key) for other, tag in step.neighbours] == [(near, "green"), (far, "blue")]


def test_an_audit_looks_the_same_whatever_was_suggested(desk, many_tags, queue_up):
    def html():
        return re.sub(r"[0-9a-f]{8}-[0-9a-f-]{27}|[A-Za-z0-9]{64}", "", desk.page())

    [labelled] = queue_up()
    factories.answer(labelled, "red")
    [photo] = queue_up(audit=True, abstain=True, neighbours=None)
    before = html()
    blue = photo.project.questions.get().tags.get(key="blue")
    automatic = {"source": Source.AUTO, "tag": blue, "calibrated": True, "automatic_at": timezone.now()}
    suggestion = {"suggestion": blue, "probabilities": {blue.pk: 1}, "margin": 1, "abstain": False}
    photo.answers.update(**automatic, **suggestion, neighbours=[labelled.pk])

    assert f'data-photo="{photo.pk}"' in before
    assert html() == before


def test_a_turn_is_shown_by_the_page_until_the_preview_has_it(desk, queue_up):
    [photo] = queue_up()
    rotate_photo(photo, 3)

    assert re.search(r'data-turn="3">\s*<img src="[^"]*preview-0', desk.page())
    factories.process()
    assert re.search(r'data-turn="0">\s*<img src="[^"]*preview-3', desk.page())


def test_names_stay_text(project, desk, queue_up):
    add_tag(project.questions.get(), '"><b>x', '"><b>y')
    queue_up()
    project.uploads.update(name="<b>z")
    project.photos.update(name='"><b>w')

    assert "<b>" not in desk.page() + desk.page("grid/")
