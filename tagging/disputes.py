"""Human tags that a fit which had not seen them finds very unlikely. Only an admin ever changes one."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User

from tagging.human_tags import change_tag
from tagging.locking import changing
from tagging.models import CalibrationRun, HumanTag, SecondLook, Tag
from tagging.runs import held_out_of, photo_ids_of

# The human tag is given less than the first of these, and one other tag more than the second.
UNLIKELY = 0.05
LIKELY = 0.5


@dataclass(frozen=True)
class Dispute:
    human_tag: HumanTag
    given: Tag
    """What the human tag counts as today."""
    suggestion: Tag
    probability: float


def disputes(run: CalibrationRun, limit: int) -> tuple[list[Dispute], int]:
    """The strongest that nobody has had a second look at, and how many there are in all."""
    question, held_out, photo_ids = run.question, held_out_of(run), photo_ids_of(run)
    settled = question.second_looks.filter(human_tag__ended_at=None).values_list(
        "human_tag__photo", flat=True
    )
    disputed = (held_out.label_probability < UNLIKELY) & (held_out.probability > LIKELY)
    rows = np.flatnonzero(disputed & ~np.isin(photo_ids, list(settled)))
    strongest = rows[np.argsort(held_out.label_probability[rows], kind="stable")[:limit]]

    tags = question.tags.in_bulk()
    answers = question.answers.filter(photo__in=photo_ids[strongest].tolist()).select_related(
        "human_tag__photo"
    )
    current = {(answer.photo_id, answer.tag_id): answer.human_tag for answer in answers}
    found = []
    for row in strongest:
        given, suggestion = (tags[run.tag_ids[column[row]]] for column in (held_out.labels, held_out.best))
        # It may have been changed, or its photo deleted, since the run.
        if human_tag := current.get((photo_ids[row], given.pk)):
            found.append(Dispute(human_tag, given, suggestion, float(held_out.probability[row])))
    return found, len(rows) - len(strongest) + len(found)


def keep_disputed(human_tag: HumanTag) -> None:
    SecondLook.objects.get_or_create(human_tag=human_tag, question_id=human_tag.question_id)


def change_disputed(human_tag: HumanTag, tag: Tag | None, user: User) -> None:
    with changing(human_tag.question.project_id):
        keep_disputed(change_tag(human_tag, tag, user))
