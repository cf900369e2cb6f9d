"""Where people can reach a server that is listening."""

import socket

import psutil
from django.conf import settings

EVERY_INTERFACE = ("0.0.0.0", "::", "*")
# These lead to containers and virtual machines, and not to anybody's phone.
BRIDGES = ("docker", "br-", "veth", "virbr")


def addresses_of(host: str, port: int) -> list[str]:
    """The likeliest first, and never none."""
    if settings.PUBLIC_URL:
        return [settings.PUBLIC_URL]
    hosts = [*_network_addresses(), "localhost"] if host in EVERY_INTERFACE else [host]
    return [f"http://[{one}]:{port}" if ":" in one else f"http://{one}:{port}" for one in hosts]


def _network_addresses() -> list[str]:
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    return [
        found.address
        for name, assigned in psutil.net_if_addrs().items()
        if name in up and not name.startswith(BRIDGES)
        for found in assigned
        if found.family == socket.AF_INET and not found.address.startswith(("127.", "169.254."))
    ]
