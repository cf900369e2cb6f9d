"""Drawing photos for people to tag blind, and acting on what they find."""

from tagging.engine.method.threshold import upper_bound
from tagging.models import Origin, Question

# Until a question has this many audits, and this many photos that measure, audits are drawn more often.
ENOUGH_AUDITS = 75
ENOUGH_MEASURED = 300
EARLY_SHARE = 0.25
# Only the latest count, so that a long good record cannot hide a recent fall.
WINDOW = 200


def audit_share(question: Question) -> float:
    share = question.project.audit_share
    audits = question.answers.filter(audit=True)[:ENOUGH_MEASURED].count()
    imported = question.human_tags.filter(origin=Origin.IMPORT)[:ENOUGH_MEASURED].count()
    enough = audits >= ENOUGH_AUDITS and audits + imported >= ENOUGH_MEASURED
    return share if enough or not share else max(share, EARLY_SHARE)


def is_drawn(sha256: str, share: float) -> bool:
    """The hash is the lot: it owes nothing to what the photo shows, and is the same for every question."""
    return int(sha256[:8], 16) < share * 16**8


def reason_to_pause(question: Question) -> str:
    """Why automatic tagging must stop, if audits show that it misses its target; otherwise empty."""
    audits = question.answers.audited().filter(automatic_at__gte=question.audits_since)
    latest = audits.order_by("-human_tag").values_list("tag", "suggestion")[:WINDOW]
    agreed = [tag == suggestion for tag, suggestion in latest]
    if not agreed or upper_bound(sum(agreed), len(agreed)) >= question.promised_accuracy:
        return ""
    return (
        f"Audits agreed with {sum(agreed)} of the last {len(agreed)} automatic tags, "
        f"clearly below the target of {question.promised_accuracy:.1%}."
    )
