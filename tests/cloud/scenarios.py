"""What operators do with a stack. Node names have no `_`, so a key starts with its node's name."""

import ipaddress
import json
import os
import subprocess
from pathlib import Path

from . import stacks
from .api import api, heat, session
from .deployment import Deployment, listed, run
from .processes import wait
from .state import HERE, LOGIN

MODELS = HERE / "models"
PROJECT = "rackc.yaml"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAISecondSecondSecondSecondSecondSecondSecondS second"


def nodes(rackc: Path) -> None:
    """Nodes come and go, and the one that stays is never touched."""
    lab = Deployment(rackc, "nodes", MODELS / "lab")
    lab.create()
    lab.edit(PROJECT, ("nodes:\n", "nodes:\n  web: {}\n"), ("ssh_keys:\n", f"ssh_keys:\n  - {KEY}\n"))
    lab.update("add a node and a key")
    lab.edit(PROJECT, ("  web: {}", "  app: {}"))
    lab.update("replace a node", loses=("web",))
    lab.edit(PROJECT, ("  app: {}\n", ""))
    assert "app_server is deleted" in lab.script("apply", expect=1)
    assert "app_server" in lab.ids()
    lab.update("remove a node", loses=("app",))
    lab.delete()


def hardware(rackc: Path) -> None:
    """One server gains a network and a volume, and grows."""
    lab = Deployment(rackc, "hardware", MODELS / "lab")
    lab.create()
    lab.edit(PROJECT, ("networks:\n", "networks:\n  link: {cidr: 10.9.0.0/30}\n"),
             ("2GiB", "2GiB, networks: [lan, link], disks: [20GiB, 1GiB]"))
    lab.update("add a volume, and a network without room for DHCP")
    lab.edit(PROJECT, ("1GiB", "2GiB"))
    lab.update("grow the volume")
    (volume,) = (own for kind, own in lab.ids().values() if kind == "OS::Cinder::Volume")
    grown = api("volumev3", "GET", f"/volumes/{volume}", user="demo")["volume"]
    assert (grown["size"], grown["status"]) == (2, "in-use"), grown
    lab.delete()


def released(rackc: Path) -> None:
    """The release wrote this project's `heat.yaml`. Its DHCP port takes the next node's address."""
    lab = Deployment(rackc, "released", MODELS / "released")
    stacks.change("create", lab.name, lab.model / "heat.yaml")
    lab.wait_for_dhcp({lab.ids()["lan_subnet"][1]})
    lab.edit(PROJECT, ("ssh_keys:\n", f"ssh_keys:\n  - {KEY}\n"))
    lab.update("move to this rackc's template, and add a key")
    lab.edit(PROJECT, ("nodes:\n", "nodes:\n  web: {}\n"))
    lab.update("add a node where the DHCP port is", scripted=True)
    lab.delete()


def mishaps(rackc: Path) -> None:
    """An update is refused after an address was freed for it, a server breaks, and a subnet is widened."""
    lab = Deployment(rackc, "mishaps", MODELS / "lab")
    lab.edit(PROJECT, ("10.77.0.0/24", "10.77.0.0/29"))
    lab.create()
    lab.edit(PROJECT, ("  db:", "  app:"), ("2GiB", "2GiB, addresses: {lan: 2}"))
    refusal = lab.script("apply", "--yes", "--parameter", "floating_network=unknown", expect=1)
    assert "Taking 10.77.0.2" in refusal and "address back" in refusal, refusal

    lab.edit(PROJECT, ("  app:", "  db:"), ("{lan: 2}", "{lan: 6}"))
    lab.script("apply")
    lab.check_cloud()
    (floating,) = (own for kind, own in lab.ids().values() if kind == "OS::Neutron::FloatingIP")
    floated = {each["id"]: each["fixed_ip_address"] for each in listed("floatingips")}
    assert floated[floating] == "10.77.0.6", floated

    lab.edit(PROJECT, ("/29", "/28"))
    assert "Heat cannot replace lan_subnet" in lab.script("apply", expect=1)
    lab.edit(PROJECT, ("/28", "/29"))
    (stack,) = lab.stacks()
    heat("PATCH", f"/stacks/{lab.name}/{stack['id']}/resources/db_server", {"mark_unhealthy": True})
    assert "db_server has failed" in lab.script("apply", expect=1)
    lab.delete()


