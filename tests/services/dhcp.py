"""Kea on one network, and its clients there and behind ISC's relay."""

import re
from functools import partial
from pathlib import Path

from .machines import HERE, Machine, Site, expect, stop_last

# By IP version and what the client says it is, as tests/live/ask_dhcp.py takes them.
OFFERS = {
    "4 0": "10.8.1.7 pxelinux.0",
    "4 7": "10.8.1.7 shimx64.efi",
    "4 9": "10.8.1.7 shimx64.efi",
    "4 11": "10.8.1.7 shimaa64.efi",
    "4 16": "10.8.1.7 http://10.8.0.5/site/dhcp/tftp/shimx64.efi HTTPClient",
    "4 7 ipxe": "10.8.1.7 boot.ipxe",
    "4": "10.8.1.7",
    "6 7": "fd08:1::7 tftp://[fd08::5]/shimx64.efi",
    "6 19": "fd08:1::7 http://[fd08::5]/shimaa64.efi HTTPClient",
    "6 7 ipxe": "fd08:1::7 tftp://[fd08::5]/boot.ipxe",
}
SPARE_OFFER = r"fd08:1:(?!:7 )\S+ tftp://"


def offer(client: Machine, question: str) -> str:
    return client.call(
        "python3", HERE.parent / "live/ask_dhcp.py", "eth0", *question.split(), check=False
    ).strip()


def lease(client: Machine, version: int, *keys: str) -> list[str | None]:
    """What ISC's client notes of the lease that it takes."""
    file = Path(f"/run/{client.name}.leases{version}")
    client.start("dhclient", f"-{version}", "-d", "-sf", "/bin/true", "-lf", file, "--no-pid", "eth0")
    expect(f"{client.name} gets a lease", True, lambda: file.exists() and file.read_text().endswith("}\n"))
    found = (re.search(rf" {key} \"?([^\"; ]+)", file.read_text()) for key in keys)
    return [match[1] if match else None for match in found]


def start_relay() -> None:
    relay = Machine("relay")
    relay.plug("up0", "core", ["10.8.0.1/24", "fd08::1/64"])
    relay.plug("down0", "rack", ["10.8.1.1/24", "fd08:1::1/64"])
    relay.plug("down1", "far", ["10.8.9.1/32"])
    relay.start("dhcrelay", "-4", "-d", "--no-pid", "-iu", "up0", "-id", "down0", "-id", "down1", "10.8.0.5")
    relay.start("dhcrelay", "-6", "-d", "--no-pid", "-l", "down0", "-u", "fd08::5%up0")


def run() -> None:
    site = Site(HERE / "racks", "--deny-warnings")
    Path("/run/kea/more.json").write_text('"lease-database": {"type": "memfile", "name": "/run/kea/own.csv"}')
    server = site.machine("boot")
    start_relay()
    near, fresh, settled, remote = (
        site.machine(name, configured=False) for name in ("near", "fresh", "settled", "remote")
    )
    stranger = Machine("stranger")
    stranger.plug("eth0", "rack", [])
    for version in (4, 6):
        server.start(f"kea-dhcp{version}", "-c", site.out / f"kea/kea-dhcp{version}.conf")

    for question, answer in OFFERS.items():
        expect(
            f"a marked node that asks as `{question}` is offered {answer}",
            answer,
            partial(offer, fresh, question),
        )
    for what, client, question, answer in [
        ("any other node is offered no boot file", settled, "4 7", "10.8.1.8"),
        ("a stranger gets the dynamic range", stranger, "4 7", "10.8.1.200"),
        ("a node beside the server needs no relay", near, "4", "10.8.0.6"),
        ("nor over IPv6, where it too is offered no boot file", near, "6 7", "fd08::6"),
        ("a gateway outside the subnet is a route", remote, "4", "10.8.2.9 200a08090100000000000a080901"),
    ]:
        expect(what, answer, partial(offer, client, question))
    keys = ["fixed-address", "routers", "domain-name-servers", "domain-name", "interface-mtu", "host-name"]
    expect(
        "the lease is the planned one",
        ["10.8.1.8", "10.8.1.1", "10.8.0.53", "example.test", "1400", "settled"],
        lambda: lease(settled, 4, *keys),
        at_once=True,
    )
    expect(
        "also over IPv6",
        ["fd08:1::8", "fd08::53"],
        lambda: lease(settled, 6, "iaaddr", "dhcp6.name-servers"),
        at_once=True,
    )
    expect("one boot stage takes the planned address", ["fd08:1::7"], lambda: lease(fresh, 6, "iaaddr"))
    stop_last()
    expect("the next gets a spare one", True, lambda: bool(re.match(SPARE_OFFER, offer(fresh, "6 7"))))
    expect("an included file is read", True, lambda: "10.8.1.8," in Path("/run/kea/own.csv").read_text())
