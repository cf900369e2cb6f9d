"""What a token with write access can do."""

from typing import BinaryIO

from django.utils import timezone

from review.api.schemas import NewPhoto, NewTag
from review.models import Token
from tagging import ingest
from tagging.engine.errors import CertoError
from tagging.human_tags import AlreadyTagged, give_tag, give_tags
from tagging.locking import changing
from tagging.models import HumanTag, Origin, Photo, Priority, Question, Tag, Upload
from tagging.questions import find_tag


def add_photo(token: Token, file: BinaryIO, given: NewPhoto) -> tuple[Photo, bool]:
    """Returns the photo with these bytes, and whether it is new."""
    tags = [_tag(token.project.questions.named(key), tag) for key, tag in given.tags.items()]
    upload = _todays_upload(token)
    received = ingest.receive(upload, given.name or file.name, file, given.reference)
    if tags:
        received.priority = Priority.BULK
    with changing(token.project_id):
        known = token.project.photos.filter(sha256=received.sha256).first()
        # Tags that follow their photo may answer its suggestion, so only those that come with it measure.
        origin = Origin.REVIEW if known else Origin.IMPORT
        human_tags = [
            HumanTag(
                photo=known or received, question=t.question, tag=t, origin=origin, author_name=token.name
            )
            for t in tags
        ]
        if not known:
            return ingest.register(upload, [received], human_tags)[0], True
        for wanted, standing in zip(human_tags, give_tags(token.project_id, human_tags), strict=True):
            if wanted.tag_id != (standing.tag and standing.tag.standing_id):
                raise AlreadyTagged(standing)
    return known, False


def add_tag(token: Token, photo: Photo, given: NewTag) -> None:
    question = token.project.questions.named(given.question)
    give_tag(
        HumanTag(
            photo=photo,
            question=question,
            tag=None if given.tag is None else _tag(question, given.tag),
            origin=Origin.REVIEW,
            author_name=given.author or token.name,
            request_key=given.request_key,
        )
    )


def _tag(question: Question, key: str) -> Tag:
    tag = find_tag(question, key)
    if tag is None or (tag.retired and not tag.merged_into_id):
        known = ", ".join(question.tags.live().values_list("key", flat=True))
        raise CertoError(f"The question “{question.key}” has no tag “{key}” (tags: {known}).")
    return tag


def _todays_upload(token: Token) -> Upload:
    name = f"API: {token.name}, {timezone.localdate()}"
    return token.project.uploads.filter(name=name).first() or token.project.uploads.create(name=name)
