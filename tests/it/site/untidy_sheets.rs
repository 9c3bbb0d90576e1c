//! No spreadsheet is misread in silence.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::node;
use crate::support::{Fixture, Run, project};

fn with_sheet(sheet: &str) -> Fixture {
    let mut fixture = project(
        "
        inventory: nodes.csv
        networks: {lan: {cidr: 10.0.0.0/24, nat: true, vlan: 7}}
        defaults: {networks: [lan], disks: [{size: 500GB, bus: sata}, 1TB]}
        ",
    );
    fixture.files.push(("nodes.csv".into(), sheet.into()));
    fixture
}

fn names(run: &Run) -> Vec<String> {
    let nodes = if run.0.has_errors() { json!([]) } else { run.ir()["nodes"].take() };
    nodes.as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap().into()).collect()
}

/// Each sheet, with the nodes that it gives and what is said about it.
fn readings(sheets: &[&str]) -> String {
    let each = sheets.iter().map(|sheet| {
        let run = with_sheet(sheet).emit("ir");
        format!("# {sheet:?}\n{:?}\n{}", names(&run), run.short())
    });
    each.collect()
}

fn only_node(sheet: &str) -> Value {
    let run = with_sheet(sheet).emit("ir");
    assert_eq!(run.short(), "");
    node(&run.ir(), "a").clone()
}

#[test]
fn a_node_is_never_taken_for_the_header() {
    assert_snapshot!(readings(&[
        "name,role\na,app\nb,server,bad PSU\nc,db",
        "host,owner\na,\nb,server,pool",
        "name,notes\na,x;server;y\nb,z",
        "name,role,\na,app,\nb,host,",
        "machine,kind\na,vm\nb,server\nc,vm",
        "a,server,52:54:00:00:00:01\nb,server,52:54:00:00:00:02",
        "Server\nhost,owner\na,ann",
        "Name:,Rack survey\nname,role,rack\na,app,r1",
        "name,role",
    ]));
}

#[test]
fn a_quote_never_swallows_rows_in_silence() {
    assert_snapshot!(readings(&[
        "name,notes\na,\"3.5 bay\nb,spare\nc,19\" rack\nd,new",
        "name,notes\na,\"3.5 bay\nb,spare\nc,19\"\nd,new",
        "name,notes,rack\na,\"3.5 bay,19\" rack\nb,,r1",
        "name,notes,rack\na,19\" rack,r1\nb,\"two\nlines, \"\"quoted\"\"\",r1",
    ]));
}

#[test]
fn rows_are_noticed_in_a_quote_wherever_the_name_column_is() {
    let run = with_sheet("notes,name,rack\n\"3.5 bay,a,r1\nrack 19\",b,r2").emit("ir");
    assert_snapshot!(run.short(), @"nodes.csv:2:1: warning[untidy-spreadsheet]: this quote takes in 1 row below");
}

#[test]
fn a_quote_that_may_have_taken_in_a_password_is_an_error() {
    for sheet in [
        "name,bmc password,notes\na,SEKRIT,\"3.5 bay\nb,SEKRIT,rack 19\"",
        "name,notes,bmc password\na,\"3.5 bay,SEKRIT\" x",
        "notes,name,bmc password\n\"3.5 bay,a,SEKRIT\nrack 19\",b,SEKRIT",
    ] {
        let run = with_sheet(sheet).emit("ir");
        assert_eq!(run.codes(), ["wrong-type"], "{sheet}");
        assert!(!run.human().contains("SEKRIT"), "{}", run.human());
    }
    let note = only_node("name,notes,bmc password\na,\"two\nlines, as meant\",SEKRIT");
    assert_eq!(note["attributes"]["notes"], "two lines, as meant");
}

