"""A driver with which the real DHCP agent takes and releases its ports, but starts no dnsmasq."""

from typing import Any

from neutron.agent.dhcp.agent import DhcpPluginApi
from neutron.agent.linux import dhcp

DhcpPluginApi.dhcp_ready_on_ports = lambda *_: None  # Else Neutron retries each port ten times.


class Driver(dhcp.DhcpBase):  # type: ignore[misc]
    active = True
    check_version: Any = staticmethod(lambda: None)
    existing_dhcp_networks: Any = staticmethod(lambda conf: [])
    should_enable_metadata: Any = staticmethod(lambda conf, network: False)

    def enable(self) -> None:
        if any(subnet.enable_dhcp for subnet in self.network.subnets):
            port = self.device_manager.setup_dhcp_port(self.network)
            self.device_manager._update_dhcp_port(self.network, port)

    def disable(self, retain_port: bool = False, block: bool = False) -> None:
        if not retain_port:
            manager = self.device_manager
            manager.plugin.release_dhcp_port(self.network.id, manager.get_device_id(self.network))

    def reload_allocations(self) -> None:
        pass
