"""The connector's one TOML file."""

import os
import re
import tomllib
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from tagging.engine.errors import CertoError
from tagging.engine.validation import Text, explain

VARIABLE = re.compile(r"\$\{(\w+)\}")


def as_text(value: Any) -> Any:
    """Ids and tags are handled as text, which all three databases turn into a column's own type."""
    return str(int(value)) if isinstance(value, int) else value


def is_local(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _from_environment(text: str) -> str:
    def value(variable: re.Match[str]) -> str:
        if not os.environ.get(variable[1]):
            raise ValueError(f"The environment variable {variable[1]} is not set")
        return os.environ[variable[1]]

    return VARIABLE.sub(value, text)


def _slug(text: str) -> str:
    if not re.fullmatch(r"[-\w]{1,50}", text, re.ASCII):
        raise ValueError("A slug is up to 50 letters, digits, hyphens and underscores")
    return text


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {})["folder"] / path.expanduser()


Expanded = Annotated[Text, AfterValidator(_from_environment)]
Value = Annotated[Text, BeforeValidator(as_text)]
Nearby = Annotated[Path, AfterValidator(_beside_the_config)]
Positive = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    # A misspelt limit would otherwise be no limit.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Database(Section):
    url: Expanded
    password: Expanded | None = None
    tls: bool | None = None
    ca_file: Nearby | None = None


class Read(Section):
    tagged: Text
    untagged: Text
    images: Expanded
    in_place: bool = False


class Write(Section):
    table: Text
    id_column: Text = "id"
    tag_column: Text
    empty: Value = ""
    per_second: Positive = 10


class Load(Section):
    # Certo's own embedding raises the load average by about the number of cores.
    limit: Positive = 2 * (os.cpu_count() or 1)
    server_limit: Positive | None = None
    server_query: Text | None = None
    server_url: Expanded | None = None

    @model_validator(mode="after")
    def _one_source_for_the_limit(self) -> Self:
        if bool(self.server_query) + bool(self.server_url) != bool(self.server_limit):
            raise ValueError("Give server_limit together with one of server_query and server_url")
        return self


class Config(Section):
    project: Annotated[Text, AfterValidator(_slug)]
    question: Text | None = None
    recipe: Nearby | None = None
    database: Database
    read: Read
    write: Write
    load: Load = Load()
    tags: dict[Text, Value] = {}
    """A value of the tag column, to the key of its tag."""
    _folder: Path

    def model_post_init(self, context: Any) -> None:
        self._folder = context["folder"]

    def path(self, written: str) -> Path:
        """Paths start from the file's own folder, so that it means the same under cron."""
        return self._folder / Path(written).expanduser()


def read_config(path: Path) -> Config:
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
        return Config.model_validate(written, context={"folder": path.resolve().parent})
    except OSError as error:
        raise CertoError(f"The config {path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CertoError("The config is not UTF-8 text; save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise CertoError(f"The config is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise CertoError(explain(error, "config")) from error
