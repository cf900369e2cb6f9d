"""No Docker engine is needed: Compose reads the file, and its commands are run as local processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.factories import COLOURS, picture
from tests.install import ROOT, Install
from tests.programs import free_port, program, wait_for

pytestmark = pytest.mark.own_servers

CERTO = ("web", "worker", "scheduler")


def compose(folder, dot_env):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text(dot_env)
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    read = compose(tmp_path, f"CERTO_POSTGRES_PASSWORD=long\nCERTO_PORT={free_port()}\nCERTO_WORKERS=2\n")
    assert read.returncode == 0, read.stderr
    return json.loads(read.stdout.replace("$$", "$"))["services"]


def test_there_is_no_default_password(tmp_path):
    read = compose(tmp_path, "")
    assert read.returncode != 0
    assert "CERTO_POSTGRES_PASSWORD" in read.stderr


def test_every_service_is_watched_and_restarted_and_none_is_root(services):
    assert "\nUSER certo\n" in (ROOT / "Dockerfile").read_text()
    for name, service in services.items():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"
        assert service.get("user") == (None if name in CERTO else name)


def test_only_the_web_port_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name in services for port in services[name].get("ports", [])]
    assert published == [("web", "127.0.0.1")]


def test_its_commands_take_photos_through_redis_celery_postgres_and_s3_with_the_real_encoder(
    services, tmp_path, postgres_url, redis_url, s3
):
    for folder, colour, count in [*((f"history/{c}", c, 4) for c in COLOURS), ("new", "green", 3)]:
        (tmp_path / folder).mkdir(parents=True)
        for number in range(count):
            (tmp_path / folder / f"{number}.jpg").write_bytes(picture(colour))
    environment = {
        **services["web"]["environment"],
        **s3.environment,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CERTO_DATABASE_URL": postgres_url,
        "CERTO_REDIS_URL": redis_url,
        "CERTO_S3_URL": f"s3://{s3.bucket}/compose",
    }
    # Each has a data folder of its own, as on a machine of its own.
    web, worker, scheduler = (Install(tmp_path / name, **environment) for name in CERTO)
    with web, worker, scheduler:
        web.launch(services["web"]["command"])
        wait_for(lambda: is_healthy(web, services["web"]))
        assert not is_healthy(worker, services["worker"])
        assert not is_healthy(scheduler, services["scheduler"])
        for _ in range(services["worker"]["deploy"]["replicas"]):
            worker.launch(services["worker"]["command"])
        scheduler.launch(services["scheduler"]["command"])

        web.run("import_photos", tmp_path / "history", "--project", "fleet")
        web.run("import_photos", tmp_path / "new", "--project", "fleet", "--untagged")

        def suggestions():
            return [row["suggestion"] for row in web.exported("fleet") if row["source"] != "human"]

        # On a new machine this includes fetching the encoder.
        wait_for(lambda: all(suggestions()), seconds=900)
        assert suggestions() == ["green"] * 3
        assert is_healthy(worker, services["worker"])
        assert is_healthy(scheduler, services["scheduler"])
        assert "Every file is present" in web.run("check_files").stdout
    assert not list(tmp_path.glob("*/data/files"))


def is_healthy(install, service):
    kind, *command = service["healthcheck"]["test"]
    shell = kind == "CMD-SHELL"
    return subprocess.run(command, shell=shell, env=install.environment, capture_output=True).returncode == 0
