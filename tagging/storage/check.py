"""Finding files that are missing or altered, and making again those that Certo can."""

from collections.abc import Iterator
from dataclasses import dataclass
from zipfile import BadZipFile

from PIL import Image
from tqdm import tqdm

from tagging import files, runs
from tagging.engine.errors import CertoError
from tagging.engine.method import HeldOut
from tagging.locking import changing
from tagging.models import CalibrationRun, Photo, Priority, Project
from tagging.storage.inventory import forget_files, in_parallel, rendition_files
from tagging.tasks import wake

CHUNK = 2000


@dataclass(frozen=True)
class Finding:
    subject: Photo | CalibrationRun
    problem: str
    repairable: bool = True


def check_project(project: Project) -> Iterator[Finding]:
    """Reads every byte. What is deleted or pruned meanwhile is not reported."""
    checked = in_parallel(_check_photo, _photos_of(project))
    for photo, finding in tqdm(checked, project.slug, project.photos.count(), unit=" photos", delay=1):
        if finding and project.photos.filter(pk=photo.pk).exists():
            yield finding
    with_files = CalibrationRun.objects.filter(question__project=project).exclude(folder="")
    for run in with_files:
        if not _is_readable(run) and with_files.filter(pk=run.pk).exists():
            yield Finding(run, "its files are missing or damaged")


def repair(finding: Finding) -> None:
    if isinstance(finding.subject, CalibrationRun):
        forget_files(finding.subject)
        return
    with changing(finding.subject.project_id):
        photo = Photo.objects.filter(pk=finding.subject.pk)
        photo.update(preview_turns=None)
        photo.ask_for_embedding(Priority.BULK)
        wake()


def _photos_of(project: Project) -> Iterator[Photo]:
    """In short queries, since one that stayed open for hours would keep SQLite's log from being emptied."""
    last = 0
    while photos := list(project.photos.filter(pk__gt=last).order_by("pk")[:CHUNK]):
        yield from photos
        last = photos[-1].pk


def _check_photo(photo: Photo) -> Finding | None:
    where = photo.location or files.original_name(photo)
    try:
        with files.open_original(photo) as file:
            sha256 = files.sha256_of(file)
    except files.Altered:
        sha256 = ""
    except files.MISSING:
        return Finding(photo, f"the original is missing from {where}", repairable=False)
    if sha256 != photo.sha256:
        return Finding(photo, f"the original at {where} has been altered", repairable=False)
    if not all(map(_is_picture, rendition_files(photo))):
        return Finding(photo, "its preview is missing or damaged")
    return None


def _is_picture(name: str) -> bool:
    try:
        file = files.open_stored(name)
    except files.MISSING:
        return False
    with file:
        try:
            picture = Image.open(file, formats=["JPEG"])
            picture.draft("L", (1, 1))
            picture.load()
        except OSError:
            return False
    return True


def _is_readable(run: CalibrationRun) -> bool:
    try:
        runs.calibration_of(run)
        runs.photo_ids_of(run)
        with files.open_stored(f"{run.folder}/{runs.HELD_OUT}") as file:
            HeldOut.from_bytes(file.read())
    except (*files.MISSING, BadZipFile, CertoError, EOFError, ValueError):
        return False
    return True
