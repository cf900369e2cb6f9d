"""Reading the CERTO_ variables. A wrong one stops any process with a sentence that names it."""

import os
import re
import secrets
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
import platformdirs
from filelock import FileLock

MIN_SECRET = 32


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def data_dir() -> Path:
    folder = Path(text("CERTO_DATA_DIR") or platformdirs.user_data_dir("certo")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _wrong("CERTO_DATA_DIR", f"a folder that Certo can write to ({error})") from None
    return folder


def secret(name: str) -> str:
    if 0 < len(text(name)) < MIN_SECRET:
        raise _wrong(name, f"at least {MIN_SECRET} random characters, as `openssl rand -hex 32` prints")
    return text(name)


def stored_secret(path: Path) -> str:
    """The key that signs sessions and links, made once for each install."""
    try:
        with FileLock(path.with_suffix(".lock")):
            path.touch(mode=0o600)
            if not path.read_text():
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text()
    except OSError as error:
        raise _wrong("CERTO_DATA_DIR", f"a folder that Certo can write to ({error})") from None


def public_url() -> str:
    """As a browser writes an origin: in lower case, with no usual port and no slash."""
    example = "https://certo.example.com, with no path"
    if not (url := _url("CERTO_PUBLIC_URL", ("https", "http"), example)):
        return ""
    if url.path.strip("/") or url.query or url.username or not url.netloc.isascii() or not url.hostname:
        raise _wrong("CERTO_PUBLIC_URL", f"like {example}")
    return f"{url.scheme}://{url.netloc.lower()}".removesuffix(":443" if url.scheme == "https" else ":80")


def sqlite(path: Path) -> dict[str, Any]:
    # Some builds zero every page that they free, which makes deleting a large project slow.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; PRAGMA secure_delete=FAST"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}


def postgres() -> dict[str, Any] | None:
    if not _url("CERTO_DATABASE_URL", ("postgresql", "postgres"), "postgresql://user:password@host/name"):
        return None
    database = environ.Env.db_url_config(text("CERTO_DATABASE_URL"))
    if not database["NAME"]:
        raise _wrong("CERTO_DATABASE_URL", "like postgresql://user:password@host/name, and has no name")
    # Left to itself, the driver waits for minutes on a server that has vanished.
    patience = {"connect_timeout": 5, "keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}
    return {**database, "OPTIONS": {**patience, **database.get("OPTIONS", {})}}


def redis_url() -> str:
    example = "redis://host:6379/0, with any password percent-encoded"
    if not (url := _url("CERTO_REDIS_URL", ("redis", "rediss"), example)):
        return ""
    # Celery splits a URL at each semicolon, and would find fault only when a page sends a message.
    if ";" in url.netloc or not re.fullmatch(r"/?[0-9]*", url.path):
        raise _wrong("CERTO_REDIS_URL", f"like {example}")
    options = dict(parse_qsl(url.query))
    if url.scheme == "rediss":
        # Left to itself, Celery accepts any certificate.
        options.setdefault("ssl_cert_reqs", "required")
    return url._replace(query=urlencode(options)).geturl()


def s3_storage() -> dict[str, Any] | None:
    if not (url := _url("CERTO_S3_URL", ("s3",), "s3://bucket or s3://bucket/folder")):
        return None
    options = {"bucket_name": url.netloc, "location": url.path.strip("/")}
    return {"BACKEND": "tagging.storage.s3.BucketStorage", "OPTIONS": options}


def oidc() -> dict[str, str] | None:
    names = {part: f"CERTO_OIDC_{part.upper()}" for part in ("issuer", "client_id", "client_secret")}
    if not any(map(text, names.values())):
        return None
    for name in names.values():
        if not text(name):
            raise _wrong(name, "set too, for single sign-on")
    example = "https://login.example.com"
    issuer = _url("CERTO_OIDC_ISSUER", ("https", "http"), example)
    if issuer and issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1"):
        raise _wrong("CERTO_OIDC_ISSUER", f"like {example}")
    return {part: text(name) for part, name in names.items()}


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(network) for network in text(name).replace(",", " ").split()]
    except ValueError:
        raise _wrong(name, "a list of addresses or networks, like 10.0.0.0/8,127.0.0.1") from None


def time_zone() -> str:
    try:
        return ZoneInfo(text("CERTO_TIME_ZONE") or "UTC").key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise _wrong("CERTO_TIME_ZONE", "like Europe/Berlin") from None


def _url(name: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if not text(name):
        return None
    with suppress(ValueError):
        url = urlsplit(text(name))
        # Reading the port is what checks it.
        if text(name).lower().startswith(tuple(f"{scheme}://" for scheme in schemes)) and url.port != 0:
            return url
    # The value is not repeated, since it may hold a password.
    raise _wrong(name, f"like {example}")


def _wrong(name: str, wanted: str) -> SystemExit:
    return SystemExit(f"{name} must be {wanted}.")
