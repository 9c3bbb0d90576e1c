#!/usr/bin/env python3
"""Creates, updates and deletes the Heat stacks of this site. Written by rackc.

It needs PyYAML and openstacksdk, and finds the cloud as the `openstack` command does: by OS_CLOUD
or the other OS_ variables. It keeps no state, so after a failure or an interruption, run it again.
"""

import argparse
import functools
import ipaddress
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
SITE = json.loads((HERE / "stacks.json").read_text(encoding="utf-8"))
POLL_SECONDS = 2
Json = dict[str, Any]


@functools.cache
def cloud() -> Any:
    import openstack

    return openstack.connect()


def heat(method: str, path: str, body: Json | None = None) -> Any:
    from openstack.exceptions import raise_from_response

    reply = cloud().orchestration.request(path, method, json=body)
    raise_from_response(reply)
    return reply.json() if reply.content and method in ("GET", "POST") else None


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass
class Template:
    """What a stack is, or is to be."""

    body: Json
    given: dict[str, str] = field(default_factory=dict)

    def of_type(self, kind: str) -> dict[str, Json]:
        resources = self.body["resources"].items()
        return {key: each.get("properties", {}) for key, each in resources if each["type"] == kind}

    def value(self, written: Any) -> Any:
        if isinstance(written, dict) and (name := written.get("get_param")):
            return self.given.get(name, self.body["parameters"][name].get("default"))
        return written

    def offer(self, parameters: dict[str, str]) -> None:
        declared = self.body["parameters"]
        self.given |= {name: value for name, value in parameters.items() if name in declared}


def target(reference: Json) -> str:
    """The key of a resource. In a further part, a parameter of that name stands for it."""
    return str(reference.get("get_resource") or reference["get_param"])


def wanted_stacks(options: argparse.Namespace) -> dict[str, Template]:
    """By the stack's name. The first has the networks."""
    wanted = {}
    for part in SITE["stacks"]:
        body = yaml.load((HERE / part["template"]).read_text(encoding="utf-8"), yaml.CSafeLoader)
        wanted[options.name + part["suffix"]] = Template(body)
    return wanted


def given_parameters(options: argparse.Namespace, wanted: dict[str, Template]) -> dict[str, str]:
    known = {name for template in wanted.values() for name in template.body["parameters"]}
    given = dict(text.partition("=")[::2] for text in options.parameter)
    for name, value in given.items():
        if name not in known or not value:
            sys.exit(f"Write --parameter NAME=VALUE, with one of: {', '.join(sorted(known))}.")
    return given


class Stack:
    """A stack that the cloud has."""

    def __init__(self, listed: Json) -> None:
        self.name: str = listed["stack_name"]
        self.path = f"/stacks/{self.name}/{listed['id']}"
        self.status: str = listed.get("stack_status", "")
        self.reason = ""

    def template(self) -> Template:
        return Template(heat("GET", f"{self.path}/template"),
                        heat("GET", f"{self.path}/environment")["parameters"])

    def resources(self) -> list[Json]:
        listed = heat("GET", f"{self.path}/resources")["resources"]
        return [each for each in listed if each["physical_resource_id"]]

    def ids(self) -> dict[str, str]:
        return {each["resource_name"]: each["physical_resource_id"] for each in self.resources()}

    def outputs(self) -> Json:
        listed = heat("GET", self.path)["stack"].get("outputs", [])
        return {each["output_key"]: each["output_value"] for each in listed}

    def last_event(self) -> str:
        events = heat("GET", f"{self.path}/events?sort_dir=desc&limit=1")["events"]
        return str(events[0]["id"]) if events else ""

    def follow(self, action: str, seen: str) -> None:
        """Shows each resource that is done after the event `seen`, until the action has ended."""
        while True:
            time.sleep(POLL_SECONDS)
            shown = heat("GET", f"{self.path}?resolve_outputs=false")["stack"]
            self.status, self.reason = shown["stack_status"], shown["stack_status_reason"]
            if self.status == "DELETE_COMPLETE":
                return
            if action != "DELETE":
                seen = self.show_events(seen)
            if self.status.startswith(action) and not self.status.endswith("IN_PROGRESS"):
                return

    def show_events(self, seen: str) -> str:
        query = f"sort_dir=asc&marker={seen}" if seen else "sort_dir=asc"
        for event in heat("GET", f"{self.path}/events?{query}")["events"]:
            seen = event["id"]
            if not event["resource_status"].endswith("IN_PROGRESS"):
                say(f"  {event['resource_name']}: {event['resource_status']}")
        return seen

    def finish(self, action: str, seen: str = "") -> None:
        self.follow(action, seen)
        if self.status != f"{action}_COMPLETE":
            sys.exit(f"{self.name}: {self.status}: {self.reason}\nPut that right, and run this again.")


