"""One installation's network, from the boot arguments to the first boot.

Anaconda cannot run here. `profiles_of` states what RHEL 9's and 10's do with a `network` line, after
`create_connections_from_ksdata` in pyanaconda/modules/network/nm_client.py.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from ipaddress import ip_interface
from pathlib import Path
from typing import Any

from pykickstart import parser, version

from . import programs, readers
from .cards import Card, name_at_boot
from .model import Excuse, Interface, Machine, differences, working_mtu
from .programs import Sections

PROFILES = "NetworkManager/system-connections"


@dataclass
class Installation:
    kickstart: str
    """The file with only the port parts in its scripts."""
    arguments: list[str]
    machine: Machine
    is_excused: Excuse


def script(kickstart: str, section: str) -> str:
    return "\n".join(re.findall(rf"(?ms)^%{section}\b[^\n]*\n(.*?)^%end$", kickstart))


def profiles_of(line: Any, device: str) -> Iterator[Sections]:
    def profile(name: str, kind: str, **more: dict[str, str]) -> Sections:
        return {"connection": {"id": name, "interface-name": name, "type": kind}, **more}

    ipv4, ipv6 = {"method": "disabled"}, {"method": "ignore"}
    if not line.noipv4:
        address = ip_interface(f"{line.ip}/{line.netmask}")
        ipv4 = {"method": "manual", "address1": str(address), "gateway": line.gateway}
    if not line.noipv6:
        ipv6 = {"method": "manual", "address1": line.ipv6, "gateway": line.ipv6gateway}
    for server in line.nameserver.replace(",", " ").split():
        family = ipv6 if ":" in server else ipv4
        family["dns"] = family.get("dns", "") + server + ";"
    own = {"ipv4": ipv4, "ipv6": ipv6, "ethernet": {"mtu": line.mtu}}
    if line.vlanid:
        yield profile(line.interfacename, "vlan", vlan={"id": line.vlanid, "parent": device}, **own)
        own = {"ipv4": {"method": "disabled"}, "ipv6": {"method": "disabled"}}
    if line.bondslaves:
        options = line.bondopts.split(";" if ";" in line.bondopts else ",")
        bond = {key: value for key, _, value in (option.partition("=") for option in options)}
        yield profile(device, "bond", bond=bond, **own)
        for member in (profile(name, "ethernet") for name in line.bondslaves.split(",")):
            member["connection"] |= {"master": device, "slave-type": "bond"}
            yield member
    elif not line.vlanid:
        yield profile(device, "ethernet", **own)


def keyfile(profile: Sections) -> str:
    return "".join(f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in keys.items() if value)
                   for name, keys in profile.items())


def boot_faults(installation: Installation, built: Machine, cards: list[Card]) -> Iterator[str]:
    """The installer needs one address of the model, on interfaces that are as the model has them."""
    if not any(interface.addresses for interface in built.values()):
        yield "no address is set up"
    for name, got in built.items():
        want = installation.machine.get(name, Interface("not in the model"))
        if (got.kind, got.parent, got.vlan) != (want.kind, want.parent, want.vlan):
            yield f"{name} is {got}, not {want}"
        if got.kind == "ethernet" and not any(card.name == name == card.port for card in cards):
            yield f"{name} is waited for, but its card does not get the name"
        if not got.addresses <= want.addresses:
            yield f"{name} has {got.addresses}"
        if got.addresses and working_mtu(name, built) != want.mtu:
            yield f"{name} has the MTU {working_mtu(name, built)}, not {want.mtu}"
        if got.options.get("mode") != want.options.get("mode"):
            yield f"{name} has the mode {got.options.get('mode')}"
        if any(via == address.partition("/")[0] for _, via in got.routes for address in got.addresses):
            yield f"{name} routes through itself"


def start_initrd(arguments: list[str], cards: list[Card], etc: Path) -> list[Card]:
    """The cards as `ifname=` leaves them. Anaconda keeps those names for the installed system."""
    pairs = (word.removeprefix("ifname=").split(":", 1) for word in arguments if word.startswith("ifname="))
    names = {mac: name for name, mac in pairs}
    for mac, name in names.items():
        link = f"[Match]\nMACAddress={mac}\n[Link]\nName={name}\n"
        (etc / f"systemd/network/10-anaconda-ifname-{name}.link").write_text(link)
    return [replace(card, name=names.get(card.mac, card.name)) for card in cards]


def apply_lines(kickstart: str, ports: dict[str, str], etc: Path) -> Iterator[str]:
    reader = parser.KickstartParser(version.makeVersion("RHEL9"))
    reader.readKickstartFromString("\n".join(re.findall(r"(?m)^network .*", kickstart)))
    lines = [line for line in reader.handler.network.network if line.device]
    if len({line.device for line in lines}) < len(lines):
        yield "a device has two"
    for number, line in enumerate(lines):
        if ":" in line.device and line.device not in ports:
            yield f"no card has the MAC {line.device}"
            continue
        for part, profile in enumerate(profiles_of(line, ports.get(line.device, line.device))):
            try:
                programs.nmcli(keyfile(profile))
                (etc / PROFILES / f"{number}-{part}.nmconnection").write_text(keyfile(profile))
            except programs.Refused as refusal:
                yield str(refusal)


def run_scripts(kickstart: str, cards: list[Card], in_use: Machine, scratch: Path) -> dict[str, str]:
    """Returns the name that each MAC has after %pre."""
    rows = (f"{card.name} {card.mac} {card.path} {card.number} {card.name in in_use}\n" for card in cards)
    (scratch / "cards").write_text("".join(rows))
    for section in ("pre", "post"):
        (scratch / section).write_text(script(kickstart, section))
    programs.run("unshare", "--net", "--mount", "bash", Path(__file__).with_name("stand-in.sh"), scratch)
    return {mac: name for name, mac in re.findall(r"/([^/]+)/address:(.*)", (scratch / "names").read_text())}


def faults(installation: Installation, cards: list[Card], scratch: Path) -> Iterator[str]:
    etc, ports = scratch / "etc", {card.mac: card.port for card in cards}
    (etc / PROFILES).mkdir(parents=True)
    (etc / "systemd/network").mkdir(parents=True)
    booted = start_initrd(installation.arguments, cards, etc)
    early: Machine = {}
    if installation.arguments:
        try:
            early = readers.network_manager(programs.initrd_generator(installation.arguments, scratch), {})
            yield from (f"boot arguments: {fault}" for fault in boot_faults(installation, early, booted))
        except programs.Refused as refusal:
            yield f"boot arguments: {refusal}"
    yield from (f"network lines: {fault}" for fault in apply_lines(installation.kickstart, ports, etc))
    names = run_scripts(installation.kickstart, booted, early, scratch)
    for card in (card for card in cards if card.port in installation.machine):
        if names[card.mac] != card.port:
            yield f"%pre: {card.port} is called {names[card.mac]}"
        if name_at_boot(card, etc) != card.port:
            yield f"installed system: {card.port} is called {name_at_boot(card, etc)}"
    profiles = [programs.nmcli(file.read_text()) for file in sorted((etc / PROFILES).iterdir())]
    built = readers.network_manager(profiles, ports)
    for difference in differences(installation.machine, built, installation.is_excused):
        yield f"installed system: {difference}"
