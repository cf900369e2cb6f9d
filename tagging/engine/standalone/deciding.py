"""Answering photos from a calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tagging.engine.answers import answer
from tagging.engine.calibration_file import CalibratedQuestion, Calibration
from tagging.engine.encoder import Encoder, load_encoder
from tagging.engine.errors import CertoError
from tagging.engine.method import from_sentences
from tagging.engine.pipeline import Embedded, embed_photos
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import Recipe
from tagging.engine.standalone.embedding import job_for, reason_for


def decide(
    calibration: Calibration,
    images: Sequence[Path | str],
    recipe: Recipe | None = None,
    encoder: Encoder | None = None,
) -> Iterator[dict[str, Any]]:
    """For each photo in turn, `image` and either `answers` or the `error` that kept it from being read.

    With a `recipe`, its questions are asked. One that was not calibrated in those words answers from its
    sentences.
    """
    encoder = encoder or load_encoder()
    if calibration.encoder != encoder.id:
        raise CertoError(
            f"This calibration was made with the encoder {calibration.encoder}, but {encoder.id} is in use: "
            "set CERTO_ENCODER to the first, or calibrate again."
        )
    questions = list(calibration.questions.values())
    if recipe:
        questions = [_as_asked(calibration, spec, encoder) for spec in recipe.questions.values()]
    framings = list(dict.fromkeys(question.spec.framing for question in questions))
    outcomes = embed_photos(encoder, (job_for(Path(image), framings) for image in images))
    return (
        {"image": str(image), "answers": {each.spec.key: _answer(each, outcome) for each in questions}}
        if isinstance(outcome, Embedded)
        else {"image": str(image), "error": reason_for(outcome)}
        for image, outcome in zip(images, outcomes, strict=True)
    )


def _as_asked(calibration: Calibration, spec: QuestionSpec, encoder: Encoder) -> CalibratedQuestion:
    known = calibration.questions.get(spec.key)
    if known and replace(known.spec, method=spec.method) == spec:
        return known
    return CalibratedQuestion(
        spec, from_sentences(encoder.embed_sentences(list(spec.sentences.values()))), None
    )


def _answer(question: CalibratedQuestion, photo: Embedded) -> dict[str, Any]:
    classifier = question.classifier
    scores = classifier.score(photo.embeddings[question.spec.framing][None])
    return answer(
        question.spec, scores.probabilities[0], scores.confidence[0], scores.abstain[0], classifier.calibrated
    )
