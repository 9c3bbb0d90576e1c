"""Two nodes with keepalived, HAProxy and Varnish, their backends, a client, and a Prometheus."""

import json
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from .machines import HERE, Machine, Site, call, expect, stop

CLIENT = "10.9.0.200"
PKI = Path("/run/pki")
SHOPS, APIS = {"shop-1", "shop-2"}, {"api-1", "api-2"}


class Balancer:
    """A node that has only the files that cloud-init would write on it."""

    def __init__(self, site: Site, name: str) -> None:
        self.machine, self.root = site.machine(name, configured=False), site.folder / name
        self.root.mkdir()
        for file in yaml.safe_load((site.out / "cloud-init" / name / "user-data").read_text())["write_files"]:
            (self.root / Path(file["path"]).name).write_text(file["content"])
        self.varnish = self.machine.start(
            "varnishd",
            "-F",
            "-j",
            "none",
            "-a",
            "127.0.0.1:6081",
            "-n",
            self.root / "varnish",
            "-f",
            self.root / "default.vcl",
        )
        self.haproxy = self.start_haproxy()
        pid_files = [f"--{kind}={self.root}/{kind}" for kind in ("pid", "vrrp_pid")]
        self.machine.start(
            "keepalived",
            "--dont-fork",
            "--log-console",
            "--vrrp",
            *pid_files,
            "--use-file",
            self.root / "keepalived.conf",
        )

        # As at a slow boot, the node's addresses come after its services have started.
        expect(f"keepalived starts on {name}", True, (self.root / "pid").exists)
        time.sleep(1)
        site.configure(self.machine)

    def start_haproxy(self) -> "subprocess.Popen[bytes]":
        return self.machine.start("haproxy", "-db", "-dW", "-f", self.root / "haproxy.cfg")


class Client:
    def __init__(self, address: str) -> None:
        self.machine, self.address = Machine("client"), address
        self.machine.plug("eth0", "lan", [f"{CLIENT}/24", "fd09::200/64"])

    def curl(self, *arguments: str) -> str:
        target = f"[{self.address}]" if ":" in self.address else self.address
        return self.machine.call(
            "curl",
            "--silent",
            "--max-time",
            "5",
            "--cacert",
            PKI / "all",
            "--connect-to",
            f"::{target}:",
            *arguments,
            check=False,
        )

    def answers(self, url: str, times: int = 1) -> list[Any]:
        """Each request has a connection of its own."""
        lines = self.curl("--header", "Connection: close", "--write-out", r"\n", *[url] * times).splitlines()
        return [json.loads(line) if line.startswith("{") else {"node": "nobody"} for line in lines]

    def nodes(self, url: str) -> set[str]:
        return {answer["node"] for answer in self.answers(url, 20)}

    def status(self, url: str, *arguments: str) -> str:
        return self.curl(
            "--output", "/dev/null", "--write-out", "%{http_code} %{redirect_url}", *arguments, url
        ).strip()


def make_certificates() -> None:
    PKI.mkdir()
    for name, more in {"shop": "", "blog": "", "api": ",DNS:*.apps.example.test"}.items():
        pem = PKI / f"{name}.pem"
        call(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            f"/CN={name}",
            "-addext",
            f"subjectAltName=DNS:{name}.example.test{more}",
            "-keyout",
            pem,
            "-out",
            pem,
        )
    (PKI / "all").write_text("".join(pem.read_text() for pem in PKI.glob("*.pem")))


def check_names(client: Client, when: str, at_once: bool = False) -> None:
    for url, nodes in {
        "https://shop.example.test/": SHOPS,
        "https://blog.example.test/": {"press"},
        "https://one.apps.example.test/": APIS,
    }.items():
        expect(f"{when}, {url} reaches {sorted(nodes)}", nodes, partial(client.nodes, url), at_once)


def check_routing(client: Client) -> None:
    for url, nodes in {
        "http://daily.news.example.test/": {"press"},
        "http://SALE.news.example.test.:80/": SHOPS,
        "https://api.example.test:6443/": APIS,
        "http://www.example.test:81/": APIS,
    }.items():
        expect(f"{url} reaches {sorted(nodes)}", nodes, partial(client.nodes, url))
    for what, status, request in [
        (
            "HTTP is redirected",
            "308 https://shop.example.test/cart?id=7",
            ["http://shop.example.test/cart?id=7"],
        ),
        ("an unknown name reaches nobody", "404", ["http://other.example.test/"]),
        (
            "nor does it over TLS",
            "421",
            ["https://shop.example.test/", "--header", "Host: other.example.test"],
        ),
        ("a backend with another name is refused", "503", ["http://www.example.test:82/"]),
        ("a backend that no authority signed is refused", "503", ["http://www.example.test:83/"]),
    ]:
        expect(what, status, partial(client.status, *request), at_once=True)