#[test]
fn totals_and_headers_are_no_nodes() {
    assert_snapshot!(readings(&[
        "name,cpus\na,2\nSubtotal,2\nb,4\nGrand total:,6",
        "rack,name,cpus\nr1,a,2\nTotal,,2",
        "name,role\ntotal,app\ntotal-1,app",
        "name,owner\na,ann\nName,Owner\nb,bob",
        "name,role,rack\na,app,r1\nname,rack,role\nb,r1,app",
        "name,role,rack\na,r1\nb,r2\nc",
    ]));
}

#[test]
fn a_cell_that_is_not_followed_is_reported() {
    assert_snapshot!(readings(&[
        "name,ip address,primary ipv4\na,10.0.0.9,10.0.0.8\nb,10.0.0.7/24,10.0.0.7",
        "name,ip,ip lan\na,10.0.0.9,8\nb,10.0.0.7,7",
        "name,mac,mac eth0\na,02:00:00:00:00:01,02:00:00:00:00:02",
        "name,bmc,ilo,role,roles\na,10.9.0.1,10.9.0.2,app,db",
        "name,memory,ram (gb)\na,4GiB,8\nb,4GiB,4",
        "name,ip,gateway,vlan\na,10.0.0.9/16,10.0.0.254,8\nb,10.0.0.8/24,10.0.0.1,7",
        "name,netmask\na,255.255.0.0\nb,255.255.255.0",
        "name,disk,vcpus\na,2x SSD,many",
        "name,platform,networks,disk 2,owner\na,Rocky 9,lan,1TB,ann",
    ]));
}

#[test]
fn the_project_beats_a_cell_and_says_so() {
    let run = with_sheet("name,ip,disk\na,10.0.0.9,/dev/sdb")
        .edit("rackc.yaml", "defaults", "nodes: {a: {addresses: {lan: 5}, disks: [9GB]}}\ndefaults")
        .emit("ir");
    assert_eq!(run.short().matches("does not get the value of this cell").count(), 2);
    assert_eq!(node(&run.ir(), "a")["address"], "10.0.0.5");
}

#[test]
fn the_install_disk_is_applied_and_the_other_disks_stay() {
    for cell in ["/dev/nvme0n1", "nvme0n1"] {
        let disks = &only_node(&format!("name,install disk\na,{cell}"))["disks"];
        assert_eq!(
            json!([disks[0]["selector"], disks[0]["volume"]["size"], disks[1]["volume"]["size"]]),
            json!(["/dev/nvme0n1", 500_000_000_000_u64, 1_000_000_000_000_u64])
        );
    }
}

#[test]
fn the_install_disk_goes_by_many_headers() {
    for header in [
        "Boot Drive",
        "install drive",
        "OS drive",
        "drive",
        "target disk",
        "root dev",
        "Install target",
        "BootDisk",
        "bootdev",
        "OS SSD",
        "boot volume",
        "boot device path",
        "target device",
        "install to",
    ] {
        let disks = &only_node(&format!("name,{header}\na,/dev/nvme0n1"))["disks"];
        assert_eq!(disks[0]["selector"], "/dev/nvme0n1", "{header}");
    }
}