def live_stacks(name: str) -> dict[str, Stack]:
    """The site's stacks, in order. An administrator's list has other projects' stacks too."""
    project = cloud().current_project_id
    found = {}
    for listed in heat("GET", "/stacks")["stacks"]:
        match = re.fullmatch(re.escape(name) + r"(?:-part-(\d+))?", listed["stack_name"])
        if match and listed.get("project", project) == project:
            found[int(match[1] or 1)] = Stack(listed)
    return {stack.name: stack for _, stack in sorted(found.items())}


def live_ports() -> list[Any]:
    return list(cloud().network.ports(project_id=cloud().current_project_id))


def spare_addresses(subnet: Json) -> Iterator[str]:
    """From the top, which a growing site reaches last."""
    for pool in reversed(subnet.get("allocation_pools", [])):
        first, last = (ipaddress.ip_address(pool[end]) for end in ("start", "end"))
        yield from (str(last - offset) for offset in range(int(last) - int(first) + 1))


def turn_off_dhcp(subnet: str, port_id: str) -> None:
    say("Turning DHCP off, for the address of its port")
    cloud().network.update_subnet(subnet, is_dhcp_enabled=False)
    for _ in range(60):
        port = cloud().network.find_port(port_id)
        if not port or all(fixed["subnet_id"] != subnet for fixed in port.fixed_ips):
            return
        time.sleep(POLL_SECONDS)


def free_addresses(wanted: dict[str, Template], ids: dict[str, dict[str, str]]) -> None:
    """Takes each address that a port is to get from whichever port has it now.

    Heat creates before it deletes, and Neutron's DHCP port stays where it is when its pool moves.
    """
    first = next(iter(wanted))
    subnets = {ids[first].get(key): subnet
               for key, subnet in wanted[first].of_type("OS::Neutron::Subnet").items()}
    claimants, unpinned = {}, set()
    for name, template in wanted.items():
        for key, properties in template.of_type("OS::Neutron::Port").items():
            own = ids.get(name, {}).get(key)
            for fixed in properties.get("fixed_ips", []):
                if "ip_address" in fixed:
                    claimants[ids[first].get(target(fixed["subnet"])), fixed["ip_address"]] = own
                else:
                    unpinned.add(own)
    ours = {each for stack in ids.values() for each in stack.values()}
    held = {(fixed["subnet_id"], fixed["ip_address"]): port
            for port in live_ports() for fixed in port.fixed_ips}
    taken = {*held, *claimants}
    for (subnet, address), port in held.items():
        if claimants.get((subnet, address), port.id) == port.id:
            continue
        is_dhcp = port.device_owner == "network:dhcp"
        if not is_dhcp and port.id not in ours:
            sys.exit(f"The site needs {address}, but the port {port.id}, which is not its own, has it.")
        if is_dhcp and not subnets[subnet]["enable_dhcp"]:
            turn_off_dhcp(subnet, port.id)
            continue
        kept = [fixed for fixed in port.fixed_ips if fixed["ip_address"] != address]
        if is_dhcp or port.id in unpinned:
            spare = next((each for each in spare_addresses(subnets[subnet])
                          if (subnet, each) not in taken), None)
            if not spare:
                sys.exit(f"The site needs {address}, and its port {port.id} has no other to move to.")
            taken.add((subnet, spare))
            kept.append({"subnet_id": subnet, "ip_address": spare})
        say(f"Taking {address} from {'the DHCP port' if is_dhcp else port.name}")
        cloud().network.update_port(port, fixed_ips=kept)


