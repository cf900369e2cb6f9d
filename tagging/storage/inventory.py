"""Which files the database says there are."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, get_args

from more_itertools import chunked

from tagging import files, runs
from tagging.locking import changing
from tagging.models import CalibrationRun, Photo, Question
from tagging.questions import uncalibrate

Item = TypeVar("Item")
Result = TypeVar("Result")

AT_ONCE = 8


def photo_files(photo: Photo) -> list[str]:
    """Those in storage, which an original imported in place is not."""
    return rendition_files(photo) if photo.location else [files.original_name(photo), *rendition_files(photo)]


def rendition_files(photo: Photo) -> list[str]:
    if photo.preview_turns is None:
        return []
    return [files.rendition_name(photo, kind, photo.preview_turns) for kind in get_args(files.Rendition)]


def run_files(run: CalibrationRun) -> list[str]:
    return [f"{run.folder}/{name}" for name in runs.FILES]


def forget_files(run: CalibrationRun) -> None:
    """For a run whose files are lost. It keeps its measurements, and a refit takes its place."""
    with changing(run.question.project_id):
        CalibrationRun.objects.filter(pk=run.pk).update(folder="")
        for question in Question.objects.filter(run=run):
            uncalibrate(question)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
    """In order, and a few at a time: a bucket is slow to answer each request, and photos are large."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for some in chunked(items, 2 * AT_ONCE):
            yield from zip(some, pool.map(work, some), strict=True)
