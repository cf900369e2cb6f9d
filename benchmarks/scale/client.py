"""A person at a running `certo serve`, over real HTTP."""

import re
import time
import uuid
from collections import defaultdict
from typing import Any

import numpy as np
import urllib3
from django.contrib.auth.models import User
from django.test import Client

from benchmarks.scale.fill import SLUG

CSRF = "c" * 32
HAND = 6


class Person:
    def __init__(self, port: int, name: str, token: str = "") -> None:
        client = Client()
        client.force_login(User.objects.create(username=name, is_superuser=True))
        self.pool = urllib3.HTTPConnectionPool("127.0.0.1", port, retries=False)
        self.headers = {
            "Cookie": f"sessionid={client.cookies['sessionid'].value}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Authorization": f"Bearer {token}",
            "Accept-Encoding": "gzip",
        }
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.hand: list[int] = []

    def request(self, name: str, path: str, fields: Any = None) -> str:
        """A GET or, with fields, a POST as the page's script sends it. The time is kept under `name`."""
        started = time.perf_counter()
        if fields is None:
            response = self.pool.request("GET", path, headers=self.headers)
        else:
            headers = {**self.headers, "HX-Request": "true"}
            response = self.pool.request("POST", path, fields=fields, headers=headers, encode_multipart=False)
        self.seconds[name].append(time.perf_counter() - started)
        if response.status >= 300:
            self.errors.append(f"{response.status} from {path}")
        return response.data.decode()

    def review_one(self, question_id: int, truth: dict[int, int], turn: int) -> None:
        """As the page does, it keeps a few photos in hand, and says which."""
        asked = [("count", HAND - len(self.hand)), ("turn", turn), *(("held", pk) for pk in self.hand)]
        self.hand += map(
            int, re.findall(r'data-photo="(\d+)"', self.request("Next photo", f"/p/{SLUG}/review/", asked))
        )
        if not self.hand:
            return
        photo = self.hand.pop(0)
        answer = {"photo": photo, "question": question_id, "tag": truth.get(photo, ""), "seconds": 2}
        self.request(
            "Saving an answer", f"/p/{SLUG}/review/answer/", answer | {"request_key": uuid.uuid4().hex}
        )


def p95(seconds: list[float]) -> float:
    """In milliseconds."""
    return 1000 * float(np.percentile(seconds, 95))
