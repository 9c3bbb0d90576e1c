"""Reads what each network service would set up from its own files."""

import re
import shlex
from ipaddress import ip_interface, ip_network
from pathlib import Path

from .model import Interface, Machine
from .programs import Sections

EVERYWHERE = {"ipv4": "0.0.0.0/0", "ipv6": "::/0"}
NETWORKD_OPTIONS = {
    "Mode": "mode", "MIIMonitorSec": "miimon", "LACPTransmitRate": "lacp_rate", "MinLinks": "min_links",
    "TransmitHashPolicy": "xmit_hash_policy", "UpDelaySec": "updelay", "DownDelaySec": "downdelay",
    "ARPIntervalSec": "arp_interval", "ARPIPTargets": "arp_ip_target", "ARPValidate": "arp_validate",
    "ResendIGMP": "resend_igmp", "PrimaryReselectPolicy": "primary_reselect", "AdSelect": "ad_select",
    "FailOverMACPolicy": "fail_over_mac", "GratuitousARP": "num_grat_arp",
}


def network_manager(profiles: list[Sections], names_by_mac: dict[str, str]) -> Machine:
    def owner_of_mac(profile: Sections) -> str:
        mac = profile.get("ethernet", {}).get("mac-address", "").lower()
        return names_by_mac.get(mac, f"the card {mac}")

    def name_of(profile: Sections) -> str:
        return profile["connection"].get("interface-name") or owner_of_mac(profile)

    by_uuid = {profile["connection"]["uuid"]: name_of(profile) for profile in profiles}
    machine: Machine = {}
    for profile in profiles:
        connection, vlan = profile["connection"], profile.get("vlan", {})
        parent = vlan.get("parent") or owner_of_mac(profile) if vlan else connection.get("master")
        interface = Interface(connection["type"], by_uuid.get(parent or "", parent), int(vlan.get("id", 0)))
        interface.mtu = int(profile.get("ethernet", {}).get("mtu", 0))
        # NetworkManager's own default.
        interface.options = {"miimon": "100", **profile["bond"]} if "bond" in profile else {}
        interface.asks_dhcp = profile.get("ipv4", {}).get("method") == "auto"
        for family in EVERYWHERE:
            read_family(profile.get(family, {}), EVERYWHERE[family], interface)
        name = name_of(profile)
        machine[f"a second {name}" if name in machine else name] = interface
    return machine


def read_family(keys: dict[str, str], everywhere: str, interface: Interface) -> None:
    for key, value in keys.items():
        first, _, via = value.partition(",")
        if re.fullmatch(r"address\d+", key):
            interface.addresses.add(first)
            interface.routes |= {(everywhere, via)} if via else set()
        elif re.fullmatch(r"route\d+", key):
            interface.add_route(first, via)
    # NetworkManager adds a route to the gateway of a default route by itself, and to no other.
    interface.on_link |= {via for to, via in interface.routes if to == everywhere}
    interface.resolvers |= set(filter(None, keys.get("dns", "").split(";")))
    interface.search |= set(filter(None, keys.get("dns-search", "").split(";")))


def unit(file: Path) -> list[tuple[str, list[tuple[str, str]]]]:
    """A systemd file, in which sections and keys can repeat."""
    parts = re.findall(r"(?m)^\[(\w+)\]\n([^[]*)", file.read_text())
    return [(name, re.findall(r"(?m)^(\w+)=(.*)", body)) for name, body in parts]


def networkd(root: Path) -> Machine:
    machine: Machine = {}
    files = [(file.stem.removeprefix("10-netplan-"), unit(file))
             for file in sorted((root / "run/systemd/network").glob("*.net*"))]
    for name, parts in files:
        interface = machine.setdefault(name, Interface("ethernet"))
        for section, pairs in parts:
            keys = dict(pairs)
            interface.kind = keys.get("Kind", interface.kind)
            interface.mtu = int(keys.get("MTUBytes", interface.mtu or 0))
            if section == "VLAN":
                interface.vlan = int(keys["Id"])
            elif section == "Bond":
                for key, value in pairs:
                    value = value.removesuffix("ms").replace(" ", ",")
                    interface.options[NETWORKD_OPTIONS.get(key, key)] = value
            elif section == "Route":
                interface.add_route(keys["Destination"], keys.get("Gateway", ""))
                interface.on_link |= {keys["Gateway"]} if "GatewayOnLink" in keys else set()
            elif section == "Network":
                for key, value in pairs:
                    read_network_key(key, value, name, machine)
    return machine


def read_network_key(key: str, value: str, name: str, machine: Machine) -> None:
    interface = machine[name]
    match key:
        case "Address":
            interface.addresses.add(value)
        case "Gateway":
            interface.routes.add((EVERYWHERE["ipv6" if ":" in value else "ipv4"], value))
        case "DNS":
            interface.resolvers.add(value)
        case "Domains":
            interface.search |= set(value.split())
        case "DHCP":
            interface.asks_dhcp = True
        case "Bond":
            interface.parent = value
        case "PrimarySlave":
            machine.setdefault(interface.parent or "", Interface("bond")).options["primary"] = name
        case "VLAN":
            machine.setdefault(value, Interface("vlan")).parent = name


def variables(file: Path) -> dict[str, str]:
    words = shlex.split(file.read_text(), comments=True) if file.exists() else []
    return {key: value for key, _, value in (word.partition("=") for word in words)}


def sysconfig(root: Path) -> Machine:
    machine: Machine = {}
    folder = root / "etc/sysconfig/network-scripts"
    for keys in map(variables, folder.glob("ifcfg-*")):
        name = keys["DEVICE"]
        kind = "vlan" if "VLAN" in keys else keys["TYPE"].lower()
        interface = machine[name] = Interface(kind, keys.get("PHYSDEV") or keys.get("MASTER"))
        if kind == "vlan":
            # Without VLAN_ID, the tag is what follows the name's last dot, or its leading `vlan`.
            tag = re.fullmatch(r"(?:.*\.|vlan)(\d+)", name)
            interface.vlan = int(keys.get("VLAN_ID") or (tag[1] if tag else 0))
        interface.mtu, interface.asks_dhcp = int(keys.get("MTU", 0)), keys["BOOTPROTO"] == "dhcp"
        interface.options = dict(option.split("=") for option in keys.get("BONDING_OPTS", "").split())
        interface.search = set(keys.get("DOMAIN", "").split())
        for key, value in keys.items():
            if numbered := re.fullmatch(r"IPADDR(\d*)", key):
                interface.addresses.add(str(ip_interface(f"{value}/{keys['NETMASK' + numbered[1]]}")))
            elif key in ("IPV6ADDR", "IPV6ADDR_SECONDARIES"):
                interface.addresses |= set(value.split())
            elif key in ("GATEWAY", "IPV6_DEFAULTGW"):
                interface.routes.add((EVERYWHERE["ipv6" if ":" in value else "ipv4"], value))
                interface.on_link.add(value)
            elif re.fullmatch(r"DNS\d+", key):
                interface.resolvers.add(value)
        routes = variables(folder / f"route-{name}")
        for number in (key.removeprefix("ADDRESS") for key in routes if key.startswith("ADDRESS")):
            to = ip_network(f"{routes['ADDRESS' + number]}/{routes['NETMASK' + number]}")
            interface.add_route(str(to), routes["GATEWAY" + number])
        for file in folder.glob(f"route6-{name}"):
            for destination, via in re.findall(r"(?m)^(\S+) via (\S+)", file.read_text()):
                interface.add_route(destination, via)
    return machine
