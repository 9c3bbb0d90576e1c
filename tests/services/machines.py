"""Network namespaces that stand for the machines of a compiled site."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# Only a failure waits this long, so it can allow for a busy machine.
PATIENCE_SECONDS = 60

_started: list[tuple["subprocess.Popen[bytes]", Path]] = []
_switches: set[str] = set()


def call(*command: str | Path, check: bool = True) -> str:
    done = subprocess.run(
        command, text=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=PATIENCE_SECONDS
    )
    assert not (check and done.returncode), f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def expect(what: str, wanted: object, look: Callable[[], object], at_once: bool = False) -> None:
    """Waits until `look` gives what is wanted."""
    deadline = time.monotonic() + (0 if at_once else PATIENCE_SECONDS)
    while (found := look()) != wanted:
        assert time.monotonic() < deadline, f"{what}: wanted {wanted!r}, found {found!r}"
        time.sleep(0.2)
    print(f"ok: {what}", flush=True)


class Site:
    """A copy of a project, compiled."""

    def __init__(self, project: Path, *arguments: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir="/run"))
        shutil.copytree(project, self.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
        self.folder.chmod(0o755)
        self.out = self.folder / "out"
        call(os.environ["RACKC"], "compile", self.folder, "-o", self.out, *arguments)
        self.model = json.loads((self.out / "ir/model.json").read_text())

    def find(self, kind: str, name: str) -> Any:
        return next(item for item in self.model[kind] if item["name"] == name)

    def machine(self, name: str, configured: bool = True) -> "Machine":
        """The node, with the ports, addresses and routes that rackc planned for it."""
        machine = Machine(name)
        for port in self.find("nodes", name)["ports"]:
            machine.plug(port["name"], port["segment"], [], port["mac"])
        if configured:
            self.configure(machine)
        return machine

    def configure(self, machine: "Machine") -> None:
        node = self.find("nodes", machine.name)
        for own in node["addresses"]:
            machine.call("ip", "address", "add", f"{own['ip']}/{own['prefix']}", "dev", own["link"])
        for route in node["routes"]:
            machine.call("ip", "route", "add", route["to"], "via", route["via"])


class Machine:
    def __init__(self, name: str) -> None:
        self.name = name
        call("ip", "netns", "add", name)
        self.call(
            "sysctl",
            "-w",
            "net.ipv6.conf.default.accept_dad=0",
            "net.ipv4.conf.all.rp_filter=0",
            "net.ipv4.conf.default.rp_filter=0",
        )
        self.call("ip", "link", "set", "lo", "up")

    def plug(self, port: str, switch: str, addresses: list[str], mac: str | None = None) -> None:
        if switch not in _switches:
            _switches.add(switch)
            call("ip", "link", "add", "name", switch, "up", "type", "bridge", "mcast_snooping", "0")
        call(
            "ip",
            "link",
            "add",
            "name",
            f"{self.name}.{port}",
            "up",
            "master",
            switch,
            "type",
            "veth",
            "peer",
            "name",
            port,
            *(["address", mac] if mac else []),
            "netns",
            self.name,
        )
        self.call("ip", "link", "set", port, "up")
        for address in addresses:
            self.call("ip", "address", "add", address, "dev", port)

    def call(self, *command: str | Path, check: bool = True) -> str:
        return call("ip", "netns", "exec", self.name, *command, check=check)

    def start(self, *command: str | Path) -> "subprocess.Popen[bytes]":
        log = Path(f"/run/{self.name}-{Path(command[0]).name}-{len(_started)}.log")
        with log.open("w") as file:
            process = subprocess.Popen(
                ["ip", "netns", "exec", self.name, *command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        _started.append((process, log))
        return process

    def has(self, address: str) -> bool:
        return f" {address}/" in self.call("ip", "-oneline", "address")


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Ends it and its children at once, as a crash would."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def stop_last() -> None:
    stop(_started[-1][0])


def print_logs() -> None:
    for _, log in _started:
        print(f"--- {log.name}", *log.read_text().splitlines()[-15:], sep="\n")


def remove_all() -> None:
    while _started:
        stop(_started.pop()[0])
    for line in call("ip", "netns", "list").splitlines():
        call("ip", "netns", "delete", line.split()[0])
    while _switches:
        call("ip", "link", "delete", _switches.pop())
