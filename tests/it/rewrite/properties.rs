//! However a model is written, editing it gives the same data, settles and loses no comment.
//! `RACKC_SEEDS=1000` tries more styles.

use serde_yaml::Value;

use super::restyle::{comments, restyled};
use super::{Checkout, starter};
use crate::support::{Fixture, devops};

const HARDWARE: &str = "
    servers:
      - {id: a, ip-addr: 10.78.0.31, role: WIDE-ROLE, nic-mapping: DL360}
      - {id: b, nic-mapping: DL360, ip-addr: 10.78.0.32, role: WORKER-ROLE}
      - {id: c, ip-addr: 10.78.0.33, role: WIDE-ROLE, nic-mapping: DL360}
      - {id: d, ip-addr: 10.78.0.34, role: WIDE-ROLE}
    nic-mappings:
      - name: DL360
        physical-ports:
          - {logical-name: hed1, type: simple-port, bus-address: '0000:07:00.0'}
          - {logical-name: hed2, type: simple-port, bus-address: '0000:08:00.0'}
      - name: HEAT-TWO-PORTS
        physical-ports:
          - {logical-name: old1, type: multi-port, bus-address: '0000:01:00.0', port-attributes: {port-num: 0}}
          - {logical-name: old2, bus-address: '0000:02:00.0', type: simple-port}
          - {logical-name: old3, bus-address: '0000:03:00.0', type: simple-port}
    server-roles: [{name: WIDE-ROLE, interface-model: TWO-PORTS, disk-model: TWO-DISKS}]
    interface-models:
      - name: TWO-PORTS
        network-interfaces:
          - {name: spare, device: {name: hed1}, network-groups: []}
          - {name: main, device: {name: hed2}, network-groups: [MANAGEMENT]}
    disk-models:
      - name: TWO-DISKS
        volume-groups: [{name: system, physical-volumes: [/dev/sda_root, /dev/sdb]}]
      - {name: RAW, device-groups: [{name: raw, devices: [{name: /dev/sdb}]}]}
    cloud:
      name: demo
      ntp-servers: [one.test, two.test, three.test]
      dns-settings: {domain: lab.test}
";

const TEMPLATE: &str = "
    template:
      devops_template:
        env_name: lab
        address_pools:
          public:
            net: 10.30.0.64/26
            params: {gateway: 10.30.0.65, ip_ranges: [[2, 9], [10, 19]], tag: 200}
          admin:
            net: '10.1.0.0/16:24'
            params: {ip_reserved: {vip: 250}, ip_ranges: [[2, 9], [10, 19]], gateway: 1}
          storage: {net: '10.1.0.0/16:24', params: {tag: 101, ip_ranges: [~, ~, ~]}}
        groups:
          - name: first
            driver: {name: devops.driver.libvirt.libvirt_driver}
            l2_network_devices:
              public: {forward: {mode: hostonly}, address_pool: public}
              admin: {address_pool: admin, forward: {mode: hostonly}, dhcp: false}
              storage: {address_pool: storage, forward: {mode: hostonly}}
              bare: {forward: {mode: hostonly}}
          - {name: second, driver: {name: devops.driver.libvirt.libvirt_driver}}
";

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("RACKC_SEEDS").map_or(16, |count| count.parse().unwrap())
}

fn data(text: &str) -> serde_json::Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Runs the command on `file` in each style, and compares with what it makes of the plain text.
fn holds_in_any_style(
    fixture: &Fixture,
    file: &str,
    command: &str,
    spoil: fn(String, u64) -> String,
) {
    let plain = Checkout::of(fixture);
    let original: Value = serde_yaml::from_str(&plain.text(file)).unwrap();
    plain.succeed(command);
    let expected = data(&plain.text(file));
    for seed in seeds() {
        let (checkout, before) = (Checkout::of(fixture), spoil(restyled(&original, seed), seed));
        checkout.write(file, &before);
        let ran = checkout.run(command);
        let after = checkout.text(file);
        let context = format!("seed {seed}: {}\n{before}\nbecame\n{after}", ran.stderr);
        assert!(ran.status == 0 && after != before, "{context}");
        assert!(data(&after) == expected, "{context}");
        assert!(comments(&after) == comments(&before), "{context}");
        let is_crlf = |text: &str| text.matches("\r\n").count() == text.matches('\n').count();
        assert!(is_crlf(&after) == is_crlf(&before), "{context}");
        checkout.read_only(command, 0);
    }
}

fn ardana() -> Fixture {
    starter().edit("cloudConfig.yml", "cloud:\n  name: demo\n", "").with("zz.yml", HARDWARE)
}

#[test]
fn rewriting_an_ardana_model() {
    let servers = "--set dns_servers=[10.9.0.1,10.9.0.2] --set ntp_servers=[time.test]";
    let command = format!("rewrite --move-root-volumes {servers}");
    holds_in_any_style(&ardana(), "zz.yml", &command, |text, _| text);
}

#[test]
fn rewriting_a_devops_template() {
    holds_in_any_style(&devops(TEMPLATE), "lab.yaml", "rewrite lab.yaml", |text, _| text);
}

/// Swaps two letters in some keys, and in the first use of a role.
fn misspelt(mut text: String, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let slips = [
        ("servers", "srevers"),
        ("ip-addr", "ip_addr"),
        ("physical-ports", "physical-prots"),
        ("logical-name", "logical-nmae"),
        ("network-groups", "netwrok-groups"),
        ("interface-model", "interface-modle"),
        ("WORKER-ROLE", "WORKER-ROEL"),
        ("MANAGEMENT", "MANAGEMNET"),
    ];
    for (right, wrong) in random.choose_multiple(slips, 4) {
        let places: Vec<_> = text.match_indices(right).map(|(at, _)| at).collect();
        let at = random.choice(places).unwrap();
        text.replace_range(at..at + right.len(), wrong);
    }
    text
}

#[test]
fn fixing_restores_a_misspelt_model() {
    holds_in_any_style(&ardana(), "zz.yml", "check --fix -t heat", misspelt);
}
