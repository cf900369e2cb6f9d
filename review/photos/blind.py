"""An audit is blind only while nobody who could answer it can learn what the model said."""

from django.db.models import Q

from review.access import REVIEWERS
from tagging.models import Answer, Role, Source

# As AnswerQuerySet.awaiting_audit, in the columns that the photos page has indexed.
AWAITING_AUDIT = Q(audit=True) & ~Q(source=Source.HUMAN)


def is_blind(role: Role) -> bool:
    return role in REVIEWERS


def is_hidden(answer: Answer, role: Role) -> bool:
    """Whether its suggestion, and its automatic tag if it has one, must be kept from this role."""
    return is_blind(role) and answer.awaits_audit
