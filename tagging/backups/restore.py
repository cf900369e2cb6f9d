"""Filling an empty install from a backup. All of the backup is checked before anything is changed."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from django.apps import apps as installed
from django.apps.registry import Apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from tqdm import tqdm

from tagging.backups import tables
from tagging.backups.manifest import FILES, FORMAT, MANIFEST, Manifest, table_member
from tagging.engine.errors import CertoError
from tagging.models import CalibrationRun, Leftover
from tagging.storage.inventory import forget_files, in_parallel, run_files

STORED_NAME = re.compile(r"projects/\d+(/\w[\w.-]*)+")
# A damaged header can claim a password (RuntimeError), or a place before the start of the file (OSError).
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


def restore_backup(path: Path) -> Manifest:
    _require_empty(installed)
    with path.open("rb") as file:
        try:
            manifest, names = _verify(file)
        except DAMAGE as error:
            raise CertoError(f"{path} is damaged or is not a Certo backup; nothing was changed.") from error
    # They name projects by id, and the ids are about to be other projects'.
    Leftover.objects.all().delete()
    with ZipFile(path) as archive:
        # Files go first: if this stops half way the install is still empty, and can be restored again.
        saving = in_parallel(partial(_save_file, archive), names)
        for _ in tqdm(saving, "Files", len(names), unit=" files", delay=1):
            pass
        try:
            with _tables_as_of(manifest) as apps:
                _load_tables(archive, manifest, apps)
        except (DataError, IntegrityError) as error:
            reason = str(error).splitlines()[0]
            raise CertoError(f"The database refused a row, so none was restored: {reason}") from error
    stored = set(names)
    for run in CalibrationRun.objects.exclude(folder=""):
        if not stored.issuperset(run_files(run)):
            forget_files(run)
    with connection.cursor() as cursor:
        # With no statistics, the first queries would be planned as if for empty tables.
        cursor.execute("ANALYZE")
    return manifest


def _require_empty(apps: Apps) -> None:
    for model in tables.kept_models(apps).values():
        if model._base_manager.exists():
            raise CertoError(
                f"This install already has {model._meta.verbose_name_plural}; restore into a new "
                "CERTO_DATA_DIR or an empty database."
            )


def _verify(file: BinaryIO) -> tuple[Manifest, list[str]]:
    """The manifest, and the names of the stored files."""
    with ZipFile(file) as archive:
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        history = MigrationLoader(None)
        if manifest.format != FORMAT or not set(manifest.migrations) <= history.graph.nodes.keys():
            raise CertoError(f"This backup is from a later release, Certo {manifest.certo}; upgrade first.")
        labels = tables.kept_models(history.project_state(manifest.migrations).apps).keys()
        members = [member.filename for member in archive.infolist() if not member.is_dir()]
        names = [member.removeprefix(FILES) for member in members if member.startswith(FILES)]
        complete = len(names) == manifest.files and set(map(table_member, labels)) <= {*members}
        if labels != manifest.rows.keys() or not complete or not all(map(STORED_NAME.fullmatch, names)):
            raise BadZipFile
        for member in tqdm(members, "Checking", unit=" files", delay=1):
            with archive.open(member) as content:
                while content.read(1 << 20):
                    pass
    return manifest, names


def _save_file(archive: ZipFile, name: str) -> None:
    with archive.open(FILES + name) as content:
        default_storage.save(name, File(content))


@contextmanager
def _tables_as_of(manifest: Manifest) -> Iterator[Apps]:
    """Take the empty tables back to the backup's release. What is loaded then goes through the migrations."""
    executor = MigrationExecutor(connection)
    executor.migrate(manifest.migrations)
    try:
        yield executor.loader.project_state(manifest.migrations).apps
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())


@transaction.atomic
def _load_tables(archive: ZipFile, manifest: Manifest, apps: Apps) -> None:
    _require_empty(apps)
    for label, model in tables.kept_models(apps).items():
        with archive.open(table_member(label)) as lines:
            count = tables.load(model, tqdm(lines, label, manifest.rows[label] + 1, unit=" rows", delay=1))
        if count != manifest.rows[label]:
            raise CertoError(f"The backup's {label} table is incomplete, so no row was restored.")
