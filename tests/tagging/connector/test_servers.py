"""The connector beside real PostgreSQL, MariaDB and S3 servers."""

import json
import os
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from django.core.management import CommandError
from django.db import connection, transaction

from tagging import s3 as s3_module
from tagging.connector.config import Database
from tagging.connector.database import connect_options
from tagging.models import HumanTag, LedgerEntry, Outcome, Photo
from tests.factories import answer
from tests.live import HISTORY, LiveSystem
from tests.programs import wait_for
from tests.servers import Postgres

# Each update of a tag is logged by the server itself, whoever makes it.
LOG_UPDATES = {
    "postgresql": [
        """CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS
           'BEGIN INSERT INTO updates VALUES (NEW.id, OLD.kind, NEW.kind); RETURN NEW; END'""",
        "CREATE TRIGGER log AFTER UPDATE ON photos FOR EACH ROW EXECUTE FUNCTION log()",
    ],
    "mysql": [
        """CREATE TRIGGER log AFTER UPDATE ON photos FOR EACH ROW
           INSERT INTO updates VALUES (NEW.id, OLD.kind, NEW.kind)"""
    ],
}
BLOCKED = {
    "postgresql": "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'",
    "mysql": "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'UPDATE photos%'",
}


@pytest.fixture
def served(transactional_db, standin, tmp_path, server_url, s3, monkeypatch):
    """A live system with its table on a server and its images on S3, from which Certo has learned."""
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    s3_module._shared_client.cache_clear()
    live = LiveSystem(tmp_path, server_url)
    live.sql("CREATE TABLE updates (id INTEGER, old_kind VARCHAR(20), new_kind VARCHAR(20))")
    for statement in LOG_UPDATES[live.engine.name]:
        live.sql(statement)
    live.config["read"]["images"] = f"s3://{s3.bucket}/{tmp_path.name}"
    live.store = lambda name, data: s3.client.put_object(
        Bucket=s3.bucket, Key=f"{tmp_path.name}/{name}", Body=data
    )
    live.learn()
    yield live
    s3_module._shared_client.cache_clear()


def own_database_url():
    settings = connection.settings_dict
    if connection.vendor == "sqlite":
        return ""
    return "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**settings)


def test_beside_other_writers_and_through_a_kill_no_human_tag_is_lost_and_no_write_is_doubled(
    served, install
):
    ids = served.automatic(30)
    raced, cut_off, contested = ids[2], ids[5], ids[10:]
    (install.folder / "data").mkdir()
    (install.folder / "data/certo.sqlite3").symlink_to(connection.settings_dict["NAME"])
    install.environment["CERTO_DATABASE_URL"] = own_database_url()

    def update(id, tag):
        return sqlalchemy.text(f"UPDATE photos SET kind = {tag} WHERE id = {id}")

    def wait_until_blocked_on(id):
        wait_for(lambda: process.poll() is not None or LedgerEntry.objects.filter(row__key=id).exists())
        assert process.poll() is None, install.log.read_text()
        wait_for(lambda: served.sql(BLOCKED[served.engine.name]))

    with served.engine.connect() as person, served.engine.connect() as holder:
        # A person's tag is not yet committed when Certo reads the cell, and is when Certo's update runs.
        person.execute(update(raced, "'blue'"))
        holder.execute(sqlalchemy.text(f"SELECT 1 FROM photos WHERE id = {cut_off} FOR UPDATE"))
        process = install.start("connect", served.config_file(), "--write")
        wait_until_blocked_on(raced)
        person.commit()

        # The kill comes at the worst moment: the live table has the tag, and the ledger cannot yet say so.
        wait_until_blocked_on(cut_off)
        with transaction.atomic():
            LedgerEntry.objects.filter(row__key=cut_off).update(before="")
            holder.commit()
            wait_for(lambda: served.tags(cut_off) == ["red"])
            install.kill(process)

    def tag_by_hand():
        wait_for(lambda: served.tags(ids[6]) == ["red"])
        statement = "UPDATE photos SET kind = 'green' WHERE id = :id AND kind IS NULL"
        return [id for id in reversed(contested) if served.sql(statement, id=id)]

    served.config["write"]["per_second"] = 30
    with ThreadPoolExecutor() as pool:
        by_hand = pool.submit(tag_by_hand)
        served.connect("--write")
    served.connect("--write")

    human = {raced: "blue"} | dict.fromkeys(by_hand.result(), "green")
    assert served.tags(*ids) == [human.get(id, "red") for id in ids]
    assert sorted(served.sql("SELECT id, old_kind FROM updates")) == [(id, None) for id in ids]
    assert {id: served.answer(id).tag.key for id in ids if served.answer(id).human_tag} == human
    outcomes = dict(LedgerEntry.objects.values_list("row__key", "outcome"))
    assert (outcomes[str(raced)], outcomes[str(cut_off)]) == (Outcome.MISSED, Outcome.UNSURE)

    served.connect("--write", "--take-back")
    assert served.tags(*ids) == [(human | {cut_off: "red"}).get(id) for id in ids]


