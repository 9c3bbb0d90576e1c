"""What the model asks for, worked out from model.json alone, and how a result differs from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_interface
from typing import Any

Json = dict[str, Any]
DEFAULT_MTU = 1500
# The driver takes these values by number too.
NUMBERED = {"lacp_rate": ["slow", "fast"], "xmit_hash_policy": ["layer2", "layer3+4", "layer2+3"]}


@dataclass
class Interface:
    kind: str
    """`ethernet`, `bond` or `vlan`."""
    parent: str | None = None
    vlan: int = 0
    mtu: int | None = None
    addresses: set[str] = field(default_factory=set)
    routes: set[tuple[str, str]] = field(default_factory=set)
    on_link: set[str] = field(default_factory=set)
    """Gateways that the kernel is told are on the link."""
    resolvers: set[str] = field(default_factory=set)
    search: set[str] = field(default_factory=set)
    options: dict[str, str] = field(default_factory=dict)
    asks_dhcp: bool = False

    def add_route(self, to: str, via: str) -> None:
        if via and not ip_address(via).is_unspecified:
            self.routes.add((to, via))
        else:
            self.on_link.add(to.partition("/")[0])


Machine = dict[str, Interface]
Excuse = Callable[[Interface, str], bool]
"""Whether an interface may differ in an aspect, which is a field's or a bonding option's name."""


def wanted(node: Json, site: Json) -> Machine:
    mtus = {network["name"]: network["mtu"] or DEFAULT_MTU for network in site["networks"]}
    bonds = {bond["name"]: bond for bond in node["bonds"]}
    machine: Machine = {}
    for link in (link for link in node["links"] if link["configured"]):
        name, mtu = link["device"], mtus[link["network"]]
        device = machine.setdefault(name, Interface("bond" if name in bonds else "ethernet"))
        device.mtu = max(device.mtu or 0, mtu)
        if link["vlan"]:
            machine[link["name"]] = Interface("vlan", name, link["vlan"], mtu)
        if bond := bonds.get(name):
            machine |= {port: Interface("ethernet", name) for port in bond["ports"]}
            primary = {"primary": bond["primary"]} if bond["primary"] else {}
            device.options = {"mode": bond["mode"], **primary, **bond["options"]}
    for address in (address for address in node["addresses"] if address["link"]):
        machine[address["link"]].addresses.add(f"{address['ip']}/{address['prefix']}")
    for route in node["routes"]:
        machine[route["link"]].routes.add((route["to"], route["via"]))
    for interface in machine.values():
        families = {ip_interface(address).version for address in interface.addresses}
        interface.resolvers = {ip for ip in site["resolvers"] if ip_address(ip).version in families}
        interface.search = {site["domain"], *site["search_domains"]} if interface.resolvers else set()
    return machine


def working_mtu(name: str, machine: Machine) -> int:
    """A VLAN inherits its parent's MTU, and cannot exceed it."""
    interface = machine[name]
    if interface.kind != "vlan" or interface.parent not in machine:
        return interface.mtu or DEFAULT_MTU
    limit = working_mtu(interface.parent, machine)
    return min(interface.mtu or limit, limit)


def spelt(option: str, value: str | None) -> str | None:
    return NUMBERED[option][int(value)] if option in NUMBERED and value and value.isdigit() else value


def is_off_subnet(via: str, interface: Interface) -> bool:
    gateway = ip_address(via)
    subnets = [ip_interface(address).network for address in interface.addresses]
    return not gateway.is_link_local and all(gateway not in subnet for subnet in subnets)


def aspects(name: str, want: Interface, built: Machine) -> Iterator[tuple[str, object, object]]:
    got = built[name]
    for aspect in ("kind", "parent", "vlan", "addresses", "routes", "asks_dhcp"):
        yield aspect, getattr(want, aspect), getattr(got, aspect)
    # A bond gives its members its own MTU.
    if want.mtu:
        yield "mtu", want.mtu, working_mtu(name, built)
    for option, value in want.options.items():
        yield option, spelt(option, value), spelt(option, got.options.get(option))
    if want.kind == "bond":
        yield "monitor", True, any(got.options.get(key, "0") != "0" for key in ("miimon", "arp_interval"))
    yield "unreachable gateways", [], [
        via for _, via in got.routes if via not in got.on_link and is_off_subnet(via, got)]


def differences(machine: Machine, built: Machine, is_excused: Excuse) -> Iterator[str]:
    yield from (f"{name} is not in the model" for name in built.keys() - machine.keys())
    for name, want in machine.items():
        if len(name) > 15:
            yield f"{name} is too long for Linux"
        if name not in built:
            yield f"{name} is not set up"
            continue
        for aspect, right, found in aspects(name, want, built):
            if right != found and not is_excused(want, aspect):
                yield f"{name}: {aspect} is {found}, not {right}"
    for aspect in ("resolvers", "search"):
        asked, given = ({item for each in side.values() for item in getattr(each, aspect)}
                        for side in (machine, built))
        if asked - given:
            yield f"the {aspect} lack {asked - given}"
