//! What keeps rackc, and the installations that it describes, from destroying a user's data.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Fixture, folder, project, rackc};

const SITE: &str = "networks: {lan: {}}\ndefaults: {networks: [lan]}\nnodes: {web: , db: }";

#[test]
fn a_starter_is_not_written_if_any_of_its_files_exists() {
    for (arguments, taken, free) in [
        ("init --from devops", "lab.yaml", "rackc.yaml"),
        ("init --from devops", "rackc.yaml", "lab.yaml"),
        ("plugin new cache", "cache/volumes.yaml", "cache/metadata.yaml"),
    ] {
        let site = Fixture::default().with(taken, "mine").on_disk();
        let (taken, free) = (site.path().join(taken), site.path().join(free));
        assert_eq!(rackc(&site, arguments).status, 2, "{arguments}");
        assert_eq!(fs::read_to_string(&taken).unwrap(), "mine\n");

        fs::remove_file(&taken).unwrap();
        symlink("not-mounted", &taken).unwrap();
        assert_eq!(rackc(&site, arguments).status, 2, "{arguments}");
        assert!(taken.is_symlink() && !free.exists(), "{arguments}");
    }
}

#[test]
fn a_folder_that_loses_its_last_output_keeps_the_users_files() {
    let site = project(SITE).on_disk();
    assert_eq!(rackc(&site, "compile").status, 0);
    let folder = site.path().join("out/cloud-init/db");
    fs::write(folder.join("notes"), "mine").unwrap();
    fs::write(site.path().join("rackc.yaml"), SITE.replace(", db: ", "")).unwrap();
    assert_eq!(rackc(&site, "compile").status, 0);
    assert!(folder.join("notes").exists() && !folder.join("meta-data").exists());
}

#[test]
fn an_output_replaces_a_link_and_not_the_file_behind_it() {
    let site = project(SITE).with("mine.ks", "mine").on_disk();
    fs::create_dir_all(site.path().join("out/kickstart")).unwrap();
    symlink("../../mine.ks", site.path().join("out/kickstart/web.ks")).unwrap();
    assert_eq!(rackc(&site, "compile -t kickstart").status, 0);
    assert_eq!(fs::read_to_string(site.path().join("mine.ks")).unwrap(), "mine\n");
}

