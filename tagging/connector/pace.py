"""Keeping out of the live system's way."""

import logging
import math
import os
import time

from tagging.connector.config import Config
from tagging.connector.database import LiveDatabase, run_query
from tagging.connector.queries import cell_text
from tagging.connector.web import open_url, require_tls
from tagging.engine.errors import CertoError

logger = logging.getLogger(__name__)

# Linux works the load average out anew this often.
LOAD_SECONDS = 5


class Pace:
    def __init__(self, config: Config, database: LiveDatabase) -> None:
        self._load, self._database = config.load, database
        self._between_writes = 1 / config.write.per_second
        self._next_look = self._last_write = -math.inf
        if config.load.server_url:
            require_tls(config.load.server_url)

    def wait_for_calm(self) -> None:
        if time.monotonic() < self._next_look:
            return
        if excess := self._excess():
            logger.warning("Waiting: %s.", excess)
        while excess:
            time.sleep(LOAD_SECONDS)
            excess = self._excess()
        self._next_look = time.monotonic() + LOAD_SECONDS

    def wait_to_write(self) -> None:
        time.sleep(max(self._last_write + self._between_writes - time.monotonic(), 0))
        self.wait_for_calm()
        self._last_write = time.monotonic()

    def _excess(self) -> str:
        if (own := os.getloadavg()[0]) > self._load.limit:
            return f"this machine's load is {own:.1f}, over load.limit ({self._load.limit:g})"
        if (limit := self._load.server_limit) and (server := self._server_load()) > limit:
            return f"the server's load is {server:.1f}, over load.server_limit ({limit:g})"
        return ""

    def _server_load(self) -> float:
        """The first number that the server gives, so that the text of /proc/loadavg will do."""
        if self._load.server_url:
            with open_url(self._load.server_url) as response:
                said = cell_text(response.read(100))
        else:
            with self._database.connect("read the server's load") as connection:
                said = cell_text(run_query(connection, self._load.server_query or "").scalar())
        try:
            return float(said.split()[0])
        except (IndexError, ValueError):
            raise CertoError(f"The server's load must be a number, not {said!r:.40}.") from None