def return_addresses(template: Template, ids: dict[str, str], subnet_ids: Json, ports: Json) -> None:
    """Heat never notices that a port has lost an address to `free_addresses`."""
    held = {(fixed["subnet_id"], fixed["ip_address"]) for port in ports.values() for fixed in port.fixed_ips}
    for key, properties in template.of_type("OS::Neutron::Port").items():
        pinned = {(subnet_ids.get(target(fixed["subnet"])), fixed["ip_address"])
                  for fixed in properties.get("fixed_ips", []) if "ip_address" in fixed}
        lost = [{"subnet_id": subnet, "ip_address": address} for subnet, address in pinned - held if subnet]
        if lost and (port := ports.get(ids.get(key, ""))):
            say(f"Giving {port.name} its address back")
            cloud().network.update_port(port, fixed_ips=port.fixed_ips + lost)


def follow_with_floating_address(template: Template, ids: dict[str, str], ports: Json) -> None:
    """Neutron leaves it pointing at an address that its port no longer has."""
    for key in template.of_type("OS::Neutron::FloatingIP").keys() & ids.keys():
        floating = cloud().network.find_ip(ids[key])
        if floating and (port := ports.get(floating.port_id)):
            own = [fixed["ip_address"] for fixed in port.fixed_ips if "." in fixed["ip_address"]]
            if own and floating.fixed_ip_address not in own:
                say(f"Pointing {floating.floating_ip_address} at {own[0]}")
                cloud().network.put(f"/floatingips/{floating.id}", raise_exc=True,
                                    json={"floatingip": {"port_id": port.id, "fixed_ip_address": own[0]}})