#[test]
fn no_fix_guesses_which_node_to_install() {
    let model = "install: {nodes: [databsae]}\nnodes: {database: {}}\n";
    let site = project(model).on_disk();
    let ran = rackc(&site, "check --fix --format json");
    assert!(ran.status == 1 && ran.stdout.contains("unknown-name"), "{}", ran.stdout);
    assert_eq!(fs::read_to_string(site.path().join("rackc.yaml")).unwrap(), model);
    // An editor offers even a doubtful fix.
    assert!(!ran.stdout.contains(r#""newText""#), "{}", ran.stdout);
}

#[test]
fn a_decommissioned_node_is_not_offered_an_installer() {
    let marked = project(
        "
        install: {nodes: [old], kickstart_url: 'http://m/ks'}
        networks: {lan: {}}
        defaults: {networks: [lan], os_url: 'http://m/el'}
        nodes: {web: , old: {status: allocated}}
        ",
    );
    let offers = |status| {
        let run = marked.clone().edit("rackc.yaml", "allocated", status).emit("dhcp");
        let has = |word| run.0.files().iter().any(|file| file.content.contains(word));
        [has("old.ks"), has(",set:install-")]
    };
    assert_eq!(offers("allocated"), [true; 2]);
    assert_eq!(offers("decommissioned"), [false; 2]);
}

#[test]
fn dnsmasq_gives_a_boot_file_only_to_a_tagged_host() {
    let run = project(SITE).set("install.nodes", "web").emit("dhcp");
    let boots = run.file("dhcp/dnsmasq.conf").lines().filter(|line| line.starts_with("dhcp-boot"));
    let tags: BTreeSet<_> = boots.filter_map(|line| line.split(',').next()).collect();
    assert_eq!(tags, BTreeSet::from(["dhcp-boot=tag:install"]));
    let lines = run.file("dhcp/dnsmasq.conf").lines();
    let tagged = lines.filter(|line| line.starts_with("dhcp-host") && line.contains("set:install"));
    assert_eq!(tagged.map(|line| line.contains("web")).collect::<Vec<_>>(), [true]);
}

#[test]
fn kickstart_clears_nothing_on_a_node_without_disks() {
    let run = project(
        "{networks: {lan: {}}, nodes: {bare: {virtual: false, networks: [lan], disks: []}}}",
    )
    .emit("kickstart");
    let file = run.file("kickstart/bare.ks");
    assert!(file.contains("the installer asks where to install"), "{file}");
    assert!(!["clearpart", "zerombr", "autopart"].iter().any(|word| file.contains(word)), "{file}");
}

#[cfg(target_os = "linux")]
#[test]
fn an_installation_stops_unless_each_disk_is_one_device_of_its_own() {
    let model = "
        networks: {lan: {}}
        nodes:
          db:
            virtual: false
            networks: [lan]
            disks: [{size: 20GiB, find: /dev/first*}, {size: 1TiB, find: /dev/second*, partitions: [{mount: /srv}]}]
    ";
    let run = project(model).emit("kickstart");
    let (_, section) = run.file("kickstart/db.ks").split_once("\n%pre ").unwrap();
    let (options, script) = section.split_once("\n%end").unwrap().0.split_once('\n').unwrap();
    assert!(options.contains("--erroronfail"), "{options}");
    // Only the claims run, and on links in a folder of the test's own.
    let claims = script.split("\n# Bonds").next().unwrap().replace("/dev/", "./");
    let status_with = |links: &[(&str, &str)]| {
        let devices = project("").with("sda", "").with("sda1", "").with("sdb", "").with("sdc", "");
        let devices = devices.on_disk();
        links.iter().for_each(|(name, device)| symlink(device, devices.path().join(name)).unwrap());
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &claims]).current_dir(&devices).output().unwrap().status.code().unwrap()
    };
    let (first, second) = (("first", "sda"), ("second", "sdb"));
    assert_eq!(status_with(&[first, ("first-alias", "sda"), ("first-part1", "sda1"), second]), 0);
    assert_eq!(status_with(&[first]), 1, "a disk is missing");
    assert_eq!(status_with(&[first, second, ("second-too", "sdc")]), 1, "two disks match");
    assert_eq!(status_with(&[first, ("second", "sda")]), 1, "two patterns match one disk");
}

#[test]
fn a_rewrite_that_would_not_compile_writes_nothing() {
    let both = "[/dev/sda_root, /dev/sdb, /dev/vdb]";
    let site =
        folder("stdlib/starters/ardana").edit("hardware.yml", "[/dev/sda_root]", both).on_disk();
    let read = || fs::read_to_string(site.path().join("hardware.yml")).unwrap();
    let before = read();
    let ran = rackc(&site, "rewrite");
    assert!(ran.status == 1 && ran.stderr.contains("would no longer compile"), "{}", ran.stderr);
    assert_eq!(read(), before);
}

#[test]
fn a_rewrite_that_does_not_read_back_as_meant_writes_nothing() {
    for (servers, new, reason) in [
        (
            "&both [10.0.0.2]\n  dns-settings: {nameservers: *both}",
            "10.0.0.3",
            "would not take effect",
        ),
        ("\n    - >-\n      10.0.0.9", "'123'", "would be read as something else"),
    ] {
        let site = folder("stdlib/starters/ardana")
            .edit("cloudConfig.yml", "name: demo", &format!("name: demo\n  ntp-servers: {servers}"))
            .on_disk();
        let read = || fs::read_to_string(site.path().join("cloudConfig.yml")).unwrap();
        let before = read();
        let ran = rackc(
            &site,
            &format!("rewrite --set dns_servers=[10.0.0.2] --set ntp_servers=[{new}]"),
        );
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{}", ran.stderr);
        assert_eq!(read(), before);
    }
}
