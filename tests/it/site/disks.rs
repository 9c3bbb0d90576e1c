//! Layouts, RAID and the search for disks. `tests/install/` gives the same to blivet.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Fixture, Run, project};

const COMMANDS: [&str; 9] = [
    "clearpart",
    "bootloader",
    "part ",
    "raid",
    "volgroup",
    "logvol",
    "lvcreate",
    "mkfs",
    "pvremove",
];

fn lines_with(text: &str, starts: &[&str]) -> String {
    let is_wanted = |line: &&str| starts.iter().any(|start| line.starts_with(start));
    text.split_inclusive('\n').filter(is_wanted).collect()
}

fn server(keys: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{}}}}\nnodes:\n  a: {{os: rocky9, networks: [lan], {keys}}}"
    ))
}

fn commands(keys: &str) -> String {
    let run = server(keys).emit("kickstart");
    lines_with(run.file("kickstart/a.ks"), &COMMANDS) + &run.short()
}

#[test]
fn volumes_that_anaconda_cannot_make_are_left_room_and_made_afterwards() {
    assert_snapshot!(commands(
        "firmware: bios, disks: [100GiB], volume_groups: {system: {root: {mount: /}, osd: {size: 10GiB}, \
         spare: {size: 1GiB, fstype: ext4, mkfs_options: \"-L 'a b'\"}, srv: {size: 50%, mount: /srv}}}"
    ));
}

#[test]
fn an_added_root_takes_what_the_other_groups_leave() {
    assert_snapshot!(commands(
        "firmware: uefi, disks: [480GB], volume_groups: {data: {pg: {size: 400GB, mount: /srv/pg}}}"
    ));
}

#[test]
fn a_raid_system_has_all_that_boots_it_on_each_disk() {
    assert_snapshot!(commands("disks: [{size: 960GB, raid: 5}, {size: 2TB, raid: 1}]"));
}

#[test]
fn a_guest_gets_each_member_of_a_set() {
    let run = server("disks: [{size: 10GiB, raid: {level: 1, count: 3}}, 1GiB]").emit("ir,heat");
    let ir = run.ir();
    let disks = ir["nodes"][0]["disks"].as_array().unwrap();
    let names: Vec<_> = disks.iter().map(|disk| &disk["name"]).collect();
    assert_eq!(names, ["system", "system-2", "system-3", "disk2"]);
    let stack = run.data("heat/heat.yaml");
    let resources = stack["resources"].as_object().unwrap().values();
    assert_eq!(resources.filter(|resource| resource["type"] == "OS::Cinder::Volume").count(), 3);
}

#[test]
fn a_template_that_knows_only_paths_finds_no_disk_that_needs_more() {
    let pack = "\n#> kickstart/storage.tera\n{{ storage.disks[0].path }}\n";
    for (disk, is_usable) in [
        ("{find: /dev/sdb}", true),
        ("{find: {path: /dev/sdb, model: X}}", false),
        ("{find: {size: 1TB}}", false),
        ("{find: '/dev/sd[ab]', raid: 1}", false),
    ] {
        let site = format!(
            "targets: [kickstart]\nnetworks: {{lan: {{}}}}\nnodes: {{a: {{networks: [lan], disks: [{disk}]}}}}"
        );
        let run = project(&(site + pack)).emit("kickstart");
        let text = run.file("kickstart/a.ks");
        assert_eq!(!text.contains("needs-newer-kickstart-templates"), is_usable, "{disk}");
        assert!(text.contains("\nclaim_disks ") || text.contains("|| claim_disks "), "{disk}");
    }
}

#[test]
fn what_would_stop_an_installer_is_reported() {
    let reports = [
        "disks: [{partitions: [{size: 1GiB, mount: /a, fstype: etx4}]}]",
        "disks: [{partitions: [{size: 1GiB, fstype: raid}]}]",
        "disks: [{partitions: [{size: 1GiB, mount: /a, fstype: btrfs}]}]",
        "disks: [{partitions: [{size: 100MiB, mount: /a}]}]",
        "disks: [{partitions: [{size: 1GiB, mount: /etc}]}]",
        "disks: [{partitions: [{size: 1GiB, mount: /a, mkfs_options: \"-L 'a\"}]}]",
        "disks: [{size: 20GiB, partitions: [{size: 20GiB, mount: /}]}]",
        "disks: [{size: 20GiB, partitions: [{size: 19400MiB, mount: /}]}]",
        "disks: [20GiB, {partitions: [{size: 1GiB, mount: /boot/efi}]}]",
        "disks: [{raid: {level: 10, count: 5}}]",
        "disks: [{raid: 4}]",
        "disks: [{find: {}}]",
        "volume_groups: {md: {snapshots: {size: 1GiB}}}",
        "volume_groups: {vg: {boot: {size: 1GiB, mount: /boot}}}",
        "volume_groups: {vg: {root: {size: 12GiB, mount: /}, srv: {size: 50%}}}",
        "disks: [{find: /dev/sda}], volume_groups: {vg: {root: {size: 4GiB, mount: /}, srv: {size: 50%}}}",
    ]
    .map(|keys| format!("{keys}\n{}", server(keys).emit("kickstart").short()));
    assert_snapshot!(reports.join("\n"));
}

