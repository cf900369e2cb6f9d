from datetime import date

import numpy as np
from ninja import Router

from review.api import schemas
from review.api.auth import ApiRequest
from review.api.schemas import REFUSALS, QuestionKey
from review.report.figures import Report, report_for
from tagging.engine.method.threshold import curve
from tagging.models import Question
from tagging.payloads import Payload
from tagging.runs import held_out_of

router = Router(tags=["Questions"])

MARGINS = np.arange(101) / 100


@router.get("/project", response={200: schemas.Project, **REFUSALS})
def read_the_project(request: ApiRequest) -> Payload:
    """The token's project, with its questions and their tags."""
    project = request.auth.project
    questions = [_describe(question) for question in project.questions.prefetch_related("tags")]
    return {"slug": project.slug, "name": project.name, "questions": questions}


@router.get("/curve", response={200: schemas.Curve, **REFUSALS})
def read_the_curve(request: ApiRequest, question: QuestionKey = "") -> Payload:
    """Held-out accuracy and coverage at each margin. It has no points until some photos measure."""
    asked = request.auth.project.questions.named(question)
    payload: Payload = {"question": asked.key, "threshold": asked.threshold, "held_out": 0, "points": []}
    if asked.run is None or asked.run.summary is None:
        return payload
    margins = np.union1d(MARGINS, [asked.threshold or 0])
    found = curve(held_out_of(asked.run), margins)
    columns = {
        "margin": margins,
        "tagged": found.tagged,
        "right": found.right,
        "accuracy": np.where(found.tagged > 0, found.accuracy, np.array(None)),
        "at_least": found.lower,
        "coverage": found.coverage,
    }
    points = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return payload | {"held_out": found.total, "points": points}


@router.get("/report", response={200: Report, **REFUSALS})
def read_the_report(
    request: ApiRequest, question: QuestionKey = "", start: date | None = None, end: date | None = None
) -> Report:
    """Accuracy by tag and the work saved, for the photos that arrived from `start` through `end`."""
    return report_for(request.auth.project.questions.named(question), start, end)


def _describe(question: Question) -> Payload:
    return {
        "key": question.key,
        "type": question.type,
        "instructions": question.instructions,
        "tags": {tag.key: tag.sentence for tag in question.tags.all() if not tag.retired},
        "threshold": question.threshold,
        "paused": question.paused or None,
    }
