"""A stand-in for Triton's compute-node agent, on loopback.

It keeps VMs, images and datasets in memory, and is stricter than the real agent: a key that vmadm
would drop in silence fails the task, and so does an update that would reboot a VM for nothing.
"""

import ipaddress
import json
import re
from collections.abc import Callable
from typing import Any

from .loopback import Reply, Request, Server

Object = dict[str, Any]

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
MAPS = ["tags", "customer_metadata", "internal_metadata", "routes"]
SCALARS = {"alias", "hostname", "ram", "vcpus", "autoboot", "owner_uuid", "resolvers"}
BRAND_KEYS = {"bhyve": {"bootrom", "flexible_disk_size"}, "kvm": {"cpu_type"}}
DISK_MODELS = {"bhyve": {"virtio", "ahci", "nvme"}, "kvm": {"virtio", "ide", "scsi"}}
NIC_MODELS = {"bhyve": {"virtio"}, "kvm": {"virtio", "e1000", "rtl8139"}}
NIC_KEYS = {"vlan_id", "primary", "ips", "gateways", "mtu", "allowed_ips", "allow_ip_spoofing"}
LIST_CHANGES = {f"{verb}_{what}" for verb in ["add", "update", "remove"] for what in ["nics", "disks"]}
MAP_CHANGES = {f"{verb}_{what}" for verb in ["set", "remove"] for what in MAPS}


class TaskError(Exception):
    pass


def need(holds: object, message: str) -> None:
    if not holds:
        raise TaskError(message)


def keys(params: Object, required: set[str], optional: set[str] | None = None) -> None:
    need(required <= params.keys(), f"missing {sorted(required - params.keys())}")
    unknown = params.keys() - required - (optional or set())
    need(not unknown, f"would drop {sorted(unknown)}")


def check_nic(nic: Object, brand: str) -> None:
    keys(nic, {"nic_tag", "model", "mac"}, NIC_KEYS)
    need(re.fullmatch(r"[a-zA-Z0-9_/]+", nic["nic_tag"]), "invalid nic_tag")
    need(nic["model"] in NIC_MODELS[brand], "invalid NIC model")
    need(0 <= nic.get("vlan_id", 0) <= 4095, "invalid vlan_id")
    need(576 <= nic.get("mtu", 1500) <= 9000, "invalid mtu")
    need(nic.get("primary", True) is True, "primary can only be true")
    need(len(nic.get("ips", [])) <= 20 and len(nic.get("allowed_ips", [])) <= 13, "too many IPs")
    fixed = [ip for ip in nic.get("ips", []) if ip not in ("dhcp", "addrconf")]
    need(all("/" in ip for ip in fixed), "an address lacks its prefix")
    versions = [ipaddress.ip_interface(ip).version for ip in fixed]
    need(brand == "bhyve" or versions.count(4) <= 1, "kvm takes one IPv4 address")
    need(all("." in gateway for gateway in nic.get("gateways", [])), "gateways are IPv4")


def check_vm(vm: Object) -> None:
    brand = vm["brand"]
    keys(vm, {"uuid", "brand", "disks"}, SCALARS | BRAND_KEYS[brand] | {"nics", *MAPS})
    need(re.fullmatch(UUID, vm["uuid"]) and re.fullmatch(UUID, vm["owner_uuid"]), "invalid UUID")
    need(re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_.-]{0,188}", vm["alias"]), "invalid alias")
    need(all(type(vm[key]) is int and vm[key] >= 1 for key in ["ram", "vcpus"]), "invalid size")
    for name in MAPS:
        need(all(isinstance(it, str) for it in vm.get(name, {}).values()), f"{name} is not flat")
    disks, nics = vm["disks"], vm.get("nics", [])
    need("image_uuid" in disks[0], "the first disk has no image")
    need(sum(disk.get("boot", False) for disk in disks) == 1, "one disk must boot")
    for index, disk in enumerate(disks):
        keys(disk, {"model"}, {"boot", "image_uuid", "size", "pci_slot"})
        need(disk["model"] in DISK_MODELS[brand], "invalid disk model")
        given = len(disk.keys() & {"image_uuid", "size"})
        need(given == 1 or (given == 2 and "flexible_disk_size" in vm), "image_uuid or size")
        need(brand == "kvm" or index < 8 or "pci_slot" in disk, "no slot for the disk")
    total = sum(disk.get("size", 0) for disk in disks)
    need(vm.get("flexible_disk_size", total) >= total, "flexible_disk_size is too small")
    for nic in nics:
        check_nic(nic, brand)
    need(not nics or sum("primary" in nic for nic in nics) == 1, "one NIC must be primary")


