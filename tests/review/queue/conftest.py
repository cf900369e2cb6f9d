"""Queues in a known state. The suggestions are set here, so that no test depends on the method."""

import uuid

import pytest
from django.test import Client

from tagging.engine.question import Framing, QuestionSpec
from tagging.models import Answer
from tagging.questions import add_tag, define_question
from tests import factories


@pytest.fixture
def queue_up(project):
    """`queue_up(3, suggestion="red", ...)` adds that many photos, each with a wider margin than the last."""

    def add(count=1, suggestion="red", **fields):
        photos = factories.add_photos(project, suggestion, count)
        factories.process()
        question = project.questions.first()
        tags = {tag.key: tag.pk for tag in question.tags.all()}
        probabilities = {pk: 0.6 if key == suggestion else 0.4 / (len(tags) - 1) for key, pk in tags.items()}
        for photo in photos:
            state = {"suggestion": tags[suggestion], "probabilities": probabilities, "abstain": False}
            margin = 0.1 + int(photo.name.removesuffix(".jpg")) / 1000
            photo.answers.update(margin=margin)
            photo.answers.filter(question=question).update(**state | fields)
            photo.refresh_from_db()
        return photos

    return add


@pytest.fixture
def many_tags(project):
    """As many as a fleet has."""
    views = [f"{end}_{side}" for end in ("front", "rear", "wheel", "door") for side in ("left", "right")]
    others = "odometer fuel_gauge checklist damage number_plate interior receipt boot roof keys windscreen"
    for key in [*views, *others.split(), "Überführung", "vin"]:
        add_tag(project.questions.get(), key)


@pytest.fixture
def more_questions(project):
    """A yes/no question about one corner, and a score."""
    corner = Framing(crop=(0.5, 0.25, 1.0, 0.75))
    levels = {"0": "clean", "1": "dusty", "2": "filthy"}
    define_question(
        project,
        QuestionSpec("dent", "noul", "Is it dented?", {"false": "smooth", "true": "dented"}, framing=corner),
    )
    define_question(project, QuestionSpec("dirt", "score", "How dirty is it?", levels))


class Desk:
    """Sends what a reviewer's page would."""

    def __init__(self, user):
        self.client = Client()
        self.client.force_login(user)

    def post(self, path, **data):
        return self.client.post(f"/p/fleet/review/{path}", data, headers={"HX-Request": "true"})

    def deal(self, count=10, query="", **data):
        return [card.photo for card in self.post(query, count=count, **data).context["cards"]]

    def sheet(self, tag, **data):
        return self.post(f"grid/?tag={tag.pk}", count=1, **data).context["sheet"]

    def answer(self, photo, key, **data):
        question = Answer.objects.filter(photo=photo).earliest("question").question
        tag = question.tags.get(key=key).pk if key else ""
        fields = {"photo": photo.pk, "question": question.pk, "tag": tag, "request_key": uuid.uuid4()}
        return self.post("answer/", **fields | data)

    def page(self, path=""):
        return self.client.get(f"/p/fleet/review/{path}").text


@pytest.fixture
def desk(cast):
    return Desk(cast.reviewer)


@pytest.fixture
def other_desk(cast):
    return Desk(cast.teammate)
