"""Previewing, applying and discarding tagged photos and labels that were uploaded on the page."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from django.db.models import F

from tagging.deletion import discard_waiting_files
from tagging.engine.errors import CertoError
from tagging.engine.labels.labelling import add_folder_labels, folders_of, match_labels, read_lying_file
from tagging.engine.labels.matching import Named
from tagging.engine.labels.vocabulary import any_knows, question_names
from tagging.engine.recipe import Recipe
from tagging.imports import attachments
from tagging.imports.apply import apply
from tagging.imports.from_page import MAX_FILES, leave_out, one_at_a_time
from tagging.imports.plan import Plan, make_plan
from tagging.imports.recipes import adopt_recipe, is_recipe, lying_recipe
from tagging.imports.routing import Choices
from tagging.imports.vocabulary import vocabularies_of
from tagging.models import ImportedFile, Project, Upload


@dataclass
class Preview:
    plan: Plan
    recipe: Recipe | None
    notes: list[str] = field(default_factory=list)


def preview(upload: Upload, choices: Choices) -> Preview:
    """Labels that come without photos are about the photos that the project already has."""
    with one_at_a_time:
        project, attached, notes = upload.project, attachments.kept(upload), list[str]()
        recipe = lying_recipe(attached, project, notes)
        questions = vocabularies_of(project, recipe)
        names = question_names(questions)
        files = [read_lying_file(entry, names, MAX_FILES) for entry in attached if not is_recipe(entry.name)]
        photos = _photos_of(upload)
        labelling = match_labels(files, photos or _every_name(project), folders_of(photos))
        add_folder_labels(labelling, photos, partial(any_knows, questions))
        choices = replace(choices, recipe=recipe.name if recipe else "")
        return Preview(make_plan(project, photos, labelling, questions, choices), recipe, notes)


def confirm(upload: Upload, choices: Choices) -> Plan:
    """If it is interrupted the upload still waits, and confirming it again does the rest."""
    with one_at_a_time:
        _require_waiting(upload)
        previewed = preview(upload, choices)
        if previewed.recipe:
            adopt_recipe(upload.project, previewed.recipe)
        sum(apply(upload, previewed.plan))
        leave_out(upload, previewed.plan.left_out)
        Upload.objects.filter(pk=upload.pk).update(waiting=False)
        discard_waiting_files(upload, upload.files.labels_files())
    return previewed.plan


def discard(upload: Upload) -> None:
    with one_at_a_time:
        _require_waiting(upload)
        discard_waiting_files(upload, upload.files.waiting())
        Upload.objects.filter(pk=upload.pk).update(waiting=False)
        Upload.objects.filter(pk=upload.pk, photos=None).delete()


def _require_waiting(upload: Upload) -> None:
    if not Upload.objects.filter(pk=upload.pk, waiting=True).exists():
        raise CertoError("This upload has already been imported or discarded.")


def _photos_of(upload: Upload) -> list[Named]:
    files = upload.files.photos()
    if files.count() > MAX_FILES:
        raise CertoError(f"This page takes {MAX_FILES:,} photos at a time; the import command takes more.")
    return sorted(map(Named._make, files.values_list("name", "sha256").iterator()))


def _every_name(project: Project) -> Iterator[Named]:
    """The same bytes may have arrived under several."""
    copies = ImportedFile.objects.filter(photo__project=project).exclude(name=F("photo__name"))
    rows = (found.values_list("name", "sha256").iterator() for found in (project.photos.all(), copies))
    return map(Named._make, chain.from_iterable(rows))
