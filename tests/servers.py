"""Real servers on loopback, each in a folder of its own, which a test may stop and start again."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import boto3
import botocore.config
import psycopg
import pytest
import redis
from botocore.exceptions import BotoCoreError, ClientError

from tests.programs import free_port, free_ports, program, wait_for


class Server:
    """As a context manager it is set up, started and at the end removed."""

    # The databases refuse to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    stop_signal = signal.SIGKILL
    not_up_yet = ()

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="certo-server-"))
        self.process = None
        if self.user:
            shutil.chown(self.folder, self.user)
        try:
            self.set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def set_up(self):
        pass

    def start(self):
        self.process = self.launch(self.command())
        wait_for(self.answers, ignoring=self.not_up_yet)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def launch(self, command, **options):
        with (self.folder / "log").open("a") as log:
            arguments = map(str, command)
            return subprocess.Popen(
                arguments, cwd=self.folder, user=self.user, stdout=log, stderr=log, **options
            )

    def run(self, *command):
        assert self.launch(command).wait() == 0, (self.folder / "log").read_text()


class Postgres(Server):
    stop_signal = signal.SIGQUIT
    not_up_yet = psycopg.OperationalError

    @property
    def url(self):
        return f"postgresql://certo@127.0.0.1:{self.port}/postgres"

    def set_up(self):
        self.run(
            program("initdb"), "data", "-U", "certo", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def command(self):
        return [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def answers(self):
        with psycopg.connect(self.url):
            return True

    def new_database(self):
        name = f"certo_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name


class MariaDB(Server):
    @property
    def url(self):
        return f"mysql://root@127.0.0.1:{self.port}/"

    def options(self):
        return ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M"]

    def set_up(self):
        self.run(program("mariadb-install-db"), *self.options(), "--auth-root-authentication-method=normal")

    def command(self):
        listening = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder}/socket"]
        return [program("mariadbd"), *self.options(), *listening]

    def answers(self):
        return self.execute("SELECT 1")

    def execute(self, statement):
        client = [
            program("mariadb"),
            "--no-defaults",
            "-h127.0.0.1",
            f"-P{self.port}",
            "-uroot",
            "-e",
            statement,
        ]
        return self.launch(client).wait() == 0

    def new_database(self):
        name = f"certo_{uuid.uuid4().hex}"
        assert self.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        return self.url + name


class Redis(Server):
    not_up_yet = redis.ConnectionError

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def answers(self):
        return redis.Redis.from_url(self.url).ping()


class S3(Server):
    """SeaweedFS, with one bucket. `environment` points boto3 at it, and `client` is already pointed."""

    bucket = "photos"
    not_up_yet = (BotoCoreError, ClientError)
    user = None

    def set_up(self):
        services = [f"{name}.port{kind}" for name in ("master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = dict(zip([*services, "s3.port.grpc"], free_ports(7), strict=True))
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "certo",
            "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id=self.environment["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=self.environment["AWS_SECRET_ACCESS_KEY"],
            region_name=self.environment["AWS_DEFAULT_REGION"],
            config=botocore.config.Config(retries={"total_max_attempts": 1}),
        )

    def launch(self, command):
        return super().launch(command, env=self.environment)

    def command(self):
        return [
            *(
                program("weed"),
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.peers=none",
            ),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=50"),
            *("-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0"),
            *(f"-filer.localSocket={self.folder}/filer", f"-s3.localSocket={self.folder}/s3"),
            *(f"-{option}={port}" for option, port in self.ports.items()),
        ]

    def answers(self):
        if not self.client.list_buckets()["Buckets"]:
            self.client.create_bucket(Bucket=self.bucket)
        self.client.put_object(Bucket=self.bucket, Key="probe", Body=b"up" * 1000)
        return self.client.delete_object(Bucket=self.bucket, Key="probe")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    return postgres.new_database()


@pytest.fixture
def mariadb_url(mariadb):
    """An empty database."""
    return mariadb.new_database()


@pytest.fixture
def redis_url():
    with Redis() as server:
        yield server.url
