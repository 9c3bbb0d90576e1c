//! What keeps `lab.sh` from destroying a guest's data, or anything that is not the lab's.

use super::lab::Lab;
use crate::support::project;

pub const MODEL: &str = "
    model: lab.yaml
    #> base.img
    the image
    #> host/link/eno1
    eno1: group default state UP
    #> lab.yaml
    template:
      devops_settings:
        env_name: lab
        address_pools: {lan: {net: '10.0.0.0/24:24'}}
        groups:
          - name: g
            driver: {name: devops.driver.libvirt, params: {enable_nwfilters: true}}
            group_volumes: [{name: base, source_image: base.img, format: raw}]
            l2_network_devices:
              lan: {address_pool: lan, vlan_ifaces: [7], parent_iface: {phys_dev: eno1}}
            nodes:
              - {name: web, role: a, params: &params {
                  interfaces: [{label: eth0, l2_network_device: lan}],
                  volumes: [{name: system, capacity: 1, backing_store: base}, {name: data, capacity: 1}]}}
              - {name: db, role: a, params: *params}
";
const DB: &str = "- {name: db, role: a, params: *params}";
const FOREIGN: &str = "<uuid>ffffffff-ffff-4fff-8fff-ffffffffffff</uuid>";

/// A lab whose guests run, and have written to their disks.
pub fn in_use() -> Lab {
    let lab = Lab::of(&project(MODEL));
    lab.succeed("create");
    for disk in ["web_system", "web_data", "db_system", "db_data"] {
        assert!(lab.path(&format!("host/volume/lab_{disk}")).exists(), "{:?}", lab.objects());
        lab.write(&format!("host/content/lab_{disk}"), "precious");
    }
    lab.take_changes();
    lab
}

fn with_namesakes(objects: &[&str]) -> Lab {
    let lab = Lab::of(&project(MODEL));
    objects.iter().for_each(|object| lab.write(&format!("host/{object}"), FOREIGN));
    lab
}

#[test]
fn create_replaces_no_namesake() {
    for object in ["domain/lab_web", "network/lab_lan", "filter/lab_lan", "volume/lab_web_data"] {
        let reason = format!("has a {} that is not this lab's", object.replace('/', " "));
        with_namesakes(&[object]).refuse("create", &reason);
    }
}

#[test]
fn no_verb_touches_a_namesake() {
    let lab = with_namesakes(&[
        "domain/lab_web",
        "on/lab_web",
        "network/lab_lan",
        "on/lab_lan",
        "volume/lab_web_data",
        "volume/lab_db_data",
        "volume/lab_db_data.rackc-ffffffffffff",
    ]);
    let filters = std::fs::read_dir(lab.path("out/libvirt/filters")).unwrap();
    for file in filters.map(|entry| entry.unwrap().path()) {
        lab.write(&format!("host/filter/{}", file.file_stem().unwrap().display()), FOREIGN);
    }
    for arguments in ["stop", "destroy", "erase web", "erase"] {
        lab.succeed(arguments);
        assert_eq!(lab.take_changes(), "", "{arguments}");
    }
    lab.refuse("start", "web has not been created");
}

#[test]
fn erase_removes_all_of_the_lab_and_nothing_else() {
    let lab = with_namesakes(&["domain/lab_x", "network/lab_y", "filter/lab_z", "volume/lab_x_a"]);
    let before = lab.objects();
    lab.succeed("create");
    assert!(lab.objects().len() > before.len());
    lab.succeed("erase");
    assert_eq!(lab.objects(), before);
}

#[test]
fn erasing_one_guest_leaves_the_rest() {
    let lab = in_use();
    let mut others = lab.objects();
    others.retain(|name, _| !name.contains("web") && !name.starts_with("filter/"));
    lab.succeed("erase web");
    let mut left = lab.objects();
    assert!(left.contains_key("filter/lab_lan"));
    left.retain(|name, _| !name.starts_with("filter/"));
    assert_eq!(left, others);
}

#[test]
fn erasing_a_guest_keeps_a_disk_that_it_only_borrowed() {
    let lab = in_use();
    lab.change_model("lab.yaml", DB, "");
    lab.edit("host/domain/lab_web", "/pool/lab_web_data", "/pool/lab_db_data");
    lab.succeed("erase web");
    assert_eq!(lab.read("host/content/lab_db_data"), "precious");
}

