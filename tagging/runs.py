"""A calibration run's files: written once, read by any process, and pruned when old."""

import io
from dataclasses import replace
from functools import lru_cache
from uuid import uuid4

import numpy as np
from django.core.files.storage import default_storage
from django.utils import timezone

from tagging import files
from tagging.engine.calibration_file import Calibration
from tagging.engine.errors import CertoError
from tagging.engine.method import HeldOut
from tagging.models import CalibrationRun, Question

CALIBRATION, HELD_OUT, PHOTO_IDS = "calibration.certo", "held-out.npz", "photo-ids.npy"
FILES = (CALIBRATION, HELD_OUT, PHOTO_IDS)
KEEP_LATEST = 3
KEEP_DAYS = 7


def save_files(question: Question, calibration: Calibration, held_out: HeldOut, photo_ids: np.ndarray) -> str:
    folder = f"{files.project_folder(question.project_id)}/runs/{uuid4().hex}"
    ids = io.BytesIO()
    np.save(ids, photo_ids)
    files.save_stored(f"{folder}/{CALIBRATION}", calibration.to_bytes())
    files.save_stored(f"{folder}/{HELD_OUT}", held_out.to_bytes())
    files.save_stored(f"{folder}/{PHOTO_IDS}", ids.getvalue())
    return folder


def delete_files(folder: str) -> None:
    for name in FILES:
        default_storage.delete(f"{folder}/{name}")


def calibration_of(run: CalibrationRun) -> Calibration:
    return Calibration.from_bytes(_read(run.folder, CALIBRATION))


def held_out_of(run: CalibrationRun) -> HeldOut:
    """One entry for each example. Its labels index `run.tag_ids`."""
    return _held_out(run.folder)


def photo_ids_of(run: CalibrationRun) -> np.ndarray:
    """The photo behind each example."""
    return np.load(io.BytesIO(_read(run.folder, PHOTO_IDS)))


def calibration_file(run: CalibrationRun) -> bytes:
    """The run as a file for `decide`. The current run carries the threshold that is now in force."""
    question = run.question
    if question.run_id != run.pk:
        return _read(run.folder, CALIBRATION)
    calibration = calibration_of(run)
    questions = {
        key: replace(one, threshold=question.threshold) for key, one in calibration.questions.items()
    }
    return replace(calibration, questions=questions).to_bytes()


def prune(question: Question) -> None:
    """Keep the files of the latest runs and of each recent day's last. Every run keeps its measurements."""
    runs = list(question.runs.exclude(folder=""))
    last_of_day = {timezone.localdate(run.created_at): run for run in reversed(runs)}
    kept = {*runs[:KEEP_LATEST], *list(last_of_day.values())[-KEEP_DAYS:]}
    for run in set(runs) - kept:
        question.runs.filter(pk=run.pk).update(folder="")
        delete_files(run.folder)


@lru_cache(maxsize=4)
def _held_out(folder: str) -> HeldOut:
    return HeldOut.from_bytes(_read(folder, HELD_OUT))


def _read(folder: str, name: str) -> bytes:
    if not folder:
        raise CertoError("This calibration run is old, and only its measurements were kept.")
    with files.open_stored(f"{folder}/{name}") as file:
        return file.read()
