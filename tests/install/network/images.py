"""A version 2 document through netplan, and through each of cloud-init's renderers."""

import importlib
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import yaml

from . import programs, readers
from .model import Excuse, Interface, Json, Machine

sys.path.insert(0, str(programs.PYTHON_PACKAGES))
logging.disable()


def render(renderer_name: str, document: Json, root: Path) -> None:
    states = importlib.import_module("cloudinit.net.network_state")
    rhel = importlib.import_module("cloudinit.distros.rhel").Distro
    settings = {**rhel.renderer_configs.get(renderer_name, {}), "postcmds": False}
    renderer = importlib.import_module(f"cloudinit.net.{renderer_name}").Renderer(settings)
    # It must not look at this machine's cards.
    with mock.patch("cloudinit.net.get_devicelist", list):
        try:
            state = states.parse_net_config_data(document, skip_broken=False, renderer=renderer)
            renderer.render_network_state(state, target=str(root))
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            raise programs.Refused(repr(error)) from error


def netplan(document: Json, root: Path) -> Machine:
    (root / "etc/netplan").mkdir(parents=True)
    (root / "etc/netplan/network.yaml").write_text(yaml.safe_dump({"network": document}))
    programs.netplan_generate(root)
    return readers.networkd(root)


def cloud_init_netplan(document: Json, root: Path, _names_by_mac: dict[str, str]) -> Machine:
    render("netplan", document, root)
    programs.netplan_generate(root)
    return readers.networkd(root)


def cloud_init_network_manager(document: Json, root: Path, names_by_mac: dict[str, str]) -> Machine:
    render("network_manager", document, root)
    profiles = [programs.nmcli(file.read_text()) for file in root.rglob("*.nmconnection")]
    return readers.network_manager(profiles, names_by_mac)


def cloud_init_sysconfig(document: Json, root: Path, _names_by_mac: dict[str, str]) -> Machine:
    render("sysconfig", document, root)
    return readers.sysconfig(root)


def lost_by_network_manager(interface: Interface, aspect: str) -> bool:
    """What this renderer of cloud-init 22.4 drops, however the document says it."""
    is_dual = len({":" in address for address in interface.addresses}) == 2
    has_own_ipv6_route = any(":" in to and to != "::/0" for to, _ in interface.routes)
    return ((aspect == "mtu" and interface.kind != "ethernet")
            or (aspect in interface.options and aspect not in ("mode", "primary"))
            or (aspect == "asks_dhcp" and all(":" in address for address in interface.addresses))
            or (aspect == "routes" and is_dual and has_own_ipv6_route))


Renderer = Callable[[Json, Path, dict[str, str]], Machine]
RENDERERS: dict[str, tuple[Renderer, Excuse | None]] = {
    "netplan": (cloud_init_netplan, None),
    "NetworkManager": (cloud_init_network_manager, lost_by_network_manager),
    "sysconfig": (cloud_init_sysconfig, None),
}
