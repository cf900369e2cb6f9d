"""Finding, starting and waiting for the real programs that tests run against."""

import os
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

# Debian keeps database servers off a user's PATH, and .ci/run puts conda-forge's programs in the environment.
_FOLDERS = [
    Path(sys.prefix, "servers/bin"),
    *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
    *os.get_exec_path(),
    "/usr/sbin",
]


def program(*names):
    """The path of the first that is installed. If none is, the test is skipped, which CI does not allow."""
    for name in names:
        if found := shutil.which(name, path=os.pathsep.join(map(str, _FOLDERS))):
            return found
    return give_up(f"This test needs {' or '.join(names)}, which .ci/run installs.")


def give_up(reason):
    (pytest.fail if os.environ.get("CERTO_TEST_EVERYTHING") else pytest.skip)(reason)


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [held.getsockname()[1] for held in sockets]
    for held in sockets:
        held.close()
    return ports


def free_port():
    return free_ports(1)[0]


def wait_for(condition, seconds=120, ignoring=()):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except ignoring:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() <= deadline, f"Still waiting after {seconds} s."
        time.sleep(0.1)
