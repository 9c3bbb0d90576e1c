use std::process::{Command, Stdio};

use insta::assert_snapshot;

use crate::support::{Ran, project, rackc, root};

const MODEL: &str = r#"
    name: lab
    networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
    defaults: {networks: [lan]}
    nodes:
      guest: {image: "it's $(touch gone) `touch gone`.qcow2"}
      old: {virtual: false, bmc: {address: 192.0.2.1, user: "o'brien", password: !os_env OLD_PASSWORD}}
      new: {virtual: false, bmc: 192.0.2.2, status: provisioning, firmware: uefi}
      bare: {virtual: false}
"#;

/// A host that has no KVM, no pool and nothing else. It fails any command that would change it.
const EMPTY_HOST: &str = r#"#!/bin/sh
case $4 in
uri | list | net-list | nwfilter-list | pool-list) ;;
domcapabilities) exit 1 ;;
*) echo "virsh was told to $4" >&2 && exit 1 ;;
esac
"#;

struct Lab(tempfile::TempDir);

impl Lab {
    fn compiled() -> Lab {
        let folder = project(MODEL).on_disk();
        let compiled = rackc(&folder, "compile -t libvirt");
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
        // The programs are installed by another process, so that no thread here holds them open.
        std::fs::write(folder.path().join("virsh.sh"), EMPTY_HOST).unwrap();
        let mut install = Command::new("install");
        assert!(
            install.args(["virsh.sh", "virsh"]).current_dir(&folder).status().unwrap().success()
        );
        std::os::unix::fs::symlink("virsh", folder.path().join("xorrisofs")).unwrap();
        std::os::unix::fs::symlink("virsh", folder.path().join("ssh-keygen")).unwrap();
        Lab(folder)
    }

    fn run(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
        let stand_ins = root().join("tests/live/stand-ins");
        let path = format!("{}:{}:/usr/bin:/bin", self.0.path().display(), stand_ins.display());
        let mut script = Command::new(self.0.path().join("out/libvirt/lab.sh"));
        script.args(arguments).current_dir(&self.0).stdin(Stdio::null()).env_clear();
        script.env("PATH", path).env("TMPDIR", self.0.path()).envs(variables.iter().copied());
        script.output().unwrap().into()
    }

    fn ipmitool_calls(&self) -> String {
        std::fs::read_to_string(self.0.path().join("ipmitool.log")).unwrap_or_default()
    }
}

const PASSWORD: &[(&str, &str)] = &[("IPMI_PASSWORD", "sesame")];

#[test]
fn every_problem_is_reported_before_anything_changes() {
    let lab = Lab::compiled();
    let ran = lab.run(&["create"], &[]);
    assert_eq!(ran.status, 1);
    assert_snapshot!(ran.stderr, @r"
    lab.sh: qemu:///system cannot run KVM guests; enable /dev/kvm there, or compile with --set libvirt.hypervisor=qemu to emulate them in software
    lab.sh: qemu:///system has no active storage pool default; make it with: virsh -c qemu:///system 'pool-define-as default dir --target /var/lib/libvirt/images; pool-start default --build; pool-autostart default'
    lab.sh: cannot find the image it's $(touch gone) `touch gone`.qcow2; put it there, or set RACKC_IMAGE_DIR to its folder
    lab.sh: nothing was changed
    ");
    assert!(!lab.0.path().join("gone").exists());
}

#[test]
fn wrong_usage_has_status_2() {
    let lab = Lab::compiled();
    for (arguments, message) in [
        (&[][..], "a verb is needed"),
        (&["craete"], "there is no verb craete"),
        (&["erase", "gest"], "the lab lab has no node gest"),
        (&["erase", ""], "an argument is empty"),
        (&["erase", "--all"], "there is no option --all"),
        (&["wait", "--timeout=soon"], "--timeout takes a number of seconds"),
    ] {
        let ran = lab.run(arguments, &[]);
        assert_eq!(
            (ran.status, ran.stderr),
            (2, format!("lab.sh: {message}; see lab.sh --help\n"))
        );
    }
}

#[test]
fn hardware_is_never_reached_unless_it_is_named() {
    let lab = Lab::compiled();
    for verb in ["create", "apply", "start", "wait", "stop", "destroy", "erase", "status"] {
        lab.run(&[verb, "--yes"], PASSWORD);
    }
    assert_eq!(lab.ipmitool_calls(), "");
    assert_snapshot!(lab.run(&["status"], &[]).stdout, @r"
    NODE     STATE     ADDRESS
    guest    absent    10.0.0.2
    old      hardware  10.0.0.3
    new      hardware  10.0.0.4
    bare     hardware  10.0.0.5

    NETWORK  STATE
    lab_lan  absent
    ");
}

#[test]
fn hardware_needs_confirming() {
    let lab = Lab::compiled();
    for verb in ["create", "stop", "destroy", "erase"] {
        assert_eq!(lab.run(&[verb, "old"], PASSWORD).status, 1, "{verb}");
    }
    assert_snapshot!(lab.run(&["start", "old", "new"], PASSWORD).stderr, @r"
    lab.sh: old is hardware, with its BMC at 192.0.2.1: power on from its disk
    lab.sh: new is hardware, with its BMC at 192.0.2.2: power on from the network and INSTALL, which erases its disks
    lab.sh: add --yes to confirm; nothing was changed
    ");
    assert_eq!(lab.ipmitool_calls(), "");
}

#[test]
fn only_a_node_marked_for_installation_boots_from_the_network() {
    let lab = Lab::compiled();
    for [verb, node] in
        [["start", "old"], ["start", "old"], ["stop", "old"], ["start", "new"], ["destroy", "new"]]
    {
        let ran = lab.run(&[verb, node, "--yes"], PASSWORD);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
    }
    assert_snapshot!(lab.ipmitool_calls(), @r"
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis power status
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis bootdev disk
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis power on
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis power status
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis power status
    -I lanplus -H 192.0.2.1 -E -U o'brien chassis power soft
    -I lanplus -H 192.0.2.2 -E chassis power status
    -I lanplus -H 192.0.2.2 -E chassis bootdev pxe options=efiboot
    -I lanplus -H 192.0.2.2 -E chassis power on
    -I lanplus -H 192.0.2.2 -E chassis power status
    -I lanplus -H 192.0.2.2 -E chassis power off
    ");
}

#[test]
fn a_nodes_own_password_beats_the_general_one() {
    let lab = Lab::compiled();
    let passwords =
        [("OLD_PASSWORD", "sesame"), ("IPMI_PASSWORD", "no"), ("IPMITOOL_PASSWORD", "no")];
    let ran = lab.run(&["start", "new", "old", "--yes"], &passwords);
    assert_eq!((ran.status, &*ran.stdout), (1, "old: told to power on from its disk\n"));
    assert!(ran.stderr.contains("ipmitool failed for new"), "{}", ran.stderr);
    assert_snapshot!(lab.run(&["start", "old", "bare", "--yes"], &[]).stderr, @r"
    lab.sh: set OLD_PASSWORD or IPMI_PASSWORD to the password of the BMC at 192.0.2.1
    lab.sh: bare is hardware, and the model gives it no BMC
    lab.sh: nothing was changed
    ");
}
