"""The project, question and connector that a config names, made at its first run."""

from tagging.connector.config import Config
from tagging.engine.errors import CertoError
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import read_recipe
from tagging.locking import changing
from tagging.models import Connector, Priority, Project, Question, Upload
from tagging.questions import define_question


def connector_for(config: Config, database: str) -> Connector:
    """The host is no part of its name, so that the ledger outlasts a move to another server."""
    project, _ = Project.objects.get_or_create(slug=config.project, defaults={"name": config.project})
    name = f"{database}.{config.write.table}.{config.write.tag_column}"
    return Connector.objects.get_or_create(question=_question(project, config), name=name)[0]


def upload_for(connector: Connector) -> Upload:
    uploads, name = connector.question.project.uploads, f"Connector: {connector}"
    return uploads.filter(name=name).first() or uploads.create(name=name, priority=Priority.BULK)


def _question(project: Project, config: Config) -> Question:
    """One that exists is left as it is, since an admin may have reworded it."""
    if config.recipe:
        spec = _from_recipe(read_recipe(config.recipe).questions, config.question)
        return project.questions.filter(key=spec.key).first() or define_question(project, spec)
    if project.questions.exists():
        return project.questions.named(config.question)
    key = config.question or config.write.tag_column
    with changing(project.pk):
        question = define_question(project, QuestionSpec(key, "choice", "What does the photo show?", {}))
        question.from_import = True
        question.save(update_fields=["from_import"])
    return question


def _from_recipe(specs: dict[str, QuestionSpec], key: str | None) -> QuestionSpec:
    matches = [spec for spec in specs.values() if key in (None, spec.key)]
    if len(matches) != 1:
        raise CertoError(f"The config's question must be one of the recipe's: {', '.join(specs)}.")
    return matches[0]
