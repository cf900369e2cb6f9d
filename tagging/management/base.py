"""What Certo's commands share."""

import os
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from tagging.engine.errors import CertoError

NICENESS = 10


class CertoCommand(BaseCommand):
    """Works on an empty data folder, and fails with one sentence."""

    needs_database = True
    runs_long = False
    requires_system_checks = ()
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def run_from_argv(self, argv: list[str]) -> None:
        if self.runs_long:
            # Pages, and whatever else the machine is for, come first.
            os.nice(NICENESS)
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                migrate()
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. What is still buffered must go nowhere.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(141) from None
        except (CertoError, OSError) as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database cannot be used: {' '.join(str(error).split())}") from error
        except KeyboardInterrupt:
            raise SystemExit(130) from None


def migrate() -> None:
    # Imported here, since it brings in all of the ORM, which some commands never need.
    from django.db.migrations.executor import MigrationExecutor

    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if (
            connection.vendor == "sqlite"
            and not (database := Path(connection.settings_dict["NAME"])).exists()
        ):
            # The data folder may have been made by someone else, and be open to all.
            database.touch(mode=0o600)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
