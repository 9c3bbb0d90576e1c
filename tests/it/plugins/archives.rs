//! Plugins as `.fp` and `.rpm` files.
#![allow(clippy::disallowed_methods)]

use std::io::Write;

use flate2::write::GzEncoder;
use insta::assert_snapshot;

use super::{METADATA, deploy};
use crate::support::{Fixture, dedent, project, rackc};

const TASKS: &str = "- {id: t, type: reboot, version: 2.0.0, roles: '*'}\n";

/// A member whose content starts with `-> ` is a link.
fn members(folder: &str, more: &[(&str, &str)]) -> Vec<(String, String)> {
    let metadata = dedent(METADATA).replace("NAME", "a");
    let usual = [
        ("metadata.yml", &*metadata),
        ("environment_config.yaml", ""),
        ("deployment_tasks.yaml", TASKS),
    ];
    usual
        .iter()
        .chain(more)
        .map(|(name, text)| (format!("{folder}{name}"), text.to_string()))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn fp(members: &[(String, String)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in members {
        let mut header = tar::Header::new_gnu();
        // The setter refuses the bad names that some tests need.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let target = text.strip_prefix("-> ");
        if let Some(target) = target {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
        }
        let content = if target.is_some() { "" } else { text };
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    gzip(&archive.into_inner().unwrap())
}

fn rpm(members: &[(String, String)]) -> Vec<u8> {
    let files = members.iter().map(|(name, text)| {
        (cpio::NewcBuilder::new(name).mode(0o100644), std::io::Cursor::new(text))
    });
    let payload = gzip(&cpio::write_cpio(files, Vec::new()).unwrap());
    let header =
        |data: u8| [&b"\x8e\xad\xe8\x01"[..], &[0; 11], &[data], &vec![0; data.into()]].concat();
    [&b"\xed\xab\xee\xdb"[..], &[0; 92], &header(3), &[0; 5], &header(5), &payload].concat()
}

fn using(archive: Vec<u8>) -> Fixture {
    let mut fixture = project("{plugins: [a.fp], nodes: {one: {role: controller}}}");
    fixture.files.push(("a.fp".into(), archive));
    fixture.with("outside.yaml", TASKS)
}

#[test]
fn an_archive_gives_the_plan_that_its_folder_does() {
    let mut folder = using(Vec::new()).edit("rackc.yaml", "a.fp", "a");
    folder
        .files
        .extend(members("a/", &[]).into_iter().map(|(name, text)| (name.into(), text.into())));
    let linked = [
        ("real/tasks", TASKS),
        ("list", "-> real"),
        ("deployment_tasks.yaml", "!include list/tasks"),
    ];
    let installed = members("./var/www/nailgun/plugins/a-1.2/", &[]);
    for archive in [fp(&members("a-1.2.3/", &linked)), fp(&members("", &[])), rpm(&installed)] {
        let plan = deploy(&using(archive)).data("deploy/plan.json");
        assert_eq!(plan, deploy(&folder).data("deploy/plan.json"));
    }
}

#[test]
fn a_bad_archive_is_refused_with_its_reason() {
    let with_tasks = |text| fp(&members("a/", &[("deployment_tasks.yaml", text)]));
    let archives = [
        with_tasks("- {id: t, type: rebot}"),
        with_tasks("!include ../../outside.yaml"),
        with_tasks("-> ../../outside.yaml"),
        with_tasks("-> deployment_tasks.yaml"),
        with_tasks(&"#".repeat(5 << 20)),
        fp(&members("../", &[])),
        fp(&members("/", &[])),
        fp(&[members("a/", &[]), members("b/", &[])].concat()),
        fp(&members("a/", &[])[1..]),
        rpm(&[])[..100].to_vec(),
        b"name: a".to_vec(),
    ];
    let errors = archives.map(|archive| {
        let report = deploy(&using(archive)).short();
        report.lines().find(|line| line.contains("error[")).unwrap().to_owned()
    });
    assert_snapshot!(errors.join("\n"));
}

#[test]
fn an_archive_that_is_cut_short_is_an_error() {
    for whole in [fp(&members("a/", &[])), rpm(&members("./a/", &[]))] {
        for length in (0..whole.len()).rev().step_by(61) {
            assert!(deploy(&using(whole[..length].to_vec())).codes().contains(&"unreadable-file"));
        }
    }
}

#[test]
fn build_packs_the_same_bytes_each_time_and_no_output() {
    let folder = tempfile::tempdir().unwrap();
    let succeed = |arguments: &str| {
        let ran = rackc(&folder, arguments);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran.stdout
    };
    let bytes = |path: &str| std::fs::read(folder.path().join(path)).unwrap();
    succeed("plugin new cache");
    succeed("compile cache/example -t deploy -o first");
    succeed("plugin build cache");
    succeed("compile cache/example -t deploy -o cache/example/out");
    std::fs::write(folder.path().join("cache/.token"), "hidden").unwrap();
    std::fs::write(folder.path().join("cache/volumes.yaml"), bytes("cache/volumes.yaml")).unwrap();
    succeed("plugin build cache -o again.fp");
    assert!(bytes("cache/cache-1.0.0.fp") == bytes("again.fp"));
    succeed("plugin check --deny-warnings again.fp");
    assert_eq!(succeed("plugin list again.fp"), succeed("plugin list cache"));

    std::fs::rename(
        folder.path().join("cache/metadata.yaml"),
        folder.path().join("cache/metadata.yml"),
    )
    .unwrap();
    assert_eq!(succeed("plugin list cache"), succeed("plugin list again.fp"));
    std::fs::write(folder.path().join("cache/nic_config.yml"), "{}").unwrap();
    succeed("plugin build cache -o again.fp");
    let packed = bytes("again.fp");
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(&packed[..]));
    let entries = archive.entries().unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path().unwrap().into_owned()).collect();
    assert_eq!(paths[1].to_str(), Some("cache-1.0/metadata.yaml"));
    assert!(paths.contains(&"cache-1.0/nic_config.yaml".into()), "{paths:?}");
    assert!(rackc(&folder, "check again.fp").stderr.contains("rackc plugin check"));
    assert!(rackc(&folder, "plugin build cache -o a.rpm").stderr.contains("writes no RPM"));
    std::os::unix::fs::symlink("../again.fp", folder.path().join("cache/link")).unwrap();
    assert!(rackc(&folder, "plugin build cache").stderr.contains("links out of the plugin"));
}
