"""Seeded random projects, each with one node."""

from pathlib import Path
from random import Random

import yaml

from .model import Json

BONDS: list[Json] = [
    {"mode": "active-backup"},
    {"mode": "active-backup", "options": {"arp_interval": 200, "arp_ip_target": "10.0.0.1,10.0.0.254"}},
    {"mode": "active-backup", "options": {"miimon": 50, "updelay": 200, "primary_reselect": "failure"}},
    {"mode": "802.3ad", "options": {"lacp_rate": 1, "use_carrier": 1}},
    {"mode": "802.3ad", "options": {"xmit_hash_policy": "layer3+4", "ad_actor_system": "02:00:00:00:aa:01"}},
    {"mode": "balance-xor", "options": {"resend_igmp": 3}},
    # Mistakes, which must cost only the option.
    {"mode": "balance-alb", "options": {"lacp_rate": "fast", "mimon": 100}},
    {"mode": "balance-rr", "options": {"arp_interval": 100}},
]
PORT_NAMES = ["eth{}", "ens1f{}", "enp175s0f{}np1"]
RESOLVERS = [[], ["192.0.2.53"], ["192.0.2.53", "2001:db8:53::53"], ["2001:db8:53::53", "192.0.2.53"]]


def network(number: int, random: Random) -> Json:
    ipv4, ipv6 = f"10.{number}.0.0/24", f"2001:db8:{number}::/64"
    kinds: list[Json] = [
        {"cidr": ipv4},
        {"cidr": ipv4},
        {"cidr": ipv6},
        {"cidr": [ipv4, ipv6]},
        {"cidr": ipv6, "gateway": "fe80::1"},
        {"cidr": ipv6, "gateway": "2001:db8:ffff::1"},
        {"cidr": f"10.{number}.0.45/32", "gateway": f"198.51.100.{number + 1}", "dhcp": False},
        {"cidr": f"10.{number}.0.0/31", "dhcp": False},
    ]
    return random.choice(kinds) | ({"mtu": random.choice([1400, 9000])} if random.random() < 0.4 else {})


def project(random: Random) -> Json:
    networks: dict[str, Json] = {}
    interfaces: dict[str, Json] = {}
    ports: list[str] = []
    pattern = random.choice(PORT_NAMES)

    def add_network(**keys: int) -> str:
        name = f"net{len(networks)}"
        networks[name] = network(len(networks), random) | keys
        return name

    def add_port() -> str:
        ports.append(pattern.format(len(ports)))
        return ports[-1]

    for number in range(random.randint(1, 3)):
        vlans = [add_network(vlan=100 * (number + 1) + tag) for tag in range(random.choice([0, 0, 1, 2]))]
        interface: Json = {"vlans": vlans}
        if not vlans or random.random() < 0.5:
            interface["network"] = add_network(**({"mtu": 9000} if vlans else {}))
        if random.random() < 0.5:
            interface |= {"ports": [add_port(), add_port()], **random.choice(BONDS)}
            if interface["mode"] == "active-backup" and random.random() < 0.5:
                interface["primary"] = ports[-1]
        interfaces[f"bond{number}" if "ports" in interface else add_port()] = interface
    own = list(networks.values())
    random.choice(own)["default_route"] = True
    networks |= {"far": {"cidr": "172.16.0.0/24"}, "far6": {"cidr": "2001:db8:fa::/64"}}
    routed = random.choice(own)
    if not str(routed["cidr"]).endswith("/31"):
        routed["routes"] = ["far", "far6"]
    macs = {port: f"02:00:00:00:00:{index + 1:02x}" for index, port in enumerate(ports)
            if random.random() < 0.8}
    node = {"interfaces": interfaces, "macs": macs, "virtual": random.random() < 0.3,
            "os": random.choice(["rocky8", "rocky9", "rocky9", "rocky10", "ubuntu24.04"]),
            "disks": [{"size": "480GB", "find": "/dev/sda"}]}
    if routed["cidr"] == "10.0.0.0/24" and random.random() < 0.5:
        routed["gateway"], node["addresses"] = "10.0.0.1", {"net0": "10.0.0.1"}
    return {"name": "site", "resolvers": random.choice(RESOLVERS), "networks": networks,
            "nodes": {"server": node}}


def ardana(random: Random) -> Json:
    """Only Ardana gives PCI addresses. The ports of a card may share one."""
    model: Json = yaml.safe_load(Path(__file__).with_name("ardana.yml").read_text())
    bus, share_address = random.choice([0, 7, 0xaf]), random.random() < 0.4
    for number, port in enumerate(model["nic-mappings"][0]["physical-ports"]):
        port["bus-address"] = f"0000:{bus:02x}:05.{0 if share_address else number}"
        if share_address:
            port |= {"type": "multi-port", "port-attributes": {"port-num": number}}
    if random.random() < 0.3:
        del model["servers"][0]["mac-addr"]
    return model


def write(seed: int, folder: Path) -> Path:
    folder.mkdir()
    name, make = ("site.yml", ardana) if seed % 5 == 4 else ("rackc.yaml", project)
    (folder / name).write_text(yaml.safe_dump(make(Random(seed)), sort_keys=False))
    return folder
