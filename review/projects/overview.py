"""Where each of a project's questions stands, and which step of getting started comes next."""

from dataclasses import dataclass

from tagging.models import Project, Question
from tagging.thresholds.drift import Drift, drift_of


@dataclass(frozen=True)
class Standing:
    question: Question
    human: int
    automatic: int
    open: int
    audits: int
    """Those awaiting one. Most have an automatic tag meanwhile, so they are not among the open."""
    drift: Drift | None


def standings(project: Project) -> list[Standing]:
    return [_standing(question) for question in project.questions.select_related("run")]


def steps_done(project: Project, questions: list[Standing]) -> dict[str, bool]:
    return {
        "question": bool(questions),
        "history": any(standing.human for standing in questions),
        "arrivals": any(standing.automatic or standing.open for standing in questions),
        "people": project.members.exists(),
    }


def _standing(question: Question) -> Standing:
    answers = question.answers
    return Standing(question, *answers.counts(), answers.awaiting_audit().count(), drift_of(question))