def check_way_back() -> None:
    """The balancers have no default route, so only the address's own rule leads to this client."""
    router = Machine("router")
    router.plug("eth0", "front", ["10.9.2.1/24", "fd09:2::1/64"])
    for source, address in {"10.9.3.1": "10.9.2.80", "fd09:3::1": "[fd09:2::50]"}.items():
        router.call("ip", "address", "add", source, "dev", "lo")
        request = ["--silent", "--max-time", "2", "--interface", source, "--output", "/dev/null"]
        status = partial(router.call, "curl", *request, "--write-out", "%{http_code}", address, check=False)
        expect(f"a client beyond the gateway of {address} is answered", "200", status)


def check_cache(client: Client, holder: Balancer) -> None:
    def versions() -> int:
        return len({answer.get("serial") for answer in client.answers("https://blog.example.test/page", 4)})

    def forwarded(host: str) -> list[str]:
        [answer] = client.answers(f"https://{host}.example.test/who")
        return [answer["client"], answer["scheme"]]

    expect("Varnish answers a repeated request", 1, versions)
    for host in ("shop", "blog"):
        expect(
            f"the {host} learns who asked, and how", [CLIENT, "https"], partial(forwarded, host), at_once=True
        )
    stop(holder.varnish)
    expect("without Varnish the backend answers each", 4, versions)


def check_prometheus(site: Site, machine: Machine) -> None:
    config = site.out / "prometheus/prometheus.yml"
    call("promtool", "check", "config", config)
    machine.start(
        "prometheus",
        f"--config.file={config}",
        "--web.listen-address=127.0.0.1:9090",
        f"--storage.tsdb.path={site.folder}/metrics",
    )

    def targets(job: str) -> dict[str, Any]:
        reply = machine.call(
            "curl", "--silent", "--fail", "http://127.0.0.1:9090/api/v1/targets", check=False
        )
        listed = json.loads(reply)["data"]["activeTargets"] if reply else []
        return {target["labels"]["node"]: target for target in listed if target["labels"]["job"] == job}

    expect(
        "Prometheus lists the nodes in service",
        {"lb-1", "lb-2", "press", *SHOPS, *APIS},
        lambda: set(targets("node")),
    )
    labels = {
        "job": "node",
        "instance": site.find("nodes", "shop-1")["address"] + ":9100",
        "site": "web",
        "node": "shop-1",
        "fqdn": "shop-1.example.test",
        "role": "shop",
        "roles": ",shop,Web Server,",
        "pool": "blue",
        "status": "allocated",
    }
    expect("with their labels", labels, lambda: targets("node")["shop-1"]["labels"], at_once=True)
    expect(
        "it asks the exporter about each BMC",
        {
            f"lb-{number}": (
                f"r{number}",
                f"http://localhost:9290/ipmi?module=default&target=10.9.1.{number}",
            )
            for number in (1, 2)
        },
        lambda: {node: (own["labels"]["rack"], own["scrapeUrl"]) for node, own in targets("bmc").items()},
    )
    expect(
        "it scrapes both HAProxies",
        {"lb-1": "up", "lb-2": "up"},
        lambda: {node: own["health"] for node, own in targets("haproxy").items()},
    )


def run() -> None:
    site = Site(HERE / "web", "--deny-warnings")
    make_certificates()
    for name in ("press", *SHOPS, *APIS):
        site.machine(name).start("python3", HERE / "backend.py", name, "8080", f"6443:{PKI}/api.pem")
    first, second = pair = [Balancer(site, name) for name in ("lb-1", "lb-2")]
    addresses = [site.find("vips", name)["ip"] for name in ("www", "www-v6")]
    client = Client(addresses[0])

    def expect_holder(what: str, holder: Balancer) -> None:
        expect(
            what,
            [[holder.machine.name]] * 2,
            lambda: [[own.machine.name for own in pair if own.machine.has(address)] for address in addresses],
        )

    expect_holder("the first node holds both addresses", first)
    check_names(client, "at first")
    check_routing(client)
    check_way_back()
    check_cache(client, first)
    check_prometheus(site, client.machine)
    check_names(client, "once every check has run", at_once=True)

    stop(first.haproxy)
    expect_holder("they move when HAProxy stops", second)
    check_names(client, "on the second node")
    first.haproxy = first.start_haproxy()
    expect_holder("they return when it starts", first)
    os.kill(first.haproxy.pid, signal.SIGSTOP)
    expect_holder("they move when it hangs", second)
    os.kill(first.haproxy.pid, signal.SIGCONT)
    expect_holder("they return when it wakes", first)

    call("ip", "link", "set", "lb-1.eth0", "nomaster")
    check_names(client, "with the first node cut off")
    client.address = addresses[1]
    check_names(client, "over IPv6")
