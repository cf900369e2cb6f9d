"""How the review and threshold pages feel: a real Chromium against a real `certo serve`, on loopback.

The worker runs, so every answer starts a refit behind the page. A delay is timed inside the page, from the
event to the first frame painted with its result. Bytes are as transferred, headers included.
"""

import argparse
import io
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

import numpy as np
from django.core.management import call_command
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.support import print_table, shared_dir, start_certo
from tests.install import Install
from tests.programs import free_port, program, wait_for

HISTORY_PER_TAG = 8
REVIEWS = 24
# As many as a page holds ahead, so that the last answers are followed by a photo like the first.
SPARE = 7
PAUSE_MS = 250
DEVICES = {
    "390 px": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
    "1440 px": {"viewport": {"width": 1440, "height": 900}},
}

STOPWATCH = """
window.delays = [];
const frame = () => new Promise(requestAnimationFrame);
window.timeUntil = (type, state) => addEventListener(type, async ({ timeStamp }) => {
  const before = state();
  do await frame(); while ([before, null].includes(state()) && performance.now() - timeStamp < 5000);
  await new Promise(setTimeout);
  delays.push(performance.now() - timeStamp);
}, { capture: true });
"""
TIME_PHOTOS = """timeUntil("keydown", () => {
  const image = document.querySelector(".review-card img");
  return image?.complete && image.naturalWidth ? image.src : null;
})"""
TIME_FIGURES = """timeUntil("input", () => document.querySelector("output[data-figure]").textContent)"""
BYTES = "performance.getEntriesByType('resource').reduce((sum, entry) => sum + entry.transferSize, 0)"


def lay_out(folder: Path) -> None:
    """A small history, and new photos of two kinds: from `handover`, and 12-megapixel ones from a phone."""
    tags = sorted(path for path in (shared_dir() / "photos/handover").iterdir() if path.is_dir())
    photos = [sorted(tag.iterdir()) for tag in tags]
    wanted = len(DEVICES) * (REVIEWS + SPARE)
    for name in [*(f"history/{tag.name}" for tag in tags), "handover", "phone"]:
        (folder / name).mkdir(parents=True)
    for of_tag in photos:
        for path in of_tag[:HISTORY_PER_TAG]:
            shutil.copy(path, folder / "history" / path.parent.name)
    for n in range(wanted):
        shutil.copy(photos[n % len(tags)][HISTORY_PER_TAG + n // len(tags)], folder / f"handover/{n}.jpg")
    # There are only four, so each is copied with other bytes after its end.
    originals = sorted((shared_dir() / "formats/phone-12mp").iterdir())
    for n in range(wanted):
        copy = originals[n % len(originals)].read_bytes() + b"%d" % n
        (folder / f"phone/{n}.jpg").write_bytes(copy)


def fill(folder: Path) -> dict[str, int]:
    """Returns the id of the upload for each kind of photo. Every new photo goes to people."""
    from tagging.models import Project, Upload

    options = {"project": "fleet", "stdout": io.StringIO()}
    recipe = shared_dir() / "photos/handover/recipe.json"
    call_command("import_photos", folder / "history", "--recipe", recipe, **options)
    Project.objects.update(audit_share=0)
    uploads = {}
    for name, kind in [("handover", "`handover`"), ("phone", "12-megapixel")]:
        call_command("import_photos", folder / name, "--untagged", **options)
        uploads[kind] = Upload.objects.latest("pk").pk
    Project.objects.get().questions.get().tags.update(policy="person")
    call_command("process", stdout=io.StringIO())
    return uploads


def open_page(browser: Browser, url: str, device: str) -> Page:
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client()
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    context = browser.new_context(**DEVICES[device])
    context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": urljoin(url, "/")}]
    )
    context.add_init_script(STOPWATCH)
    page = context.new_page()
    page.goto(url, wait_until="networkidle")
    return page


def delays(page: Page, count: int) -> list[str]:
    wait_for(lambda: page.evaluate("delays.length") >= count)
    return [f"{delay:.0f} ms" for delay in np.percentile(page.evaluate("delays"), [50, 95])]


def review(page: Page) -> list[str]:
    page.evaluate(TIME_PHOTOS)
    page.evaluate("performance.clearResourceTimings()")
    for _ in range(REVIEWS):
        page.keyboard.press("1")
        page.wait_for_timeout(PAUSE_MS)
    # Each answer is paid for with one more card, so the page must be as full as it was at the start.
    wait_for(lambda: page.locator(".review-card:has(.loaded)").count() == SPARE - 1)
    return [*delays(page, REVIEWS), f"{page.evaluate(BYTES) / REVIEWS / 1000:.0f} kB"]


def drag(page: Page) -> list[str]:
    page.evaluate(TIME_FIGURES)
    box = page.locator("#margin").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2, steps=80)
    page.mouse.up()
    return [*delays(page, 20), ""]


def measure(browser: Browser, address: str, uploads: dict[str, int]) -> Iterator[list[str]]:
    page = open_page(browser, f"{address}/p/fleet/threshold/", "1440 px")
    yield ["Drag to figures, 1440 px", *drag(page)]
    page.context.close()
    for kind, upload in uploads.items():
        for device in DEVICES:
            page = open_page(browser, f"{address}/p/fleet/review/?upload={upload}", device)
            yield [f"Key to next photo, {kind} photos, {device}", *review(page)]
            page.context.close()


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    # Playwright runs an event loop on this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with Install(start_certo()) as install, sync_playwright() as playwright:
        lay_out(install.folder)
        uploads = fill(install.folder)
        install.start("serve", "--port", port := free_port())
        address = f"http://127.0.0.1:{port}"
        wait_for(lambda: urlopen(f"{address}/health"), ignoring=OSError)
        browser = playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))
        print_table(["", "Median", "95th percentile", "Per review"], measure(browser, address, uploads))


if __name__ == "__main__":
    main()
