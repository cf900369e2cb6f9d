"""An import from a folder, an archive or a bucket, as `import_photos` runs it."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError
from tqdm import tqdm

from tagging.deletion import delete_project
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.labelling import (
    LYING_LABELS,
    Labelling,
    LabelsFile,
    add_folder_labels,
    folders_of,
    match_labels,
    read_labels_file,
    read_lying_file,
)
from tagging.engine.labels.matching import Named
from tagging.engine.labels.vocabulary import Vocabulary, any_knows, question_names
from tagging.engine.labels.walking import Entry
from tagging.engine.recipe import Recipe
from tagging.imports.apply import apply
from tagging.imports.gathering import Gathering, gather
from tagging.imports.plan import Plan, make_plan
from tagging.imports.recipes import adopt_recipe, is_recipe, lying_recipe
from tagging.imports.routing import Choices
from tagging.imports.sources import Source
from tagging.imports.vocabulary import vocabularies_of
from tagging.ingest import printable
from tagging.models import Priority, Project, Upload


@dataclass
class Import:
    """What was asked for. `notes` gathers what the import decided by itself."""

    slug: str
    recipe: Recipe | None = None
    labels: Entry | None = None
    untagged: bool = False
    in_place: bool = False
    dry_run: bool = False
    choices: Choices = field(default_factory=Choices)
    notes: list[str] = field(default_factory=list)

    def run(self, source: Source) -> Plan:
        """A bad recipe or labels file is refused before anything is stored."""
        project = _project(self.slug)
        entries = [entry for entry in source.entries if not self._is_about_photos(entry)]
        if self.in_place and not all(entry.location for entry in entries):
            raise CertoError("Photos in an archive cannot be imported in place: unpack it first.")
        recipe = self.recipe or lying_recipe(source.entries, project, self.notes)
        questions = vocabularies_of(project, recipe)
        files = self._labels_files(source, question_names(questions))

        upload, photos, refused = self._gather(project, source, entries)
        choices = replace(self.choices, recipe=recipe.name if recipe else "")
        plan = make_plan(project, photos, self._labelling(files, photos, questions), questions, choices)
        plan.left_out[:0] = refused
        if not self.dry_run:
            if recipe:
                adopt_recipe(project, recipe)
            with _progress("Recording", len(plan.photos)) as progress:
                for done in apply(upload, plan):
                    progress.update(done)
        return plan

    def _is_about_photos(self, entry: Entry) -> bool:
        given = self.labels is not None and entry.location == self.labels.location
        return given or is_recipe(entry.name) or bool(LYING_LABELS.search(entry.name))

    def _labels_files(self, source: Source, questions: list[str]) -> list[LabelsFile]:
        if self.labels:
            return [read_labels_file(self.labels, questions)]
        return [
            read_lying_file(entry, questions) for entry in source.entries if LYING_LABELS.search(entry.name)
        ]

    def _gather(
        self, project: Project, source: Source, entries: list[Entry]
    ) -> tuple[Upload, list[Named], list[LeftOut]]:
        is_new = project.pk is None
        upload = self._upload(project, source)
        found = gather(Gathering(upload, self.in_place, self.dry_run), entries)
        photos, refused = [], source.left_out
        with _progress("Reading", len(entries)) as progress:
            for result in found:
                if isinstance(result, Named):
                    photos.append(result)
                else:
                    refused.append(result)
                progress.update()
        if not photos:
            if is_new and project.pk and project.uploads.count() == 1:
                delete_project(project)
            first = (
                f" ({printable(refused[0].place)}: {refused[0].reason.removesuffix('.')})" if refused else ""
            )
            raise CertoError(f"There is no photo that Certo can read in {source.address}{first}.")
        return upload, photos, refused

    def _upload(self, project: Project, source: Source) -> Upload:
        """Every import of one source adds to the same upload, which remembers its files."""
        address = printable(source.address)
        if earlier := project.pk and project.uploads.filter(source=address).first():
            return earlier
        upload = Upload(name=PurePosixPath(address).name, source=address, priority=Priority.BULK)
        if not self.dry_run:
            if project.pk is None:
                # Two imports may be started side by side.
                project.pk = Project.objects.get_or_create(
                    slug=project.slug, defaults={"name": project.name}
                )[0].pk
            upload.project = project
            upload.save()
        return upload

    def _labelling(
        self, files: list[LabelsFile], photos: list[Named], questions: list[Vocabulary]
    ) -> Labelling:
        labelling = match_labels(files, photos, folders_of(photos))
        if self.untagged:
            grouped = [label for label in labelling.labels if label.group]
            for label in grouped:
                label.tag, label.automatic = "", False
            return Labelling(grouped, sources=labelling.sources if grouped else [])
        if not self.labels:
            add_folder_labels(labelling, photos, partial(any_knows, questions))
        return labelling


def _project(slug: str) -> Project:
    """Not saved, if it is new."""
    try:
        Project._meta.get_field("slug").clean(slug, None)
    except ValidationError as error:
        raise CertoError(f"“{slug}” cannot name a project: use up to 50 letters, digits, - and _.") from error
    return Project.objects.filter(slug=slug).first() or Project(slug=slug, name=slug)


def _progress(what: str, total: int) -> tqdm:
    return tqdm(total=total, desc=what, unit=" photos", mininterval=1, delay=1)
