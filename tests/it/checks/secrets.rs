//! A credential is in nothing that others can read, whichever format it came from.

use rackc::{FileMode, Format};

use crate::support::{Fixture, Run, folder, project, rackc};

const SITE: &str = "
    networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
    ssh_keys: [ssh-ed25519 AAAA ops]
    install: {kickstart_url: 'http://ks:SEKRIT@192.0.2.1/ks'}
    nodes:
      db:
        networks: [lan]
        attributes: {db_password: SEKRIT, apiKey: SEKRIT, ssh_public_key: shown}
        image: 'https://images.example.net/a.qcow2?token=SEKRIT.SEKRIT.x'
      metal:
        networks: [lan]
        status: provisioning
        os: rocky9
        os_url: 'https://reader:SEKRIT@mirror.example.net/9'
";

fn mode(run: &Run, path: &str) -> FileMode {
    run.0.files().iter().find(|file| file.path == *path).unwrap().mode
}

#[track_caller]
fn assert_kept_secret(run: &Run) {
    let is_public = |mode| matches!(mode, FileMode::Plain | FileMode::Executable);
    for file in run.0.files().iter().filter(|file| is_public(file.mode)) {
        assert!(!file.content.contains("SEKRIT"), "{}", file.path.display());
    }
    for format in [Format::Human, Format::Json, Format::Sarif] {
        assert!(!run.0.render(format).contains("SEKRIT"), "{}", run.0.render(format));
    }
}

fn with_template(site: Fixture, template: &str) -> Run {
    site.with("mine/target.yaml", "files: [{template: t.tera, path: x}]")
        .with("mine/t.tera", template)
        .set("targets", "[mine]")
        .emit("mine")
}

#[test]
fn a_url_still_works_and_makes_its_file_private() {
    let run = project(SITE).compile();
    assert_kept_secret(&run);
    assert!(run.codes().contains(&"private-output"));
    assert!(run.file("kickstart/metal.ks").contains("https://reader:SEKRIT@mirror"));
    assert_eq!(mode(&run, "libvirt/lab.sh"), FileMode::PrivateExecutable);
    assert_eq!(run.ir()["nodes"][1]["os"]["url"], "https://reader:REDACTED@mirror.example.net/9");
    assert_eq!(run.ir()["nodes"][0]["attributes"]["ssh_public_key"], "shown");
    for template in ["{{ nodes[1].os.url }}", "{{ nodes[1].os.url | reveal }}"] {
        let run = with_template(project(SITE), template);
        assert_eq!(run.file("mine/x"), "https://reader:SEKRIT@mirror.example.net/9\n");
        assert_eq!(mode(&run, "mine/x"), FileMode::Private);
    }
}

#[test]
fn a_libvirt_uri_is_a_url_like_any_other() {
    let lab = folder("stdlib/starters/devops").with("rackc.yaml", "model: lab.yaml");
    let run = lab.set("libvirt.connection", "qemu+tcp://me:SEKRIT@host/system").compile();
    assert_kept_secret(&run);
    assert!(run.file("libvirt/lab.sh").contains("SEKRIT"));
}

#[test]
fn an_attribute_needs_reveal_in_every_format() {
    let assets = r#"[{"ASSET": {"TAG": "a"}, "ATTRIBS": {"0": {"DB_PASS": "SEKRIT"}}}]"#;
    for (site, name) in [
        (project("nodes: {a: {attributes: {db_pass: SEKRIT}}}"), "db_pass"),
        (project("inventory: a.csv\n#> a.csv\nname,DB Pass\na,SEKRIT"), "db_pass"),
        (project("model: a.json").with("a.json", assets), "DB_PASS"),
        (
            project("model: a.json").with(
                "a.json",
                r#"{"format": 1, "name": "s", "nodes": [{"name": "a", "attributes": {"pw": "SEKRIT"}}]}"#,
            ),
            "pw",
        ),
    ] {
        assert_kept_secret(&site.compile());
        let plain = with_template(site.clone(), &format!("{{{{ nodes[0].attributes.{name} }}}}"));
        assert!(plain.human().contains("print it with `| reveal`"), "{}", plain.human());
        let revealed = with_template(site, &format!("{{{{ nodes[0].attributes.{name} | reveal }}}}"));
        assert_eq!((revealed.file("mine/x"), mode(&revealed, "mine/x")), ("SEKRIT\n", FileMode::Private));
    }
}

#[test]
fn an_ir_file_cannot_stand_in_for_a_url_with_a_password() {
    let ir =
        project("model: a.json").with("a.json", project(SITE).emit("ir").file("ir/model.json"));
    assert!(ir.emit("kickstart").codes().contains(&"redacted-secret"));
    assert!(!ir.emit("ir,dns").0.has_errors());
}

#[test]
fn what_cannot_be_read_is_not_shown() {
    let sheet = |text: &str| project("inventory: a.csv").with("a.csv", text);
    for fixture in [
        sheet("name,owner,bmc password\na,ops, nights,SEKRIT"),
        sheet("name,role,status,root pw\na,active,SEKRIT"),
        sheet("name,notes,token\na,\"x,SEKRIT\nb,y,SEKRIT"),
        sheet("name,notes,token,cpus\na,19\" rack,SEKRIT,many"),
        sheet("a,SEKRIT\nb,SEKRIT"),
        sheet("name,token\n<<<<<<< ours\na,SEKRIT\n=======\na,SEKRIT\n>>>>>>> theirs"),
        project("model: a.json")
            .with("a.json", r#"{"ATTRIBS": {"0": {"ROOT_PASS": "SEKRIT", "HOSTN"#),
        project("nodes: {a: {attributes: {API_KEY: SEKRIT}"),
        project(
            "nodes: {a: {cpus: 'https://a-rather-long-name-of-a-user-who-reads-images:SEKRIT-and-more@h/'}}",
        ),
        project("nodes: {a: {cpus: x, os_url: 'https://me:SEKRIT@h/'}}"),
    ] {
        let run = fixture.compile();
        assert!(run.0.has_errors());
        assert_kept_secret(&run);
    }
}

#[test]
fn diff_and_check_name_a_changed_credential_without_showing_it() {
    let site = project(SITE).with("new/rackc.yaml", &SITE.replace("SEKRIT", "SEKRIT2")).on_disk();
    assert_eq!(rackc(&site, "compile").status, 0);
    for arguments in ["diff . new", "diff . new --format json", "compile new --check -o out"] {
        let ran = rackc(&site, arguments);
        let said = ran.stdout + &ran.stderr;
        assert!(ran.status == 1 && !said.contains("SEKRIT"), "{said}");
    }
    let changes = rackc(&site, "diff . new").stdout;
    assert!(changes.contains("attributes.db_password: changed"), "{changes}");
    assert!(changes.contains("os.url: changed"), "{changes}");
    assert_eq!(rackc(&site, "diff out/ir/model.json .").status, 0);
}

#[test]
fn a_password_that_reads_as_an_alias_or_a_tag_stays_out_of_the_message() {
    for sign in ['*', '!'] {
        let model = format!("nodes:\n  a:\n    attributes:\n      db_password: {sign}hunter2\n");
        let said = project(&model).compile().short();
        assert!(said.contains("error") && !said.contains("hunter2"), "{said}");
    }
}
