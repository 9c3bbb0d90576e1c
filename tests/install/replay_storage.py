"""replay_storage.py RACKC [PROJECT...]: builds each node's disks from its kickstart file.

`%pre` runs on stand-in disks, blivet acts on the storage commands, `%post` adds to the result, and
that is compared with the model. Without projects: testdata/, the cases and the random layouts.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import yaml
from blivet.errors import StorageError
from blivet_storage import Anaconda, Stopped
from pykickstart import constants, errors, parser, version
from random_layouts import layout
from stand_in_disks import Disk, Machine, disks_of, matching

HERE = Path(__file__).resolve().parent
SAMPLE = int(os.environ.get("RACKC_LAYOUTS", 60))
MIB = 1 << 20
# It is in no model, so nothing may touch it.
BYSTANDER = Disk("/dev/sdzz", 7_000_000_000_000)
DISK_PROGRAMS = ["lvcreate", "pvremove", "mkswap", "chmod",
                 *(f"mkfs.{fstype}" for fstype in ["xfs", "ext2", "ext3", "ext4", "vfat"])]
Json = dict[str, Any]


def parse(text: str) -> Any:
    handler = version.makeVersion(text.partition("\n")[0].removeprefix("#version="))
    with warnings.catch_warnings(action="ignore"):
        parser.KickstartParser(handler, followIncludes=False).readKickstartFromString(text)
    return handler


def scripts(text: str, kind: int) -> list[str]:
    return [script.script for script in parse(text).scripts if script.type == kind]


def run_pre(text: str, machine: Machine) -> str:
    """Returns the file with what `%pre` wrote for it to include."""
    for script in scripts(text, constants.KS_SCRIPT_PRE):
        if "claim_disk" in script and (done := machine.run(script)).returncode:
            raise Stopped(f"%pre: {done.stderr.strip()}")
    return re.sub(r"(?m)^%include /(tmp/.*)", lambda found: (machine.root / found[1]).read_text(), text)


def run_post(text: str, machine: Machine, anaconda: Anaconda) -> None:
    lines = "\n".join(scripts(text, constants.KS_SCRIPT_POST)).splitlines()
    own = [line for line in lines if line.partition(" ")[0] in DISK_PROGRAMS]
    stand_ins = [f"{name}() {{ printf '%s\\t' {name} \"$@\"; echo; }}" for name in DISK_PROGRAMS]
    done = machine.run("\n".join(["set -e", *stand_ins, *own]))
    done.check_returncode()
    for call in done.stdout.splitlines():
        anaconda.after(*call.split("\t")[:-1])


def members(node: Json, name: str, disks: dict[str, Disk]) -> set[str]:
    return {Path(disks[disk["name"]].device).name for disk in node["disks"]
            if name in (disk["name"], (disk.get("raid") or {}).get("set"))}


def lies_on(device: Any) -> set[str]:
    return {disk.name for disk in device.disks}


def holds(device: Any, content: Json) -> bool:
    mount = content["mount"] if (content["mount"] or "").startswith("/") else None
    fstype = "efi" if mount == "/boot/efi" else content["fstype"]
    made = None if device.format.type == "mdmember" and not device.children else device.format.type
    return made == fstype and (not fstype or (getattr(device.format, "mountpoint", None) or None) == mount)


def has_size(device: Any, size: int) -> bool:
    """It is rounded up to whole units, and an array has some slack on each member."""
    slack = 140 * len(device.disks) if device.type == "mdarray" else 4
    return 0 <= int(device.size) - size <= slack * MIB


def partition_faults(node: Json, disks: dict[str, Disk], storage: Any) -> Iterator[str]:
    built = [*storage.mdarrays, *(part for part in storage.partitions
                                  if not any(child.type == "mdarray" for child in part.children))]
    levels = {disk["name"]: disk["raid"]["level"] for disk in node["disks"] if disk.get("raid")}
    for part in sorted((node["layout"] or {}).get("partitions", []), key=lambda part: not part["size"]):
        group = part["volume_group"]
        level = "1" if part["content"]["mount"] in ("/boot", "/boot/efi") else levels.get(part["disk"])
        fitting = [device for device in built
                   if lies_on(device) == members(node, part["disk"], disks)
                   and (part["disk"] not in levels or device.level.name == f"raid{level}")
                   and ([child.name for child in device.children] == [group] if group
                        else holds(device, part["content"]))
                   and (not part["size"] or has_size(device, part["size"]))]
        if not fitting:
            yield f"nothing was built for {part}"
            continue
        built.remove(fitting[0])
        if not part["size"] and any(int(disk.format.free) > 8 * MIB for disk in fitting[0].disks):
            yield f"{part['disk']} has room left"


def volume_faults(node: Json, storage: Any) -> Iterator[str]:
    for group in (node["layout"] or {}).get("volume_groups", []):
        rests = []
        for volume in group["volumes"]:
            name = f"{group['name']}-{volume['name']}"
            device = storage.devicetree.get_device_by_name(name)
            if not device or not holds(device, volume["content"]):
                yield f"{name} is not {volume['content']}"
                continue
            # rackc's estimate of a group errs on the safe side, by a little for each disk.
            slack = 12 * MIB * (len(device.disks) + len(group["volumes"]))
            if volume["percent"]:
                # blivet first sets aside the smallest file system for a volume that grows.
                slack += 300 * MIB * volume["percent"] // 100
            share = int(device.vg.size) * (volume["percent"] or 0) // 100
            if (not has_size(device, volume["size"]) if volume["size"]
                    else share and abs(int(device.size) - share) > slack):
                yield f"{name} has {device.size} of {device.vg.size}, and the model says {volume}"
            if not volume["size"] and not share:
                rests.append(int(device.size))
                if int(device.vg.free_space) > slack or max(rests) - min(rests) > slack:
                    yield f"{name} does not have its share of the rest"


def boot_faults(node: Json, system: set[str], anaconda: Anaconda) -> Iterator[str]:
    mounts, machine = anaconda.storage.mountpoints, node["machine"]
    either = machine.get("firmware_is_assumed") and machine["firmware"] == "bios"
    if anaconda.boot_disk.name not in system or "/" not in mounts:
        yield "it has no system to boot"
    if machine["firmware"] == "bios":
        parts = [part for part in anaconda.storage.partitions if part.format.type == "biosboot"]
        if {part.disk.name for part in parts} != system:
            yield "a system disk has no BIOS boot partition"
    for mount in ["/boot", *(["/boot/efi"] if either or machine["firmware"] == "uefi" else [])]:
        device = mounts.get(mount)
        if not device or lies_on(device) != system or (len(system) > 1 and device.level.name != "raid1"):
            yield f"{mount} is not whole on each system disk"


def guard_faults(text: str, disks: list[Disk], used: Disk, folder: Path) -> Iterator[str]:
    """With a disk missing, or one too many that match, nothing may be cleared."""
    wrong = {"a disk is missing": [disk for disk in disks if disk is not used]}
    if not used.pattern or "*" in used.pattern:
        links = [matching(used.pattern, 99)] if used.pattern else []
        wrong["a disk has a twin"] = [*disks, replace(used, device="/dev/sdzy", links=links)]
    for number, (what, present) in enumerate(wrong.items()):
        try:
            run_pre(text, Machine(folder / f"wrong{number}", present))
        except Stopped:
            continue
        yield f"%pre goes on although {what}"


def node_faults(node: Json, text: str, folder: Path) -> Iterator[str]:
    disks = disks_of(node)
    present = [BYSTANDER, *disks.values()]
    machine, anaconda = Machine(folder / "machine", present), Anaconda(present, folder)
    try:
        anaconda.install(parse(run_pre(text, machine)))
        run_post(text, machine, anaconda)
    except (Stopped, StorageError, ValueError, errors.KickstartError) as error:
        yield f"the installation stops: {error}"
        return
    system = next(iter(disks))
    used = {system, *(part["disk"] for part in (node["layout"] or {}).get("partitions", [])),
            *(disk["name"] for disk in node["disks"] if disk.get("raid"))}
    wanted = {device for name in used for device in members(node, name, disks)}
    if (cleared := {Path(device).name for device in anaconda.cleared}) != wanted:
        yield f"it clears {sorted(cleared)}, and the model uses {sorted(wanted)}"
    # Which of several disks that are alike gets which volumes is left open.
    alike = [json.dumps(disk["criteria"]) for disk in node["disks"] if disk.get("criteria")
             and not disk["raid"] and not disk["criteria"]["has_device_name"]]
    if len(set(alike)) == len(alike):
        yield from partition_faults(node, disks, anaconda.storage)
    yield from volume_faults(node, anaconda.storage)
    yield from boot_faults(node, members(node, system, disks), anaconda)
    yield from guard_faults(text, present, disks[system], folder)


def projects(scratch: Path) -> Iterator[tuple[Path, bool]]:
    """Each project, and whether rackc may say that its layout does not fit."""
    testdata = sorted(file.parent for file in HERE.parents[1].glob("testdata/*/rackc.yaml"))
    for given in sys.argv[2:] or testdata:
        yield Path(shutil.copytree(given, scratch / Path(given).name)), False
    if sys.argv[2:]:
        return
    cases = yaml.safe_load((HERE / "storage_cases.yaml").read_text())
    for name, keys in (cases | {f"seed-{seed}": layout(Random(seed)) for seed in range(SAMPLE)}).items():
        node = {"os": "rocky9", "virtual": False, "networks": ["lan"], **keys}
        (scratch / name).mkdir()
        site = {"networks": {"lan": {}}, "nodes": {"a": node}}
        (scratch / name / "rackc.yaml").write_text(json.dumps(site))
        yield scratch / name, name not in cases


def main() -> None:
    passed = failed = too_large = 0
    with tempfile.TemporaryDirectory() as scratch:
        for project, may_not_fit in projects(Path(scratch)):
            out = project / "replayed"
            done = subprocess.run([sys.argv[1], "compile", project, "-t", "ir,kickstart", "-o", out,
                                   "--format", "short"], capture_output=True, text=True)
            does_not_fit = re.search("too small for what|partitions of .* need", done.stderr)
            if does_not_fit and may_not_fit:
                too_large += 1
                continue
            if done.returncode or does_not_fit:
                print(f"{project.name}: {done.stderr.strip():.200}")
                failed += 1
                continue
            for node in json.loads((out / "ir/model.json").read_text())["nodes"]:
                file = out / "kickstart" / f"{node['name']}.ks"
                # A node that another installer builds has a file that only says so.
                if file.exists() and disks_of(node) and not (node["os"]["name"] or "").startswith("ubuntu"):
                    faults = list(node_faults(node, file.read_text(), Path(tempfile.mkdtemp(dir=scratch))))
                    print(*(f"{project.name}/{file.name}: {fault}\n" for fault in faults), sep="", end="")
                    passed, failed = passed + (not faults), failed + bool(faults)
    print(f"{passed} passed, {failed} failed; {too_large} random layouts were reported as too large")
    sys.exit(failed > 0 or too_large > SAMPLE // 3)


if __name__ == "__main__":
    main()
