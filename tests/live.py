"""A live system for the connector to work beside: a table of photos, its images, and a config."""

import io
import json

import sqlalchemy
from django.core.management import call_command

from tagging.connector.database import DRIVERS
from tagging.models import Question
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests.factories import COLOURS, picture

HISTORY = 8


class LiveSystem:
    def __init__(self, folder, url=None, tag_type="VARCHAR(20)"):
        self.folder = folder / "live"
        (self.folder / "images").mkdir(parents=True)
        url = url or f"sqlite:///{self.folder}/live.sqlite3"
        parsed = sqlalchemy.make_url(url)
        self.engine = sqlalchemy.create_engine(
            parsed.set(drivername=DRIVERS[parsed.drivername]), poolclass=sqlalchemy.NullPool
        )
        self.sql(f"CREATE TABLE photos (id INTEGER PRIMARY KEY, path VARCHAR(200), kind {tag_type})")
        self.store = lambda name, content: (self.folder / "images" / name).write_bytes(content)
        self.count = 0
        self.config = {
            "database": {"url": url},
            "read": {
                "tagged": "SELECT id, path AS image, kind AS tag FROM photos WHERE kind IS NOT NULL",
                # The per cent sign and the colon must reach the database as they are.
                "untagged": "SELECT id, path AS image FROM photos WHERE kind IS NULL AND '%' <> ':x';",
                "images": "images",
            },
            "write": {"table": "photos", "tag_column": "kind", "per_second": 10_000},
            "load": {"limit": 10_000},
        }
        self.top = {"project": "fleet"}

    def sql(self, statement, **values):
        with self.engine.begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), values)
            return result.all() if result.returns_rows else result.rowcount

    def add(self, colour="red", tag=None, count=1, image=None):
        """Returns the ids of the new rows."""
        rows = []
        for _ in range(count):
            self.count += 1
            rows.append({"id": self.count, "path": image or f"{self.count} é#.jpg", "kind": tag})
            if image is None:
                self.store(rows[-1]["path"], picture(colour))
        with self.engine.begin() as connection:
            connection.execute(sqlalchemy.text("INSERT INTO photos VALUES (:id, :path, :kind)"), rows)
        return [row["id"] for row in rows]

    def learn(self, values=None):
        """A first dry run on a short history, after which every familiar photo is tagged automatically."""
        for colour, value in (values or {colour: colour for colour in COLOURS}).items():
            self.add(colour, value, HISTORY)
        self.connect()
        set_threshold(self.question, Setting(0.5, margin=0))

    def automatic(self, count=1, colour="red"):
        """Rows that have been read, and that have an automatic tag which is not yet written."""
        ids = []
        while len(ids) < count:
            new = self.add(colour, count=count + 2)
            self.connect()
            tagged = self.question.answers.automatic().values("photo")
            rows = self.question.connectors.get().rows.filter(key__in=new, photo__in=tagged).order_by("pk")
            ids += [int(row.key) for row in rows][: count - len(ids)]
            for spare in set(new) - set(ids):
                self.sql("DELETE FROM photos WHERE id = :id", id=spare)
        return ids

    @property
    def question(self):
        return Question.objects.get(project__slug="fleet")

    def answer(self, id):
        return self.question.connectors.get().rows.get(key=id).photo.answers.get()

    def tags(self, *ids):
        found = dict(self.sql("SELECT id, kind FROM photos"))
        return [found[id] for id in ids] if ids else found

    def set(self, id, tag):
        self.sql("UPDATE photos SET kind = :tag WHERE id = :id", id=id, tag=tag)

    def config_file(self):
        def lines(values):
            return [f"{json.dumps(key)} = {json.dumps(value)}" for key, value in values.items()]

        sections = [line for name, values in self.config.items() for line in [f"[{name}]", *lines(values)]]
        path = self.folder / "certo.toml"
        path.write_text("\n".join([*lines(self.top), *sections]))
        return path

    def connect(self, *flags):
        printed = io.StringIO()
        call_command("connect", self.config_file(), "--all", *flags, stdout=printed)
        return printed.getvalue()
