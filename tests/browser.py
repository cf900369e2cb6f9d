"""A real Chromium against the live test server. Any console error fails the test."""

import os
import threading
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.test import Client
from playwright.sync_api import sync_playwright

from tests.programs import program, wait_for

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# htmx logs these when leaving a page cuts its polling short. A request that fails logs others as well.
LEFT_THE_PAGE = ("htmx:afterRequest", "htmx:sendAbort")
LAPTOP = {"viewport": {"width": 1440, "height": 900}}


@pytest.fixture(scope="session")
def chromium():
    executable = program("chromium", "google-chrome")
    # Playwright runs an event loop on this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def live_site(live_server, transactional_db):
    """The server. The database is not emptied until it has answered the requests that pages left behind."""
    busy = set()

    def started(**_):
        busy.add(threading.current_thread())

    def finished(**_):
        busy.discard(threading.current_thread())

    def stays_idle():
        # A request that was only just sent takes a moment to start.
        time.sleep(0.3)
        return not any(thread.is_alive() for thread in busy - {threading.main_thread()})

    request_started.connect(started)
    request_finished.connect(finished)
    yield live_server
    wait_for(stays_idle)


@pytest.fixture
def visit(chromium, live_site):
    """`visit(user, path, PHONE)` is a page on which that user is logged in; None visits as nobody.

    A test that provokes an error on purpose clears it from `page.errors`.
    """
    pages = []

    def open_page(user, path, device=LAPTOP, **options):
        context = chromium.new_context(base_url=live_site.url, **device, **options)
        context.set_default_timeout(20_000)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_site.url}])
        page = context.new_page()
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    errors = [error for page in pages for error in page.errors if not error.startswith(LEFT_THE_PAGE)]
    for page in pages:
        page.context.close()
    assert errors == []


def assert_usable(page):
    """No sideways scroll, and no serious accessibility finding."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    # Preloading would fetch the style sheets in a way that the content security policy forbids.
    violations = (
        Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    )
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in serious] == []
