"""A bucket that fails as a disk does: with FileNotFoundError for one file, and OSError for anything else."""

import base64
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

IN_MEMORY_BYTES = 4_000_000
# Pages wait for these, and workers try again by themselves.
IMPATIENT = Config(connect_timeout=2, read_timeout=10, retries={"total_max_attempts": 2, "mode": "standard"})


class BucketStorage(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        # By default boto3 wraps an upload in chunks and a checksum, which some stores keep as its content.
        checksums = os.environ.get("AWS_REQUEST_CHECKSUM_CALCULATION") or "when_required"
        config = IMPATIENT.merge(Config(request_checksum_calculation=checksums))
        return {**super().get_default_settings(), "client_config": config}

    def _create_session(self) -> Any:
        session = super()._create_session()
        session.events.register("before-sign.s3.DeleteObjects", _add_md5)
        return session

    def _open(self, name: str, mode: str = "rb") -> File:
        # One GET, and at once: a lazy file would fail in mid-response, and the answer to a HEAD does not
        # tell a missing file from a missing bucket.
        copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        with _as_os_error(name):
            shutil.copyfileobj(self.bucket.Object(self._normalize_name(name)).get()["Body"], copy)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File) -> str:
        with _as_os_error(name):
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with _as_os_error(name):
            super().delete(name)

    def exists(self, name: str) -> bool:
        with _as_os_error(name):
            return super().exists(name)

    def clear_folder(self, name: str, limit: int) -> bool:
        """Remove up to `limit` of the files under a folder. Returns whether it is now gone."""
        with _as_os_error(name):
            some = self.bucket.objects.filter(Prefix=self._normalize_name(f"{name}/")).limit(limit)
            answers = some.delete()
        if refused := [error for answer in answers for error in answer.get("Errors", [])]:
            raise OSError(f"S3 would not delete {refused[0]['Key']}: {refused[0]['Message']}")
        return not answers


def _add_md5(request: AWSRequest, **_: Any) -> None:
    """Many stores refuse to delete several files without this header, which boto3 no longer sends."""
    digest = hashlib.md5(request.data, usedforsecurity=False).digest()
    request.headers["Content-MD5"] = base64.b64encode(digest).decode()


@contextmanager
def _as_os_error(name: str) -> Iterator[None]:
    """Unlike in other people's buckets, a refusal here is an outage, for which no photo may be failed."""
    try:
        yield
    except (ClientError, BotoCoreError, Boto3Error) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") == "NoSuchKey":
            raise FileNotFoundError(f"The bucket has no {name}.") from error
        raise OSError(f"S3 cannot be used: {error}") from error
