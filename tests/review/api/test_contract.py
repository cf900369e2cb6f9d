"""The API against its own schema, and against its docs."""

import os
import re
import subprocess
import threading
from pathlib import Path

import hypothesis
import pytest
import schemathesis
from django.db import connection
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from review.api import waiting
from tests.factories import add_photos, picture, process
from tests.programs import program

DOCS = Path(__file__).parents[3] / "docs/api.md"
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(
    live_server, calibrated, secret, monkeypatch
):
    monkeypatch.setattr(waiting, "_places", threading.Semaphore(0))
    headers = {"Authorization": f"Bearer {secret}"}
    schema = schemathesis.openapi.from_url(f"{live_server.url}/api/v1/openapi.json", headers=headers)
    photos = add_photos(calibrated, count=10)
    process()
    statuses = set()

    def fuzz(operation, mode):
        @hypothesis.settings(max_examples=12, suppress_health_check=list(hypothesis.HealthCheck))
        @hypothesis.given(operation.as_strategy(mode), hypothesis.strategies.sampled_from([None, *photos]))
        def call(case, photo):
            # Left to chance, no request would get past a missing photo or an unreadable file.
            if photo and case.path_parameters:
                case.path_parameters["photo_id"] = photo.pk
            if photo and isinstance(case.body, dict) and "file" in case.body:
                case.body["file"] = picture()
            statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

        call()

    for operation in (result.ok() for result in schema.get_all_operations()):
        fuzz(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.query or operation.body:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE)

    assert statuses >= {200, 201, 202, 422}


@pytest.fixture
def worker(calibrated):
    stop = threading.Event()

    def work():
        while not stop.wait(0.1):
            process()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stop.set()
    thread.join()


def test_the_examples_in_the_docs_run(live_server, project, secret, worker, tmp_path):
    question = project.questions.get()
    question.tags.filter(key="red").update(key="odometer")
    project.questions.update(key="view")
    for name in ("new.jpg", "old.jpg", "now.jpg"):
        (tmp_path / name).write_bytes(picture())
    blocks = re.findall(r"```sh\n(.*?)```", DOCS.read_text(), re.DOTALL)
    examples = [block for block in blocks if "curl " in block]
    script = "\n".join([f'curl() {{ {program("curl")} --fail-with-body "$@"; }}', *examples])
    program("jq")

    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env={"PATH": os.environ["PATH"], "CERTO": f"{live_server.url}/api/v1", "TOKEN": secret},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert '"choice": "odometer"' in done.stdout
    given = question.human_tags.filter(photo__name__in=["new.jpg", "old.jpg"])
    assert set(given.values_list("photo__name", "origin")) == {("new.jpg", "review"), ("old.jpg", "import")}
