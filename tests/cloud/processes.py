"""Starts the cloud's programs, and waits for them."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from .state import HOST, RUN, TIMEOUT

LAUNCH = [sys.executable, "-m", "cloud.launch"]
DAEMONS: dict[str, subprocess.Popen[bytes]] = {}


def spawn(log: str, *command: object, **variables: str) -> subprocess.Popen[bytes]:
    with (RUN / "log" / f"{log}.log").open("a") as output:
        return subprocess.Popen(
            [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output, stderr=output,
            cwd=RUN, env=os.environ | variables, start_new_session=True)


def fail(log: str) -> None:
    path = RUN / "log" / f"{log}.log"
    sys.exit(f"{path.read_text()[-2000:]}\n{log} failed; see {path}")


def script(name: str, *arguments: object) -> list[object]:
    """The command line of an OpenStack program."""
    config = RUN / f"{name.partition('-')[0]}.conf"
    return [*LAUNCH, name, "--config-file", config, *arguments]


def manage(name: str, *arguments: object) -> None:
    if spawn(name, *script(name, *arguments)).wait():
        fail(name)


def serve(*names: str) -> None:
    for name in names:
        DAEMONS[name] = spawn(name, *script(name))


def wait(what: str, ready: Callable[[], Any], pause: float = 0.5) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not ready():
        for name, process in DAEMONS.items():
            if process.poll() is not None:
                fail(name)
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}.")
        time.sleep(pause)


def wait_for_port(port: int) -> None:
    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    wait(f"port {port}", listening)


def sql(statements: str) -> None:
    subprocess.run(["mariadb", "--no-defaults", "-uroot", "-h", HOST, "-e", statements], check=True)
