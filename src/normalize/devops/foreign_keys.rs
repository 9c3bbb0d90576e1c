//! Keys that the format has, but for another driver than the group's.

use super::group::{BAREMETAL_DRIVERS, LIBVIRT_DRIVERS};
use crate::decode::Value;
use crate::diagnostic::{NO_EFFECT, cause};
use crate::session::Session;

/// The keys that a driver does not have, separated by spaces.
struct Foreign {
    device: &'static str,
    node: &'static str,
    volume: &'static str,
}

const TO_LIBVIRT: Foreign = Foreign {
    device: "other",
    node: "cpu force_set_boot ipmi_host ipmi_lan_interface ipmi_password ipmi_port \
           ipmi_previlegies ipmi_user ironic_driver root_volume_name wait_active_timeout",
    volume: "size source_image_checksum",
};

const TO_BAREMETAL: Foreign = Foreign {
    device: "forward has_pxe_server other parent_iface stp tftp_root_dir vlan_ifaces",
    node: "bootmenu_timeout has_videocard has_vnc hypervisor ironic_driver os_type \
           root_volume_name wait_active_timeout",
    volume: "backing_store shared_backing_store_name size source_image_checksum",
};

pub fn report(settings: Value<'_>, session: &mut Session<'_>) {
    for group in items(settings, "groups") {
        let name = group.get("driver").and_then(|driver| driver.get("name")?.node.text());
        let (driver, foreign) = match name {
            Some(name) if LIBVIRT_DRIVERS.contains(&name) => (name, TO_LIBVIRT),
            Some(name) if BAREMETAL_DRIVERS.contains(&name) => (name, TO_BAREMETAL),
            _ => continue,
        };
        let [device, node, volume] = [foreign.device, foreign.node, foreign.volume]
            .map(|keys| keys.split(' ').collect::<Vec<_>>());
        let mut check = |mapping: Value<'_>, keys: &[&str]| {
            for (key, Value { key: name, .. }) in
                mapping.entries().filter(|it| keys.contains(&it.1.key))
            {
                session.diagnostics.push_shared(
                    cause!(NO_EFFECT, "key-of-another-driver"),
                    (driver, name),
                    |code| {
                        code.at(
                            key.span,
                            format!("`{name}` has no effect with the driver `{driver}`"),
                        )
                        .help("remove it, or move this to a group whose driver has the key")
                    },
                );
            }
        };
        let devices = group.get("l2_network_devices").into_iter().flat_map(Value::entries);
        devices.for_each(|(_, settings)| check(settings, &device));
        items(group, "group_volumes").for_each(|settings| check(settings, &volume));
        let by_name = group.get("nodes").into_iter().flat_map(Value::entries).map(|(_, node)| node);
        for params in items(group, "nodes").chain(by_name).filter_map(|node| node.get("params")) {
            check(params, &node);
            items(params, "volumes").for_each(|settings| check(settings, &volume));
        }
    }
}

fn items<'a>(mapping: Value<'a>, key: &'a str) -> impl Iterator<Item = Value<'a>> {
    mapping.get(key).into_iter().flat_map(Value::items)
}
