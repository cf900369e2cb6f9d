"""Where a webhook may be sent. A project's admin is not to reach the network behind Certo through it."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")


def is_allowed(text: str) -> bool:
    """Whether this IP address is public, or is in a network that whoever runs the install has opened."""
    address = _unwrapped(ip_address(text))
    return _is_public(address) or any(address in network for network in settings.WEBHOOK_NETWORKS)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    return (
        address.is_global and not address.is_multicast and (address.version == 4 or address in GLOBAL_UNICAST)
    )


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses are only a way to reach an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
