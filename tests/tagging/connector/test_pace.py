"""These run on a clock that only sleeping moves."""

import os
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.core.management import CommandError
from filelock import FileLock

from tagging.connector import pace
from tagging.connector.column import TagColumn
from tagging.management.commands import connect


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, on_sleep=lambda: None)

    def sleep(seconds):
        clock.now += seconds
        clock.on_sleep()

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    return clock


def test_writes_keep_to_the_rate_and_pause_when_the_load_rises(live, clock, monkeypatch):
    live.learn()
    live.automatic(5)
    live.config["write"]["per_second"] = 0.5
    clock.now, times, swap = 0, [], TagColumn.swap
    monkeypatch.setattr(TagColumn, "swap", lambda *change: times.append(clock.now) or swap(*change))
    monkeypatch.setattr(os, "getloadavg", lambda: [99_999 * (5 < clock.now < 60)])

    live.connect("--write")

    assert times == [0, 2, 4, 61, 63]


@pytest.mark.parametrize("source", ["server_query", "server_url"])
def test_nothing_is_read_while_the_servers_load_is_over_its_limit(live, web, clock, source, caplog):
    live.add()
    live.sql("CREATE TABLE load AS SELECT 9.5 AS average")
    web.respond = lambda request: (200, b"%f 0.40 0.30 1/200 77\n" % live.sql("SELECT * FROM load")[0][0])
    live.config["load"] |= {"server_limit": 4, source: web.url if "url" in source else "SELECT * FROM load"}

    def calm_down():
        assert not live.question.answers.exists()
        live.sql("UPDATE load SET average = average - 3")

    clock.on_sleep = calm_down

    assert "fetched 1 photos" in live.connect()
    assert clock.now == 2 * pace.LOAD_SECONDS
    assert "the server's load is 9.5" in caplog.text


def test_a_load_that_cannot_be_read_stops_the_run(live):
    live.config["load"] |= {"server_limit": 4, "server_query": "SELECT 'high'"}

    with pytest.raises(CommandError, match="must be a number, not 'high'"):
        live.connect()


def test_runs_do_not_overlap(live):
    live.connect()
    lock = FileLock(settings.DATA_DIR / f"connector-{live.question.connectors.get().pk}.lock")

    with lock, pytest.raises(CommandError, match="has not finished"):
        live.connect()


@pytest.mark.django_db(transaction=True)
def test_on_a_schedule_it_outlasts_a_run_that_fails(live, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    between_runs = [
        lambda: live.sql("ALTER TABLE photos RENAME TO away"),
        lambda: (live.sql("ALTER TABLE away RENAME TO photos"), live.add()),
        stop,
    ]
    monkeypatch.setattr(connect, "time", SimpleNamespace(sleep=lambda seconds: between_runs.pop(0)()))

    with pytest.raises(SystemExit):
        live.connect("--every", "60")

    assert live.question.answers.count() == 1