def holdings(vm: Object) -> list[str]:
    held = [it for nic in vm.get("nics", []) for it in [nic["mac"], *nic.get("ips", [])]]
    return [it for it in held if it != "dhcp"]


class Agent(Server):
    def __init__(self, uuid: str) -> None:
        super().__init__()
        self.uuid = uuid
        self.vms: dict[str, Object] = {}
        self.running: set[str] = set()
        self.images: set[str] = set()
        self.datasets: dict[str, Object] = {"zones": {}}
        self.received: list[str] = []
        # The reply to give in place of running a task, by its position in `received`.
        self.faults: dict[int, Reply] = {}

    def answer(self, request: Request) -> Reply:
        if request.path != "/tasks" or request.headers.get("x-server-uuid") != self.uuid:
            return 404, None
        body = json.loads(request.body)
        if request.headers.get("content-type") != "application/json" or "params" not in body:
            return 409, {"code": "InvalidArgument", "message": "Missing key 'params'"}
        self.received.append(body["task"])
        if fault := self.faults.pop(len(self.received) - 1, None):
            return fault
        task: Callable[[Object], Any] | None = getattr(self, f"task_{body['task']}", None)
        if task is None:
            return 404, {"code": "ResourceNotFound", "message": "Unknown task"}
        try:
            return 200, task(body["params"]) or {}
        except TaskError as error:
            return 500, {"error": str(error)}

    def vm(self, params: Object) -> Object:
        need(params["uuid"] in self.vms, "VM not found")
        return self.vms[params["uuid"]]

    def store(self, vm: Object) -> Object:
        check_vm(vm)
        later = {disk["image_uuid"] for disk in vm["disks"][1:] if "image_uuid" in disk}
        need(later <= self.images, "image not imported")
        vms = {**self.vms, vm["uuid"]: vm}
        held = [it for other in vms.values() for it in holdings(other)]
        need(len(held) == len(set(held)), "a MAC or an address is in use")
        self.vms = vms
        return {"vm": vm}

    def task_image_ensure_present(self, params: Object) -> None:
        keys(params, {"image_uuid"})
        self.images.add(params["image_uuid"])

    def task_machine_create(self, params: Object) -> Object:
        need(params["uuid"] not in self.vms, "VM already exists")
        result = self.store(params)
        if params["autoboot"]:
            self.running.add(params["uuid"])
        return result

    def task_machine_update(self, params: Object) -> Object:
        vm: Object = json.loads(json.dumps(self.vm(params)))
        direct = SCALARS | BRAND_KEYS[vm["brand"]]
        keys(params, {"uuid"}, direct | LIST_CHANGES | MAP_CHANGES)
        need(all(params[key] for key in params.keys() & LIST_CHANGES), "an empty list of changes")
        vm.update({key: params[key] for key in params.keys() & direct})
        for name in MAPS:
            entries = vm.setdefault(name, {})
            for key in params.get(f"remove_{name}", []):
                need(entries.pop(key, None) is not None, f"no {key} in {name}")
            entries.update(params.get(f"set_{name}", {}))
        self.change_nics(vm, params)
        self.change_disks(vm, params)
        return self.store(vm)

    def change_nics(self, vm: Object, params: Object) -> None:
        nics = {nic["mac"]: nic for nic in vm.get("nics", [])}
        for mac in params.get("remove_nics", []):
            need(nics.pop(mac, None), "no such NIC")
        need(all(it["mac"] in nics for it in params.get("update_nics", [])), "no such NIC")
        need(all(it["mac"] not in nics for it in params.get("add_nics", [])), "the MAC is in use")
        for change in params.get("update_nics", []) + params.get("add_nics", []):
            if "primary" in change:
                for nic in nics.values():
                    nic.pop("primary", None)
            nics.setdefault(change["mac"], {}).update(change)
        vm["nics"] = list(nics.values())

    def change_disks(self, vm: Object, params: Object) -> None:
        touched = any(key.endswith("_disks") for key in params)
        need(not touched or vm["uuid"] not in self.running, "the VM must be stopped")
        stem = f"/dev/zvol/rdsk/zones/{vm['uuid']}{'/' if vm['brand'] == 'bhyve' else '-'}disk"
        disks = {f"{stem}{index}": disk for index, disk in enumerate(vm["disks"])}
        for path in params.get("remove_disks", []):
            need(disks.pop(path, None), "no such disk")
        need(list(disks) == [f"{stem}{index}" for index in range(len(disks))], "a gap in the disks")
        for change in params.get("update_disks", []):
            keys(change, {"path"}, {"model", "size", "dangerous_allow_shrink"})
            need(change["path"] in disks, "no such disk")
            disk = disks[change["path"]]
            if "size" in change:
                need(vm["brand"] == "bhyve", "only bhyve can resize")
                shrinks = change["size"] < disk.get("size", 0)
                need(not shrinks or change.get("dangerous_allow_shrink"), "will not shrink")
            disk.update({key: change[key] for key in change.keys() & {"model", "size"}})
        vm["disks"] = [*disks.values(), *params.get("add_disks", [])]

    def task_machine_load(self, params: Object) -> Object:
        keys(params, {"uuid"})
        return self.vm(params)

    def task_machine_destroy(self, params: Object) -> None:
        keys(params, {"uuid"})
        self.vms.pop(params["uuid"], None)
        self.running.discard(params["uuid"])

    def task_machine_boot(self, params: Object) -> None:
        keys(params, {"uuid"}, {"idempotent"})
        need(params["uuid"] not in self.running or params.get("idempotent"), "already running")
        self.running.add(self.vm(params)["uuid"])

    def task_machine_shutdown(self, params: Object) -> None:
        keys(params, {"uuid"}, {"idempotent", "force", "timeout"})
        need(params["uuid"] in self.running or params.get("idempotent"), "not running")
        self.running.discard(self.vm(params)["uuid"])

    def task_machine_reboot(self, params: Object) -> None:
        keys(params, {"uuid"}, {"idempotent", "force"})
        self.running.add(self.vm(params)["uuid"])

    def task_machine_create_image(self, params: Object) -> None:
        keys(params, {"uuid", "compression", "imgapi_url", "manifest"}, {"incremental"})
        keys(params["manifest"], {"uuid", "owner", "name", "version"})
        need(params["compression"] in ("none", "gzip", "bzip2"), "invalid compression")
        need(self.vm(params)["uuid"] not in self.running, "the VM must be stopped")
        self.images.add(params["manifest"]["uuid"])

    def dataset(self, name: str) -> Object:
        need(name in self.datasets, f"cannot open '{name}': dataset does not exist")
        return self.datasets[name]

    def add_dataset(self, name: str) -> None:
        need(name not in self.datasets, "dataset already exists")
        self.dataset(name.rpartition("@" if "@" in name else "/")[0])
        self.datasets[name] = {}

    def task_zfs_create_dataset(self, params: Object) -> None:
        keys(params, {"dataset"})
        self.add_dataset(params["dataset"])

    def task_zfs_snapshot_dataset(self, params: Object) -> None:
        need("@" in params["dataset"], "not a snapshot")
        self.task_zfs_create_dataset(params)

    def task_zfs_rollback_dataset(self, params: Object) -> None:
        keys(params, {"dataset"})
        need("@" in params["dataset"], "not a snapshot")
        self.dataset(params["dataset"])

    def task_zfs_destroy_dataset(self, params: Object) -> None:
        keys(params, {"dataset"})
        self.dataset(params["dataset"])
        del self.datasets[params["dataset"]]

    def task_zfs_clone_dataset(self, params: Object) -> None:
        keys(params, {"snapshot", "dataset"})
        self.dataset(params["snapshot"])
        self.add_dataset(params["dataset"])

    def task_zfs_rename_dataset(self, params: Object) -> None:
        keys(params, {"dataset", "newname"})
        self.dataset(params["dataset"])
        self.datasets[params["newname"]] = self.datasets.pop(params["dataset"])

    def task_zfs_set_properties(self, params: Object) -> None:
        keys(params, {"dataset", "properties"})
        self.dataset(params["dataset"]).update(params["properties"])

    def task_zfs_get_properties(self, params: Object) -> Object:
        keys(params, set(), {"dataset", "properties"})
        names = [params["dataset"]] if "dataset" in params else self.datasets
        return {name: self.dataset(name) for name in names}

    def task_zfs_list_datasets(self, params: Object) -> list[Object]:
        keys(params, set())
        return [{"name": name} for name in self.datasets]

    def task_zfs_list_pools(self, params: Object) -> list[Object]:
        keys(params, set())
        return [{"name": "zones"}]
