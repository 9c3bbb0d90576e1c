//! The boards that guests are built on.

use crate::support::{Fixture, project};

const LAB: &str = "
    name: t
    ssh_keys: [ssh-ed25519 AAAA ops]
    networks: {lan: {cidr: 10.1.0.0/24}}
    defaults: {networks: [lan], disks: [20GiB, {size: 1GiB, bus: ide}]}
    nodes: {old: , efi: {firmware: uefi}, arm: {arch: aarch64}}
";

#[test]
fn each_guest_has_a_board_that_its_firmware_runs_on() {
    let run = project(LAB).emit("libvirt");
    for (node, board, bus) in [
        ("old", r#"<type arch="x86_64">"#, "ide"),
        ("efi", r#"<type arch="x86_64" machine="q35">"#, "sata"),
        ("arm", r#"<type arch="aarch64" machine="virt">"#, "scsi"),
    ] {
        let xml = run.file(&format!("libvirt/domains/t_{node}.xml"));
        assert!(xml.contains(board) && xml.contains(&format!(r#"bus="{bus}""#)), "{xml}");
        assert_eq!(xml.contains(r#"firmware="efi""#), node != "old");
        assert_eq!(xml.contains("<timer"), node != "arm");
    }
}

#[test]
fn arm_has_no_bios() {
    let run = project("nodes: {a: {arch: aarch64, firmware: bios}}").compile();
    assert!(
        run.short().contains("warning[inconsistent]: an ARM machine has no BIOS"),
        "{}",
        run.short()
    );
}

#[test]
fn a_network_offers_boot_files_only_while_a_guest_is_marked() {
    let lab = project(LAB)
        .set("install.kickstart_url", "http://files/ks")
        .set("defaults.os_url", "http://files/os");
    let offer = |lab: &Fixture| {
        let run = lab.emit("libvirt");
        let lines = run.file("libvirt/networks/t_lan.xml").lines().map(str::trim);
        let offered = lines.filter(|line| line.contains("boot") || line.contains("tftp"));
        offered.map(|line| format!("{line}\n")).collect::<String>() + &run.short()
    };
    assert_eq!(offer(&lab.clone().set("install.tftp_root", "/srv/tftp")), "");
    let marked = lab.set("install.nodes", "efi");
    assert!(offer(&marked).contains("warning[not-installable]: `efi` is marked"));
    insta::assert_snapshot!(offer(&marked.clone().set("install.tftp_root", "/srv/tftp")), @r#"
    <tftp root="/srv/tftp"/>
    <bootp file="boot.ipxe"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-7,shimx64.efi"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-9,shimx64.efi"/>
    <dnsmasq:option value="dhcp-boot=tag:uefi-11,shimaa64.efi"/>
    <dnsmasq:option value="tftp-no-fail"/>
    "#);
    let elsewhere = offer(&marked.set("install.boot_server", "192.0.2.1"));
    assert!(
        elsewhere.starts_with(r#"<bootp file="boot.ipxe" server="192.0.2.1"/>"#),
        "{elsewhere}"
    );
}
