//! What a marked node is offered. `tests/live` gives the same files to dnsmasq and to firmware.

use super::{GRUB, IPXE, PXELINUX, marked};

#[test]
fn every_loader_starts_the_same_entry() {
    let run = marked().emit("dhcp");
    for path in [GRUB, PXELINUX, IPXE] {
        for part in [
            "images/rocky9/vmlinuz",
            "images/rocky9/initrd.img",
            "inst.ks=http://192.0.2.1/ks/db.ks",
        ] {
            assert!(run.file(path).contains(part), "{path} lacks {part}");
        }
    }
    assert_eq!(run.short(), "");
}

#[test]
fn an_arm_server_gets_an_arm_kernel() {
    let stated = marked().set("nodes.db.arch", "aarch64").emit("dhcp");
    let by_tree = marked().set("nodes.db.os_url", "http://m/9/BaseOS/aarch64/os").emit("dhcp");
    assert!(!stated.paths().contains(&PXELINUX));
    for run in [stated, by_tree] {
        assert!(run.file(GRUB).contains("}/aarch64/images/rocky9/vmlinuz "));
    }
    let by_host = marked().set("nodes.db.os_url", "http://mirror.arm64.example/os").emit("dhcp");
    assert!(!by_host.file(GRUB).contains("aarch64"));
}

#[test]
fn the_boot_port_of_a_tagged_bond_has_a_reservation_while_it_is_marked() {
    let bonded = marked().edit(
        "rackc.yaml",
        "networks: [lan]",
        "interfaces: {bond0: {ports: [eth0, eth1], vlans: [lan]}}",
    );
    let reservation = "dhcp-host=02:00:00:00:00:01,set:install-bios,10.0.0.2,db";
    assert!(bonded.emit("dhcp").file("dhcp/dnsmasq.conf").contains(reservation));
    let idle = bonded.set("nodes.db.status", "allocated").emit("dhcp");
    assert!(!idle.file("dhcp/dnsmasq.conf").contains("dhcp-host"));
}

#[test]
fn ipxe_is_not_given_arguments_that_it_would_run() {
    for argument in ["a || shell", "a=${filename}", "a ; reboot"] {
        let run = marked().set("nodes.db.kernel_arguments", argument).emit("dhcp");
        assert!(!run.file(IPXE).contains("\nkernel "), "{argument}");
    }
}

#[test]
fn a_marked_node_that_cannot_boot_is_reported_under_its_own_code() {
    let quiet = marked().set("lint.allow", "[not-expressible]");
    for (old, new, problem) in [
        (", macs: {eth0: '02:00:00:00:00:01'}", "", "the MAC of its boot port is not known"),
        ("cidr: 10.0.0.0/24", "layer2: true", "its boot port has no address"),
        ("10.0.0.0/24", "'fd00::/64'", "it boots over IPv6"),
    ] {
        let broken = quiet.clone().edit("rackc.yaml", old, new);
        let said = broken.emit("dhcp").short();
        assert!(said.contains("warning[not-installable]") && said.contains(problem), "{said}");
        let by_former_name =
            broken.set("lint.allow", "[not-expressible/install-without-boot]").emit("dhcp");
        assert!(
            !by_former_name.0.has_errors() && !by_former_name.codes().contains(&"not-installable")
        );
    }
}

#[test]
fn http_boot_fetches_the_loader_from_the_output_folder() {
    let run = marked().set("install.url", "http://files.example/site").emit("dhcp");
    assert!(
        run.file("dhcp/dnsmasq.conf").contains("http://files.example/site/dhcp/tftp/shimx64.efi")
    );
}

#[test]
fn firmware_that_boots_over_ipv6_has_an_address_for_each_stage() {
    let ipv6 = marked().set("install.boot_server", "'fd00::1'");
    let on = |subnet: &str| ipv6.clone().edit("rackc.yaml", "10.0.0.0/24", subnet);
    let reservation = "set:install-bios,[fd00::200:0:1:ff00/120],[fd00::2],db";
    assert!(on("'fd00::/64'").emit("dhcp").file("dhcp/dnsmasq.conf").contains(reservation));
    let idle = on("'fd00::/64'").set("nodes.db.status", "allocated").emit("dhcp");
    assert!(idle.file("dhcp/dnsmasq.conf").contains("02:00:00:00:00:01,[fd00::2],db"));
    assert!(on("'fd00::/112'").emit("dhcp").short().contains("needs several IPv6 addresses"));
}

#[test]
fn an_installer_that_needs_a_name_needs_a_resolver() {
    let by_name = marked().set("nodes.db.os_url", "http://mirror.example:81/os");
    let ubuntu = marked().set("nodes.db.os", "ubuntu24.04").set("nodes.db.packages", "[vim]");
    for (site, need) in [(by_name, "mirror.example"), (ubuntu, "Ubuntu's mirror")] {
        assert!(site.emit("dhcp").short().contains(&format!("cannot look up {need}")));
        assert_eq!(site.set("resolvers", "[192.0.2.53]").emit("dhcp").short(), "");
    }
}

#[test]
fn a_system_that_is_older_than_the_kickstart_file_is_not_offered_it() {
    let run = marked().set("nodes.db.os", "centos7").emit("dhcp");
    assert!(run.codes() == ["not-installable"] && !run.paths().contains(&GRUB));
}

#[test]
fn ubuntu_gives_up_the_vlan_that_it_booted_on_where_the_model_has_another() {
    let last_early_command = |interfaces: &str| {
        let site = marked().edit("rackc.yaml", "networks: [lan]", interfaces);
        let run = site.set("nodes.db.os", "ubuntu24.04").emit("autoinstall");
        let answers = run.data("autoinstall/db/user-data");
        answers["autoinstall"]["early-commands"].as_array().unwrap().last().unwrap().to_string()
    };
    let bonded = last_early_command("interfaces: {bond0: {ports: [eth0, eth1], vlans: [lan]}}");
    assert!(bonded.contains("ip link delete dev eth0.10 "), "{bonded}");
    assert!(!last_early_command("interfaces: {eth0: {vlans: [lan]}}").contains("ip link"));
}
