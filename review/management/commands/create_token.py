from argparse import ArgumentParser
from typing import Any

from review.api.forms import TokenForm
from review.models import Token
from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.models import Project


class Command(CertoCommand):
    help = "Make an API token for a project, and print it. It is not shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="What will use it.")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--read-only", action="store_true")

    def handle(self, *args: Any, name: str, project: str, read_only: bool, **options: Any) -> None:
        form = TokenForm({"name": name, "can_write": not read_only})
        if not form.is_valid():
            raise CertoError(f"The name cannot be used. {form.errors['name'][0]}")
        self.stdout.write(Token.objects.issue(Project.objects.named(project), **form.cleaned_data))
