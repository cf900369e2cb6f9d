import json
import threading
import time
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from tagging.models import Webhook
from tagging.webhooks import delivery, transport
from tagging.webhooks.addresses import is_allowed
from tagging.work.batch import run_batch, work_remains
from tests.factories import add_photos, answer, make_project, process
from tests.programs import free_port, wait_for
from tests.web import WebServer


@pytest.fixture
def loopback_allowed(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]


@pytest.fixture
def webhook(project, web, loopback_allowed):
    return delivery.add_webhook(project, f"{web.url}/certo?key=1")


def turn(webhook):
    webhook.refresh_from_db()
    delivery.take_turn(webhook)
    webhook.refresh_from_db()


def tags_sent(web):
    return [json.loads(request.body)["data"]["tag"] for request in web.requests]


def test_each_new_tag_is_sent_once_in_order_and_signed(project, web, loopback_allowed):
    add_photos(project, tag="green")
    webhook = delivery.add_webhook(project, f"{web.url}/certo?key=1")
    add_photos(make_project("other"), tag="green")
    first, second, _ = add_photos(project, count=3)
    answer(second, "blue")
    answer(first, "red")

    turn(webhook)
    turn(webhook)

    events = [Verifier(webhook.secret).verify(request.body, request.headers) for request in web.requests]
    assert [(event["type"], event["data"]["photo"]["id"], event["data"]["tag"]) for event in events] == [
        ("tag.given", second.pk, "blue"),
        ("tag.given", first.pk, "red"),
    ]
    assert web.requests[0].path == "/certo?key=1"
    assert not webhook.backlog().exists()


def test_a_refused_message_is_sent_again_later_with_its_id_and_none_is_lost(project, web, webhook):
    add_photos(project, tag="red")
    add_photos(project, tag="blue")
    web.respond = lambda request: (500 if b"blue" in request.body else 200, b"")

    turn(webhook)
    turn(webhook)
    assert (webhook.failures, webhook.last_error) == (2, "The receiver answered with status 500.")
    assert webhook.due_at > timezone.now()
    assert not delivery.deliveries_remain()

    web.respond = lambda request: (204, b"")
    turn(webhook)
    assert tags_sent(web) == ["red", "blue", "blue", "blue"]
    assert len({request.headers["webhook-id"] for request in web.requests}) == 2
    assert (webhook.failures, webhook.last_error) == (0, "")


def test_retries_slow_down_to_one_an_hour():
    waits = [delivery.back_off(failures).total_seconds() for failures in (1, 2, 3, 11, 10**6)]

    assert waits == [5, 10, 20, 3600, 3600]


def test_of_two_workers_that_read_a_webhook_only_one_sends(project, web, webhook):
    add_photos(project, tag="red")
    first, second = Webhook.objects.get(), Webhook.objects.get()

    delivery.take_turn(first)
    delivery.take_turn(second)

    assert tags_sent(web) == ["red"]


@pytest.mark.django_db(transaction=True)
def test_a_worker_goes_on_while_a_receiver_is_slow(project, web, webhook):
    let_go = threading.Event()
    web.respond = lambda request: (200 if let_go.wait(60) else 500, b"")
    add_photos(project, tag="red")
    process()
    wait_for(lambda: web.requests)

    [photo] = add_photos(project)
    process()
    assert photo.answers.get().suggestion
    assert len(web.requests) == 1

    let_go.set()
    wait_for(lambda: not run_batch() and not work_remains())
    wait_for(lambda: Webhook.objects.get().claimed_until <= timezone.now())
    assert [json.loads(request.body)["type"] for request in web.requests] == ["tag.given", "tag.needed"]


@pytest.mark.django_db(transaction=True)
def test_the_claim_of_a_worker_that_died_lapses(project, web, webhook):
    add_photos(project, tag="red")
    Webhook.objects.update(claimed_until=timezone.now() + timedelta(seconds=0.5))

    wait_for(lambda: delivery.start_deliveries() or not delivery.deliveries_remain())
    wait_for(lambda: Webhook.objects.get().claimed_until <= timezone.now())

    assert tags_sent(web) == ["red"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_by_default_nothing_is_sent_to_this_machine(web, host):
    with pytest.raises(transport.NotDelivered, match="private address"):
        transport.post(f"http://{host}:{web.server_port}/", {}, b"")

    assert web.requests == []


def test_only_public_addresses_are_allowed_until_a_network_is_opened(settings):
    private = [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.2", "169.254.1.1", "172.16.0.1", "192.168.1.1"),
        *("224.0.0.1", "::", "::1", "fd00::1", "fe80::1%eth0", "fec0::1", "ff0e::1"),
        *("::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::"),
    ]
    assert [address for address in private if is_allowed(address)] == []
    assert all(map(is_allowed, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))

    settings.WEBHOOK_NETWORKS = [ip_network("192.168.0.0/16")]
    assert [address for address in private if is_allowed(address)] == ["192.168.1.1"]


def test_no_redirect_is_followed_and_no_proxy_is_used(web, loopback_allowed, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    web.respond = lambda request: (307, b"", ("Location", f"{web.url}/elsewhere"))

    with pytest.raises(transport.NotDelivered, match="redirects are not followed"):
        transport.post(web.url, {}, b"")

    assert [request.path for request in web.requests] == ["/"]


def test_an_answer_that_trickles_in_is_cut_off(web, loopback_allowed, monkeypatch):
    def trickle(request):
        request.out.write(b"HTTP/1.1 200 OK\r\nSlow: ")
        while request.out.write(b"z"):
            time.sleep(0.02)

    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.3)
    web.respond = trickle

    with pytest.raises(transport.NotDelivered, match="did not answer"):
        transport.post(web.url, {}, b"")


def test_a_receivers_certificate_must_be_trusted(authority, loopback_allowed, monkeypatch):
    monkeypatch.setattr(transport, "_tls", transport._tls.__wrapped__)
    with WebServer(authority) as web:
        with pytest.raises(transport.NotDelivered, match="certificate"):
            transport.post(web.url, {}, b"first")
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
        transport.post(web.url, {}, b"second")

    assert [request.body for request in web.requests] == [b"second"]
