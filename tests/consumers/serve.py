"""Start the real HAProxy, Varnish and BIND on loopback with rackc's files: serve.py RACKC."""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# Tag: last byte of its loopback address, status and release.
FLEET = {
    "current1": (11, "Allocated", "new"),
    "current2": (12, "Allocated", "new"),
    "stale": (13, "Allocated", "old"),
    "resting": (14, "Maintenance", "new"),
    "gone": (15, "Decommissioned", "new"),
}
REQUESTS = 20
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def asset(tag: str, byte: int, status: str, release: str) -> dict[str, Any]:
    attributes = {"HOSTNAME": f"{tag}.dc1.test", "PRIMARY_ROLE": "APP", "APP_SHA": release}
    return {"ASSET": {"TAG": tag, "STATUS": status}, "ATTRIBS": {"0": attributes},
            "ADDRESSES": [{"ADDRESS": f"127.0.77.{byte}", "NETMASK": "255.255.255.192"}]}


def compile_site(rackc: str, folder: Path, port: int, backend_port: int) -> Path:
    release = {"ASSET": {"TAG": "shop", "TYPE": "CONFIGURATION"}, "ATTRIBS": {"0": {"APP_SHA": "new"}}}
    (folder / "assets.json").write_text(json.dumps([release, *(asset(t, *f) for t, f in FLEET.items())]))
    (folder / "rackc.yaml").write_text(json.dumps({
        "model": "assets.json", "domain": "dc1.test",
        "dns": {"records": [{"name": "v6", "value": "2001:db8::7"}]},
        "proxies": [{"name": "shop", "port": port, "backend_port": backend_port, "role": "APP",
                     "bind": "127.0.0.1", "check": "/health",
                     "release": {"asset": "shop", "attribute": "APP_SHA"}}]}))
    subprocess.run([rackc, "compile", "-t", "haproxy,varnish,dns"], cwd=folder, check=True)
    return folder / "out"


def start_backends(port: int) -> Counter[str]:
    """Every host answers, so only the proxy's configuration can keep requests from one."""
    seen: Counter[str] = Counter()
    for tag, (byte, _, _) in FLEET.items():
        class Backend(BaseHTTPRequestHandler):
            name = tag

            def do_GET(self) -> None:
                seen[self.name] += 1
                self.send_response(200)
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                # HAProxy's health check hangs up after the status line.
                with suppress(ConnectionError):
                    self.wfile.write(self.name.encode())

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer((f"127.0.77.{byte}", port), Backend)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return seen


@contextmanager
def running(*command: str | Path) -> Iterator[None]:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            yield
        except BaseException:
            log.seek(0)
            sys.stderr.write(log.read().decode(errors="replace"))
            raise
        finally:
            process.terminate()
            process.wait(timeout=30)


def eventually(holds: Callable[[], bool]) -> None:
    for _ in range(300):
        if holds():
            return
        time.sleep(0.2)
    raise TimeoutError("the server did not come up in 60 s")


def fetch(port: int, number: int) -> str | None:
    try:
        with LOCAL.open(f"http://127.0.0.1:{port}/page/{number}", timeout=5) as reply:
            return str(reply.read().decode())
    except (urllib.error.URLError, ConnectionError):
        return None


def check_proxy(port: int, seen: Counter[str], *command: str | Path) -> None:
    seen.clear()
    with running(*command):
        eventually(lambda: {fetch(port, 0), fetch(port, 0)} == {"current1", "current2"})
        answers = {fetch(port, number) for number in range(REQUESTS)}
    assert answers == {"current1", "current2"}, answers
    assert set(seen) == {"current1", "current2"}, seen


def check_dns(folder: Path, out: Path) -> None:
    port = free_port()
    zones = "".join(f'zone "{zone.stem}" {{ type primary; file "{zone}"; }};\n'
                    for zone in (out / "dns").glob("*.zone"))
    (folder / "named.conf").write_text(
        f'options {{ directory "{folder}"; pid-file none; session-keyfile none; recursion no;\n'
        f"dnssec-validation no; notify no; listen-on port {port} {{ 127.0.0.1; }};\n"
        f"listen-on-v6 {{ none; }}; }};\ncontrols {{ }};\n{zones}")

    def dig(*query: str) -> str:
        command = ["dig", "+short", "+time=1", "+tries=1", "-p", str(port), "@127.0.0.1", *query]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    with running("/usr/sbin/named", "-g", "-c", folder / "named.conf"):
        eventually(lambda: dig("current1.dc1.test") == "127.0.77.11")
        assert dig("resting.dc1.test") == "127.0.77.14"
        assert dig("-x", "127.0.77.13") == "stale.dc1.test."
        assert dig("v6.dc1.test", "AAAA") == "2001:db8::7"
        assert dig("gone.dc1.test") == dig("-x", "127.0.77.15") == ""


def main() -> None:
    port, backend_port = free_port(), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        out = compile_site(sys.argv[1], folder, port, backend_port)
        seen = start_backends(backend_port)
        check_proxy(port, seen, "/usr/sbin/haproxy", "-db", "-f", out / "haproxy/shop.cfg")
        check_proxy(port, seen, "/usr/sbin/varnishd", "-F", "-j", "none", "-T", "none",
                    "-n", folder / "varnish", "-a", f"127.0.0.1:{port}", "-f", out / "varnish/shop.vcl")
        check_dns(folder, out)
    print("3 passed, 0 failed")


if __name__ == "__main__":
    main()