#[test]
fn only_the_further_disks_of_an_image_are_formatted() {
    let further = "image: a.qcow2, disks: [10GiB, {partitions: [{mount: /srv}]}]";
    let run = server(further).emit("cloud-init");
    let script = &run.data("cloud-init/a/user-data")["bootcmd"][0][2];
    assert!(
        script.as_str().unwrap().contains("|| claim_disks 1 /dev/vdb\n") && run.short().is_empty()
    );

    for first in ["{partitions: [{size: 1GiB, mount: /srv}]}", "{raid: 1}"] {
        let run = server(&format!("image: a.qcow2, disks: [{first}]")).emit("cloud-init");
        assert!(run.data("cloud-init/a/user-data")["bootcmd"].is_null());
        assert!(run.short().contains("starts from an image"), "{}", run.short());
    }
}

fn from_collins(kind: &str, hardware: Value, addresses: &[&str]) -> Run {
    let addresses = addresses.iter().map(|subnet| {
        json!({"ADDRESS": format!("{subnet}.9"), "NETMASK": "255.255.255.0", "GATEWAY": format!("{subnet}.1")})
    });
    let asset = json!({
        "ASSET": {"TAG": "a", "STATUS": "Provisioning", "TYPE": kind}, "HARDWARE": hardware,
        "ADDRESSES": addresses.collect::<Vec<_>>(), "ATTRIBS": {"0": {"HOSTNAME": "a.example.net"}},
    });
    project(&format!("model: a.json\n#> a.json\n{asset}")).emit("ir,kickstart,cloud-init,dns")
}

#[test]
fn the_order_of_a_collins_reply_does_not_choose_the_disk_to_clear() {
    let cleared = |names: [&str; 6]| {
        let disks = names.iter().zip([8e12, 8e12, 8e12, 8e12, 48e10, 8e12]).map(|(name, size)| {
            json!({"SIZE": size, "LOGICALNAME": if name.is_empty() { "".into() } else { format!("/dev/{name}") }})
        });
        let run =
            from_collins("SERVER_NODE", json!({"DISK": disks.collect::<Vec<_>>()}), &["10.0.0"]);
        lines_with(run.file("kickstart/a.ks"), &["claim_disks "])
    };
    let small = |device| format!("claim_disks 1 /dev/{device} SIZE=480000000000\n");
    assert_eq!(cleared(["sdb", "sdaa", "sdd", "sde", "sda", "sdf"]), small("sda"));
    assert_eq!(cleared(["sdb", "sdc", "sdd", "sde", "nvme0n1", "sda"]), small("nvme0n1"));
    assert_eq!(cleared([""; 6]), small("sda"));
}

#[test]
fn many_collins_nics_go_by_mac() {
    let nics =
        [1, 2, 3, 4, 0, 5].map(|last| json!({"MAC_ADDRESS": format!("02:00:00:00:01:0{last}")}));
    let ir = from_collins("SERVER_NODE", json!({"NIC": nics}), &["10.0.0"]).ir();
    let first = &ir["nodes"][0]["ports"][0];
    assert_eq!((&first["mac"], &first["boot"]), (&json!("02:00:00:00:01:00"), &json!(true)));
}

#[test]
fn a_collins_server_leaves_by_its_public_address() {
    for subnets in [["10.0.0", "198.51.100"], ["198.51.100", "10.0.0"]] {
        let ir = from_collins("SERVER_NODE", json!({}), &subnets).ir();
        let routes = ir["nodes"][0]["routes"].as_array().unwrap();
        assert!(routes.len() == 1 && routes[0]["via"] == "198.51.100.1", "{routes:?}");
    }
}

#[test]
fn a_switch_has_a_name_and_is_never_installed() {
    let run = from_collins("SWITCH", json!({}), &["10.0.0"]);
    assert!(run.paths().iter().all(|path| path.starts_with("dns/") || path.starts_with("ir/")));
    assert!(run.file("dns/example.net.zone").contains("10.0.0.9"));
}

#[test]
fn ubuntu_gets_an_efi_partition_on_each_disk_of_a_mirror() {
    let fixture =
        server("disks: [{size: 960GB, raid: 1}]").edit("rackc.yaml", "rocky9", "ubuntu24.04");
    let answers = &fixture.emit("autoinstall").data("autoinstall/a/user-data")["autoinstall"];
    let actions = answers["storage"]["config"].as_array().unwrap().iter().map(|action| {
        let keys = ["type", "id", "device", "devices", "volume", "size", "flag", "fstype", "path"];
        let values =
            keys.iter().filter_map(|key| Some(action.get(key)?.to_string().replace('"', "")));
        let loader = if action["grub_device"] == true { " +grub" } else { "" };
        format!("{}{loader}\n", values.collect::<Vec<_>>().join(" "))
    });
    assert_snapshot!(actions.collect::<String>());
    assert!(answers["early-commands"].to_string().contains("claim_disks 2 '' SIZE=960000000000"));
}

#[test]
fn shares_that_fill_a_group_are_whole_extents_for_ubuntu() {
    let shares = "{root: {size: 30%, mount: /}, var: {size: 60%}, srv: {size: 10%}}";
    let fixture = server(&format!("disks: [960GB], volume_groups: {{system: {shares}}}"));
    let run = fixture.edit("rackc.yaml", "rocky9", "ubuntu24.04").emit("autoinstall");
    let answers = run.data("autoinstall/a/user-data");
    let actions = answers["autoinstall"]["storage"]["config"].as_array().unwrap().iter();
    let volumes = actions.filter(|action| action["type"] == "lvm_partition");
    let left_over: Vec<_> =
        volumes.map(|volume| Some(volume["size"].as_i64()? % (4 << 20))).collect();
    assert_eq!(left_over, [Some(0), Some(0), Some(-1)]);
}
