"""The wheel is the whole product: installed away from the checkout, it does the main job and serves it."""

import re
import subprocess
import sys
import sysconfig
from urllib.error import URLError
from urllib.request import urlopen

import pytest

from tests.factories import picture
from tests.install import ROOT, Install
from tests.programs import free_port, wait_for


class WheelInstall(Install):
    def command(self, *arguments):
        return [str(self.folder / "venv/bin/certo"), *map(str, arguments)]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    def run(*command):
        subprocess.run(command, check=True, cwd=ROOT, capture_output=True)

    venv = tmp_path / "venv"
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        venv / "bin/python",
        "install",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    )
    # This lends it the libraries, but not the checkout: a folder named here has its own .pth files ignored.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.chdir(tmp_path)
    with WheelInstall(tmp_path, PYTHONPATH="") as install:
        yield install


@pytest.mark.own_servers
def test_the_wheel_runs_the_main_job_and_serves_its_pages(installed, tmp_path):
    for folder, colour, count in [("tagged/red", "red", 6), ("tagged/blue", "blue", 6), ("new", "blue", 2)]:
        (tmp_path / folder).mkdir(parents=True)
        for number in range(count):
            (tmp_path / folder / f"{number}.jpg").write_bytes(picture(colour))
    installed.run("import_photos", "tagged", "--project", "fleet")
    installed.run("import_photos", "new", "--project", "fleet", "--untagged")
    installed.run("process")
    assert [row["suggestion"] for row in installed.exported("fleet") if row["source"] != "human"] == [
        "blue"
    ] * 2

    port = free_port()
    installed.start("serve", "--port", port)
    link = wait_for(lambda: re.search(r"http://\S+/setup/\S+", installed.log.read_text()))[0]
    page = wait_for(lambda: urlopen(link).read().decode(), ignoring=URLError)
    assets = re.findall(r'"(/static/[^"]+)"', page)
    assert "Create the admin" in page
    assert {urlopen(f"http://127.0.0.1:{port}{asset}").status for asset in assets} == {200}
