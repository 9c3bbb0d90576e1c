"""The real programs. They are unpacked, not installed, so that none starts to manage this machine."""

import configparser
import functools
import os
import subprocess
from pathlib import Path

PACKAGES = ["network-manager", "libnm0", "netplan.io", "libnetplan0", "cloud-init"]
ROOT = Path(os.environ["TOOLS"]) / "network"
PYTHON_PACKAGES = ROOT / "usr/lib/python3/dist-packages"

Sections = dict[str, dict[str, str]]


class Refused(Exception):
    """A program did not take what it was given."""


def unpack(scratch: Path) -> None:
    if (ROOT / "complete").exists():
        return
    subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=scratch, check=True, capture_output=True)
    for package in scratch.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, ROOT], check=True)
    (ROOT / "complete").touch()


def run(*command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    libraries = ":".join(map(str, ROOT.glob("usr/lib/*-linux-gnu")))
    environment = {"LD_LIBRARY_PATH": libraries, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    done = subprocess.run(command, input=text, env=environment, text=True, capture_output=True, timeout=120)
    if done.returncode:
        raise Refused(done.stderr.strip())
    return done


def sections(text: str) -> Sections:
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.optionxform = str  # type: ignore[assignment]
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


@functools.cache
def nmcli(profile: str) -> Sections:
    """The profile as NetworkManager has it once it has read and verified it."""
    command = ["--offline", "connection", "modify", "connection.lldp", "default"]
    return sections(run(ROOT / "usr/bin/nmcli", *command, text=profile).stdout)


def initrd_generator(arguments: list[str], scratch: Path) -> list[Sections]:
    folders = [f"--{option}-dir={scratch / option}" for option in
               ("connections", "persistent-connections", "initrd-data", "sysfs", "run-config")]
    done = run(ROOT / "usr/lib/NetworkManager/nm-initrd-generator", *folders, "--", *arguments)
    if complaints := (done.stdout + done.stderr).strip():
        raise Refused(complaints)
    return [sections(file.read_text()) for file in sorted((scratch / "connections").iterdir())]


def netplan_generate(root: Path) -> None:
    # It would tell this machine's udev to reload, so it gets an empty /run.
    hide_run = ["unshare", "--net", "--mount", "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh"]
    run(*hide_run, ROOT / "usr/libexec/netplan/generate", "--root-dir", root)