def test_images_on_s3_can_stay_in_place_and_a_missing_one_is_noted(served, settings):
    served.config["read"]["in_place"] = True
    [new], [missing] = served.add(), served.add(image="gone.jpg")

    assert f"Row {missing}: s3://" in served.connect()

    assert served.answer(new).suggestion
    assert len(list(settings.MEDIA_ROOT.glob("**/originals/*/*"))) == 3 * HISTORY == Photo.objects.count() - 1


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM photos RETURNING id, path AS image, kind AS tag",
        "DROP TABLE photos",
        "SELECT id, path AS image, kind AS tag FROM photos; COMMIT; DELETE FROM photos",
    ],
)
@pytest.mark.parametrize("server", [None, "postgres_url", "mariadb_url"])
def test_a_query_cannot_change_the_live_database(db, tmp_path, request, server, query):
    live = LiveSystem(tmp_path, server and request.getfixturevalue(server))
    live.add(tag="red", image="1.jpg")
    live.config["read"]["tagged"] = query

    with pytest.raises(CommandError, match="could not read the live database"):
        live.connect("--write")

    assert live.tags() == {1: "red"}


def test_a_boolean_column_answers_a_yes_no_question(db, standin, tmp_path, server_url):
    live = LiveSystem(tmp_path, server_url, "BOOLEAN")
    recipe = {"name": "Red", "questions": {"red": {"type": "yes_no", "instructions": "Is it red?"}}}
    (live.folder / "recipe.json").write_text(json.dumps(recipe))
    live.top["recipe"] = "recipe.json"
    live.learn({"red": True, "blue": False})
    ids = live.automatic(colour="red") + live.automatic(colour="blue")

    live.connect("--write")
    live.connect("--write")
    assert live.tags(*ids) == [True, False]
    assert HumanTag.objects.count() == 2 * HISTORY

    live.connect("--write", "--take-back")
    assert live.tags(*ids) == [None, None]


def test_a_value_that_the_column_refuses_is_reported_and_the_other_rows_are_written(
    db, standin, tmp_path, server_url
):
    live = LiveSystem(tmp_path, server_url, "INTEGER")
    live.learn({"red": 1, "blue": 2})
    refused, accepted = live.automatic(2)
    live.question.tags.create(key="pink", sentence="pink")
    answer(live.answer(refused).photo, "pink")

    with pytest.raises(CommandError, match=r"refused some writes.*pink"):
        live.connect("--write")

    assert live.tags(refused, accepted) == [None, 1]


def test_names_that_need_quoting_a_uuid_and_an_enum_are_written(db, standin, tmp_path, postgres_url):
    live = LiveSystem(tmp_path, postgres_url)
    live.add("red", "red"), live.add("blue", "blue"), live.add(image="1 é#.jpg")
    live.sql("""CREATE SCHEMA app; CREATE TYPE colour AS ENUM ('red', 'blue');
        CREATE TABLE app."Order Photos" AS
        SELECT gen_random_uuid() "Id", path, kind::colour "group" FROM photos""")
    select = 'SELECT "Id", path AS image, "group" AS tag FROM app."Order Photos" WHERE "group" IS'
    live.config["read"] |= {"tagged": f"{select} NOT NULL", "untagged": f"{select} NULL"}
    live.config["write"] |= {"table": "app.Order Photos", "id_column": "Id", "tag_column": "group"}

    live.connect("--write")

    assert sorted(live.sql('SELECT "group" FROM app."Order Photos"')) == [("blue",), ("red",), ("red",)]


def test_with_tls_a_server_that_cannot_be_verified_is_not_used(db, tmp_path, server_url):
    live = LiveSystem(tmp_path, server_url)
    live.config["database"]["tls"] = True

    with pytest.raises(CommandError, match=r"SSL|certificate"):
        live.connect()


def test_with_tls_a_server_is_used_once_its_authority_is_named(db, standin, tmp_path, authority):
    class Secured(Postgres):
        def command(self):
            pem = self.folder / "server.pem"
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
            pem.chmod(0o600)
            os.chown(pem, self.folder.stat().st_uid, -1)
            return [*super().command(), "-l", f"--ssl_cert_file={pem}", f"--ssl_key_file={pem}"]

    with Secured() as server:
        live = LiveSystem(tmp_path, server.url)
        live.config["database"]["tls"] = True
        with pytest.raises(CommandError, match="certificate verify failed"):
            live.connect()
        live.config["database"]["ca_file"] = str(authority.file)
        assert "Read 0 rows" in live.connect()


@pytest.mark.parametrize(
    ("place", "verified"),
    [
        ("localhost/app", False),
        ("127.0.0.1/app", False),
        ("[::1]/app", False),
        ("db.example.com/app", True),
        ("10.0.0.5/app?sslmode=disable", True),
        ("localhost/app?host=db.example.com", True),
    ],
)
def test_tls_is_verified_unless_the_host_is_local(place, verified):
    postgres, mysql = (
        connect_options(sqlalchemy.make_url(f"{kind}://{place}"), Database(url="unused"))
        for kind in ("postgresql", "mysql")
    )

    assert (postgres.get("sslmode") == "verify-full") == verified
    assert ("ssl" in mysql and mysql["ssl"].verify_mode == ssl.CERT_REQUIRED) == verified
