"""The way in for phones: HTTPS on the local network, opened only when someone asks."""

import ipaddress
import socket
import threading
from collections.abc import Callable

import psutil
import segno
from starlette.types import ASGIApp

from cardref.server.access import Evening, Role, Ticket, ticket_for
from cardref.server.listener import Listener
from cardref.server.live.certificate import certificate_for
from cardref.shapes import Shape
from referee.errors import BadInput

DASHBOARD = "/table"
# Adapters that lead to virtual machines, containers and VPNs rather than to a phone.
VIRTUAL = (
    "vethernet",
    "virtualbox",
    "vmware",
    "vmnet",
    "docker",
    "br-",
    "veth",
    "virbr",
    "utun",
    "tun",
    "bridge",
)


class PhoneLink(Shape):
    url: str
    qr: str  # a picture, as a data: URL


class PhoneLinks(Shape):
    camera: PhoneLink
    dashboard: PhoneLink
    address: str
    addresses: tuple[str, ...]


def network_addresses() -> list[str]:
    """This computer's addresses, with the likeliest for a home's Wi-Fi first."""
    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    found = [
        (name.lower().startswith(VIRTUAL), not address.address.startswith("192.168."), address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if is_up.get(name) and address.family == socket.AF_INET and _is_reachable(address.address)
    ]
    return [address for *_, address in sorted(found)]


def _is_reachable(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return not parsed.is_loopback and not parsed.is_link_local


class PhoneDoor:
    def __init__(self, app: ASGIApp, addresses: Callable[[], list[str]] = network_addresses) -> None:
        self._app = app
        self._addresses = addresses
        self._listeners: dict[str, Listener] = {}
        self._guests: list[Ticket] = []
        self._lock = threading.Lock()

    def open(self, address: str | None = None) -> PhoneLinks:
        """Listen on one of this computer's addresses: by default, the likeliest."""
        addresses = self._addresses()
        if not addresses:
            raise BadInput("This computer is on no network. Join the same Wi-Fi as the phone.")
        address = address or addresses[0]
        if address not in addresses:
            raise BadInput("That is not one of this computer's addresses.")
        with self._lock:
            try:
                evening, certificate = Evening.from_now(), certificate_for(addresses)
            except OSError as error:
                raise BadInput(f"The certificate cannot be saved: {error.strerror}.") from None
            camera, screen = (ticket_for(role, evening) for role in (Role.CAMERA, Role.SCREEN))
            self._guests[:] = camera, screen
            if address not in self._listeners:
                self._listeners[address] = Listener(self._app, address, None, certificate, self._guests)
            listener = self._listeners[address]
        return PhoneLinks(
            camera=_link(listener.url("/camera", ticket=camera)),
            dashboard=_link(listener.url(DASHBOARD, ticket=screen)),
            address=address,
            addresses=tuple(addresses),
        )

    def end_evening(self) -> None:
        with self._lock:
            self._guests.clear()
            Evening.end()

    def close(self) -> None:
        with self._lock:
            while self._listeners:
                self._listeners.popitem()[1].close()


def _link(url: str) -> PhoneLink:
    return PhoneLink(url=url, qr=segno.make(url).svg_data_uri(scale=6, light="#fff"))
