//! The rule for each field of the IR. A test fails on a field that has none.

use super::Rule::{self, Always, Depends};
use super::rules::{self, REBUILDS_SERVER, REINSTALLS, REPLACES_SERVER, STRANDS_DISKS};
use super::storage::{self, RECREATES_DISK, REFORMATS};
use super::{LIVE, LIVE_BY_HAND, REBOOT, REBOOT_BY_HAND, destroys};
use crate::diff::Kind;

/// An object's path in `model.json`, some of its fields, and their rule. `*` is any item of a list
/// or mapping. A field's rule is for its whole value, and for each of its items, coming or going.
#[rustfmt::skip]
const RULES: &[(&str, &str, Rule)] = &[
    // The site
    ("", "format description configurations deployment dns installer cloud routers", Always(LIVE)),
    ("", "hosts networks segments images nodes vips balancers", Always(LIVE)),
    ("", "name", Always(destroys("guests and their disks are named after the site"))),
    ("", "domain resolvers search_domains ntp_servers", Always(LIVE_BY_HAND)),
    ("routers.*", "networks", Always(LIVE)),
    ("dns", "serial ttl nameservers contact records soa zones omit secondaries directory", Always(LIVE)),
    ("dns.records.*", "name type value quoted ttl zone", Always(LIVE)),
    ("dns.soa", "primary refresh retry expire minimum ttl", Always(LIVE)),
    ("dns.zones.*", "origin ttl nameservers nameserver_ttl contact soa lenient", Always(LIVE)),
    ("dns.zones.*.soa", "primary refresh retry expire minimum ttl", Always(LIVE)),
    ("installer", "boot_server tftp_root url kickstart_url", Always(LIVE)),
    ("installer", "timezone", Always(LIVE_BY_HAND)),
    ("cloud", "prefix", Always(destroys("the stack is named after it, so a new one would be made"))),
    ("cloud", "resolvers ipv6 keeps_macs", Always(REBOOT)),
    ("cloud", "entrance", Always(LIVE)),
    ("cloud", "key_name", Always(REPLACES_SERVER)),
    ("cloud", "emulated_bmcs", Always(REBUILDS_SERVER)),
    ("cloud.emulated_bmcs", "boot_image image", Always(REBUILDS_SERVER)),
    ("cloud.emulated_bmcs", "flavor", Always(REBOOT)),
    ("deployment", "release plugins plugin_roles settings network_roles tasks stages cohorts master_ip", Always(LIVE)),
    ("deployment.network_roles.*", "name networks vips", Always(LIVE)),
    ("deployment.network_roles.*.vips.*", "name alias namespace roles", Always(LIVE)),
    ("deployment.tasks.*", "id type plugin replaces_built_in condition conditional parameters", Always(LIVE)),
    ("deployment.stages.*", "name after_wave", Always(LIVE)),
    ("deployment.cohorts.*", "roles tags master nodes preparation steps", Always(LIVE)),
    ("deployment.cohorts.*.preparation.*", "task wave at_most decided", Always(LIVE)),
    ("deployment.cohorts.*.steps.*", "task wave at_most decided", Always(LIVE)),
    // Hosts, networks and images
    ("hosts.*", "name connection storage_pool", Always(STRANDS_DISKS)),
    ("hosts.*", "filters vnc_listen vnc_password", Always(REBOOT)),
    ("networks.*", "name twin_of assigned_by router external dhcp", Always(REBOOT)),
    ("networks.*", "cidr vlan gateway mtu", Always(REBOOT_BY_HAND)),
    ("networks.*", "last_vlan group purpose default_route routes dynamic reserved ranges", Always(LIVE)),
    ("networks.*", "platform_ranges", Always(LIVE)),
    ("networks.*", "replaces_twin", Always(destroys("a Heat stack has to be created anew"))),
    ("networks.*.platform_ranges.*", "first last", Always(LIVE)),
    ("networks.*.dynamic", "first last", Always(LIVE)),
    ("networks.*.ranges.*", "first last", Always(LIVE)),
    ("segments.*", "name host network tagged_only forward dhcp stp uplinks vlan_interfaces", Always(REBOOT)),
    ("segments.*", "pxe tftp_root", Always(LIVE)),
    ("segments.*.uplinks.*", "segment host_interface vlan", Always(REBOOT)),
    ("images.*", "name host volume", Depends(rules::image)),
    ("images.*.volume", "size format source", Depends(rules::image)),
    ("vips.*", "name network ip names twin_of nodes router_id implied", Always(LIVE)),
    ("", "variables", Always(LIVE)),
    ("nodes.*", "variables groups", Always(LIVE)),
    ("balancers.*.listeners.*", "hosts redirect_port cached check_tls trusts_any_backend backend_ca", Always(LIVE)),
    ("balancers.*", "name nodes cacheable listeners", Always(LIVE)),
    ("balancers.*.listeners.*", "name bind port protocol certificate check_path check_port", Always(LIVE)),
    ("balancers.*.listeners.*", "single_active options backend_options backends", Always(LIVE)),
    ("balancers.*.listeners.*.backends.*", "node ip port tls tls_name", Always(LIVE)),
    // A node
    ("nodes.*", "name", Always(LIVE)),
    ("nodes.*", "identity", Always(destroys("it is built anew, without its disks"))),
    ("nodes.*", "roles secondary_role pool duties components rack zone member attributes", Always(LIVE)),
    ("nodes.*", "appliance os instance", Always(LIVE)),
    ("nodes.*", "cloud_part", Depends(rules::cloud_part)),
    ("nodes.*", "status", Depends(rules::status)),
    ("nodes.*", "install", Depends(rules::install)),
    ("nodes.*", "mark", Depends(rules::mark)),
    ("nodes.*", "host", Depends(rules::host)),
    ("nodes.*", "hostname", Always(REBOOT_BY_HAND)),
    ("nodes.*", "fqdn users", Always(LIVE_BY_HAND)),
    ("nodes.*", "packages files run", Depends(rules::setup)),
    ("nodes.*.member", "group number", Always(LIVE)),
    ("nodes.*.users.*", "name ssh_keys sudo", Always(LIVE_BY_HAND)),
    ("nodes.*.files.*", "path content secret generated mode owner group", Always(LIVE_BY_HAND)),
    ("nodes.*.os", "name enterprise_linux", Depends(rules::system)),
    ("nodes.*.os", "url implied", Always(LIVE)),
    ("nodes.*.os", "kernel_arguments", Always(REBOOT_BY_HAND)),
    ("nodes.*", "seed", Always(REPLACES_SERVER)),
    ("nodes.*.seed", "disk", Always(REBOOT)),
    ("nodes.*.seed", "user_data meta_data", Always(REBOOT_BY_HAND)),
    ("nodes.*.instance", "image", Always(REBUILDS_SERVER)),
    ("nodes.*.instance", "availability_zone", Always(REPLACES_SERVER)),
    ("nodes.*.instance", "flavor", Always(REBOOT)),
    ("nodes.*.instance", "tags", Always(LIVE)),
    ("nodes.*", "bmc", Depends(rules::bmc)),
    ("nodes.*.bmc", "address port user password_variable interface privilege", Always(LIVE)),
    ("nodes.*.bmc", "network fqdn mac", Always(LIVE)),
    ("nodes.*.bmc", "protocol system skips_verification", Always(LIVE)),
    ("nodes.*", "forwarded_ports", Always(LIVE)),
    ("nodes.*.forwarded_ports.*", "listen host_port guest_port", Always(LIVE)),
    ("nodes.*", "machine", Always(REBOOT)),
    ("nodes.*.machine", "cpus memory numa boot boot_menu_ms reboot_timeout_ms", Always(REBOOT)),
    ("nodes.*.machine", "hypervisor host_cpu huge_pages acpi hpet vnc video", Always(REBOOT)),
    ("nodes.*.machine", "unsafe_disk_cache extra_xml", Always(REBOOT)),
    ("nodes.*.machine", "architecture", Always(REINSTALLS)),
    ("nodes.*.machine", "firmware", Depends(rules::firmware)),
    ("nodes.*.machine", "firmware_is_assumed", Always(LIVE)),
    ("nodes.*.machine.numa.*", "cpus memory", Always(REBOOT)),
    ("nodes.*.machine.extra_xml.*", "text", Always(REBOOT)),
    // Its wiring
    ("nodes.*", "ports", Depends(rules::port)),
    ("nodes.*", "address bonds links addresses", Always(REBOOT_BY_HAND)),
    ("nodes.*", "routes", Always(LIVE_BY_HAND)),
    ("nodes.*.ports.*", "name mac bond", Always(REBOOT_BY_HAND)),
    ("nodes.*.ports.*", "segment model pci pci_port", Always(REBOOT)),
    ("nodes.*.ports.*", "mac_is_derived boot features", Always(LIVE)),
    ("nodes.*.bonds.*", "name ports mode primary options", Always(REBOOT_BY_HAND)),
    ("nodes.*.links.*", "name device vlan network configured", Always(REBOOT_BY_HAND)),
    ("nodes.*.addresses.*", "ip prefix network link port", Always(REBOOT_BY_HAND)),
    ("nodes.*.addresses.*", "names", Always(LIVE)),
    ("nodes.*.routes.*", "to via link", Always(LIVE_BY_HAND)),
    // Its disks
    ("nodes.*", "disks", Depends(storage::disk)),
    ("nodes.*.disks.*", "name media volume backing shared_backing", Always(RECREATES_DISK)),
    ("nodes.*.disks.*", "device", Depends(storage::device)),
    ("nodes.*.disks.*", "bus serial multipath", Always(REBOOT)),
    ("nodes.*.disks.*", "selector criteria", Always(LIVE)),
    ("nodes.*.disks.*.criteria", "size model serials rotational has_device_name", Always(LIVE)),
    ("nodes.*.disks.*", "raid", Always(REFORMATS)),
    ("nodes.*.disks.*.raid", "set level", Always(REFORMATS)),
    ("nodes.*.disks.*.volume", "size", Depends(storage::disk_size)),
    ("nodes.*.disks.*.volume", "format source", Always(RECREATES_DISK)),
    ("nodes.*.disks.*.multipath", "paths wwn", Always(REBOOT)),
    ("nodes.*", "layout", Depends(storage::layout)),
    ("nodes.*.layout", "partitions", Depends(storage::partition)),
    ("nodes.*.layout", "volume_groups", Depends(storage::volume_group)),
    ("nodes.*.layout.partitions.*", "disk size volume_group content type_guid", Always(REFORMATS)),
    ("nodes.*.layout.partitions.*.content", "fstype mkfs_options", Always(REFORMATS)),
    ("nodes.*.layout.partitions.*.content", "mount", Depends(storage::mount)),
    ("nodes.*.layout.partitions.*.content", "mode", Always(LIVE_BY_HAND)),
    ("nodes.*.layout.volume_groups.*", "name", Always(REFORMATS)),
    ("nodes.*.layout.volume_groups.*", "volumes", Depends(storage::logical_volume)),
    ("nodes.*.layout.volume_groups.*.volumes.*", "name content", Always(REFORMATS)),
    ("nodes.*.layout.volume_groups.*.volumes.*", "size percent", Depends(storage::volume_size)),
    ("nodes.*.layout.volume_groups.*.volumes.*.content", "fstype mkfs_options", Always(REFORMATS)),
    ("nodes.*.layout.volume_groups.*.volumes.*.content", "mount", Depends(storage::mount)),
    ("nodes.*.layout.volume_groups.*.volumes.*.content", "mode", Always(LIVE_BY_HAND)),
];

