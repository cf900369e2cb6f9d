from argparse import ArgumentParser
from typing import Any

from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.models import Project
from tagging.storage import check


class Command(CertoCommand):
    help = "Find photos, previews and calibration runs whose files are missing or altered."
    runs_long = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", metavar="SLUG", help="By default, every project.")
        parser.add_argument("--repair", action="store_true", help="Make lost previews and runs again.")

    def handle(self, *args: Any, project: str | None, repair: bool, **options: Any) -> None:
        found = left = 0
        for one in [Project.objects.named(project)] if project else Project.objects.all():
            for finding in check.check_project(one):
                found += 1
                if repair and finding.repairable:
                    check.repair(finding)
                    outcome = "; a worker will make good the loss"
                else:
                    left += 1
                    outcome = "; --repair mends this" * finding.repairable
                self.stdout.write(f"{one.slug}, {finding.subject}: {finding.problem}{outcome}")
        if left:
            raise CertoError(f"Problems found: {left:,}.")
        if not found:
            self.stdout.write("Every file is present and unaltered.")