#[test]
fn a_disk_in_any_other_column_gets_a_note() {
    assert_snapshot!(readings(&[
        "name,Festplatte\na,/dev/sdb\nb,/dev/disk/by-id/wwn-0x5000",
        "name,first hard drive\na,nvme0n1",
        "name,data disk,boot disk\na,/dev/sdb,/dev/sda",
        "name,console,team\na,/dev/ttyS0,sdn",
    ]), @r#"
    # "name,Festplatte\na,/dev/sdb\nb,/dev/disk/by-id/wwn-0x5000"
    ["a", "b"]
    nodes.csv:2:3: note[no-effect]: `/dev/sdb` is read as a free attribute, and does not choose the disk to install on
    # "name,first hard drive\na,nvme0n1"
    ["a"]
    nodes.csv:2:3: note[no-effect]: `nvme0n1` is read as a free attribute, and does not choose the disk to install on
    # "name,data disk,boot disk\na,/dev/sdb,/dev/sda"
    ["a"]
    # "name,console,team\na,/dev/ttyS0,sdn"
    ["a"]
    "#);
}

#[test]
fn sizes_take_their_unit_from_the_header() {
    for sheet in [
        "Name,Status,VCPUs,Memory (MB),Disk (GB)\na,Active,4.00,8192,80",
        "Name,vCPUs,Memory (MB),Disk\na,4,8192,80.00 GB",
        "name,cpus,ram_gib,disk size [MB]\na,4,8,80000",
    ] {
        let node = only_node(sheet);
        assert_eq!(
            json!([
                node["machine"]["cpus"],
                node["machine"]["memory"],
                node["disks"][0]["volume"]["size"]
            ]),
            json!([4, 8_u64 << 30, 80_000_000_000_u64]),
            "{sheet}"
        );
    }
}

/// Whatever is typed into a sheet, every node is kept or something is said, and no password shows.
#[test]
fn a_slip_never_loses_a_node_in_silence() {
    let clean = "name,role,notes,bmc password\na,server,x,SEKRIT\nb,host,y,SEKRIT\nc,db,z,SEKRIT\n";
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..200 {
        let mut sheet = clean.to_owned();
        for _ in 0..2 {
            let cell_starts: Vec<_> =
                sheet.match_indices(',').skip(3).map(|(at, _)| at + 1).collect();
            let slip = ["\"", ",", "19\" ", "name,"][random.usize(..4)];
            sheet.insert_str(cell_starts[random.usize(..cell_starts.len())], slip);
        }
        let run = with_sheet(&sheet).emit("ir");
        assert!(names(&run) == ["a", "b", "c"] || !run.codes().is_empty(), "{sheet}");
        assert!(!run.human().contains("SEKRIT"), "{}", run.human());
        assert!(run.0.has_errors() || !run.ir().to_string().contains("SEKRIT"), "{sheet}");
    }
}

#[test]
fn other_spellings_of_headers_and_totals_are_applied_or_noted() {
    let sheet = "name,MAC Addr,Boot Device,hdd,ipaddr\na,02:00:00:00:00:01,/dev/sdb,80G,10.0.0.77\nGrand-Total,,,80G,\n";
    let run = with_sheet(sheet).emit("ir");
    assert_eq!(names(&run), ["a"]);
    let only = &run.ir()["nodes"][0];
    assert_eq!(only["ports"][0]["mac"], "02:00:00:00:00:01");
    assert_eq!(only["disks"][0]["selector"], "/dev/sdb");
    assert_eq!(run.short().matches("is read as a free attribute").count(), 2, "{}", run.short());
}

#[test]
fn a_stray_quote_in_the_header_is_an_error_that_shows_no_row() {
    for sheet in [
        "name,\"notes,bmc password\na,old,SEKRIT\nb,19\" rack,SEKRIT\nc,x,SEKRIT",
        "name,\"notes,bmc password\na,rack 19\",SEKRIT\nc,x,SEKRIT",
        "name,\"notes,bmc password\na,old,SEKRIT",
        "name,\"bmc password,notes\"\na,SEKRIT,old",
    ] {
        let run = with_sheet(sheet).emit("ir");
        assert_eq!(
            run.short(),
            "nodes.csv:1:6: error[wrong-type]: this quote takes in more than one heading\n"
        );
        assert!(!run.human().contains("SEKRIT"), "{}", run.human());
    }
    let export = "Name,Status,Site,Manufacturer,\"Type,Root password\na,Active,x,y,19\",SEKRIT";
    let run = with_sheet(&format!("{export}\nb,Active,x,y,z,SEKRIT")).emit("ir");
    assert_eq!(run.codes(), ["wrong-type"]);
    assert!(!run.human().contains("SEKRIT"), "{}", run.human());
    let meant = only_node("name,\"Memory\n(GB)\",\"Notes, old\nand new\",\"x,y\"\na,2,spare,1");
    assert_eq!(meant["machine"]["memory"], 2_u64 << 30);
}

#[test]
fn quotes_that_join_cells_of_one_line_never_publish_a_password() {
    for row in [
        "a,web,\"old,SEKRIT\"",
        "a,\"web,old,SEKRIT\"",
        "\"a,web,old,SEKRIT\"",
        "\"a,web,old,SEKRIT\",x",
        "\"a,web,old,SEKRIT\",,,",
    ] {
        let run = with_sheet(&format!("name,role,notes,bmc password\n{row}")).emit("ir");
        assert_eq!(run.codes(), ["wrong-type"], "{row}");
        assert!(!run.human().to_uppercase().contains("SEKRIT"), "{}", run.human());
    }
    for row in ["a,\"web,db\",x", "a,web,\"old, spare\"", "a,web,\"1,5\",SEKRIT"] {
        let run = with_sheet(&format!("name,role,notes,bmc password\n{row}")).emit("ir");
        assert_eq!(names(&run), ["a"], "{row}");
    }
}

#[test]
fn a_doubtful_disk_is_never_passed_over_in_silence() {
    assert_snapshot!(readings(&[
        "name,drive,bootdisk\na,/dev/sdb,/dev/sda",
        "name,drive,Systemplatte\na,/dev/sdb,/dev/sda",
        "name,Platte\na,/dev/mapper/mpatha",
        "name,Platte\na,/dev/md126",
        "name,installed on\na,sdb",
        "name,boot drive\na,sdcard",
        "name,boot drive\na,nvme",
    ]), @r#"
    # "name,drive,bootdisk\na,/dev/sdb,/dev/sda"
    ["a"]
    nodes.csv:2:3: warning[untidy-spreadsheet]: two columns disagree about `install disk`
    # "name,drive,Systemplatte\na,/dev/sdb,/dev/sda"
    ["a"]
    nodes.csv:2:12: note[no-effect]: `/dev/sda` is read as a free attribute, and does not choose the disk to install on
    # "name,Platte\na,/dev/mapper/mpatha"
    ["a"]
    nodes.csv:2:3: note[no-effect]: `/dev/mapper/mpatha` is read as a free attribute, and does not choose the disk to install on
    # "name,Platte\na,/dev/md126"
    ["a"]
    nodes.csv:2:3: note[no-effect]: `/dev/md126` is read as a free attribute, and does not choose the disk to install on
    # "name,installed on\na,sdb"
    ["a"]
    nodes.csv:2:3: note[no-effect]: `sdb` is read as a free attribute, and does not choose the disk to install on
    # "name,boot drive\na,sdcard"
    ["a"]
    nodes.csv:2:3: warning[untidy-spreadsheet]: `sdcard` is not a device or a size, so it is only an attribute
    # "name,boot drive\na,nvme"
    ["a"]
    nodes.csv:2:3: warning[untidy-spreadsheet]: `nvme` is not a device or a size, so it is only an attribute
    "#);
}

/// A node whose role is `server` passes for a header once a quote has spoilt the real one.
#[test]
fn no_pair_of_quotes_shows_a_password() {
    let clean = "name,role,bmc password,owner\na,server,SEKRIT,ann\nb,server,SEKRIT,bob\n";
    let edges = clean.match_indices([',', '\n']).flat_map(|(at, _)| [at, at + 1]);
    let edges: Vec<_> = [0].into_iter().chain(edges).collect();
    for (index, &first) in edges.iter().enumerate() {
        for &second in &edges[index + 1..] {
            let sheet = [&clean[..first], &clean[first..second], &clean[second..]].join("\"");
            let run = with_sheet(&sheet).emit("ir");
            let written = if run.0.has_errors() { json!(null) } else { run.ir() };
            let shown = format!("{}{written}", run.human());
            assert!(!shown.to_uppercase().contains("SEKRIT"), "{sheet}{}", run.human());
        }
    }
}
