"""Adding and changing questions and their tags. No human tag is touched by any of it."""

import unicodedata

from django.db.models import F
from more_itertools import chunked

from tagging.engine.errors import CertoError
from tagging.engine.question import QuestionSpec
from tagging.engine.question_types import MOST_TAGS
from tagging.engine.recipe import fold
from tagging.ingest import open_answers
from tagging.locking import changing
from tagging.models import Embedding, Priority, Project, Question, Status, Tag, TagPolicy
from tagging.runs import delete_files
from tagging.tasks import wake

MAX_KEY = 100


def define_question(project: Project, spec: QuestionSpec) -> Question:
    """Add a question, or bring the one with its key in line. Tags that the spec leaves out are kept."""
    crop = list(spec.framing.crop) if spec.framing.crop else None
    fields = {
        "instructions": spec.instructions,
        "method": spec.method,
        "crop": crop,
        "detail": spec.framing.detail,
    }
    with changing(project.pk) as version:
        question, created = project.questions.get_or_create(
            key=_checked(spec.key), defaults={"type": spec.type, **fields}
        )
        if question.type != spec.type:
            raise CertoError(f"The question “{spec.key}” is of type {question.type}, which cannot change.")
        if created:
            _ask_of_every_photo(question, version)
        before = question.spec(list(question.tags.live()))
        Question.objects.filter(pk=question.pk).update(**fields)
        question.refresh_from_db()
        for key, sentence in spec.sentences.items():
            tag = find_tag(question, key) or _create_tag(question, key, sentence)
            Tag.objects.filter(pk=tag.pk).update(sentence=sentence)
        if created or question.framing != before.framing:
            _follow_framing(question)
        if question.spec(list(question.tags.live())) != before:
            uncalibrate(question)
    return question


def add_question(project: Project, spec: QuestionSpec) -> Question:
    with changing(project.pk):
        if fold(spec.key) in map(fold, project.questions.values_list("key", flat=True)):
            raise CertoError(f"There is already a question with the key “{spec.key}”.")
        return define_question(project, spec)


def delete_question(question: Question) -> None:
    """For one that was added by mistake."""
    with changing(question.project_id):
        if question.human_tags.exists():
            raise CertoError("People have answered this question, so it cannot be deleted.")
        folders = list(question.runs.exclude(folder="").values_list("folder", flat=True))
        question.delete()
    for folder in folders:
        delete_files(folder)


def find_tag(question: Question, key: str) -> Tag | None:
    """By its key as a person might type it, retired or not."""
    return next((tag for tag in question.tags.all() if fold(tag.key) == fold(key)), None)


def add_tag(question: Question, key: str, sentence: str = "") -> Tag:
    _require_free_tags(question)
    with changing(question.project_id):
        tag = _create_tag(question, key, sentence)
        uncalibrate(question)
    return tag


def edit_tag(tag: Tag, key: str, sentence: str) -> None:
    """Rename it, reword it, or both."""
    key, sentence = _checked(key), sentence or sentence_for(key)
    with changing(tag.question.project_id) as version:
        tag.refresh_from_db(fields=["key", "sentence"])
        if (key, sentence) == (tag.key, tag.sentence):
            return
        if key != tag.key:
            _require_free_tags(tag.question)
            if find_tag(tag.question, key) not in (None, tag):
                raise CertoError(f"There is already a tag “{key}”; merge the two instead.")
            tag.answers.update(version=version)
        tag.key, tag.sentence = key, sentence
        tag.save(update_fields=["key", "sentence"])
        uncalibrate(tag.question)


def retire_tag(tag: Tag) -> None:
    """Stop offering it. Its human tags stay, and teach no more; its automatic tags go back to people."""
    with changing(tag.question.project_id) as version:
        _retire(tag)
        tag.answers.automatic().reopen(version)


def restore_tag(tag: Tag) -> None:
    with changing(tag.question.project_id):
        _require_room(tag.question)
        if not Tag.objects.filter(pk=tag.pk, merged_into=None).update(retired=False):
            raise CertoError(f"“{tag}” was merged into another tag, so it cannot come back.")
        uncalibrate(tag.question)


def merge_tags(tag: Tag, into: Tag) -> None:
    """Count `tag` as `into` from now on. The history keeps what each person gave."""
    question = tag.question
    with changing(question.project_id) as version:
        if not question.tags.live().exclude(pk=tag.pk).filter(pk=into.pk).exists():
            raise CertoError("A tag can only be merged into another tag in use, of the same question.")
        _retire(tag)
        question.tags.filter(pk__in=[tag.pk, *tag.merged.values_list("pk", flat=True)]).update(
            merged_into=into
        )
        if question.tags.filter(pk=into.pk, policy=TagPolicy.PERSON).exists():
            tag.answers.automatic().reopen(version)
        tag.answers.update(tag=into, version=version)
        question.answers.filter(suggestion=tag).update(suggestion=into)


def sentence_for(key: str) -> str:
    return f"a photo of {key.replace('_', ' ')}"


def uncalibrate(question: Question) -> None:
    """Its run no longer describes it, so nothing is tagged automatically until a worker has refitted it."""
    Question.objects.filter(pk=question.pk).update(run=None, threshold=None, revision=F("revision") + 1)
    question.answers.open().filter(calibrated=True).update(calibrated=False)
    question.refresh_from_db()
    wake()


def _create_tag(question: Question, key: str, sentence: str) -> Tag:
    if existing := find_tag(question, key):
        raise CertoError(f"There is already a {'retired ' * existing.retired}tag “{existing.key}”.")
    _require_room(question)
    return question.tags.create(key=_checked(key), sentence=sentence or sentence_for(key))


def _retire(tag: Tag) -> None:
    _require_free_tags(tag.question)
    if not Tag.objects.filter(pk=tag.pk, merged_into=None).update(retired=True):
        raise CertoError(f"“{tag}” has already been merged into another tag.")
    if tag.question.tags.live().count() < 2:
        raise CertoError("A question needs at least two tags.")
    uncalibrate(tag.question)


def _require_room(question: Question) -> None:
    if question.tags.live().count() >= MOST_TAGS:
        raise CertoError(f"A question can have at most {MOST_TAGS} tags.")


def _require_free_tags(question: Question) -> None:
    if question.kind.fixed_tags:
        raise CertoError(f"{question.kind.label} questions have fixed tags; only their sentences can change.")


def _checked(key: str) -> str:
    if not key.strip() or len(key) > MAX_KEY or not key.isprintable():
        raise CertoError(f"{key[:MAX_KEY]!r} cannot be a name: it takes 1 to {MAX_KEY} printable characters.")
    return unicodedata.normalize("NFC", key.strip())


def _ask_of_every_photo(question: Question, version: int) -> None:
    for batch in chunked(question.project.photos.only("created_at").iterator(), 2000):
        open_answers(batch, [question], version)


def _follow_framing(question: Question) -> None:
    """Score the photos that are embedded as the question frames them, and have the others embedded."""
    project = question.project
    embeddings = Embedding.objects.filter(framing=question.framing.key, encoder=project.encoder)
    embedded = embeddings.filter(photo__project=project).values("photo")
    question.answers.filter(photo__in=embedded).update(scored_revision=0)
    question.answers.exclude(photo__in=embedded).update(scored_revision=None)
    lacking = project.photos.exclude(pk__in=embedded).exclude(status=Status.FAILED)
    lacking.ask_for_embedding(Priority.BULK)
    wake()
