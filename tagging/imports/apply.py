"""The third step: record the photos with their tags, in short transactions. It is safe to run again."""

from collections.abc import Iterator

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from more_itertools import chunked

from tagging import files, ingest
from tagging.engine.labels.vocabulary import Vocabulary
from tagging.engine.question import QuestionSpec
from tagging.engine.question_types import KINDS
from tagging.engine.recipe import fold
from tagging.imports.plan import Given, Plan, overruled
from tagging.locking import changing
from tagging.models import Answer, HumanTag, ImportedFile, Origin, Photo, Priority, Question, Tag, Upload
from tagging.questions import add_tag, define_question, find_tag, sentence_for

MAX_AUTHOR = 200
# Reviewers' answers wait for each batch.
BATCH = 100

Tags = dict[str, tuple[Question, dict[str, Tag]]]
"""By the question's key: the question, and its tags by key."""


def apply(upload: Upload, plan: Plan) -> Iterator[int]:
    """Yields how many of the plan's photos each batch dealt with."""
    for vocabulary in plan.questions:
        if vocabulary.is_new or vocabulary.new_tags:
            _extend_question(upload, vocabulary)
    questions = upload.project.questions.prefetch_related("tags")
    tags = {question.key: (question, {tag.key: tag for tag in question.tags.all()}) for question in questions}
    for hashes in chunked(plan.photos, BATCH):
        waiting = list(upload.files.waiting().filter(sha256__in=hashes).order_by("pk"))
        changed = [h for h in hashes if h in plan.groups or any(h in given for given in plan.tags.values())]
        if waiting or changed:
            _record(upload, plan, waiting, changed, tags)
        yield len(hashes)
    ingest.finish(upload)


def _extend_question(upload: Upload, vocabulary: Vocabulary) -> None:
    with changing(upload.project_id):
        question = upload.project.questions.filter(key=vocabulary.key).first()
        if question is None:
            question = define_question(upload.project, _spec_of(vocabulary))
        added = [find_tag(question, key) or add_tag(question, key) for key in vocabulary.new_tags]
        folders = {fold(tag.key): tag.pk for tag in added} | question.folders
        Question.objects.filter(pk=question.pk).update(folders=folders, from_import=vocabulary.from_import)


def _spec_of(new: Vocabulary) -> QuestionSpec:
    named = {key: sentence_for(key) for key in new.tags}
    sentences = named if new.can_grow else KINDS[new.type].sentences(new.instructions, {})
    return QuestionSpec(new.key, new.type, new.instructions, sentences)


def _record(upload: Upload, plan: Plan, waiting: list[ImportedFile], changed: list[str], tags: Tags) -> None:
    # Of several files with the same bytes, the first gives the photo its name.
    received = {file.sha256: _photo_of(file, upload, plan) for file in reversed(waiting)}
    in_project = Photo.objects.filter(project=upload.project_id)
    in_place = in_project.filter(sha256__in=received).exclude(location="")
    moved = {photo.pk: received[photo.sha256].location for photo in in_place if _has_moved(photo, received)}
    with changing(upload.project_id):
        earlier = {photo.sha256: photo for photo in in_project.filter(sha256__in={*changed, *received})}
        _add_groups(list(earlier.values()), plan)
        _relocate(moved)
        photos = list((dict(reversed(received.items())) | earlier).values())
        pairs = [
            (given, _human_tag(photo, given, *tags[question]))
            for photo in photos
            for question, by_photo in plan.tags.items()
            if (given := by_photo.get(photo.sha256))
        ]
        ingest.register(upload, photos, [human_tag for _, human_tag in pairs])
        recorded = in_project.filter(sha256=OuterRef("sha256")).values("pk")
        ImportedFile.objects.filter(pk__in=[file.pk for file in waiting]).update(photo=Subquery(recorded))
    for given, human_tag in pairs:
        if human_tag.pk is None:
            _note_lost_race(plan, given, human_tag)


def _photo_of(file: ImportedFile, upload: Upload, plan: Plan) -> Photo:
    return Photo(
        project_id=upload.project_id,
        upload_id=upload.pk,
        priority=upload.priority,
        reference=plan.groups.get(file.sha256, ""),
        **{field: getattr(file, field) for field in ImportedFile.PHOTO_FIELDS},
    )


def _has_moved(photo: Photo, received: dict[str, Photo]) -> bool:
    """Certo now has a copy of its own, or the file has left the place where it was imported."""
    if location := received[photo.sha256].location:
        try:
            if location != photo.location:
                files.open_original(photo).close()
        except files.MISSING:
            return True
    return not location


def _relocate(locations: dict[int, str]) -> None:
    photos = [Photo(pk=pk, location=location) for pk, location in locations.items()]
    if Photo.objects.bulk_update(photos, ["location"]):
        Photo.objects.filter(pk__in=locations).failed().ask_for_embedding(Priority.BULK)


def _add_groups(earlier: list[Photo], plan: Plan) -> None:
    grouped = [photo for photo in earlier if photo.sha256 in plan.groups and not photo.reference]
    for photo in grouped:
        photo.reference = plan.groups[photo.sha256]
    if Photo.objects.bulk_update(grouped, ["reference"]):
        taught = Answer.objects.filter(photo__in=grouped).human().values("question")
        Question.objects.filter(pk__in=taught).ask_for_refit()


def _human_tag(photo: Photo, given: Given, question: Question, tags: dict[str, Tag]) -> HumanTag:
    label, now = given.label, timezone.now()
    return HumanTag(
        photo=photo,
        question=question,
        tag=None if given.tag is None else tags[given.tag],
        # Answers from a review queue are the hard cases, and must not start to measure by being exported.
        origin=Origin.REVIEW if label.origin == Origin.REVIEW else Origin.IMPORT,
        author_name=ingest.printable(label.tagged_by)[:MAX_AUTHOR],
        created_at=min(label.tagged_at or now, now),
    )


def _note_lost_race(plan: Plan, given: Given, unsaved: HumanTag) -> None:
    """A person tagged the photo after the plan was made."""
    del plan.tags[unsaved.question.key][given.label.sha256]
    answer = Answer.objects.filter(photo=unsaved.photo_id, question=unsaved.question_id)
    standing = answer.values_list("tag__key", flat=True).first()
    if standing == given.tag:
        plan.already_tagged += 1
    else:
        plan.left_out.append(overruled(given, standing))
