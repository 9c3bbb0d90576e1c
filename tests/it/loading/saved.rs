//! Files as people save them give the same bytes as clean ones, or a message that names the cause.

use insta::assert_snapshot;

use crate::support::{Fixture, folder, project};

fn resaved(fixture: &Fixture, save: impl Fn(&str) -> Vec<u8>) -> Fixture {
    let files = fixture
        .files
        .iter()
        .map(|(path, bytes)| (path.clone(), save(str::from_utf8(bytes).unwrap())));
    Fixture { files: files.collect(), ..fixture.clone() }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| text.trim_end().into(),
        |text| text.replace('\n', "  \n").into(),
    ];
    for path in [
        "stdlib/starters/ardana",
        "stdlib/starters/devops",
        "testdata/collins-fleet",
        "testdata/two-racks",
    ] {
        let (fixture, clean) = (folder(path), folder(path).emit("ir"));
        assert!(!clean.paths().is_empty());
        for (number, way) in ways.into_iter().enumerate() {
            assert!(
                resaved(&fixture, way).emit("ir").0.files() == clean.0.files(),
                "{path}, way {number}"
            );
        }
    }
}

#[test]
fn litter_beside_an_ardana_model_changes_nothing() {
    let clean = folder("stdlib/starters/ardana");
    let mut littered = clean
        .clone()
        .with("empty.yml", "")
        .with("größe/notes.yml", "# Größe")
        .with("out/.rackc-files", "");
    for litter in [
        "hardware.yml~",
        "hardware.yml.orig",
        ".hardware.yml.swp",
        "#hardware.yml#",
        ".git/x.yml",
        "out/heat/heat.yaml",
    ] {
        littered = littered.with(litter, "servers: [");
    }
    littered
        .files
        .iter_mut()
        .filter(|(path, _)| path == "hardware.yml")
        .for_each(|(path, _)| *path = "data/Hardware.YAML".into());
    let run = littered.compile();
    assert_eq!(run.short(), "");
    assert!(run.0.files() == clean.compile().0.files());
}

#[test]
fn macs_in_any_spelling() {
    for mac in ["52:54:00:AB:CD:EF", "52-54-00-ab-cd-ef", "5254.00ab.cdef", "525400ABCDEF"] {
        let run = project(&format!(
            "networks: {{lan: {{}}}}\nnodes: {{web: {{networks: [lan], macs: {{eth0: {mac}}}}}}}"
        ))
        .emit("ir");
        assert_eq!(run.ir()["nodes"][0]["ports"][0]["mac"], "52:54:00:ab:cd:ef");
    }
}

#[test]
fn ambiguous_files_name_their_cause() {
    let texts: [&[u8]; 6] = [
        b"nodes:\n\tweb: {}\n",
        b"# caf\xe9\nnodes: {web: {}}\n",
        b"nodes:\n<<<<<<< HEAD\n  web: {}\n=======\n  db: {}\n>>>>>>> other\n",
        b"nodes:\n  web:\n    cpus: {{ cpus }}\n",
        b"nodes:\n{% for name in names %}\n  {{ name }}: {}\n{% endfor %}\n",
        b"nodes: {web: {}}\n---\nname: other\n",
    ];
    let said = texts.map(|text| resaved(&project(""), |_| text.to_vec()).compile().short());
    assert_snapshot!(said.concat());
}

#[test]
fn a_pasted_no_break_space_is_named() {
    for (text, place) in [
        ("name:\u{a0}lab\nnodes: {web: }", "1:6"),
        ("name: lab\nnodes:\u{a0}\n  web: {}", "2:7"),
        ("name: lab\n\u{a0}\nnodes: {web: }", "2:1"),
        ("nodes:\n  web: {}\u{a0}\n", "2:10"),
        ("name: !os_env\u{a0}SITE\n", "1:14"),
    ] {
        let said = resaved(&project(""), |_| text.into()).compile().short();
        let error = format!("rackc.yaml:{place}: error[yaml-syntax]: a no-break space");
        assert!(said.starts_with(&error), "{text:?}: {said}");
    }
}

#[test]
fn a_no_break_space_never_turns_a_password_into_other_text() {
    for node in [
        "bmc: {address: 10.0.0.1, password:\u{a0}SEKRIT}",
        "attributes: {db_password:\u{a0}SEKRIT}",
        "role: shop\u{a0}\n    bmc:\n      password:\u{a0}SEKRIT",
    ] {
        let text = format!("nodes:\n  web:\n    {node}\n");
        let run = resaved(&project(""), |_| text.clone().into()).compile();
        assert!(run.short().contains("error[yaml-syntax]: a no-break space"), "{}", run.short());
        assert!(!run.human().contains("SEKRIT"), "{}", run.human());
    }
}

#[test]
fn a_no_break_space_is_named_even_where_the_file_parses() {
    for (text, place) in [
        ("nodes:\n\u{a0}\u{a0}web: {}\n\u{a0}\u{a0}db: {}", "2:1"),
        ("nodes:\n  web:\u{a0}{cpus: 2}", "2:7"),
        ("nodes:\n  web:\n    role:\n      -\u{a0}shop", "4:8"),
        ("nodes:\n  web:\n    role: \u{a0}shop", "3:11"),
        ("nodes:\n  web:\n    role: shop\u{a0}# front", "3:15"),
        ("nodes:\n  web:\n    image: rocky9\u{a0}\n", "3:18"),
    ] {
        let said = resaved(&project(""), |_| text.into()).compile().short();
        let warning = format!("rackc.yaml:{place}: warning[yaml-syntax]: a no-break space");
        assert!(said.contains(&warning), "{said}");
        assert_eq!(said.matches("no-break").count(), 1, "{said}");
    }
    let meant = project("nodes: {web: {attributes: {size: 2\u{a0}U, note: 'a:\u{a0}b'}}}");
    assert_eq!(meant.emit("ir").short(), "");
}

#[test]
fn a_markdown_fence_is_named() {
    for (text, line) in [
        ("```yaml\nnodes: {web: {}}\n```", 1),
        ("~~~yaml\nnodes: {web: {}}\n~~~", 1),
        ("nodes:\n  web: {}\n```", 3),
    ] {
        let said = project(text).compile().short();
        let error = format!("rackc.yaml:{line}:1: error[yaml-syntax]: this line is a Markdown");
        assert!(said.starts_with(&error), "{said}");
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_named() {
    let bare = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run = resaved(&project("nodes: {web: {}}"), bare).compile();
    assert_eq!(run.codes(), ["invalid-encoding"]);
    assert!(run.human().contains("UTF-16 without a byte order mark"), "{}", run.human());
}
