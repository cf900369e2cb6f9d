import re

import psutil
import pytest
import requests
from PIL import Image

from review.addresses import addresses_of
from tests.factories import PASSWORD
from tests.programs import free_port, wait_for

PUBLIC = "https://certo.example.com"


def serve(install, *options):
    """Returns the process, and the address at which it listens."""
    port = free_port()
    server = install.start("serve", "--port", port, *options)
    wait_for(lambda: "/setup/" in install.log.read_text())
    return server, f"http://127.0.0.1:{port}"


@pytest.fixture
def install(install):
    install.environment["DJANGO_SETTINGS_MODULE"] = "tests.faults.settings"
    return install


def test_the_printed_address_is_one_that_a_browser_can_open():
    assert addresses_of("::1", 8000) == ["http://[::1]:8000"]
    everywhere = addresses_of("0.0.0.0", 8000)
    assert everywhere[-1] == "http://localhost:8000"
    assert not any("0.0.0.0" in address for address in everywhere)


@pytest.mark.own_servers
def test_behind_an_https_proxy_links_cookies_forms_and_throttling_are_right(install):
    install.environment["CERTO_PUBLIC_URL"] = PUBLIC
    _, address = serve(install)
    [setup] = re.findall(rf"{PUBLIC}(/setup/\S+)", install.log.read_text())

    # As from a proxy that passes on neither the host nor the scheme.
    page = requests.get(address + setup)
    assert "Secure" in page.headers["Set-Cookie"]
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"

    def post(path, form, client="10.0.0.1", origin=PUBLIC):
        token = page.cookies["csrftoken"]
        headers = {"Origin": origin, "X-Forwarded-For": client, "X-CSRFToken": token}
        return requests.post(
            address + path, form, headers=headers, cookies={"csrftoken": token}, allow_redirects=False
        ).status_code

    account = {"username": "admin", "password": PASSWORD, "password1": PASSWORD, "password2": PASSWORD}
    assert post(setup, account, origin="https://elsewhere.example") == 403
    assert post(setup, account) == 302

    # The client can put what it likes at the start of the header; the proxy adds the last address.
    for guess in range(5):
        post("/login/", {**account, "password": "wrong"}, f"10.9.9.{guess}, 10.0.0.1")
    assert post("/login/", account, "10.0.0.1") == 429
    assert post("/login/", account, "10.0.0.2") == 302

    plain = requests.get(f"{address}/login/", headers={"X-Forwarded-Proto": "http"}, allow_redirects=False)
    assert plain.headers["Location"] == f"{PUBLIC}/login/"


@pytest.mark.own_servers
@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_the_worker_does_not_outlive_the_server(install, stop):
    server, _ = serve(install)
    [worker] = wait_for(psutil.Process(server.pid).children)
    getattr(server, stop)()
    server.wait()
    assert wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.own_servers
def test_a_large_body_is_stored_only_for_a_sender_that_is_known(install, tmp_path):
    Image.effect_noise((1500, 1500), 90).save(tmp_path / "large.png")
    install.run("import_photos", tmp_path / "large.png", "--project", "fleet", "--untagged")
    token = install.run("create_token", "--project", "fleet", "test").stdout.strip()
    server, address = serve(install)

    def upload(secret):
        written = psutil.Process(server.pid).io_counters().write_chars
        headers = {"Authorization": f"Bearer {secret}", "Cookie": "sessionid=" + "x" * 32}
        files = {"file": (tmp_path / "large.png").read_bytes()}
        status = requests.post(f"{address}/api/v1/photos", files=files, headers=headers).status_code
        return status, psutil.Process(server.pid).io_counters().write_chars - written > 1_000_000

    assert upload("certo_wrong") == (401, False)
    assert upload(token) == (200, True)

    browser = requests.Session()
    [setup] = re.findall(r"(/setup/\S+)", install.log.read_text())
    browser.get(address + setup)
    account = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
    browser.post(address + setup, account, headers={"X-CSRFToken": browser.cookies["csrftoken"]})
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
    url = browser.post(f"{address}/p/fleet/upload/").json()["url"]
    receipt = browser.post(f"{address}{url}file/", files={"file": (tmp_path / "large.png").read_bytes()})
    assert receipt.json()["known"] == 1
