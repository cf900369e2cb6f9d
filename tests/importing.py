"""Folders and archives to import, and the two commands, run in this process."""

import io
import json
import zipfile

from django.apps import apps
from django.core.management import call_command

from tagging.models import Answer
from tests.factories import picture


def contents(files):
    """`files` is a list of names, or a map from name to bytes, text or JSON. The default is a picture."""
    for name, content in (files if isinstance(files, dict) else dict.fromkeys(files)).items():
        text = json.dumps(content) if isinstance(content, dict | list) else content
        yield name, text.encode() if isinstance(text, str) else picture() if text is None else text


def write(folder, files):
    for name, content in contents(files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents(files):
            archive.writestr(name, content)
    return file.getvalue()


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def import_photos(path, *options, project="fleet"):
    return run("import_photos", path, "--project", project, *options)


def human_tags(project="fleet", question=None):
    answers = Answer.objects.filter(project__slug=project).human()
    return dict(
        (answers.filter(question__key=question) if question else answers).values_list(
            "photo__name", "tag__key"
        )
    )


def every_row():
    """All that Certo holds, but for the count of its writes."""
    models = [model for model in apps.get_app_config("tagging").get_models() if model.__name__ != "Project"]
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}
