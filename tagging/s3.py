"""Reading other people's buckets, with the credentials and endpoint in the standard AWS variables."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from threading import Lock
from typing import Any, BinaryIO, NamedTuple

from tagging.engine.streams import spooled

SCHEME = "s3://"

# boto3's clients can be shared between threads, but not made by several at once.
_making_client = Lock()


class StoredObject(NamedTuple):
    url: str
    size: int
    etag: str


def is_url(location: str) -> bool:
    return location.startswith(SCHEME)


def open_object(url: str) -> BinaryIO:
    """A seekable copy. Raises FileNotFoundError, PermissionError or, if S3 is at fault, another OSError."""
    bucket, key = _split(url)
    with _as_os_errors(url), closing(_client().get_object(Bucket=bucket, Key=key)["Body"]) as body:
        return spooled(body)


def list_objects(url: str) -> Iterator[StoredObject]:
    """Those whose URL starts with this one."""
    bucket, prefix = _split(url)
    with _as_os_errors(url):
        for page in _client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
            for found in page.get("Contents", []):
                yield StoredObject(f"{SCHEME}{bucket}/{found['Key']}", found["Size"], found["ETag"])


def _split(url: str) -> tuple[str, str]:
    """A key is taken as it is written: `?`, `#` and `%` are ordinary characters in it."""
    bucket, _, key = url.removeprefix(SCHEME).partition("/")
    return bucket, key


def _client() -> Any:
    with _making_client:
        return _shared_client()


@cache
def _shared_client() -> Any:
    # Imported late, since boto3 costs memory that most web processes never need to spend.
    import boto3
    from botocore.config import Config

    config = Config(connect_timeout=10, read_timeout=30, retries={"mode": "standard"})
    return boto3.Session().client("s3", config=config)


@contextmanager
def _as_os_errors(url: str) -> Iterator[None]:
    from botocore import exceptions

    try:
        yield
    except exceptions.ClientError as error:
        status = error.response["ResponseMetadata"].get("HTTPStatusCode")
        kind = {403: PermissionError, 404: FileNotFoundError}.get(status, OSError)
        raise kind(f"{url} cannot be read: S3 answers {error.response['Error'].get('Code')}.") from error
    except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError) as error:
        raise PermissionError(f"Reading {url} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.") from error
    except exceptions.ParamValidationError as error:
        raise FileNotFoundError(f"{url} is not of the form s3://bucket/key.") from error
    except exceptions.BotoCoreError as error:
        raise OSError(f"{url} cannot be read: {error}.") from error
