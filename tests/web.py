"""A web server on loopback, in this process, that notes what it is asked."""

import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import trustme


class WebServer(ThreadingHTTPServer):
    """`respond` takes a request and gives the status, the body and perhaps headers."""

    def __init__(self, authority=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http{'s' if authority else ''}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.respond = lambda request: (200, b"")
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(path=self.path, headers=dict(self.headers), body=body, out=self.wfile)
        self.server.requests.append(request)
        with suppress(ConnectionError):
            status, content, *headers = self.server.respond(request)
            self.send_response(status)
            for name, value in [("Content-Length", len(content)), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def authority(tmp_path):
    """A certificate authority that nothing trusts until it is given `authority.file`."""
    made = trustme.CA()
    made.file = tmp_path / "authority.pem"
    made.cert_pem.write_to_path(made.file)
    return made
