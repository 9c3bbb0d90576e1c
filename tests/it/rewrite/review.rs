//! `compile --check`

use std::fs;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;

use super::Checkout;
use crate::support::devops;

const LAB: &str = "
    env_name: lab
    address_pools: {admin: {net: '10.1.0.0/16:24'}}
    groups:
      - name: one
        driver: {name: libvirt, params: {}}
        l2_network_devices: {admin: {address_pool: admin}}
        nodes:
          - {name: web, role: app, params: {vcpu: 2, interfaces: [{label: eth0, l2_network_device: admin}]}}
          - {name: old, role: app, params: {}}
";
const COMPILE: &str = "compile lab.yaml -t libvirt --format short";
const CHECK: &str = "compile lab.yaml -t libvirt --format short --check";

fn compiled(text: &str) -> Checkout {
    let checkout = Checkout::of(&devops(text));
    checkout.succeed(COMPILE);
    checkout
}

fn change(checkout: &Checkout, old: &str, new: &str) {
    checkout.write("lab.yaml", checkout.text("lab.yaml").replace(old, new));
}

#[test]
fn changed_added_and_removed_files_are_shown_until_compile_accepts_them() {
    let checkout = compiled(LAB);
    assert_eq!(checkout.read_only(CHECK, 0).stdout, "");
    change(&checkout, "vcpu: 2", "vcpu: 4");
    change(&checkout, "name: old", "name: new");
    let review = checkout.read_only(CHECK, 1).stdout;
    let is_telling = |line: &&str| line.contains(" out/libvirt/domains/") || line.contains("<vcpu");
    assert_snapshot!(review.lines().filter(is_telling).collect::<Vec<_>>().join("\n"), @r"
    added: out/libvirt/domains/lab_new.xml
    changed: out/libvirt/domains/lab_web.xml
    --- out/libvirt/domains/lab_web.xml
    +++ out/libvirt/domains/lab_web.xml
    -  <vcpu>2</vcpu>
    +  <vcpu>4</vcpu>
    -  <vcpu>2</vcpu>
    +  <vcpu>4</vcpu>
    removed: out/libvirt/domains/lab_old.xml
    ");
    checkout.succeed(COMPILE);
    checkout.read_only(CHECK, 0);
}

#[test]
fn a_missing_folder_differs_and_is_not_created() {
    let checkout = Checkout::of(&devops(LAB));
    assert!(checkout.read_only(CHECK, 1).stdout.starts_with("added: out/libvirt/"));
    assert!(!checkout.path("out").exists());
}

#[test]
fn files_of_other_targets_and_of_the_user_do_not_count() {
    let checkout = compiled(LAB);
    checkout.succeed("compile lab.yaml -t heat");
    checkout.write("out/heat/heat.yaml", "stale");
    checkout.write("out/libvirt/notes.txt", "mine");
    checkout.read_only(CHECK, 0);
    assert!(checkout.read_only("compile lab.yaml -t heat --check", 1).stdout.contains("-stale"));
}

#[test]
fn a_file_with_a_secret_is_named_but_not_shown() {
    let checkout = compiled(&LAB.replacen("params: {}", "params: {vnc_password: hunter2}", 1));
    change(&checkout, "hunter2", "hunter3");
    let review = checkout.read_only(CHECK, 1).stdout;
    assert!(review.contains("it holds a secret") && !review.contains("hunter"), "{review}");
}

#[test]
fn a_checkout_that_lost_the_private_mode_is_up_to_date_and_keeps_its_secret() {
    let checkout = compiled(&LAB.replacen("params: {}", "params: {vnc_password: hunter2}", 1));
    for path in checkout.files().into_keys().filter(|it| it.starts_with("out/libvirt/domains")) {
        fs::set_permissions(checkout.path(path), fs::Permissions::from_mode(0o644)).unwrap();
    }
    checkout.read_only(CHECK, 0);
    change(&checkout, "vnc_password: hunter2", "");
    let review = checkout.read_only(CHECK, 1).stdout;
    assert!(review.contains("passwd=") && !review.contains("hunter"), "{review}");
}