#[test]
fn only_erase_removes_or_rewrites_a_disk() {
    let lab = in_use();
    lab.change_model("lab.yaml", "capacity: 1}", "capacity: 0.5}");
    for verb in "create apply stop start suspend resume restart destroy create".split(' ') {
        lab.succeed(verb);
        let changes = lab.take_changes();
        let is_harmful = ["vol-", "resize", "undefine"].map(|word| changes.contains(word));
        assert_eq!(is_harmful, [false; 3], "{verb}: {changes}");
    }
}

#[test]
fn a_guest_that_is_defined_again_keeps_its_disks() {
    let lab = in_use();
    lab.succeed("destroy web");
    std::fs::remove_file(lab.path("host/domain/lab_web")).unwrap();
    assert!(lab.succeed("create").stdout.contains("web: created"));
    assert_eq!(lab.read("host/content/lab_web_system"), "precious");
    assert_eq!(lab.read("host/content/lab_web_data"), "precious");
}

#[test]
fn an_upload_that_broke_off_is_not_taken_for_the_image() {
    let lab = Lab::of(&project(MODEL));
    lab.write("host/fails-vol-upload", "");
    assert_eq!(lab.run(&["create"], &[]).status, 1);
    std::fs::remove_file(lab.path("host/fails-vol-upload")).unwrap();
    lab.succeed("create");
    assert_eq!(lab.read("host/content/lab_g_base"), "the image\n");
}

#[test]
fn a_guest_that_left_the_model_stays_until_it_is_erased() {
    let lab = in_use();
    lab.change_model("lab.yaml", DB, "");
    for arguments in ["apply", "create", "erase web"] {
        lab.succeed(arguments);
        assert!(lab.path("host/on/lab_db").exists(), "{arguments}");
        assert_eq!(lab.read("host/content/lab_db_data"), "precious", "{arguments}");
    }
    lab.succeed("erase db");
    assert!(!lab.path("host/volume/lab_db_data").exists());
}

#[test]
fn erase_keeps_an_image_under_someone_elses_volume() {
    let lab = in_use();
    lab.write("host/volume/theirs", "<backingStore>\n<path>/pool/lab_g_base</path>\n");
    assert!(lab.succeed("erase").stderr.contains("volume lab_g_base is kept"));
    assert_eq!(lab.read("host/content/lab_g_base"), "the image\n");
}

#[test]
fn erase_needs_the_pool_of_the_disks() {
    let lab = in_use();
    lab.write("host/no-pool", "");
    lab.refuse("erase", "the storage pool default of qemu:///system is not active");
}

#[test]
fn stop_never_cuts_the_power() {
    let lab = in_use();
    lab.write("host/fails-shutdown", "");
    let ran = lab.run(&["stop", "web", "--timeout=0"], &[]);
    assert!(ran.status == 1 && ran.stderr.contains("still running: web"), "{}", ran.stderr);
    assert_eq!(lab.take_changes(), "virsh shutdown lab_web\n");
}

#[test]
fn rules_that_were_added_to_a_filter_stay() {
    let lab = in_use();
    let with_rule = lab.read("host/filter/lab_lan") + "<rule/>";
    lab.write("host/filter/lab_lan", &with_rule);
    lab.succeed("apply");
    assert_eq!(lab.read("host/filter/lab_lan"), with_rule);
}

#[test]
fn a_network_is_not_restarted_under_its_guests() {
    let lab = in_use();
    lab.change_model("lab.yaml", "10.0.0.0/24", "10.9.0.0/24");
    assert!(lab.succeed("apply").stderr.contains("guests are using it"));
    assert!(lab.succeed("status").stdout.contains("active, needs its guests restarted"));
    assert!(lab.succeed("restart web").stderr.contains("still as it was"));
    assert!(!lab.take_changes().contains("net-destroy"));
    lab.succeed("restart");
    assert!(lab.read("host/started/lab_lan").contains("10.9.0.1"));
}

#[test]
fn an_interface_that_the_host_uses_is_not_taken_over() {
    for (file, state) in [("address/eno1", "inet 192.0.2.9/24"), ("link/eno1", "eno1: master br0 ")]
    {
        let lab = Lab::of(&project(MODEL));
        lab.write(&format!("host/{file}"), state);
        lab.refuse("create", "is using its interface eno1");
    }
}

#[test]
fn the_hosts_own_firewall_rules_are_not_flushed() {
    let lab = Lab::of(&project(
        "{networks: {a: {nat: true}, b: {routes: [a]}}, nodes: {web: {networks: [a, b]}}}",
    ));
    lab.succeed("create");
    let changes = lab.take_changes();
    let restores: Vec<_> = changes.lines().filter(|line| line.contains("-restore")).collect();
    assert_eq!(restores, ["iptables-restore -w --noflush"; 2]);
}
