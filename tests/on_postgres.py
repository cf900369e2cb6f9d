"""`python -m tests.on_postgres [pytest options]` runs the tests that use Certo's database on PostgreSQL."""

import os
import subprocess
import sys

from tests.servers import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        pytest = [sys.executable, "-m", "pytest", "--ignore=tests/engine", "-m", "not own_servers"]
        environment = {**os.environ, "CERTO_TEST_DATABASE_URL": server.url}
        sys.exit(subprocess.run([*pytest, *sys.argv[1:]], env=environment).returncode)
