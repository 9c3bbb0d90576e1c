//! `apply` on guests that exist.

use insta::assert_snapshot;

use super::lab::Lab;
use crate::support::project;

const MODEL: &str = "
    name: lab
    networks: {lan: {cidr: 10.0.0.0/24, nat: true}, back: {layer2: true}}
    nodes:
      web: {memory: 8GiB, disks: [30GiB, 5GiB], networks: [lan]}
      db: {networks: [lan, back]}
";
const WEB: &str = "memory: 8GiB, disks: [30GiB, 5GiB], networks: [lan]";

fn with_web(keys: &str) -> Lab {
    let lab = Lab::of(&project(MODEL));
    lab.succeed("create");
    lab.write("host/content/lab_web_system", "precious");
    lab.write("host/content/lab_web_disk2", "precious");
    lab.change_model("rackc.yaml", WEB, keys);
    lab.take_changes();
    lab
}

#[test]
fn a_dry_run_prints_the_plan_and_changes_nothing() {
    let lab = with_web("cpus: 2, memory: 12GiB, disks: [60GiB, 5GiB, 1GiB], networks: [lan, back]");
    assert_snapshot!(lab.succeed("apply --dry-run").stdout, @r"
    ~ node web
        ~ machine.cpus: 1 -> 2  [needs a reboot]
        ~ machine.memory: 8GiB -> 12GiB  [needs a reboot]
        ~ disks.system.volume.size: 30GiB -> 60GiB  [needs a reboot]
        + disks.disk3: size 1GiB  [needs a reboot]
        + ports.eth1: mac 52:75:91:fd:9f:d9, network lab_back, model virtio  [needs a reboot]
    0 to add, 1 to change, 0 to remove.
    ");
    assert_eq!(lab.take_changes(), "");
}

#[test]
fn no_other_verb_takes_a_dry_run_for_a_real_one() {
    let lab = with_web(WEB);
    assert_eq!(lab.run(&["erase", "--dry-run"], &[]).status, 2);
    assert_eq!(lab.succeed("apply --dry-run").stdout, "No changes.\n");
    assert_eq!(lab.take_changes(), "");
}

#[test]
fn a_running_guest_needs_a_restart_until_it_has_had_one() {
    let lab = with_web("memory: 12GiB, disks: [30GiB, 5GiB], networks: [lan]");
    for _ in 0..2 {
        assert!(lab.succeed("apply").stdout.ends_with("lab.sh restart web\n"));
    }
    assert!(lab.succeed("status web").stdout.contains("running, needs a restart"));
    assert!(!lab.take_changes().contains("shutdown"));
    lab.succeed("apply --restart");
    let changes = lab.take_changes();
    assert!(changes.ends_with("virsh shutdown lab_web\nvirsh start lab_web\n"), "{changes}");
    assert_eq!(lab.succeed("apply").stdout, "");
}

#[test]
fn only_qemu_grows_a_disk_that_it_has_open() {
    for (verb, command) in [("status", "blockresize lab_web vda"), ("destroy", "vol-resize")] {
        let lab = with_web("memory: 8GiB, disks: [60GiB, 5GiB], networks: [lan]");
        lab.succeed(verb);
        lab.succeed("apply");
        let changes = lab.take_changes();
        assert!(changes.contains(command) && changes.matches("resize").count() == 1, "{changes}");
    }
}

#[test]
fn no_change_drops_data() {
    for (keys, line) in [
        ("disks: [10GiB, 5GiB]", "! disks.system.volume.size: 30GiB -> 10GiB"),
        ("disks: [30GiB]", "- disks.disk2: detached, and its volume kept"),
        (
            "disks: [{name: root, size: 30GiB}, 5GiB]",
            "erase web rebuilds it, and its disks are lost",
        ),
        ("disks: [30GiB, 5GiB], firmware: uefi", "! machine.firmware: bios -> uefi"),
    ] {
        let lab = with_web(&format!("networks: [lan], {keys}"));
        let plan = lab.succeed("apply").stdout;
        assert!(plan.contains(line), "{plan}");
        let changes = lab.take_changes();
        assert!(!changes.contains("vol-delete") && !changes.contains("resize"), "{changes}");
        assert_eq!(changes.contains("virsh define"), !plan.contains("is left as it is"), "{plan}");
        assert_eq!(lab.read("host/content/lab_web_system"), "precious");
        assert_eq!(lab.read("host/content/lab_web_disk2"), "precious");
    }
}

#[test]
fn create_changes_no_guest() {
    let lab = with_web("memory: 1GiB, disks: [60GiB, 5GiB], networks: [lan]");
    assert!(lab.succeed("create").stderr.contains("web differs from the model"));
    assert!(!lab.take_changes().contains("virsh define"));
}

#[test]
fn a_setting_that_libvirt_is_not_asked_about_is_still_noticed() {
    let lab = with_web(&format!("{WEB}, boot: [network]"));
    let plan = lab.succeed("apply").stdout;
    assert!(plan.contains("~ machine.boot: disk, network -> network"), "{plan}");
    lab.change_model("rackc.yaml", "[30GiB, 5GiB]", "[30GiB, {size: 5GiB, bus: scsi}]");
    assert!(lab.succeed("apply").stdout.contains("other settings of the domain"));
}

#[test]
fn a_detached_disk_is_erased_with_its_guest() {
    let lab = with_web("disks: [30GiB], networks: [lan]");
    lab.succeed("apply");
    lab.succeed("erase web");
    assert!(!lab.objects().keys().any(|name| name.contains("web")), "{:?}", lab.objects());
}

#[test]
fn a_disk_that_leaves_the_middle_of_the_list_is_not_taken_for_the_last() {
    let lab = with_web("disks: [30GiB, 5GiB, 9GiB], networks: [lan]");
    lab.succeed("apply");
    lab.change_model("rackc.yaml", "5GiB, 9GiB", "9GiB");
    lab.take_changes();
    assert!(lab.succeed("apply").stdout.contains("give it `name: disk3`"));
    let changes = lab.take_changes();
    assert!(!changes.contains("resize") && !changes.contains("virsh define"), "{changes}");
}

#[test]
fn a_change_that_the_host_cannot_run_is_refused() {
    let lab = with_web("disks: [30GiB, 5GiB], networks: [lan]");
    lab.write("host/no-kvm", "");
    lab.refuse("apply", "cannot run KVM guests");
}

#[test]
fn the_plan_names_a_guest_that_has_left_the_model() {
    let lab = with_web(WEB);
    lab.change_model("rackc.yaml", "db:", "other:");
    assert!(lab.succeed("apply --dry-run").stdout.contains("! node db has left the model"));
}