def devops(rackc: Path) -> None:
    lab = Deployment(rackc, "devops", HERE.parent.parent / "stdlib/starters/devops")
    lab.edit("lab.yaml", ("          - {name: node-2, role: fuel_slave, params: *small}\n", ""))
    lab.create()
    server = lab.ids()["node_1_server"][1]
    small = lab.server(server)["flavor"]["id"]
    lab.edit("lab.yaml", ("memory: 2048", "memory: 8192"))
    lab.update("change the flavor")
    assert lab.server(server)["flavor"]["id"] != small
    lab.delete()


def vlans(rackc: Path) -> None:
    lab = Deployment(rackc, "vlans", MODELS / "lab")
    lab.edit(PROJECT, (", networks: [lan]}", "}"), ("2GiB", "2GiB, interfaces: {eth0: {network: lan}}"),
             ("networks:\n", "networks:\n  data: {layer2: true, vlan: 20}\n"))
    lab.create()
    lab.edit(PROJECT, ("network: lan", "network: lan, vlans: [data]"))
    lab.update("give a port its first VLAN", warned=True)
    assert "db_eth0_trunk" in lab.ids()
    lab.edit(PROJECT, (", vlans: [data]", ""))
    lab.update("take its last VLAN", warned=True)
    lab.delete()


def ardana(rackc: Path) -> None:
    """A bond with trunks, and an emulated BMC on its subnet's second address."""
    site = Deployment(rackc, "ardana", MODELS / "ardana", "--set", "pxe_boot_enabled=true")
    site.create()
    site.edit("cloud.yml", ("servers:\n  - {id", "servers:\n  - {id: two, ip-addr: 10.5.0.11, role: SPARE, "
                            "server-group: Z}\n  - {id"))
    site.update("add a server at the start of the generator's pool", warned=True)

    (resolver,) = json.loads(site.script("dns"))
    # Another scenario's DHCP port has no address while its subnet is being deleted.
    assert any(fixed["ip_address"] == resolver for port in listed("ports") for fixed in port["fixed_ips"]
               if port["device_owner"] == "network:dhcp")
    run(rackc, "rewrite", site.model, "--set", f"dns_servers={site.script('dns').strip()}")
    rewritten = (site.model / "cloud.yml").read_text()
    assert resolver in rewritten and "192.0.2.53" not in rewritten, rewritten

    config = site.out / "ssh_config"
    config.write_text(site.script("ssh-config"))
    one, two = (dict(line.partition(" ")[::2] for line in run("ssh", "-G", "-F", config, host).splitlines())
                for host in ("one", "two"))
    assert ipaddress.ip_address(one["hostname"]) in ipaddress.ip_network("198.18.0.0/24"), one
    assert (two["hostname"], two["proxyjump"]) == ("10.5.0.11", "one"), two
    site.delete()


def split(rackc: Path) -> None:
    """A site that the cloud refuses as one stack."""
    site = Deployment(rackc, "split", MODELS / "split")
    site.compile()
    body = {"stack_name": site.name, "template": site.template.read_text()}
    refusal = session("demo").post("/stacks", json=body, raise_exc=False,
                                   endpoint_filter={"service_type": "orchestration"})
    assert "Maximum resources per stack exceeded" in refusal.text, refusal.text

    site.edit(PROJECT, ("nodes:\n", "openstack: {nodes_per_stack: 1}\nnodes:\n"))
    needs = dict(line.split()[:2] for line in site.script("quotas", "--compare").splitlines())
    with subprocess.Popen(site.command("apply"), env=os.environ | LOGIN) as interrupted:
        wait("the first stack", lambda: site.stacks() or interrupted.poll() is not None)
        interrupted.kill()
    said = site.script("apply")
    assert "split: up to date" in said and "split-part-2: creating" in said, said
    site.check_cloud()
    networks = {own for kind, own in site.ids().values() if kind == "OS::Neutron::Net"}
    assert int(needs["port"]) == sum(port["network_id"] in networks for port in listed("ports")), needs
    assert (needs["stacks"], needs["instances"], needs["ram"]) == ("2", "2", "4096"), needs

    site.edit(PROJECT, ("  second:", "  earlier: {networks: [lan]}\n  second:"),
              ("  f: {layer2: true}\n", ""), ("[lan, f]", "[lan]"))
    site.update("add a node, and remove a network that a further part is on", scripted=True)
    assert set(json.loads(site.script("outputs"))["node-addresses"]) == {"first", "earlier", "second"}
    assert "Nothing was changed" in site.script("delete", expect=1) and len(site.stacks()) == 3
    site.script("delete", "--yes")


ALL = {scenario.__name__: scenario for scenario in
       (hardware, split, ardana, nodes, released, vlans, devops, mishaps)}
