"""Hands kickstart's storage commands to blivet, on sparse files, in the calls and the order of
Anaconda's custom_partitioning.py. Nothing is written to the files: blivet works out the result."""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import blivet
from blivet.deviceaction import DeviceAction
from blivet.devices import DiskFile
from blivet.formats import device_formats, get_format
from blivet.formats.fs import FS
from blivet.partitioning import do_partitioning, grow_lvm
from blivet.size import Size
from blivet.static_data import lvs_info
from stand_in_disks import Disk

# The programs that would make and mount each format are never run, so they need not be here.
DeviceAction._check_device_dependencies = lambda action: None
for format_class in device_formats.values():
    format_class.formattable = format_class.supported = True
FS.mountable = True
# Otherwise blivet asks this machine which names of logical volumes are taken.
lvs_info._lvs_cache = {}


class Stopped(Exception):
    """The installer would stop."""


def mib(count: int) -> Any:
    return Size(f"{count} MiB")


class Anaconda:
    def __init__(self, disks: list[Disk], folder: Path) -> None:
        self.storage, self.disks, self.folder = blivet.Blivet(), disks, folder
        self.cleared: dict[str, Any] = {}
        self.aliases: dict[str, Any] = {}

    def install(self, commands: Any) -> None:
        self.clear(commands)
        self.boot_disk = self.named(commands.bootloader.bootDrive)
        for part in commands.partition.partitions:
            self.partition(part)
        do_partitioning(self.storage, boot_disk=self.boot_disk)
        for raid in commands.raid.raidList:
            self.array(raid)
        for group in commands.volgroup.vgList:
            parents = [self.member(name, "lvmpv") for name in group.physvols]
            made = self.create(self.storage.new_vg(parents=parents, name=group.vgname), group.vgname)
            if group.reserved_space:
                made.reserved_space = mib(group.reserved_space)
        for volume in commands.logvol.lvList:
            self.logical_volume(volume)
        if commands.logvol.lvList:
            grow_lvm(self.storage)
        for mount, device in self.storage.mountpoints.items():
            if device.check_size():
                raise Stopped(f"{mount} has {device.size}, which {device.format.type} cannot")

    def clear(self, commands: Any) -> None:
        """Only `ignoredisk` and `clearpart` expand a pattern."""
        def matches(disk: Disk, patterns: list[str]) -> bool:
            return any(fnmatch(path, pattern) for path in [disk.device, *disk.links] for pattern in patterns)

        for disk in self.disks:
            if matches(disk, commands.ignoredisk.onlyuse) and matches(disk, commands.clearpart.drives):
                file = self.folder / Path(disk.device).name
                with file.open("wb") as sparse:
                    sparse.truncate(disk.size)
                device = DiskFile(str(file))
                device.format = get_format("disklabel", device=device.path, label_type="gpt")
                self.storage.devicetree._add_device(device)
                self.cleared[disk.device] = device

    def named(self, path: str) -> Any:
        for disk in self.disks:
            if path in [disk.device, *disk.links] and disk.device in self.cleared:
                return self.cleared[disk.device]
        raise Stopped(f'Disk "{path}" does not exist')

    def create(self, device: Any, alias: str) -> Any:
        self.storage.create_device(device)
        self.aliases[alias] = device
        return device

    def member(self, alias: str, kind: str) -> Any:
        if alias not in self.aliases or self.aliases[alias].format.type != kind:
            raise Stopped(f"{alias} is no {kind}")
        return self.aliases[alias]

    def format(self, line: Any, words: dict[str, str]) -> Any:
        """`words` are what the command takes in place of a mount point, with the format of each."""
        word = line.mountpoint.partition(".")[0]
        if word not in words and not line.mountpoint.startswith("/"):
            raise Stopped(f'The mount point "{line.mountpoint}" is not valid')
        made = get_format(words.get(word) or line.fstype or "xfs", create_options=line.mkfsopts,
                          mountpoint="" if word in words else line.mountpoint)
        if not made.type:
            raise Stopped(f'The "{line.fstype}" file system type is not supported')
        return made

    def partition(self, line: Any) -> None:
        words = {"swap": "swap", "None": "", "biosboot": "biosboot", "raid": "mdmember", "pv": "lvmpv"}
        self.create(self.storage.new_partition(fmt=self.format(line, words), parents=[self.named(line.disk)],
                                               size=mib(line.size), grow=line.grow), line.mountpoint)

    def array(self, line: Any) -> None:
        members = [self.member(name, "mdmember") for name in line.members]
        made = self.storage.new_mdarray(name=line.device, level=line.level, parents=members,
                                        fmt=self.format(line, {"swap": "swap", "pv": "lvmpv"}),
                                        member_devices=len(members), total_devices=len(members))
        self.create(made, line.mountpoint)

    def logical_volume(self, line: Any) -> None:
        self.storage.create_device(self.storage.new_lv(
            fmt=self.format(line, {"swap": "swap"}), name=line.name, parents=[self.aliases[line.vgname]],
            size=Size(0) if line.percent else mib(line.size), grow=line.grow, percent=line.percent))

    def after(self, program: str, *arguments: str) -> None:
        """Does what a command of `%post` would."""
        if program == "lvcreate":
            _, _, name, _, amount, group_name = arguments
            group = self.storage.devicetree.get_device_by_name(group_name)
            if not group:
                raise Stopped(f"lvcreate: no group {group_name}")
            group.reserved_space = Size(0)
            share, _, basis = amount.partition("%")
            size = (group.align({"VG": group.size, "FREE": group.free_space}[basis] * int(share) / 100)
                    if basis else group.align(mib(int(share.removesuffix("m"))), roundup=True))
            if not Size(0) < size <= group.free_space:
                raise Stopped(f"lvcreate: {name} needs {amount}, and {group.free_space} is free")
            self.storage.create_device(self.storage.new_lv(name=name, parents=[group], size=size))
        elif program != "chmod":
            _, _, group_name, name = arguments[-1].split("/")
            device = self.storage.devicetree.get_device_by_name(
                name if group_name == "md" else f"{group_name}-{name}")
            fstype = None if program == "pvremove" else program.removeprefix("mk").removeprefix("fs.")
            device.format = get_format(fstype)
