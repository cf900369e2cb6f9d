"""Writing a backup while people and workers carry on."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.db.models import BinaryField, Model
from tqdm import tqdm

from tagging import files
from tagging.backups import tables
from tagging.backups.manifest import FILES, MANIFEST, Manifest, table_member
from tagging.engine.errors import CertoError
from tagging.engine.whole_files import keep_whole
from tagging.models import CalibrationRun, Photo
from tagging.storage.inventory import in_parallel, photo_files, run_files


@dataclass(frozen=True)
class Written:
    manifest: Manifest
    missing: list[str]
    """Files that were lost earlier, or deleted while the backup ran."""


def write_backup(path: Path, with_photos: bool = True) -> Written:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise CertoError(f"{path} already exists, and a backup replaces nothing.")
    if not path.parent.is_dir():
        raise CertoError(f"There is no folder {path.parent}.")
    with keep_whole(path) as file, ZipFile(file, "w") as archive:
        with tables.snapshot():
            # These go first, since a busy worker prunes a run within seconds.
            runs = CalibrationRun.objects.exclude(folder="").only("folder")
            missing = _copy(archive, [name for run in runs for name in run_files(run)], "Calibration runs")
            rows = {label: _dump(archive, label, model) for label, model in tables.kept_models().items()}
            photos = Photo.objects.order_by("pk").iterator() if with_photos else []
            names = [name for photo in photos for name in photo_files(photo)]
        missing += _copy(archive, names, "Photos")
        manifest = Manifest.of(rows, sum(name.startswith(FILES) for name in archive.namelist()))
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return Written(manifest, missing)


def _dump(archive: ZipFile, label: str, model: type[Model]) -> int:
    member = ZipInfo(table_member(label))
    # Embeddings are most of the bytes, and hardly shrink.
    binary = any(isinstance(field, BinaryField) for field in model._meta.concrete_fields)
    member.compress_type = ZIP_STORED if binary else ZIP_DEFLATED
    lines = 0
    with archive.open(member, "w", force_zip64=True) as file:
        for line in tqdm(tables.dump(model), label, unit=" rows", delay=1):
            file.write(line)
            lines += 1
    return lines - 1


def _copy(archive: ZipFile, names: list[str], what: str) -> list[str]:
    missing = []
    for name, file in tqdm(in_parallel(_open, names), what, len(names), unit=" files", delay=1):
        if file is None:
            missing.append(name)
            continue
        with file, archive.open(FILES + name, "w") as member:
            shutil.copyfileobj(file, member)
    return missing


def _open(name: str) -> BinaryIO | None:
    try:
        return files.open_stored(name)
    except FileNotFoundError:
        return None
