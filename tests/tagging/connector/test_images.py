from urllib.parse import unquote

import pytest
from django.core.management import CommandError

from tagging.engine import streams
from tagging.engine.decoding import header
from tagging.models import Photo
from tests.factories import picture
from tests.web import WebServer


@pytest.fixture
def files(live, web):
    """What a web server holds, by path. The live system's images go there."""
    held = {}
    live.config["read"]["images"] = f"{web.url}/photos"
    live.store = lambda name, content: held.update({f"/photos/{name}": content})

    def respond(request):
        path = unquote(request.path.partition("?")[0])
        return (200, held[path]) if path in held else (404, b"")

    web.respond = respond
    return held


def test_no_row_reaches_a_file_outside_the_folder(live):
    outside = live.folder / "private.jpg"
    outside.write_bytes(picture())
    (live.folder / "images/link.jpg").symlink_to(outside)
    live.add()
    live.add(image=str(live.folder / "images/1 é#.jpg"))
    escapes = [
        live.add(image=image)[0] for image in ("../private.jpg", "..\\private.jpg", str(outside), "link.jpg")
    ]

    printed = live.connect()

    assert all(f"Row {row}: Its image is outside read.images." in printed for row in escapes)
    assert "Read 6 rows, fetched 2 photos" in printed
    assert Photo.objects.count() == 1


def test_no_row_reaches_an_address_outside_the_configs(live, web, files):
    files |= {"/private.jpg": picture(), "/photos/signed.jpg": picture()}
    live.add()
    live.add(image=f"{web.url}/photos/signed.jpg?signature=secret")
    for image in ("../private.jpg", f"{web.url}/private.jpg", f"{web.url}/photos/%2e%2e/private.jpg"):
        live.add(image=image)

    assert live.connect().count("outside read.images") == 3

    assert len(web.requests) == 2
    assert {photo.name for photo in Photo.objects.all()} == {"1 é#.jpg", f"{web.url}/photos/signed.jpg"}


def test_a_missing_image_is_tried_again_and_one_that_is_no_photo_is_not(live, web, files):
    files["/photos/notes.jpg"] = b"not a photo"
    live.add(), live.add(image="late.jpg"), live.add(image="notes.jpg")
    assert "Row 2: 127.0.0.1 answered with status 404." in live.connect()
    files["/photos/late.jpg"] = picture()
    web.requests.clear()

    assert "Row 3: The file is not a readable" in live.connect()

    assert [request.path for request in web.requests] == ["/photos/late.jpg"]
    assert Photo.objects.count() == 2


def test_an_endless_download_is_refused_at_the_limit(live, web, files, monkeypatch):
    def endless(request):
        request.out.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            request.out.write(bytes(100_000))

    for module in (streams, header):
        monkeypatch.setattr(module, "MAX_BYTES", 2_000_000)
    web.respond = endless
    live.add(image="huge.jpg")

    with pytest.raises(CommandError, match=r"No row gave a photo. Row 1: The file is larger than the limit"):
        live.connect()


def test_a_redirect_is_not_followed(live, web, files):
    web.respond = lambda request: (302, b"", ("Location", "/private.jpg"))
    live.add()

    with pytest.raises(CommandError, match="status 302"):
        live.connect()

    assert len(web.requests) == 1


def test_a_web_servers_certificate_must_be_trusted(live, authority, monkeypatch):
    with WebServer(authority) as web:
        web.respond = lambda request: (200, picture())
        live.config["read"]["images"] = web.url
        live.add(image="1.jpg")
        with pytest.raises(CommandError, match="certificate verify failed"):
            live.connect()
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))

        assert "fetched 1 photos" in live.connect()
