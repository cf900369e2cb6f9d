"""Everything that one role may know about how a photo was tagged."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.contrib.auth.models import User

from review.access import REVIEWERS
from review.photos.blind import is_hidden
from tagging.models import Answer, HumanTag, Photo, Role, Tag

LIKELIEST = 3


@dataclass(frozen=True)
class Event:
    kind: Literal["automatic", "given", "ended"]
    at: datetime
    human_tag: HumanTag | None = None


@dataclass(frozen=True)
class Standing:
    """Where one question stands for the photo."""

    answer: Answer
    awaits_audit: bool
    hidden: bool
    likeliest: list[tuple[Tag, float]]
    events: list[Event]
    """Latest first."""
    offered: list[Tag]
    """The tags that this user may give; none if they may change nothing."""


def standings_of(photo: Photo, user: User, role: Role) -> list[Standing]:
    human_tags = list(photo.human_tags.select_related("tag__question").order_by("pk"))
    answers = photo.answers.select_related("human_tag", "tag__question", "suggestion__question", "question")
    standings = []
    for answer in answers.prefetch_related("question__tags").order_by("question"):
        hidden, tags = is_hidden(answer, role), list(answer.question.tags.all())
        events = _human_events([given for given in human_tags if given.question_id == answer.question_id])
        if answer.automatic_at and not hidden:
            events.insert(0, Event("automatic", answer.automatic_at))
        standings.append(
            Standing(
                answer=answer,
                awaits_audit=answer.awaits_audit,
                hidden=hidden,
                likeliest=[] if hidden else _likeliest(answer, tags),
                events=sorted(events, key=lambda event: event.at)[::-1],
                offered=[tag for tag in tags if not tag.retired] if _may_tag(answer, user, role) else [],
            )
        )
    return standings


def _may_tag(answer: Answer, user: User, role: Role) -> bool:
    if answer.human_tag and answer.human_tag.author_id != user.pk:
        return role == Role.ADMIN
    return role in REVIEWERS


def _likeliest(answer: Answer, tags: list[Tag]) -> list[tuple[Tag, float]]:
    probabilities = answer.probabilities or {}
    scored = [(tag, probabilities[str(tag.pk)]) for tag in tags if str(tag.pk) in probabilities]
    return sorted(scored, key=lambda pair: -pair[1])[:LIKELIEST]


def _human_events(human_tags: list[HumanTag]) -> list[Event]:
    events = []
    for given in human_tags:
        events.append(Event("given", given.created_at, given))
        if given.ended_at:
            events.append(Event("ended", given.ended_at, given))
    return events
