"""An install of Certo in a folder of its own, used through its real commands."""

import csv
import io
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


class Install:
    """Keyword arguments are environment variables. Leaving it as a context manager ends what it started."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "certo_site.settings",
            "CERTO_DATA_DIR": str(self.folder / "data"),
            "CERTO_DATABASE_URL": "",
            **environment,
        }
        self.log = self.folder / "log"
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)

    def command(self, *arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments, check=True):
        """Run `certo ARGUMENTS` to its end."""
        done = subprocess.run(self.command(*arguments), env=self.environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        """Start `certo ARGUMENTS`, with its output going to `log`."""
        return self.launch(self.command(*arguments))

    def launch(self, command):
        with self.log.open("a") as log:
            process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, process_group=0)
        self.processes.append(process)
        return process

    def kill(self, process):
        """As `kill -9` does, and its children too."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def exported(self, project):
        return list(csv.DictReader(io.StringIO(self.run("export_tags", "--project", project).stdout)))


@pytest.fixture
def install(tmp_path):
    with Install(tmp_path / "install") as made:
        yield made