pub fn list_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Site => "",
        Kind::Host => "hosts",
        Kind::Network => "networks",
        Kind::Segment => "segments",
        Kind::Image => "images",
        Kind::Node => "nodes",
        Kind::Vip => "vips",
        Kind::Balancer => "balancers",
    }
}

/// The rule of the innermost field on the path.
pub fn rule_for(path: &[&str]) -> Option<&'static Rule> {
    let holds = |pattern: &str, keys: &[&str]| {
        let mut wanted = pattern.split_terminator('.');
        keys.iter().all(|key| wanted.next().is_some_and(|word| word == "*" || word == *key))
            && wanted.next().is_none()
    };
    let rows_at =
        |depth: usize| RULES.iter().filter(move |(object, ..)| holds(object, &path[..depth]));
    let depth = (0..path.len()).rev().find(|&depth| rows_at(depth).next().is_some())?;
    let (.., rule) = rows_at(depth)
        .find(|(_, fields, _)| fields.split(' ').any(|field| field == path[depth]))?;
    Some(rule)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::RULES;

    fn fields_of(schema: &Value, path: &str, root: &Value, found: &mut BTreeSet<(String, String)>) {
        if let Some(reference) = schema["$ref"].as_str() {
            fields_of(root.pointer(&reference[1..]).unwrap(), path, root, found);
        }
        for alternative in
            ["allOf", "anyOf", "oneOf"].iter().flat_map(|key| schema[key].as_array()).flatten()
        {
            fields_of(alternative, path, root, found);
        }
        for (field, inner) in schema["properties"].as_object().into_iter().flatten() {
            found.insert((path.to_owned(), field.clone()));
            fields_of(inner, format!("{path}.{field}").trim_start_matches('.'), root, found);
        }
        for item in [&schema["items"], &schema["additionalProperties"]]
            .into_iter()
            .filter(|item| item.is_object())
        {
            fields_of(item, &format!("{path}.*"), root, found);
        }
    }

    #[test]
    fn each_field_of_the_ir_has_one_rule() {
        let (schema, mut fields) =
            (schemars::schema_for!(crate::ir::Site).to_value(), BTreeSet::new());
        fields_of(&schema, "", &schema, &mut fields);
        let graded = RULES
            .iter()
            .flat_map(|(object, own, _)| own.split(' ').map(move |field| (*object, field)));
        for (object, field) in graded {
            let is_new = fields.remove(&(object.into(), field.into()));
            assert!(is_new, "`{field}` of `{object}` has two rules, or is not in the IR");
        }
        assert_eq!(fields, BTreeSet::new(), "these fields need a row in `RULES`");
    }
}
