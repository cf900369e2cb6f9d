"""Taking on a recipe, so that later imports read folders by it without being given it again."""

from collections.abc import Iterable

from tagging.engine.errors import CertoError
from tagging.engine.labels.walking import Entry
from tagging.engine.recipe import Recipe, fold, parse_recipe
from tagging.ingest import printable
from tagging.locking import changing
from tagging.models import Project, Question
from tagging.questions import define_question

MOST_BYTES = 5_000_000


def is_recipe(name: str) -> bool:
    """At the top, or inside the one folder that an archive wraps around everything."""
    return name.count("/") <= 1 and name.rpartition("/")[2] == "recipe.json"


def lying_recipe(entries: Iterable[Entry], project: Project, notes: list[str]) -> Recipe | None:
    """One that lies among the photos may set up a project, but not reword the questions of a running one."""
    entry = next((entry for entry in entries if is_recipe(entry.name)), None)
    if entry is None:
        return None
    name = printable(entry.name)
    if project.pk and project.questions.exists():
        notes.append(f"{name} was not used, since the project already has its questions.")
        return None
    try:
        with entry.open() as file:
            recipe = parse_recipe(file.read(MOST_BYTES))
    except CertoError as error:
        notes.append(f"{name} was not used. {error}")
        return None
    notes.append(f"The questions come from {name}.")
    return recipe


def adopt_recipe(project: Project, recipe: Recipe) -> None:
    with changing(project.pk):
        for key, spec in recipe.questions.items():
            question = define_question(project, spec)
            ids = {fold(tag.key): tag.pk for tag in question.tags.all()}
            folders = {folder: ids[fold(tag)] for folder, tag in recipe.folders[key].items()}
            Question.objects.filter(pk=question.pk).update(
                recipe=recipe.name, folders=folders, from_import=False
            )
