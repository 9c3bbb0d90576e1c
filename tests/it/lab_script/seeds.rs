//! A guest keeps the seed that the first release gave it, as long as its network is the same.

use std::process::Command;

use crate::support::{project, rackc};

const RELEASED: &str = r#"version: 2
ethernets:
  "eth0":
    match: {macaddress: "52:00:00:00:00:01"}
    set-name: "eth0"
    dhcp4: false
    addresses: ["10.1.0.2/24"]
    routes:
      - {to: "10.1.1.0/24", via: "10.1.0.1"}
      - {to: "0.0.0.0/0", via: "10.1.0.1"}
"#;

#[test]
fn routes_that_the_default_route_covers_are_no_change() {
    let site = project(
        "
        networks: {lan: {default_route: true}}
        racks: {a: {networks: {lan: 10.1.0.0/24}}, b: {networks: {lan: 10.1.1.0/24}}}
        nodes: {web: {rack: a, networks: [lan], macs: {eth0: '52:00:00:00:00:01'}}}
        ",
    )
    .on_disk();
    assert_eq!(rackc(&site, "compile -t libvirt,cloud-init").status, 0);
    let is_kept = |seed: &str| {
        let script = r#"
            eval "$(sed -n '/^words_of()/,/^# Prints the names/p' out/libvirt/lab.sh)"
            is_only_respelt out/cloud-init/web/network-config <<<"$1""#;
        let mut bash = Command::new("bash");
        bash.args(["-c", script, "bash", seed]).current_dir(&site).status().unwrap().code()
    };
    assert_eq!(is_kept(RELEASED), Some(0));
    let through_another_gateway = RELEASED.replacen(r#"via: "10.1.0.1""#, r#"via: "10.1.0.9""#, 1);
    assert_eq!(is_kept(&through_another_gateway), Some(1));
}
