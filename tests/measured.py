"""Puts a question in a known state, whatever the method would have made of its photos."""

import numpy as np

from tagging import runs
from tagging.engine.method import HeldOut
from tagging.thresholds.apply import adopt
from tagging.thresholds.plan import Setting, plan_for
from tests import factories

RED, GREEN, BLUE = range(3)


def held_out(rows):
    """From rows of (human tag, suggested tag, margin) and perhaps abstain, with tags as positions."""
    labels, best, margin = (np.array([row[column] for row in rows]) for column in range(3))
    probability = (1 + margin) / 2
    return HeldOut(
        labels=labels,
        best=best,
        probability=probability,
        label_probability=np.where(labels == best, probability, 1 - probability),
        margin=margin,
        abstain=np.array([len(row) > 3 and row[3] for row in rows]),
        measures=np.ones(len(rows), bool),
    )


def typical(count=900):
    """Mistakes thin out as the margin rises, but blue is often wrong until it is very clear."""
    random = np.random.default_rng(0)
    best, margin = np.arange(count) % 3, random.beta(1.5, 0.5, count)
    wrong = random.random(count) < np.where(
        (best == BLUE) & (margin < 0.9), 0.4, 0.01 + 0.5 * (1 - margin) ** 3
    )
    abstain = random.random(count) < 0.05
    return held_out(list(zip((best + wrong) % 3, best, margin, abstain, strict=True)))


def measure(question, photos):
    """Give the question's run these held-out photos, and put in force what follows from them."""
    question.refresh_from_db()
    run = question.run
    photo_ids = np.zeros(len(photos), int)
    for column, tag_id in enumerate(run.tag_ids):
        tagged = question.answers.human().filter(tag=tag_id).order_by("photo").values_list("photo", flat=True)
        photo_ids[photos.labels == column] = np.resize(tagged, np.sum(photos.labels == column))
    run.folder = runs.save_files(question, runs.calibration_of(run), photos, photo_ids)
    run.summary |= {"count": len(photos), "abstain_rate": float(photos.abstain.mean())}
    run.save()
    adopt(question, plan_for(question, Setting.of(question)))
    return question


def suggest(question, rows):
    """Open answers from rows of (suggested tag, margin) and perhaps abstain."""
    photos = factories.add_photos(question.project, count=len(rows))
    run = question.run
    for photo, (column, margin, *abstain) in zip(photos, rows, strict=True):
        photo.answers.update(
            run=run,
            scored_revision=run.revision,
            suggestion=run.tag_ids[column],
            margin=margin,
            abstain=any(abstain),
            calibrated=True,
        )
    return photos


def sources(photos):
    return [photo.answers.get().source for photo in photos]
