//! `rackc import`, as a command.

mod ardana;
mod deployed;
mod dhcp;
mod zones;

use crate::support::{Fixture, rackc};

/// A folder with a site's old files, in which the import runs.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(path: &str, text: &str) -> Folder {
        Folder(Fixture::default().with(path, text).on_disk())
    }

    /// Returns the diagnostics. A second run must change nothing, and the result must compile.
    #[track_caller]
    fn import(&self, paths: &str) -> String {
        let first = rackc(&self.0, &format!("import {paths} --format short"));
        assert_eq!(first.status, 0, "{}", first.stderr);
        let second = rackc(&self.0, &format!("import {paths} --check"));
        assert_eq!((second.status, &*second.stdout), (0, ""), "{}", second.stderr);
        let compiled = rackc(&self.0, "compile --locked");
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
        let lines = first.stderr.lines().filter(|line| line.contains("]: "));
        lines.map(|line| format!("{line}\n")).collect()
    }

    #[track_caller]
    fn file(&self, path: &str) -> String {
        std::fs::read_to_string(self.0.path().join(path)).unwrap()
    }
}

const ZONE: &str = "
    $ORIGIN example.org.
    $TTL 1h
    @ SOA ns1 hostmaster 2024060901 1h 15m 2w 5m
      NS ns1
    ns1 A 192.0.2.2
    web A 192.0.2.10
    www CNAME web ; the shop
";

#[test]
fn check_shows_the_edits_and_writes_nothing() {
    let folder = Folder::with("zone", ZONE);
    let ran = rackc(&folder.0, "import zone --check");
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.contains("+    - {name: www, value: web}  # the shop\n"), "{}", ran.stdout);
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn a_file_of_no_known_kind_stops_the_import() {
    let folder = Folder::with("zone", &format!("{ZONE}    #> notes.txt\n    hello"));
    let ran = rackc(&folder.0, "import zone notes.txt");
    assert!(ran.status == 1 && ran.stderr.contains("cannot-import"), "{}", ran.stderr);
    assert!(!folder.0.path().join("rackc.yaml").exists());
    assert!(folder.import(".").contains("notes.txt:1:1: warning[not-imported]"));
}

#[test]
fn a_spreadsheet_becomes_an_inventory() {
    let folder = Folder::with(
        "rackc.yaml",
        "
        networks: {lan: {cidr: 10.0.0.0/24}}
        defaults: {networks: [lan]}
        inventory: a.csv
        #> a.csv
        name,ip
        web,10.0.0.5
        #> b.csv
        name,ip
        db,10.0.0.6
        ",
    );
    folder.import("a.csv b.csv");
    assert!(folder.file("rackc.yaml").ends_with("inventory: [a.csv, b.csv]\n"));
    assert!(folder.file("out/dns/site.internal.zone").contains("db IN A 10.0.0.6"));
}

#[test]
fn the_rows_of_a_new_project_are_hardware_and_their_warnings_are_shown() {
    let folder = Folder(crate::support::folder("testdata/six-racks/netbox").on_disk());
    let said = folder.import("devices.csv interfaces.csv");
    assert!(said.contains(".csv:") && said.contains("warning"), "{said}");
    assert!(folder.file("rackc.yaml").contains("defaults: {virtual: false}"));
    let reservations = folder.file("out/dhcp/dnsmasq.conf");
    assert!(!reservations.contains("dhcp-host=52:"), "{reservations}");
}

#[test]
fn two_servers_may_name_the_same_domain() {
    let files = "option domain-name \"example.org\";\nsubnet 192.0.2.0 netmask 255.255.255.0 { }\n\
                 #> dnsmasq.conf\ndomain=Example.org\ndhcp-range=10.0.0.5,10.0.0.9,255.255.255.0";
    let folder = Folder::with("dhcpd.conf", files);
    let said = folder.import("dhcpd.conf dnsmasq.conf");
    assert!(!said.contains("`domain` is not"), "{said}");
    assert!(folder.file("rackc.yaml").contains("domain: example.org"));
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let zone = crate::support::dedent(ZONE);
    for (text, cause) in
        [(zone.replace("web ;", "web\0 ;"), "NUL"), (zone.replace('\n', "\r"), "CR alone")]
    {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("zone"), text).unwrap();
        let ran = rackc(&folder, "import zone");
        assert!(ran.status == 1 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn damaged_files_never_cause_a_panic() {
    let zone = include_str!("../../zones/example.org.zone");
    let mut random = fastrand::Rng::with_seed(19);
    for text in [zone, dhcp::DHCPD, dhcp::DNSMASQ].repeat(6) {
        let mut bytes = crate::support::dedent(text).into_bytes();
        for _ in 0..12 {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"\"\\(){};$.,@ \n\xff0").unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("example.org.zone"), bytes).unwrap();
        let ran = rackc(&folder, "import example.org.zone");
        assert!(ran.status < 2, "{}", ran.stderr);
    }
}
