"""What a backup says about itself. The zip format's own checksums cover every member."""

from importlib import metadata

from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"


class Manifest(BaseModel):
    format: int
    certo: str
    migrations: list[tuple[str, str]]
    rows: dict[str, int]
    files: int

    def __str__(self) -> str:
        photos, tags = self.rows["tagging.photo"], self.rows["tagging.humantag"]
        return f"{photos:,} photos, {tags:,} human tags and {self.files:,} files"

    @classmethod
    def of(cls, rows: dict[str, int], files: int) -> "Manifest":
        version = metadata.version("certo")
        return cls(format=FORMAT, certo=version, migrations=migrations_of(rows), rows=rows, files=files)


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def migrations_of(rows: dict[str, int]) -> list[tuple[str, str]]:
    """The latest migration of each app that has one of these tables."""
    apps = {label.partition(".")[0] for label in rows}
    return [node for node in MigrationLoader(None).graph.leaf_nodes() if node[0] in apps]
