"""The machines that one node's files may meet: the lab's guest, and real hardware."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from .model import Json
from .programs import sections


@dataclass
class Card:
    port: str
    """What the model calls it."""
    name: str
    """What the kernel calls it."""
    mac: str
    pci: str
    number: int = 0
    is_virtio: bool = False

    @property
    def path(self) -> str:
        return f"pci0000:00/{self.pci}" + "/virtio0" * self.is_virtio


def lab(node: Json) -> list[Card]:
    """Every MAC is the model's. libvirt may put a card where the model has another."""
    ports = node["ports"]
    places = [port["pci"] for port in reversed(ports)]
    return [Card(port["name"], f"eth{len(ports) - 1 - index}", port["mac"],
                 places[index] or f"0000:00:{index + 3:02x}.0", is_virtio=True)
            for index, port in enumerate(ports)]


def hardware(node: Json) -> list[Card]:
    """No card has a MAC that rackc made up. One that the model knows nothing else of has its name."""
    cards = []
    for index, port in enumerate(node["ports"]):
        is_known = port["pci"] or not port["mac_is_derived"]
        mac = f"00:25:90:ff:00:{index:02x}" if port["mac_is_derived"] else port["mac"]
        cards.append(Card(port["name"], f"enx{index}" if is_known else port["name"], mac,
                          port["pci"] or f"0000:f0:{index:02x}.0", port.get("pci_port") or 0))
    return cards


def crossed(node: Json) -> list[Card]:
    """The one MAC that the model knows is on the card at another port's PCI address."""
    cards = hardware(node)
    first, second = cards[:2]
    first.pci, first.number, second.pci, second.number = second.pci, second.number, first.pci, first.number
    return cards


def machines(node: Json) -> Iterator[tuple[str, list[Card]]]:
    ports = node["ports"]
    if node["host"]:
        yield "in the lab", lab(node)
    if not node["host"] or all(port["pci"] or not port["mac_is_derived"] for port in ports):
        yield "on hardware", hardware(node)
    is_pair = len(ports) > 1 and ports[0]["bond"] and ports[0]["bond"] == ports[1]["bond"]
    if is_pair and all(port["pci"] for port in ports) and not ports[0]["mac_is_derived"]:
        yield "on crossed hardware", crossed(node)


def name_at_boot(card: Card, etc: Path) -> str:
    """The first link file that matches names a card. RHEL 8's udev gives a plain card no type."""
    facts = {"MACAddress": card.mac, "Path": f"pci-{card.pci}", "Type": ""}

    def matches(key: str, patterns: str) -> bool:
        is_listed = any(fnmatch(facts[key], pattern) for pattern in patterns.removeprefix("!").split())
        return is_listed != patterns.startswith("!")

    for file in sorted(etc.glob("systemd/network/*.link")):
        link = sections(file.read_text())
        if all(matches(key, patterns) for key, patterns in link["Match"].items()):
            return link["Link"]["Name"]
    return card.name
