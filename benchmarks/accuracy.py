"""The table of docs/accuracy.md: every method on every photo set, the gate, a new camera, the threshold."""

import argparse
import timeit
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from benchmarks.digit_forms import write_forms
from benchmarks.simulation import STREAMS, miss_rate
from benchmarks.support import print_table, scratch_dir, shared_dir
from tagging.engine.encoder import load_encoder
from tagging.engine.evaluation.evaluating import Evaluation, Protocol, evaluate
from tagging.engine.evaluation.splits import split
from tagging.engine.evaluation.trials import METHODS, Split
from tagging.engine.method.blocks import chunks
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import read_recipe
from tagging.engine.standalone.folder import read_folder
from tagging.engine.standalone.photo_set import PhotoSet

SEEDS = range(5)
# The set, its question, the share that is labelled, and whether the question is in detail mode.
QUESTIONS = [
    ("handover", "shows", 0.5, False),
    ("handover", "shows", 0.06, False),
    ("bananas", "ripeness", 0.3, False),
    ("bananas", "overripe", 0.3, False),
    ("leaves", "disease", 0.3, False),
    ("damage", "severity", 0.3, False),
    ("figures", "defective", 0.3, False),
    ("figures", "defective", 0.3, True),
    ("tiles", "defective", 0.3, False),
    ("tiles", "defective", 0.3, True),
    ("tiles", "defect_type", 0.3, False),
    ("tiles", "defect_type", 0.3, True),
]
SETS = list(dict.fromkeys(name for name, *_ in QUESTIONS))
# Handover's photos of damage come from the same collection as the set of that name.
RELATED = {"handover", "damage"}
NOT_VIEWS = ("odometer", "damage", "vin_plate", "number_plate", "form", "receipt", "interior")
BATCH = 32
FORMS, LABELLED_FORMS = 500, 180
HEADER = [
    *("Question", "Labelled", "Majority", *(method.capitalize() for method in METHODS)),
    *("Calibration error", "Abstains", "Automatic (right)", "Also"),
]

Row = list[str]
encoder = cache(load_encoder)


@cache
def photo_set(name: str, key: str, detail: bool = False) -> tuple[PhotoSet, QuestionSpec]:
    photos = shared_dir() / "photos"
    recipe = read_recipe(photos / ("handover" if name == "second-camera" else name) / "recipe.json")
    question = recipe.questions[key]
    question = replace(question, framing=replace(question.framing, detail=detail))
    return PhotoSet.embed(encoder(), [question], read_folder(recipe, photos / name)), question


def row(name: str, evaluation: Evaluation, also: str = "") -> Row:
    figures = evaluation.figures
    certo = figures["certo"]
    simpler = [f"{figures[method].accuracy:.3f}" for method in METHODS[:-1]]
    automatic = f"{certo.automatic:.0%} ({certo.automatic_accuracy:.1%})" if certo.automatic else "none"
    return [
        *(name, str(evaluation.labelled), f"{certo.majority_rate:.2f}", *simpler),
        f"**{certo.accuracy:.3f}** ± {certo.accuracy_spread:.3f}",
        *(f"{certo.calibration_error:.3f}", f"{certo.abstain_rate:.1%}", automatic, also),
    ]


def remark(name: str, text: str) -> Row:
    return [name, *[""] * (len(HEADER) - 2), text]


def question_rows() -> Iterator[Row]:
    for name, key, fraction, detail in QUESTIONS:
        others = [] if detail else [other for other in SETS if other != name and {other, name} != RELATED]
        strangers = {other: shared_dir() / "photos" / other for other in others}
        evaluation = evaluate(*photo_set(name, key, detail), Protocol(fraction, len(SEEDS), None, strangers))
        certo, also = evaluation.figures["certo"], []
        if certo.level_error is not None:
            also.append(
                f"{certo.level_error:.3f} of a level off (expected level: {certo.expected_level_error:.3f})"
            )
        if strangers:
            rejected = min(each.rejected for each in certo.out_of_scope.values())
            also.append(f"rejects {rejected:.1%} of the nearest other set")
        yield row(f"{name}, {key}{', detail' * detail}", evaluation, "; ".join(also))


