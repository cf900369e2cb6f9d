"""Which photos a reviewer gets next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from threading import Lock

from django.db.models import F, Q
from more_itertools import unique_everseen

from review.queue.claims import Reviewer
from review.queue.waiting import Queue, waiting_on

# One photo in this many is an audit, while both kinds wait.
AUDIT_EVERY = 4
# Only audits can earn a question its threshold, so until it has one they come sooner.
EARNING_AUDIT_EVERY = 2
# Fibonacci hashing of the photo's id: however few audits get answered, they are spread over all that arrived.
SCATTERED = F("photo") * 2654435769 % 2**32

# Threads that chose together would all choose the same photo, and all but one would have to choose again.
_one_at_a_time = Lock()


@dataclass(frozen=True)
class Wanted:
    """What a reviewer's page asks for."""

    count: int
    held: Sequence[int] = ()
    """The photos that it already has."""
    turn: int = 0
    """How many photos it has been dealt."""


@dataclass(frozen=True)
class Deal:
    photo_ids: list[int]
    lost: list[int]
    """Held photos that need no answer any more, or that went to someone else when their claim lapsed."""


def deal(reviewer: Reviewer, queue: Queue, wanted: Wanted) -> Deal:
    """Claim the next photos, lowest margin first with audits mixed in, and renew the claims on those held."""
    free = reviewer.may_have() & ~Q(photo__in=wanted.held)
    with _one_at_a_time:
        audits, every = _audits(queue, free, wanted.count)
        offered = _mix(_lowest(queue, free, wanted.count), audits, every, wanted)
        dealt = claim_with_held(reviewer, offered, wanted)
    if dealt.photo_ids == offered:
        return dealt
    # Another reviewer took some in the same moment.
    taken = len(dealt.photo_ids)
    rest = deal(
        reviewer, queue, Wanted(wanted.count - taken, [*wanted.held, *dealt.photo_ids], wanted.turn + taken)
    )
    return Deal([*dealt.photo_ids, *rest.photo_ids], dealt.lost)


def claim_with_held(reviewer: Reviewer, photo_ids: list[int], wanted: Wanted) -> Deal:
    """Deals those of the photos that are still free."""
    ours = reviewer.claim(still_to_answer(reviewer, wanted.held) | {*photo_ids})
    return Deal([pk for pk in photo_ids if pk in ours], [pk for pk in wanted.held if pk not in ours])


def still_to_answer(reviewer: Reviewer, photo_ids: Sequence[int]) -> set[int]:
    if not photo_ids:
        return set()
    answers = waiting_on(reviewer.project, photo_ids).exclude(reviewer.skipped())
    return set(answers.values_list("photo", flat=True))


def _lowest(queue: Queue, free: Q, count: int) -> Iterator[int]:
    # A query for each question reads a few rows of an index, where one for all would sort the backlog.
    lowest = [
        row
        for question in queue.questions
        for row in queue.queued(question)
        .filter(free)
        .order_by("margin")
        .values_list("margin", "photo")[:count]
    ]
    yield from unique_everseen(photo_id for _, photo_id in sorted(lowest))


def _audits(queue: Queue, free: Q, count: int) -> tuple[Iterator[int], int]:
    """The next audits, and how often one is due."""
    audits = queue.audits().filter(free).order_by(SCATTERED).values_list("photo", flat=True)
    rows = count * len(queue.questions)
    earning = [question for question in queue.questions if question.threshold is None]
    urgent = list(audits.filter(question__in=earning)[:rows]) if earning else []
    return unique_everseen(chain(urgent, audits[:rows])), EARNING_AUDIT_EVERY if urgent else AUDIT_EVERY


def _mix(queued: Iterator[int], audits: Iterator[int], every: int, wanted: Wanted) -> list[int]:
    """Neither pile is fetched until a photo is taken from it."""
    mixed: list[int] = []
    for turn in range(wanted.turn + 1, wanted.turn + 1 + wanted.count):
        mixed += islice(chain(audits, queued) if turn % every == 0 else chain(queued, audits), 1)
    return mixed
