"""A model and its stacks, held to what `rackc diff` says of each change."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import yaml

from . import stacks
from .api import api, heat
from .state import LOGIN, RUN, TIMEOUT
from .stock import provide

HOLD_DATA = ("OS::Nova::Server", "OS::Cinder::Volume")


def listed(kind: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = api("network", "GET", f"/v2.0/{kind}", user="demo")[kind]
    return found


def run(*command: object, expect: tuple[int, ...] = (0,), folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, env=os.environ | LOGIN, text=True, capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=TIMEOUT)
    if done.returncode not in expect:
        sys.exit(f"{shlex.join(words)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout or done.stderr


class Deployment:
    def __init__(self, rackc: Path, name: str, source: Path, *options: str) -> None:
        self.rackc, self.name, self.options = rackc, name, options
        scratch = RUN / "sites" / name
        shutil.rmtree(scratch, ignore_errors=True)
        self.model, self.before, self.out = scratch / "model", scratch / "before", scratch / "out"
        shutil.copytree(source, self.model)
        self.template = self.out / "heat/heat.yaml"

    def compile(self) -> None:
        run(self.rackc, "compile", self.model, "-t", "heat,ir", "-o", self.out, *self.options)
        for template in self.out.glob("heat/*.yaml"):
            provide(yaml.load(template.read_text(), yaml.CSafeLoader))

    def command(self, *words: str) -> list[str]:
        return [sys.executable, str(self.out / "heat/stack.py"), *words, "--name", self.name]

    def script(self, *words: str, expect: int = 0) -> str:
        return run(*self.command(*words), expect=(expect,))

    def stacks(self) -> list[dict[str, Any]]:
        return [stack for stack in heat("GET", "/stacks")["stacks"]
                if stack["stack_name"].partition("-part-")[0] == self.name]

    def ids(self) -> dict[str, tuple[str, str]]:
        """The type and id of each resource."""
        paths = [f"/stacks/{stack['stack_name']}/{stack['id']}/resources" for stack in self.stacks()]
        return {each["resource_name"]: (each["resource_type"], each["physical_resource_id"])
                for path in paths for each in heat("GET", path)["resources"]}

    def create(self) -> None:
        self.compile()
        stacks.change("create", self.name, self.template)
        self.check_cloud()

    def edit(self, file: str, *edits: tuple[str, str]) -> None:
        shutil.rmtree(self.before, ignore_errors=True)
        shutil.copytree(self.model, self.before)
        text = (self.model / file).read_text()
        for old, new in edits:
            assert old in text, f"{file} lacks {old!r}"
            text = text.replace(old, new, 1)
        (self.model / file).write_text(text)
        self.compile()

    def update(self, title: str, loses: tuple[str, ...] = (), warned: bool = False,
               scripted: bool = False) -> None:
        """Brings the last edit to the cloud: through Heat alone, unless `diff` says that it cannot."""
        print(f"-- {title}")
        report = run(self.rackc, "diff", self.before, self.model, "--format", "json", *self.options,
                     expect=(0, 1))
        changes = [change for change in json.loads(report)["changes"] if change["kind"] == "node"]
        assert any(change["obstacle"] for change in changes) == warned, report
        predicted = {change["name"] for change in changes if change["impact"] == "destructive"}
        assert predicted == set(loses), report

        old = self.ids()
        if warned or scripted:
            print(self.script("apply", *(["--yes"] if loses else [])))
        else:
            stacks.change("update", self.name, self.template)
        new = self.ids()
        gone = {key: kind for key, (kind, own) in old.items() if new.get(key) != (kind, own)}
        lost = {key.partition("_")[0] for key, kind in gone.items() if kind in HOLD_DATA}
        assert lost == predicted, f"diff predicted the loss of {predicted}, but these went: {gone}"
        kept = {key for key, kind in gone.items() if kind == "OS::Neutron::Port"
                and key in new and key.partition("_")[0] not in lost}
        assert not kept, f"these ports were replaced: {kept}"
        self.check_cloud()

    def check_cloud(self) -> None:
        """Nova and Neutron have what the plan says, and the outputs tell it."""
        ids, ports = self.ids(), {port["id"]: port for port in listed("ports")}
        site = json.loads((self.out / "ir/model.json").read_text())
        pinned = {each["name"] for each in site["networks"] if each["assigned_by"] == "platform"}
        told: dict[str, Any] = {}
        for stack in self.stacks():
            path = f"/stacks/{stack['stack_name']}/{stack['id']}/outputs/node-addresses"
            told |= heat("GET", path)["output"]["output_value"]
        for node in site["nodes"]:
            stem = node["name"].replace("-", "_")
            server = self.server(ids[f"{stem}_server"][1])
            assert server["status"] == "ACTIVE", server
            own = [ports[each] for key, (kind, each) in ids.items()
                   if kind == "OS::Neutron::Port" and key.startswith(f"{stem}_")]
            assert sum(port["device_id"] == server["id"] for port in own) == len(node["ports"]), own
            held = {fixed["ip_address"] for port in own for fixed in port["fixed_ips"]}
            for address in node["addresses"]:
                assert address["ip"] in told[node["name"]][address["network"]], told
                assert address["network"] not in pinned or address["ip"] in held, own
        self.wait_for_dhcp({own for kind, own in ids.values() if kind == "OS::Neutron::Subnet"})

    @staticmethod
    def server(server_id: str) -> Any:
        return api("compute", "GET", f"/servers/{server_id}", user="demo")["server"]

    @staticmethod
    def wait_for_dhcp(subnets: set[str]) -> None:
        """Without its DHCP ports, the cloud would hide every clash with them."""
        waiting = subnets & {subnet["id"] for subnet in listed("subnets") if subnet["enable_dhcp"]}
        for _ in range(TIMEOUT):
            waiting -= {fixed["subnet_id"] for port in listed("ports") for fixed in port["fixed_ips"]
                        if port["device_owner"] == "network:dhcp"}
            if not waiting:
                return
            time.sleep(1)
        sys.exit(f"These subnets have no DHCP port: {waiting}")

    def delete(self) -> None:
        stacks.change("delete", self.name)
