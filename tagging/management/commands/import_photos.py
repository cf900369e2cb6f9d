from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tagging import ingest
from tagging.engine.errors import CertoError
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import read_recipe
from tagging.management.base import CertoCommand
from tagging.models import HumanTag, Origin, Priority, Project
from tagging.questions import define_question, find_tag, sentence_for


class Command(CertoCommand):
    help = "Import a folder of photos. Folder names become human tags."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--recipe", type=read_recipe, metavar="FILE")
        parser.add_argument("--untagged", action="store_true")

    def handle(self, *args: Any, path: Path, recipe: Any, untagged: bool, **options: Any) -> None:
        project, _ = Project.objects.get_or_create(
            slug=options["project"], defaults={"name": options["project"]}
        )
        paths = sorted(file for file in path.rglob("*") if file.is_file())
        folders = sorted({file.parent.name for file in paths if file.parent != path})
        for spec in recipe.questions.values() if recipe else []:
            define_question(project, spec)
        if not untagged and not project.questions.exists():
            sentences = {folder: sentence_for(folder) for folder in folders}
            define_question(project, QuestionSpec("tag", "choice", "What does the photo show?", sentences))
        meanings = {
            (question, folder): find_tag(
                question, (recipe.tag_for(question.key, folder) or "") if recipe else folder
            )
            for question in project.questions.all()
            for folder in ([] if untagged else folders)
        }
        upload = project.uploads.create(name=path.name, priority=Priority.BULK)
        for start in range(0, len(paths), 200):
            photos, tags = [], []
            for file in paths[start : start + 200]:
                try:
                    with file.open("rb") as opened:
                        photos.append(ingest.receive(upload, str(file.relative_to(path)), opened))
                except CertoError as error:
                    self.stdout.write(f"Left out {file.name}: {error}")
                    continue
                for (question, folder), tag in meanings.items():
                    if tag and folder == file.parent.name:
                        tags.append(
                            HumanTag(photo=photos[-1], question=question, tag=tag, origin=Origin.IMPORT)
                        )
            ingest.register(upload, photos, tags)
        ingest.finish(upload)
        self.stdout.write(f"{project.slug} has {project.photos.count()} photos.")
