"""Small projects of drawn photos, which the stand-in encoder tells apart by colour."""

import io
import itertools

import numpy as np
from PIL import Image

from tagging import ingest
from tagging.engine.question import QuestionSpec
from tagging.human_tags import give_tag
from tagging.models import HumanTag, Origin, Project
from tagging.questions import define_question
from tagging.work.batch import run_batch

COLOURS = {"red": (220, 40, 40), "green": (40, 200, 60), "blue": (40, 60, 220)}
UNFAMILIAR = (250, 250, 250)
PASSWORD = "a long enough password"

_seeds = itertools.count()


def restart_pictures(after=0):
    global _seeds
    _seeds = itertools.count(after)


def picture(colour="red"):
    """The bytes of a JPEG that is unlike any other. `colour` is a name from COLOURS, or red, green, blue."""
    random = np.random.default_rng(next(_seeds))
    blotches = np.add(COLOURS.get(colour, colour), random.normal(0, 45, (8, 8, 3))).clip(0, 255)
    file = io.BytesIO()
    Image.fromarray(blotches.astype(np.uint8)).resize((64, 48), Image.Resampling.NEAREST).save(file, "JPEG")
    return file.getvalue()


def make_project(slug="fleet", audit_share=0):
    """With one choice question, `colour`, whose tags are the COLOURS."""
    project = Project.objects.create(slug=slug, name=slug.title(), audit_share=audit_share)
    sentences = {colour: f"a {colour} thing" for colour in COLOURS}
    define_question(project, QuestionSpec("colour", "choice", "Which colour is it?", sentences))
    return project


def add_photos(project, colour="red", count=1, tag=None):
    """Photos of one colour. With `tag`, they are imported as history of the project's first question."""
    upload = project.uploads.create(name="test")
    first = project.photos.count()
    photos = [ingest.receive(upload, f"{first + n}.jpg", io.BytesIO(picture(colour))) for n in range(count)]
    tags = []
    if tag:
        question = project.questions.first()
        given = question.tags.get(key=tag)
        tags = [HumanTag(photo=photo, question=question, tag=given, origin=Origin.IMPORT) for photo in photos]
    photos = ingest.register(upload, photos, tags)
    ingest.finish(upload)
    return photos


def add_history(project, per_tag=35):
    """By default, enough to earn automatic tagging."""
    for colour in COLOURS:
        add_photos(project, colour, per_tag, tag=colour)


def answer(photo, key, user=None, origin=Origin.REVIEW):
    """Give a human tag on the project's first question. A key of None is "none of these"."""
    question = photo.project.questions.first()
    tag = question.tags.get(key=key) if key else None
    return give_tag(HumanTag(photo=photo, question=question, tag=tag, origin=origin, author=user))


def process():
    for _ in range(1000):
        if not run_batch():
            return
    raise AssertionError("The work never ends.")
