import re
from pathlib import Path

import pytest
from django.core.management import CommandError

from tagging.connector.config import read_config
from tagging.engine.errors import CertoError
from tagging.models import Photo

DOCS = Path(__file__).parents[3] / "docs/connector.md"
EXAMPLE = re.search(r"```toml\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("RENTALS_PASSWORD", "p@ss/${word}")

    def read_bytes(content):
        (tmp_path / "certo.toml").write_bytes(content)
        return read_config(tmp_path / "certo.toml")

    return read_bytes


def test_the_example_in_the_docs_reads_the_same_however_it_was_saved(read):
    config = read(EXAMPLE.encode())

    assert config.database.password == "p@ss/${word}"
    assert read(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig")) == config


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("tag_column", "tag_colum", "write.tag_colum: Certo has no such key"),
        ("RENTALS_PASSWORD", "UNSET_PASSWORD", "UNSET_PASSWORD is not set"),
        ('"fleet"', '"my fleet"', "project: A slug"),
        ('"fleet"', "fleet", "not valid TOML"),
        ("[write]", "[load]\nserver_limit = 2\n[write]", "one of server_query and server_url"),
        ("[write]", "[write]\nper_second = nan", "write.per_second"),
    ],
)
def test_a_wrong_config_is_refused_with_the_place_and_the_cause(read, old, new, cause):
    with pytest.raises(CertoError, match=cause):
        read(EXAMPLE.replace(old, new).encode())


@pytest.mark.parametrize(
    ("section", "key", "value", "cause"),
    [
        ("database", "url", "oracle://me:hunter2@localhost/app", "must be like postgresql://"),
        ("database", "url", "sqlite:///typo.sqlite3", "no SQLite database at"),
        ("read", "images", "pictures", "no folder of images"),
        ("read", "images", "http://example.com/photos", "must begin with https://"),
        ("read", "tagged", "SELECT id, path, kind FROM photos", "gives id, path, kind, but no column image"),
        ("read", "untagged", "SELECT id + 7 AS id, path AS image FROM photos", "values of id and kind"),
        ("read", "tagged", "SELECT id, path AS image, 'red' AS tag FROM photos", "values of id and kind"),
        ("write", "table", "fotos", "no such table: fotos"),
        ("write", "tag_column", "Kinds", "no such column"),
    ],
)
def test_a_config_that_does_not_fit_the_live_system_fetches_nothing(live, section, key, value, cause):
    live.add()
    live.config[section][key] = value

    with pytest.raises(CommandError, match=cause) as refusal:
        live.connect("--write")

    assert "hunter2" not in str(refusal.value)
    assert not Photo.objects.exists()
