"""From a recipe and a folder of labelled photos to a calibration, and what its held-out photos said of it."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from tagging.engine.calibration_file import CalibratedQuestion, Calibration
from tagging.engine.encoder import Encoder, load_encoder
from tagging.engine.method import HeldOut
from tagging.engine.method.metrics import checks, summarise
from tagging.engine.method.threshold import DEFAULT_TARGET, choose_margin
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import Recipe
from tagging.engine.standalone.folder import read_folder
from tagging.engine.standalone.photo_set import PhotoSet

# Detail mode is tried on a question that is less accurate than this, on a sample of its photos.
ROOM_FOR_DETAIL = 0.9
TRIAL_PHOTOS = 200
FEWEST_TRIAL_PHOTOS = 40
WORTH_DETAIL = 0.03


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    held_out: dict[str, HeldOut]
    warnings: dict[str, list[str]]


def calibrate(recipe: Recipe, images: Path | str, encoder: Encoder | None = None) -> Calibrated:
    """Fit every question on all of its photos. Each photo is also answered by a fit that left it out."""
    labelled = read_folder(recipe, Path(images))
    photos = PhotoSet.embed(encoder or load_encoder(), list(recipe.questions.values()), labelled)
    questions, held_out, warnings = {}, {}, {}
    for key, spec in recipe.questions.items():
        fitted = photos.fit(spec)
        threshold = choose_margin(fitted.held_out, DEFAULT_TARGET)
        questions[key], held_out[key] = (
            CalibratedQuestion(spec, fitted.classifier, threshold),
            fitted.held_out,
        )
        warnings[key] = checks(spec, fitted.held_out) + _advice_on_detail(photos, spec, fitted.held_out)
    return Calibrated(Calibration(photos.encoder.id, questions), held_out, warnings)


def _advice_on_detail(photos: PhotoSet, question: QuestionSpec, held_out: HeldOut) -> list[str]:
    summary = summarise(held_out)
    could_help = (
        question.method == "certo" and not question.framing.detail and summary.accuracy < ROOM_FOR_DETAIL
    )
    if not could_help or summary.count < FEWEST_TRIAL_PHOTOS:
        return []
    answering = photos.answering(question)
    sample = random.Random(0).sample(answering, min(len(answering), TRIAL_PHOTOS))
    detailed = replace(question, framing=replace(question.framing, detail=True))
    without, within = (
        summarise(PhotoSet.embed(photos.encoder, [spec], sample).fit(spec).held_out).accuracy
        for spec in (question, detailed)
    )
    if within - without < WORTH_DETAIL:
        return []
    return [
        f"Detail mode would help: on {len(sample)} photos it took held-out accuracy from {without:.1%} to "
        f'{within:.1%}. Add "detail": true to this question.'
    ]
