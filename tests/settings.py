"""Certo's settings, on a throwaway data folder. CERTO_TEST_DATABASE_URL runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="certo-test-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)

# Whatever install this shell is set up for, no test may reach it.
_KEPT = ("CERTO_CACHE_DIR", "CERTO_SHARED_DIR", "CERTO_TEST_")
for _name in [name for name in os.environ if name.startswith("CERTO_") and not name.startswith(_KEPT)]:
    del os.environ[_name]
os.environ["CERTO_DATA_DIR"] = _data_dir
os.environ["CERTO_DATABASE_URL"] = os.environ.get("CERTO_TEST_DATABASE_URL", "")

from certo_site.settings import *  # noqa: E402, F403
from certo_site.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, since threads that share a database in memory do not lock it as a real install does.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data_dir}/test.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
