//! The boards that guests are built on.

use crate::support::project;

const LAB: &str = "
    name: t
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
        run.short().contains("error[inconsistent]: an ARM machine has no BIOS"),
        "{}",
        run.short()
    );
}
