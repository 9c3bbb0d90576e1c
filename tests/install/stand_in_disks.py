"""A machine's /dev and /sys with stand-in disks, on which an installer's scripts can run.

The device nodes have a number that no driver has, so nothing can be written through them. The real
lsblk reads the rest.
"""

import os
import re
import stat
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

UNUSED_MAJOR = 241


@dataclass
class Disk:
    device: str
    size: int
    links: list[str] = field(default_factory=list)
    model: str = "Spare"
    serial: str = "SPARE"
    rotational: bool = True
    # The path by which the model looks for it, if any.
    pattern: str = ""


def matching(pattern: str, number: int) -> str:
    """A text that the pattern matches, which differs with the number where it can."""
    def from_set(found: re.Match[str]) -> str:
        return found[1][number % len(found[1])]
    return re.sub(r"\[(\w+)\]", from_set, pattern).replace("*", f"x{number}").replace("?", str(number % 10))


def disks_of(node: dict[str, Any]) -> dict[str, Disk]:
    """Hardware as the IR describes it. A disk whose name is left open is not where one would guess."""
    disks = {}
    for number, disk in enumerate(disk for disk in node["disks"] if disk["media"] == "disk"):
        wanted = disk.get("criteria") or {"has_device_name": True}
        path = disk["selector"] or (disk["device"] if wanted["has_device_name"] else "")
        if disk["multipath"] and not disk["selector"]:
            path = "/dev/disk/by-id/wwn-0x" + disk["multipath"]["wwn"].removeprefix("0x")
        pattern, path = path, matching(path, number)
        is_link = path.count("/") != 2
        serials = wanted.get("serials") or ["N*"]
        disks[disk["name"]] = Disk(
            pattern=pattern,
            device=f"/dev/nvme{40 - number}n1" if is_link else path,
            size=(disk["volume"]["size"] or 20 << 30) // 512 * 512,
            links=[path] if path and is_link else [],
            model=matching(wanted.get("model") or "Plain", number),
            serial=matching(serials[number % len(serials)], number),
            rotational=wanted.get("rotational") is not False)
    return disks


class Machine:
    def __init__(self, root: Path, disks: list[Disk]) -> None:
        self.root = root
        for folder in ("dev", "run", "tmp", "sys/block", "sys/dev/block", "sys/class/net"):
            (root / folder).mkdir(parents=True)
        os.mknod(root / "dev/null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
        (root / "dev/fd").symlink_to("/proc/self/fd")
        for minor, disk in enumerate(disks):
            self.plug(disk, minor)

    def plug(self, disk: Disk, minor: int) -> None:
        name, number = Path(disk.device).name, f"{UNUSED_MAJOR}:{minor}"
        os.mknod(self.root / "dev" / name, stat.S_IFBLK | 0o600, os.makedev(UNUSED_MAJOR, minor))
        facts = {"dev": number, "size": disk.size // 512, "ro": 0, "queue/rotational": int(disk.rotational),
                 "device/model": disk.model, "device/serial": disk.serial}
        for fact, value in facts.items():
            file = self.root / "sys/block" / name / fact
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{value}\n")
        (self.root / "sys/dev/block" / number).symlink_to(f"../../block/{name}")
        for link in disk.links:
            place = self.root / link.lstrip("/")
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(disk.device)
            # udev links each partition too, and a pattern can match those.
            (self.root / "dev" / f"{name}p1").touch()
            place.with_name(place.name + "-part1").symlink_to(f"{disk.device}p1")

    def run(self, script: str) -> subprocess.CompletedProcess[str]:
        enter = 'for part in dev sys run tmp; do mount -n --bind "$part" "/$part" || exit 99; done'
        return subprocess.run(
            ["unshare", "--mount", "--net", "--pid", "--fork", "bash", "-c",
             enter + '; exec bash -c "$0"', script],
            cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