def plugged_ports(template: Template, ids: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each server's id with the key and id of each of its ports, where both exist."""
    for key, server in template.of_type("OS::Nova::Server").items():
        for port in (target(nic["port"]) for nic in server["networks"]):
            if key in ids and port in ids:
                yield ids[key], port, ids[port]


def unplug_for_trunks(template: Template, ids: dict[str, str], ports: Json) -> None:
    """Neutron neither makes nor removes the trunk of a port that is in use."""
    parents = {target(trunk["port"]) for trunk in template.of_type("OS::Neutron::Trunk").values()}
    for server, key, port_id in plugged_ports(template, ids):
        port = ports.get(port_id)
        if port and port.device_id and bool(port.trunk_details) != (key in parents):
            say(f"Unplugging {port.name}, to change its trunk")
            cloud().compute.delete_server_interface(port_id, server)
            for _ in range(60):
                if not cloud().network.get_port(port_id).device_id:
                    break
                time.sleep(POLL_SECONDS)


def plug_in(template: Template, ids: dict[str, str], ports: Json) -> None:
    for server, _, port_id in plugged_ports(template, ids):
        if port_id in ports and not ports[port_id].device_id:
            say(f"Plugging in {ports[port_id].name}")
            cloud().compute.create_server_interface(server, port_id=port_id)


# By type, the properties whose change makes Heat delete or wipe the resource.
DESTRUCTIVE = {
    "OS::Nova::Server": ["image", "key_name", "availability_zone", "config_drive", "user_data_format"],
    "OS::Cinder::Volume": ["image"],
}


def losses(old: Template, new: Template | None) -> Iterator[str]:
    for kind, names in DESTRUCTIVE.items():
        kept = new.of_type(kind) if new else {}
        for key, was in old.of_type(kind).items():
            if not new or key not in kept:
                yield f"{key} is deleted"
            elif changed := [name for name in names
                             if old.value(was.get(name)) != new.value(kept[key].get(name))]:
                yield f"{key} is made anew, for its {' and '.join(changed)}"


def broken(stack: Stack) -> Iterator[str]:
    """Heat replaces what it has failed at, unless the cloud has it in working order."""
    for each in stack.resources():
        kind, own = each["resource_type"], each["physical_resource_id"]
        if kind in DESTRUCTIVE and each["resource_status"].endswith("FAILED"):
            is_server = kind == "OS::Nova::Server"
            found = cloud().compute.find_server(own) if is_server else cloud().block_storage.find_volume(own)
            is_marked = each["resource_status"] == "CHECK_FAILED"
            if found and (is_marked or found.status.lower().startswith(("error", "deleting"))):
                yield f"{each['resource_name']} has failed, and is made anew"


def refuse_new_subnets(old: Template, new: Template, is_split: bool) -> None:
    """Heat would stop half way: it makes the new subnet first, and then deletes the old one."""
    subnets = new.of_type("OS::Neutron::Subnet")
    for key, was in old.of_type("OS::Neutron::Subnet").items():
        if not (now := subnets.get(key)):
            continue
        had, has = ipaddress.ip_network(old.value(was["cidr"])), ipaddress.ip_network(new.value(now["cidr"]))
        is_replaced = had != has or was.get("ipv6_ra_mode") != now.get("ipv6_ra_mode")
        if is_replaced and (is_split or had.overlaps(has)):
            sys.exit(f"Nothing was changed. Heat cannot replace {key}: remove its network first.")


def confirm(lost: list[str], options: argparse.Namespace) -> None:
    if lost:
        say("This loses data:\n  " + "\n  ".join(lost))
    if lost and not options.yes:
        if not sys.stdin.isatty():
            sys.exit("Nothing was changed. Pass --yes to go on.")
        if input(f"Type {options.name} to go on: ") != options.name:
            sys.exit("Nothing was changed.")


def settled_stacks(name: str) -> dict[str, Stack]:
    """Waits for what an interrupted run left Heat doing."""
    live = live_stacks(name)
    for stack in live.values():
        if stack.status.endswith("IN_PROGRESS"):
            say(f"{stack.name}: waiting for {stack.status}")
            stack.follow(stack.status.partition("_")[0], stack.last_event())
    return {name: stack for name, stack in live.items() if stack.status != "DELETE_COMPLETE"}


def remove(stacks: list[Stack]) -> None:
    for number, stack in enumerate(reversed(stacks), 1):
        say(f"[{number}/{len(stacks)}] {stack.name}: deleting")
        heat("DELETE", stack.path)
        stack.finish("DELETE")


def converge(name: str, template: Template, stack: Stack | None, progress: str) -> Stack:
    body = {"template": template.body, "parameters": template.given}
    if not stack:
        say(f"{progress} {name}: creating")
        made = heat("POST", "/stacks", body | {"stack_name": name})["stack"]
        stack = Stack(made | {"stack_name": name})
        stack.finish("CREATE")
    elif stack.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE") and stack.template() == template:
        say(f"{progress} {name}: up to date")
    else:
        say(f"{progress} {name}: updating")
        seen = stack.last_event()
        heat("PUT", stack.path, body)
        stack.finish("UPDATE", seen)
    return stack


def with_old_networks(new: Template, old: Template) -> Template:
    """A network can go only after the other parts have left it."""
    kept = {key: old.body["resources"][key]
            for kind in ("OS::Neutron::Net", "OS::Neutron::Subnet") for key in old.of_type(kind)}
    return Template(new.body | {"resources": kept | new.body["resources"]}, new.given)


def reconnect(stacks: list[Stack]) -> None:
    """Brings the ports in line with whichever template each stack has by now, even after a refusal."""
    ports, subnet_ids = {port.id: port for port in live_ports()}, stacks[0].ids()
    for stack in stacks:
        if not stack.status.endswith("IN_PROGRESS"):
            template, ids = stack.template(), stack.ids()
            return_addresses(template, ids, subnet_ids, ports)
            plug_in(template, ids, ports)
            follow_with_floating_address(template, ids, ports)


def apply(options: argparse.Namespace) -> None:
    """Create the site, or bring it in line with these templates."""
    wanted = wanted_stacks(options)
    given = given_parameters(options, wanted)
    live = settled_stacks(options.name)
    old = {name: stack.template() for name, stack in live.items()}
    # What was given once holds for later runs, and for new parts.
    remembered = {name: value for template in old.values() for name, value in template.given.items()}
    for template in wanted.values():
        template.offer(remembered | given)
    first, *others = wanted
    if first in old:
        refuse_new_subnets(old[first], wanted[first], len(old) > 1 and bool(others))
    confirm([f"{name}: {loss}" for name in old
             for loss in (*losses(old[name], wanted.get(name)), *broken(live[name]))], options)
    remove([live.pop(name) for name in list(live) if name not in wanted])

    ids = {name: stack.ids() for name, stack in live.items()}
    interim = with_old_networks(wanted[first], old[first]) if others and first in old else wanted[first]
    try:
        if first in live:
            free_addresses(wanted, ids)
        for number, (name, template) in enumerate(wanted.items(), 1):
            if name in live and (old[name].body != template.body or live[name].status.endswith("FAILED")):
                unplug_for_trunks(template, ids[name], {port.id: port for port in live_ports()})
            progress = f"[{number}/{len(wanted)}]"
            live[name] = converge(name, interim if name == first else template, live.get(name), progress)
            if name == first and others:
                shared = live[first].outputs()["shared-ids"]
                for other in others:
                    wanted[other].offer(shared)
    finally:
        if first in ids:
            reconnect([live[name] for name in ids])
    if interim != wanted[first]:
        converge(first, wanted[first], live[first], "[last]")


def delete(options: argparse.Namespace) -> None:
    """Delete the site's stacks, with their servers and volumes."""
    live = settled_stacks(options.name)
    confirm([f"the stack {name} is deleted" for name in live], options)
    remove(list(live.values()))


def needs(wanted: dict[str, Template]) -> tuple[Counter[str], Counter[str]]:
    """How much of each quota the site takes, and how many servers have each flavor."""
    counted = {"Nova::Server": "instances", "Cinder::Volume": "volumes", "Neutron::Net": "network",
               "Neutron::Subnet": "subnet", "Neutron::Port": "port", "Neutron::RouterInterface": "port",
               "Neutron::Trunk": "trunk", "Neutron::Router": "router", "Neutron::FloatingIP": "floatingip"}
    amounts, flavors = Counter(stacks=len(wanted)), Counter[str]()
    for template in wanted.values():
        for kind, quota in counted.items():
            amounts[quota] += len(template.of_type(f"OS::{kind}"))
        amounts["gigabytes"] += sum(each["size"] for each in template.of_type("OS::Cinder::Volume").values())
        subnets = template.of_type("OS::Neutron::Subnet").values()
        amounts["port"] += len({target(each["network"]) for each in subnets if each["enable_dhcp"]})
        servers = template.of_type("OS::Nova::Server").values()
        flavors.update(template.value(each["flavor"]) for each in servers)
    return amounts, flavors


def limits() -> dict[str, int]:
    absolute = {name: limit for service in (cloud().compute, cloud().block_storage)
                for name, limit in service.get("/limits").json()["limits"]["absolute"].items()}
    names = {"instances": "Instances", "cores": "Cores", "ram": "RAMSize", "volumes": "Volumes",
             "gigabytes": "VolumeGigabytes"}
    neutron: dict[str, int] = cloud().network.get(f"/quotas/{cloud().current_project_id}").json()["quota"]
    return neutron | {quota: absolute[f"maxTotal{name}"] for quota, name in names.items()}


def quotas(options: argparse.Namespace) -> None:
    """Print what the site needs of each quota. Only --compare asks the cloud."""
    wanted = wanted_stacks(options)
    given = given_parameters(options, wanted)
    for template in wanted.values():
        template.offer(given)
    amounts, flavors = needs(wanted)
    allowed = limits() if options.compare else {}
    for name, count in flavors.items():
        amounts[f"flavor {name}"] = count
        if options.compare:
            flavor = cloud().compute.find_flavor(name, ignore_missing=False)
            amounts.update(cores=count * flavor.vcpus, ram=count * flavor.ram)
    for quota, amount in amounts.items():
        limit = f" of {allowed[quota]}".replace("-1", "unlimited") if quota in allowed else ""
        print(f"{quota:<24} {amount:>8}{limit}")
    if short := [quota for quota, amount in amounts.items() if 0 <= allowed.get(quota, -1) < amount]:
        sys.exit(f"These quotas are too small: {', '.join(short)}.")


def created_stacks(name: str) -> dict[str, Stack]:
    live = live_stacks(name)
    if name not in live:
        sys.exit(f"The cloud has no stack named {name}. Run `apply`, or pass --name.")
    return live


def merged_outputs(name: str) -> Json:
    merged: Json = {}
    for stack in created_stacks(name).values():
        for key, value in stack.outputs().items():
            if isinstance(value, dict):
                merged.setdefault(key, {}).update(value)
            elif isinstance(value, list):
                merged.setdefault(key, []).extend(value)
            else:
                merged[key] = value
    return merged


def outputs(options: argparse.Namespace) -> None:
    """Print the outputs of all stacks, as JSON."""
    print(json.dumps(merged_outputs(options.name), indent=2, sort_keys=True))


def dns(options: argparse.Namespace) -> None:
    """Print the addresses at which the cloud answers DNS queries, for `rackc rewrite --set`."""
    subnet = created_stacks(options.name)[options.name].ids().get(SITE["home_subnet"])
    found = [fixed["ip_address"] for port in live_ports() if port.device_owner == "network:dhcp"
             for fixed in port.fixed_ips if fixed["subnet_id"] == subnet]
    if not found:
        sys.exit("The cloud has no DHCP port on the site's network, so it answers no DNS queries there.")
    print(json.dumps(sorted(found)))


def ssh_config(options: argparse.Namespace) -> None:
    """Print a file for `ssh -F`, which reaches every node through the floating address."""
    floating = merged_outputs(options.name).get("admin-floating-ip")
    if not floating or not SITE["entrance"]:
        sys.exit("The site has no floating address. Put a node on an IPv4 network with NAT.")
    for login in SITE["logins"]:
        is_entrance = login["host"] == SITE["entrance"]
        print(f"Host {login['host']}\n    HostName {floating if is_entrance else login['address']}")
        if login["user"]:
            print(f"    User {json.dumps(login['user'], ensure_ascii=False)}")
        if not is_entrance:
            print(f"    ProxyJump {SITE['entrance']}")
        # Every copy of the site has the same private addresses.
        print(f"    HostKeyAlias {login['host']}.{options.name}\n")
    print("# `-F` would otherwise hide your own settings.\nMatch all\n    Include ~/.ssh/config")


def on_the_cloud(options: argparse.Namespace) -> None:
    try:
        from keystoneauth1.exceptions import ClientException
        from openstack.exceptions import SDKException
    except ModuleNotFoundError:
        sys.exit("This needs the OpenStack SDK: pip install openstacksdk")
    try:
        options.verb(options)
    except (SDKException, ClientException) as error:
        sys.exit(f"The cloud cannot be used: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(required=True)
    for verb in apply, delete, quotas, outputs, dns, ssh_config:
        own = verbs.add_parser(verb.__name__.replace("_", "-"), help=verb.__doc__)
        own.set_defaults(verb=verb)
        own.add_argument("--name", default=SITE["name"], help="the name of the first stack")
        if verb in (apply, delete):
            own.add_argument("--yes", action="store_true", help="do not ask before data is lost")
        if verb in (apply, quotas):
            own.add_argument("--parameter", action="append", default=[], metavar="NAME=VALUE")
        if verb is quotas:
            own.add_argument("--compare", action="store_true", help="ask the cloud for its limits")
    options = parser.parse_args()
    try:
        if options.verb is quotas and not options.compare:
            quotas(options)
        else:
            on_the_cloud(options)
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the command again to go on.")


if __name__ == "__main__":
    main()
