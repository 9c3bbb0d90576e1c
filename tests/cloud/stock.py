"""What a cloud's operator provides: hosts, flavors, images and key pairs."""

import fcntl
import json
from typing import Any

from .api import api
from .processes import DAEMONS, manage, script, spawn, sql, wait
from .state import RUN

# The standard flavors: CPUs, MiB of memory and GiB of disk.
FLAVORS = {
    "m1.tiny": (1, 512, 1),
    "m1.small": (1, 2048, 20),
    "m1.medium": (2, 4096, 40),
    "m1.large": (4, 8192, 80),
    "m1.xlarge": (8, 16384, 160),
}


def add_host(zone: str) -> None:
    """Start a compute host that is alone in an availability zone."""
    host = f"host-{zone}"
    (RUN / f"{host}.conf").write_text(f"[DEFAULT]\nhost = {host}\n")
    DAEMONS[host] = spawn(host, *script("nova-compute", "--config-file", RUN / f"{host}.conf"))
    # Neutron binds a port only on a host with an agent, so record one.
    agent = json.dumps(dict(tunnel_types=["vxlan"], bridge_mappings={}))
    sql("INSERT INTO neutron.agents (id, agent_type, `binary`, topic, host, created_at, started_at,"
        " heartbeat_timestamp, configurations) VALUES (UUID(), 'Open vSwitch agent',"
        f" 'neutron-openvswitch-agent', 'N/A', '{host}', UTC_TIMESTAMP(), UTC_TIMESTAMP(),"
        f" UTC_TIMESTAMP(), '{agent}')")
    wait(host, lambda: any(
        provider["generation"] for provider in
        api("placement", "GET", f"/resource_providers?name={host}")["resource_providers"]))
    manage("nova-manage", "cell_v2", "discover_hosts")
    body = {"aggregate": dict(name=zone, availability_zone=zone)}
    group = api("compute", "POST", "/os-aggregates", body)["aggregate"]["id"]
    api("compute", "POST", f"/os-aggregates/{group}/action", {"add_host": {"host": host}})


def add_flavor(name: str) -> None:
    cpus, memory, disk = FLAVORS.get(name, FLAVORS["m1.small"])
    api("compute", "POST", "/flavors", {"flavor": dict(name=name, vcpus=cpus, ram=memory, disk=disk)})


def provide(template: dict[str, Any]) -> None:
    """Make what the template names and the cloud lacks. Scenarios run together, so they take turns."""
    with (RUN / "stock.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        add_missing(template)


def add_missing(template: dict[str, Any]) -> None:
    def missing(key: str, present: list[str]) -> list[str]:
        values = [resource["properties"].get(key) for resource in template["resources"].values()
                  if resource["type"] in ("OS::Nova::Server", "OS::Cinder::Volume")]
        names = {template["parameters"][value["get_param"]]["default"]
                 if isinstance(value, dict) else value for value in values if value}
        return sorted(names - set(present))

    images = api("image", "GET", "/v2/images?limit=1000")["images"]
    for name in missing("image", [image["name"] for image in images]):
        image = api("image", "POST", "/v2/images", dict(
            name=name, visibility="public", disk_format="raw", container_format="bare"))
        api("image", "PUT", image["file"], data=bytes(512),
            headers={"Content-Type": "application/octet-stream"})
    for name in missing("flavor", [f["name"] for f in api("compute", "GET", "/flavors")["flavors"]]):
        add_flavor(name)
    keys = api("compute", "GET", "/os-keypairs", user="demo")["keypairs"]
    for name in missing("key_name", [key["keypair"]["name"] for key in keys]):
        api("compute", "POST", "/os-keypairs", {"keypair": {"name": name}}, "demo")
    zones = api("compute", "GET", "/os-aggregates")["aggregates"]
    for name in missing("availability_zone", [zone["name"] for zone in zones]):
        add_host(name)
