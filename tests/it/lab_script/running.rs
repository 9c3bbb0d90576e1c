use insta::assert_snapshot;

use super::lab::{Lab, PASSWORD};
use crate::support::{Ran, project};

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

/// A lab on a host that has no KVM and no pool.
fn on_an_unfit_host() -> Lab {
    Lab::of(&project(MODEL).with("host/no-kvm", "").with("host/no-pool", ""))
}

#[test]
fn every_problem_is_reported_before_anything_changes() {
    let lab = on_an_unfit_host();
    let ran = lab.run(&["create"], &[]);
    assert_eq!(ran.status, 1);
    assert_snapshot!(ran.stderr, @r"
    lab.sh: qemu:///system cannot run KVM guests; enable /dev/kvm there, or compile with --set libvirt.hypervisor=qemu to emulate them in software
    lab.sh: qemu:///system has no active storage pool default; make it with: virsh -c qemu:///system 'pool-define-as default dir --target /var/lib/libvirt/images; pool-start default --build; pool-autostart default'
    lab.sh: cannot find the image it's $(touch gone) `touch gone`.qcow2; put it there, or set RACKC_IMAGE_DIR to its folder
    lab.sh: nothing was changed
    ");
    assert!(!lab.path("gone").exists());
    assert_eq!(lab.take_changes(), "");
}

#[test]
fn wrong_usage_has_status_2() {
    let lab = on_an_unfit_host();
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
    // Nothing here may fail a check, or a verb would stop before it could reach the hardware.
    let lab = Lab::of(&project(
        "
        name: lab
        networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
        defaults: {networks: [lan]}
        nodes:
          guest: {}
          old: {virtual: false, bmc: 192.0.2.1}
          new: {virtual: false, bmc: 192.0.2.2, status: provisioning}
        ",
    ));
    for named in ["", " guest"] {
        for verb in ["create", "apply", "stop", "start", "status", "destroy", "erase"] {
            lab.succeed(&format!("{verb}{named} --yes"));
            assert_eq!(lab.ipmitool_calls(), "", "{verb}{named}");
        }
    }
    lab.succeed("erase");
    lab.refuse("wait", "name the nodes to wait for");
    assert!(lab.succeed("apply new --yes").stderr.contains("apply leaves alone"));
    assert_eq!(lab.ipmitool_calls(), "");
    assert_snapshot!(lab.run(&["status"], &[]).stdout, @r"
    NODE     STATE     ADDRESS
    guest    absent    10.0.0.2
    old      hardware  10.0.0.3
    new      hardware  10.0.0.4

    NETWORK  STATE
    lab_lan  absent
    ");
    lab.succeed("create old --yes");
    let calls = lab.ipmitool_calls();
    assert!(calls.contains("power on") && !calls.contains("192.0.2.2"), "{calls}");
}

#[test]
fn hardware_needs_confirming() {
    let lab = on_an_unfit_host();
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
fn at_a_terminal_only_yes_confirms() {
    let lab = on_an_unfit_host();
    let answer = |typed: &str| {
        lab.write("typed", typed);
        // `script`, of util-linux, gives the command a terminal.
        let mut terminal = lab.command("script", PASSWORD);
        terminal.args(["-qec", "out/libvirt/lab.sh start new", "/dev/null"]);
        Ran::from(terminal.stdin(std::fs::File::open(lab.path("typed")).unwrap()).output().unwrap())
    };
    for typed in ["\n", "y\n", "no\n"] {
        assert_eq!((answer(typed).status, lab.ipmitool_calls()), (1, String::new()), "{typed}");
    }
    assert_eq!(answer("yes\n").status, 0);
    assert!(lab.ipmitool_calls().contains("power on"));
}

#[test]
fn a_piped_yes_does_not_confirm() {
    let lab = on_an_unfit_host();
    let mut shell = lab.command("sh", PASSWORD);
    let ran =
        Ran::from(shell.args(["-c", "echo yes | out/libvirt/lab.sh start new"]).output().unwrap());
    assert!(ran.status == 1 && ran.stderr.contains("add --yes"), "{}", ran.stderr);
    assert_eq!(lab.ipmitool_calls(), "");
}

#[test]
fn only_a_node_marked_for_installation_boots_from_the_network() {
    let lab = on_an_unfit_host();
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
    let lab = on_an_unfit_host();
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
