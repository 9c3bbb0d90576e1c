use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Checkout, cloud, starter};

const MAPPINGS: &str = "virtual_nic_mappings.yml";
const HARDWARE: &str = "
    nic-mappings:
      - name: DL360
        physical-ports:
          - {logical-name: hed1, type: simple-port, bus-address: '0000:07:00.0'}
          - {logical-name: hed2, type: simple-port, bus-address: '0000:08:00.0'}
";
const SERVERS: &str = "--set dns_servers=[10.9.0.1,10.9.0.2] --set ntp_servers=[time.test]";

fn rewritten(text: &str) -> String {
    let checkout = Checkout::of(&cloud(text).with("cards.yml", HARDWARE));
    checkout.settle("rewrite");
    checkout.text("zz.yml")
}

fn cloud_section(text: &str) -> String {
    let fixture = starter().edit("cloudConfig.yml", "cloud:\n  name: demo\n", "");
    let checkout = Checkout::of(&fixture.with("zz.yml", text));
    checkout.settle(&format!("rewrite {SERVERS}"));
    checkout.text("zz.yml")
}

#[test]
fn check_prints_the_edits_and_writes_nothing() {
    let checkout = Checkout::of(&starter());
    assert_snapshot!(checkout.read_only("rewrite --check", 1).stdout, @r#"
    --- hardware.yml
    +++ hardware.yml
    @@ -3,8 +3,8 @@
     baremetal: {cidr: 10.78.0.0/24}
     
     servers:
    -  - {id: control1, ip-addr: 10.78.0.10, role: CONTROLLER-ROLE}
    -  - {id: worker1, ip-addr: 10.78.0.20, role: WORKER-ROLE}
    +  - {id: control1, ip-addr: 10.78.0.10, role: CONTROLLER-ROLE, nic-mapping: HEAT-ONE-PORT}
    +  - {id: worker1, ip-addr: 10.78.0.20, role: WORKER-ROLE, nic-mapping: HEAT-ONE-PORT}
     
     server-roles:
       - {name: CONTROLLER-ROLE, interface-model: ONE-PORT, disk-model: ONE-DISK}
    @@ -19,7 +19,7 @@
       - name: ONE-DISK
         volume-groups:
           - name: system
    -        physical-volumes: [/dev/sda_root]
    +        physical-volumes: [/dev/vda_root]
             logical-volumes: [{name: root, size: 80%, fstype: ext4, mount: /}]
     
     networks:
    --- /dev/null
    +++ virtual_nic_mappings.yml
    @@ -0,0 +1,9 @@
    +# The PCI addresses of the virtual servers. `rackc rewrite` keeps them up to date.
    +product:
    +  version: 2
    +nic-mappings:
    +  - name: HEAT-ONE-PORT
    +    physical-ports:
    +      - logical-name: hed1
    +        type: simple-port
    +        bus-address: "0000:00:03.0"
    "#);
    checkout.settle("rewrite");
    assert_eq!(checkout.read_only("rewrite --check", 0).stdout, "");
}

#[test]
fn the_heat_template_stays_and_the_conf_port_comes_first() {
    let checkout = Checkout::of(&cloud("servers: [{id: w, ip-addr: 10.78.0.30, role: WIDE-ROLE}]"));
    checkout.succeed("compile -t heat");
    checkout.settle("rewrite");
    checkout.succeed("compile -t heat --check");
    let mappings: Value = serde_yaml::from_str(&checkout.text(MAPPINGS)).unwrap();
    fn port(name: &str, address: &str) -> Value {
        json!({"logical-name": name, "type": "simple-port", "bus-address": address})
    }
    assert_eq!(
        mappings["nic-mappings"][1],
        json!({
            "name": "HEAT-TWO-PORTS",
            "physical-ports": [port("hed2", "0000:00:03.0"), port("hed1", "0000:00:04.0")],
        })
    );
}

#[test]
fn references_keep_their_style() {
    assert_snapshot!(rewritten(r#"
        servers:
        -    id: a   # odd indentation
             nic-mapping: 'DL360'  # single
             ip-addr: 10.78.0.31
             role: WIDE-ROLE
        - id: b
          ip-addr: 10.78.0.32
          role: WIDE-ROLE # has none
          # trailing
        - id: c
          nic-mapping:   # empty
          ip-addr: 10.78.0.33
          role: WIDE-ROLE
        - {"id": "d", "ip-addr": "10.78.0.34", "role": "WIDE-ROLE"}
        - {id: e, ip-addr: 10.78.0.35, role: WIDE-ROLE, }
    "#), @r#"
    servers:
    -    id: a   # odd indentation
         nic-mapping: 'HEAT-TWO-PORTS'  # single
         ip-addr: 10.78.0.31
         role: WIDE-ROLE
    - id: b
      ip-addr: 10.78.0.32
      role: WIDE-ROLE # has none
      nic-mapping: HEAT-TWO-PORTS
      # trailing
    - id: c
      nic-mapping: HEAT-TWO-PORTS   # empty
      ip-addr: 10.78.0.33
      role: WIDE-ROLE
    - {"id": "d", "ip-addr": "10.78.0.34", "role": "WIDE-ROLE", "nic-mapping": "HEAT-TWO-PORTS"}
    - {id: e, ip-addr: 10.78.0.35, role: WIDE-ROLE, nic-mapping: HEAT-TWO-PORTS, }
    "#);
}

#[test]
fn an_anchor_stays_shared_while_its_users_agree() {
    assert_snapshot!(rewritten("
        servers:
          - &first {id: a, ip-addr: 10.78.0.31, role: WIDE-ROLE, nic-mapping: &card DL360}
          - {<<: *first, id: b, ip-addr: 10.78.0.32}
          - {id: c, ip-addr: 10.78.0.33, role: WIDE-ROLE, nic-mapping: *card}
    "), @r"
    servers:
      - &first {id: a, ip-addr: 10.78.0.31, role: WIDE-ROLE, nic-mapping: &card HEAT-TWO-PORTS}
      - {<<: *first, id: b, ip-addr: 10.78.0.32}
      - {id: c, ip-addr: 10.78.0.33, role: WIDE-ROLE, nic-mapping: *card}
    ");
}

#[test]
fn users_of_an_anchor_that_disagree_get_their_own_values() {
    assert_snapshot!(rewritten("
        servers:
          - &first {id: a, ip-addr: 10.78.0.31, role: WIDE-ROLE, nic-mapping: &card DL360}
          - &second {<<: *first, id: b, ip-addr: 10.78.0.32, role: WORKER-ROLE}
          - {<<: *second, id: c, ip-addr: 10.78.0.33, role: WIDE-ROLE}
          - {id: d, ip-addr: 10.78.0.34, role: WORKER-ROLE, nic-mapping: *card}
    "), @r"
    servers:
      - &first {id: a, ip-addr: 10.78.0.31, role: WIDE-ROLE, nic-mapping: &card HEAT-TWO-PORTS}
      - &second {<<: *first, id: b, ip-addr: 10.78.0.32, role: WORKER-ROLE, nic-mapping: HEAT-ONE-PORT}
      - {<<: *second, id: c, ip-addr: 10.78.0.33, role: WIDE-ROLE, nic-mapping: HEAT-TWO-PORTS}
      - {id: d, ip-addr: 10.78.0.34, role: WORKER-ROLE, nic-mapping: HEAT-ONE-PORT}
    ");
}

#[test]
fn a_hardware_mapping_keeps_the_name_that_it_shares() {
    assert_snapshot!(rewritten("
        servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, nic-mapping: &name R640}]
        nic-mappings:
          - name: *name
            physical-ports: [{logical-name: hed1, type: simple-port, bus-address: '0000:07:00.0'}]
    "), @r"
    servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, nic-mapping: &name HEAT-ONE-PORT}]
    nic-mappings:
      - name: R640
        physical-ports: [{logical-name: hed1, type: simple-port, bus-address: '0000:07:00.0'}]
    ");
}

#[test]
fn disks_are_renamed_in_values_but_not_in_comments_or_passwords() {
    assert_snapshot!(rewritten(r#"
        disk-models:
          - name: SPARE  # was /dev/sdb
            device-groups: [{name: raw, devices: [{name: "/dev/sdb"}, {name: /dev/mapper/mpatha}]}]
        pass-through:
          global:
            journal: |
              device=/dev/sdc1,/dev/sdaa
            password: /dev/sdx
    "#), @r#"
    disk-models:
      - name: SPARE  # was /dev/sdb
        device-groups: [{name: raw, devices: [{name: "/dev/vdb"}, {name: /dev/mapper/mpatha}]}]
    pass-through:
      global:
        journal: |
          device=/dev/vdc1,/dev/vdaa
        password: /dev/sdx
    "#);
}

#[test]
fn a_changed_interface_model_updates_its_mapping_in_place() {
    let checkout = Checkout::of(&cloud(""));
    checkout.settle("rewrite");
    checkout.write(MAPPINGS, checkout.text(MAPPINGS).replace("hed1", "hed1 # mine"));
    let second = "\n      - {name: hed2, device: {name: hed2}, network-groups: []}\n\ndisk-models";
    checkout
        .write("hardware.yml", checkout.text("hardware.yml").replace("\n\ndisk-models", second));
    checkout.write("zz.yml", "servers: [{id: w, ip-addr: 10.78.0.30, role: WIDE-ROLE}]");
    checkout.settle("rewrite");
    assert_snapshot!(checkout.text(MAPPINGS), @r#"
    # The PCI addresses of the virtual servers. `rackc rewrite` keeps them up to date.
    product:
      version: 2
    nic-mappings:
      - name: HEAT-ONE-PORT
        physical-ports:
          - logical-name: hed1 # mine
            type: simple-port
            bus-address: "0000:00:03.0"
          - logical-name: hed2
            type: simple-port
            bus-address: "0000:00:04.0"
      - name: HEAT-TWO-PORTS
        physical-ports:
          - logical-name: hed2
            type: simple-port
            bus-address: "0000:00:03.0"
          - logical-name: hed1
            type: simple-port
            bus-address: "0000:00:04.0"
    "#);
}

#[test]
fn the_new_file_goes_into_data_and_overwrites_nothing() {
    let taken = format!("data/{MAPPINGS}");
    let checkout = Checkout::of(&starter().with(&taken, HARDWARE));
    let before = checkout.text(&taken);
    checkout.settle("rewrite");
    assert_eq!(checkout.text(&taken), before);
    assert!(checkout.text("data/virtual_nic_mappings_2.yml").contains("HEAT-ONE-PORT"));
}

#[test]
fn dns_and_ntp_servers_are_added_replaced_or_trimmed() {
    let sections = [
        "cloud:\n  name: demo # bare",
        "cloud:\n  name: demo\n  dns-settings:\n    domain: lab.test",
        "cloud:\n  name: demo\n  ntp-servers:\n  #  - none yet\n  dns-settings: {}",
        "cloud: {name: demo, dns-settings: {nameservers: []}, ntp-servers: [a, # one\n  b]}",
        "cloud:\n  ntp-servers:\n  - 'a' # one\n  # two:\n  - b # gone\n  name: demo\n  dns-settings:\n    nameservers:\n     - 10.9.0.1",
    ];
    assert_snapshot!(sections.map(cloud_section).join("---\n"), @r"
    cloud:
      name: demo # bare
      dns-settings:
        nameservers:
          - 10.9.0.1
          - 10.9.0.2
      ntp-servers:
        - time.test
    ---
    cloud:
      name: demo
      dns-settings:
        domain: lab.test
        nameservers:
          - 10.9.0.1
          - 10.9.0.2
      ntp-servers:
        - time.test
    ---
    cloud:
      name: demo
      ntp-servers: [time.test]
      #  - none yet
      dns-settings: {nameservers: [10.9.0.1, 10.9.0.2]}
    ---
    cloud: {name: demo, dns-settings: {nameservers: [10.9.0.1, 10.9.0.2]}, ntp-servers: [time.test # one
      ]}
    ---
    cloud:
      ntp-servers:
      - 'time.test' # one
      # two:
      # gone
      name: demo
      dns-settings:
        nameservers:
         - 10.9.0.1
         - 10.9.0.2
    ");
}

#[test]
fn values_from_variables_are_reported_and_left() {
    let text = "
        servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, nic-mapping: !os_env 'CARD, DL360'}]
        disk-models: [{name: SPARE, device-groups: [{name: raw, devices: [{name: !os_env DISK}]}]}]
    ";
    let checkout = Checkout::of(&cloud(text).with("cards.yml", HARDWARE));
    let before = checkout.text("zz.yml");
    checkout.read_only("rewrite --env DISK=/dev/sdb --deny-warnings", 1);
    assert_snapshot!(checkout.settle("rewrite --env DISK=/dev/sdb").stderr, @r"
    warning[left-unchanged]: this value is left as it is, because it comes from the variable `CARD`
      --> zz.yml:1:72
      |
    1 | servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, nic-mapping: !os_env 'CARD, DL360'}]
      |                                                                        ^^^^^^^^^^^^^^^^^^^^^
      |
      = help: in the variable and its default, write `HEAT-ONE-PORT`

    warning[left-unchanged]: this value is left as it is, because it comes from the variable `DISK`
      --> zz.yml:2:74
      |
    2 | disk-models: [{name: SPARE, device-groups: [{name: raw, devices: [{name: !os_env DISK}]}]}]
      |                                                                          ^^^^^^^^^^^^
      |
      = note: the value comes from the variable `DISK`
      = help: in the variable and its default, write `/dev/vd` for `/dev/sd`

    changed: hardware.yml
    added: virtual_nic_mappings.yml
    Rewrote 2 files; 2 warnings.
    ");
    assert_eq!(checkout.text("zz.yml"), before);
}

#[test]
fn an_edit_that_would_change_the_template_writes_nothing() {
    let fixture = starter().edit("hardware.yml", "[/dev/sda_root]", "[/dev/sda_root, /dev/sdb]");
    let fixture = fixture.with("rackc.yaml", "{model: ., virt: {disks: {ONE-DISK: {sdb: 77}}}}");
    let ran = Checkout::of(&fixture).read_only("rewrite", 1);
    assert_snapshot!(ran.stderr, @r"
    error[unsafe-edit]: the model cannot be edited safely: the virtual configuration sizes `sdb` of `ONE-DISK`, which must be called `vdb` there
      --> cloudConfig.yml:1:1
      |
    1 | product: {version: 2}
      | ^
      |
      = help: `rackc explain unsafe-edit` lists the usual causes and their remedies

    Stopped by 1 error. No file was changed.
    ");
}

#[test]
fn an_anchor_that_something_else_uses_is_not_changed_under_it() {
    let text = "
        servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, nic-mapping: &card DL360}]
        pass-through: {global: {vendor: *card}}
    ";
    let ran = Checkout::of(&cloud(text).with("cards.yml", HARDWARE)).read_only("rewrite", 1);
    assert!(ran.stderr.contains("another value in `zz.yml` would change too"), "{}", ran.stderr);
}

#[test]
fn a_model_with_an_error_is_not_rewritten() {
    let checkout = Checkout::of(&cloud("servers: [{id: a, ip-addr: 10.78.0.31, role: NONE}]"));
    assert!(checkout.read_only("rewrite", 1).stderr.contains("unknown-name"));
}

#[test]
fn root_volumes_move_to_a_disk_after_the_others() {
    let sizes = "vm-size: {disks: [{name: /dev/sda_root, size: 9G}, {name: /dev/sdb, size: 5G}]}";
    let fixture = starter()
        .edit("hardware.yml", "[/dev/sda_root]", "[/dev/sda_root, /dev/sdb]")
        .edit("hardware.yml", "    volume-groups:", &format!("    {sizes}\n    volume-groups:"));
    let checkout = Checkout::of(&fixture);
    checkout.settle("rewrite --move-root-volumes");
    let hardware = checkout.text("hardware.yml");
    assert!(hardware.contains("physical-volumes: [/dev/vdc, /dev/vdb]"), "{hardware}");
    assert!(hardware.contains("size: 5G}, {name: /dev/vdc, size: 9G}]}"), "{hardware}");
    checkout.succeed("compile -t heat");
    assert_eq!(checkout.text("out/heat/heat.yaml").matches("mountpoint: \"/dev/vdc\"").count(), 2);
}

#[test]
fn a_port_with_virtual_functions_keeps_its_device_type() {
    let cards = HARDWARE.replace("'0000:07:00.0'", "'0000:07:00.0', nic-device-type: '8086:10fb'");
    let fixture = cloud(
        "servers: [{id: w, ip-addr: 10.78.0.30, role: WIDE-ROLE, nic-mapping: DL360}]",
    )
    .edit("wide.yml", "{name: hed1}", "{name: hed1, vf-count: 4}");
    let checkout = Checkout::of(&fixture.with("cards.yml", &cards));
    checkout.settle("rewrite");
    assert_eq!(checkout.text(MAPPINGS).matches("nic-device-type").count(), 1);
}

#[test]
fn a_comment_between_a_tag_and_its_scalar_stays() {
    let sections = [
        "cloud:\n  name: demo\n  ntp-servers: !include # why\n    # and how\n    ntp.txt # last",
        "cloud: {name: demo, ntp-servers: !include # why\n  ntp.txt}",
    ];
    let rewritten = sections.map(|text| cloud_section(&format!("{text}\n#> ntp.txt\n[old.test]")));
    assert!(rewritten.iter().all(|text| text.contains("# why\n") && text.contains("[time.test]")));
    assert!(rewritten[0].contains("# and how\n") && rewritten[0].contains("[time.test] # last"));
}
