"""The `certo` command."""

import os
import sys
from importlib import metadata

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

# These use no database, so they start without Django's apps and make no data folder.
STANDALONE = ("calibrate", "decide", "evaluate")
# Commands of Django's and its libraries', which expect someone else to have made the tables.
NEED_TABLES = ("axes_reset", "changepassword", "clearsessions", "createsuperuser", "dumpdata", "shell")


def main() -> None:
    argv = ["certo", *sys.argv[1:]]
    name = argv[1] if len(argv) > 1 else "--help"
    if name in STANDALONE:
        load_command_class("tagging", name).run_from_argv(argv)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "certo_site.settings")
    if name in ("--version", "version"):
        print(f"Certo {metadata.version('certo')}")
    elif name in ("--help", "-h") or argv[1:] == ["help"]:
        print(overview())
    else:
        if name in NEED_TABLES:
            make_tables()
        execute_from_command_line(argv)


def overview() -> str:
    django.setup()
    lines = ["usage: certo COMMAND [options]\n"]
    for name, app in sorted(get_commands().items()):
        if app in ("review", "tagging"):
            first_sentence = load_command_class(app, name).help.split(". ")[0]
            lines.append(f"  {name:<16}{first_sentence.rstrip('.')}")
    lines.append("\n`certo COMMAND --help` describes one. Django's own, such as changepassword, work too.")
    return "\n".join(lines)


def make_tables() -> None:
    from tagging.management.base import migrate

    django.setup()
    migrate()
