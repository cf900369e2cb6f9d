"""Take the README's screenshots from the demo, whose pictures are drawn, into docs/images/."""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urljoin

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.browser import PHONE  # noqa: E402
from tests.programs import free_port, program  # noqa: E402

LAPTOP = {"viewport": {"width": 1280, "height": 1000}, "device_scale_factor": 1.25}
SHOTS = {
    "review": ("review/?reason=close", PHONE | {"device_scale_factor": 2}),
    "threshold": ("threshold/", LAPTOP),
    "report": ("report/", LAPTOP),
}


@contextmanager
def fresh_demo() -> Iterator[str]:
    """Yields the link that it prints."""
    command = [sys.executable, str(ROOT / "manage.py"), "serve", "--demo", "--port", str(free_port())]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"CERTO_DATA_DIR": folder, "CERTO_PUBLIC_URL": ""}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield next(
                    found[0] for line in server.stdout if (found := re.search(r"http\S+/demo/\w+/", line))
                )
            finally:
                server.terminate()


def take(browser: Browser, link: str, name: str) -> Path:
    address, device = SHOTS[name]
    page = browser.new_page(**device)
    page.request.get(link, max_redirects=0)
    page.goto(urljoin(link, f"/p/demo/{address}"), wait_until="networkidle")
    path = ROOT / "docs" / "images" / f"{name}.webp"
    path.parent.mkdir(exist_ok=True)
    Image.open(io.BytesIO(page.screenshot())).save(path, quality=88, method=6)
    page.close()
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "link", nargs="?", help="The link of a demo that is running. By default one is started."
    )
    running = parser.parse_args().link
    with nullcontext(running) if running else fresh_demo() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))
        for name in SHOTS:
            path = take(browser, link, name)
            print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
