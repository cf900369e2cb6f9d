"""The names that a project's questions and tags go by."""

from tagging.engine.labels.vocabulary import Vocabulary
from tagging.engine.recipe import Recipe
from tagging.models import Project, Question


def vocabularies_of(project: Project, recipe: Recipe | None = None) -> list[Vocabulary]:
    questions = project.questions.prefetch_related("tags") if project.pk else []
    by_key = {question.key: _of_question(question) for question in questions}
    if recipe:
        for key, spec in recipe.questions.items():
            by_key.setdefault(key, Vocabulary(key, spec.type)).follow(recipe)
    return list(by_key.values())


def _of_question(question: Question) -> Vocabulary:
    tags = {tag.pk: tag for tag in question.tags.all()}
    standing = {pk: tags[tag.standing_id].key for pk, tag in tags.items()}
    return Vocabulary(
        key=question.key,
        type=question.kind.type,
        instructions=question.instructions,
        tags={tag.key: standing[pk] for pk, tag in tags.items()},
        retired={tag.key for tag in tags.values() if tag.retired},
        synonyms=question.kind.synonyms({tag.key: tag.sentence for tag in tags.values()}),
        folders={folder: standing[pk] for folder, pk in question.folders.items()},
        recipe=question.recipe,
        from_import=question.from_import,
    )