def digit_rows() -> Iterator[Row]:
    folder = scratch_dir()
    write_forms(folder, FORMS, seed=0)
    for name, recipe in (("digits, crops", "recipe.json"), ("digits, no crops", "uncropped.json")):
        forms = PhotoSet.read(encoder(), read_recipe(folder / recipe), folder)
        orders = [np.random.default_rng(seed).permutation(forms.photos) for seed in SEEDS]
        sides = [[forms.only(side) for side in np.split(order, [LABELLED_FORMS])] for order in orders]
        splits = [Split(box, labelled, rest, {}) for labelled, rest in sides for box in forms.questions]
        trials = {method: [each.trial(method) for each in splits] for method in METHODS}
        right = np.array([trial.tested.right for trial in trials["certo"]])
        numbers = right.reshape(len(SEEDS), len(forms.questions), -1).all(axis=1).mean()
        digits = LABELLED_FORMS * len(forms.questions)
        evaluation = Evaluation(forms.questions[0], digits, FORMS - LABELLED_FORMS, trials)
        yield row(name, evaluation, f"{numbers:.1%} of four-digit numbers right")


def camera_rows() -> Iterator[Row]:
    (handover, question), (camera, _) = photo_set("handover", "shows"), photo_set("second-camera", "shows")
    both = replace(handover, embeddings=handover.embeddings | camera.embeddings)
    histories = [split(handover, question, 0.5, seed)[0] for seed in SEEDS]
    unseen = [Split(question, history, camera, {}) for history in histories]
    taught = []
    for seed, history in zip(SEEDS, histories, strict=True):
        few, rest = split(camera, question, 0.1, seed)
        apart = [replace(photo, group=f"camera {photo.group}") for photo in few.photos]
        taught.append(Split(question, both.only([*history.photos, *apart]), rest, {}))
    for name, splits in (("second-camera, unseen", unseen), ("second-camera, 5 a tag", taught)):
        trials = {method: [each.trial(method) for each in splits] for method in METHODS}
        wrong = np.mean([(trial.automatic & ~trial.tested.right).mean() for trial in trials["certo"]])
        evaluation = Evaluation(question, len(splits[0].labelled.photos), len(splits[0].test.photos), trials)
        yield row(name, evaluation, f"wrong automatic tags on {wrong:.1%}")


def left_out_row() -> Iterator[Row]:
    handover, question = photo_set("handover", "shows")
    examples, rejected = handover.examples(question), {}
    for tag in NOT_VIEWS:
        others = handover.only([photo for photo in handover.photos if photo.tags[question.key] != tag])
        without = replace(question, sentences={k: v for k, v in question.sentences.items() if k != tag})
        strangers = examples.embeddings[examples.labels == question.tags.index(tag)]
        fits = [split(others, without, 0.5, seed)[0].fit(without) for seed in SEEDS]
        rejected[tag] = np.mean([each.classifier.score(strangers).abstain for each in fits])
    worst = min(rejected, key=rejected.__getitem__)
    text = f"rejects {np.mean(list(rejected.values())):.1%} of it; least of {worst}, {rejected[worst]:.0%}"
    yield remark("handover, a tag left out", text)


def threshold_row() -> Iterator[Row]:
    rates = [
        miss_rate(stream, photos, runs=1000) for stream in STREAMS.values() for photos in (150, 450, 2000)
    ]
    yield remark(
        "simulated calibrations", f"the threshold misses 96% in {min(rates):.1%} to {max(rates):.1%} of them"
    )


def many_questions_row() -> Iterator[Row]:
    handover, question = photo_set("handover", "shows")
    labelled, rest = split(handover, question, 0.5, seed=0)
    classifier = labelled.fit(question).classifier
    others, embeddings = [deepcopy(classifier) for _ in range(49)], rest.examples(question).embeddings
    np.random.default_rng(0).shuffle(embeddings)

    def score() -> None:
        for batch in chunks(embeddings, BATCH):
            for other in others:
                other.score(batch)

    each = min(timeit.repeat(score, number=1, repeat=3)) / len(embeddings)
    yield remark(
        "handover, 50 questions", f"{1000 * each:.2f} ms a photo more than one, {BATCH} photos at a time"
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    parts = (question_rows, digit_rows, camera_rows, left_out_row, threshold_row, many_questions_row)
    print_table(HEADER, chain.from_iterable(part() for part in parts))


if __name__ == "__main__":
    main()
