import re
import ssl
import subprocess
import sys

import kombu
import pytest
import redis
from celery import Celery

from certo_site import environment
from tests.install import ROOT
from tests.programs import wait_for


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("CERTO_PUBLIC_URL", "certo.example.com", environment.public_url),
        ("CERTO_PUBLIC_URL", "https://example.com/certo", environment.public_url),
        ("CERTO_PUBLIC_URL", "https://example.com:port", environment.public_url),
        ("CERTO_PUBLIC_URL", "https://", environment.public_url),
        ("CERTO_DATABASE_URL", "mysql://me:hunter2@host/certo", environment.postgres),
        ("CERTO_DATABASE_URL", "postgresql://me:hunter2@host", environment.postgres),
        ("CERTO_REDIS_URL", "localhost:6379", environment.redis_url),
        ("CERTO_REDIS_URL", "redis://:hunter2;3@host/0", environment.redis_url),
        ("CERTO_REDIS_URL", "redis://:hunter2@host/certo", environment.redis_url),
        ("CERTO_S3_URL", "photos", environment.s3_storage),
        ("CERTO_TIME_ZONE", "Berlin", environment.time_zone),
        ("CERTO_DATA_DIR", f"{__file__}/data", environment.data_dir),
        ("CERTO_SECRET_KEY", "hunter2", lambda: environment.secret("CERTO_SECRET_KEY")),
        ("CERTO_WEBHOOK_NETWORKS", "office", lambda: environment.networks("CERTO_WEBHOOK_NETWORKS")),
        ("CERTO_OIDC_CLIENT_ID", "certo", environment.oidc),
    ],
)
def test_a_wrong_setting_is_refused_in_one_sentence_without_its_password(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=rf"^{name[:11]}\w+ must be [^\n]+\.$") as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("typed", ["https://Certo.Example.com/", " HTTPS://certo.example.com:443\r"])
def test_the_public_url_is_read_as_a_browser_would_write_it(monkeypatch, typed):
    monkeypatch.setenv("CERTO_PUBLIC_URL", typed)
    assert environment.public_url() == "https://certo.example.com"


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("", {"ssl_cert_reqs": ssl.CERT_REQUIRED}),
        ("?ssl_ca_certs=/my/ca.pem", {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_ca_certs": "/my/ca.pem"}),
        ("?ssl_cert_reqs=none", {"ssl_cert_reqs": ssl.CERT_NONE}),
    ],
)
def test_the_certificate_of_redis_is_verified_unless_the_url_says_not_to(monkeypatch, query, options):
    monkeypatch.setenv("CERTO_REDIS_URL", f"rediss://:a%3Bb@localhost:6379/0{query}")
    connection = kombu.Connection(environment.redis_url())
    assert (connection.ssl, connection.password) == (options, "a;b")


def test_each_install_makes_its_own_private_key_and_keeps_it(tmp_path):
    first, again, other = (environment.stored_secret(tmp_path / name) for name in ("a", "a", "b"))
    assert first == again != other
    assert (tmp_path / "a").stat().st_mode & 0o077 == 0


def test_every_setting_is_documented():
    sources = [path for app in ("certo_site", "review", "tagging") for path in (ROOT / app).rglob("*.py")]
    text = "".join(path.read_text() for path in [*sources, ROOT / "docker-compose.yml"])
    documented = (ROOT / "docs/settings.md").read_text()
    assert [name for name in set(re.findall(r"\bCERTO_\w+", text)) if name not in documented] == []


@pytest.mark.own_servers
class TestTheCommand:
    def test_the_deployment_check_is_clean_behind_https(self, install):
        install.environment["CERTO_PUBLIC_URL"] = "https://certo.example.com"
        # The browser tests set it.
        install.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        assert "no issues" in install.run("check", "--deploy", "--fail-level", "WARNING").stdout

    def test_a_worker_leaves_the_tasks_of_another_app_on_the_same_redis(self, install, redis_url):
        install.environment["CERTO_REDIS_URL"] = redis_url
        with Celery(broker=redis_url, set_as_current=False) as other:
            other.send_task("rentals.send_invoice")
        install.run("shell", "--command", "from tagging.tasks import wake; wake()")
        with redis.Redis.from_url(redis_url) as queues:
            assert (queues.llen("celery"), queues.llen("certo")) == (1, 1)
            install.launch([sys.executable, "-m", "celery", "--app", "certo_site", "worker"])
            wait_for(lambda: not queues.llen("certo"))
            assert queues.llen("celery") == 1

    def test_help_lists_certos_commands_and_not_djangos(self, install):
        listed = install.run().stdout
        assert "import_photos" in listed
        assert "makemigrations" not in listed
        assert install.run("--version").stdout.startswith("Certo ")

    def test_djangos_commands_work_on_an_empty_folder(self, install):
        refusal = install.run("changepassword", "nobody", check=False).stderr
        assert refusal == "CommandError: user 'nobody' does not exist\n"

    def test_decide_starts_without_the_site(self, install):
        command = [sys.executable, "-X", "importtime", *install.command("decide", "--help")[1:]]
        imported = subprocess.run(
            command, env=install.environment, capture_output=True, text=True, check=True
        )
        assert not re.search(r"\| +(celery|django\.contrib\.auth|torch)$", imported.stderr, re.MULTILINE)
        assert not any(install.folder.iterdir())


def test_the_database_is_private_in_a_folder_that_is_not(install):
    data = install.folder / "data"
    data.mkdir(mode=0o755)
    install.run("status", check=False)
    assert (data / "certo.sqlite3").stat().st_mode & 0o077 == 0
