//! A user who overrode one part of the first release's `lab.sh` still gets a script that runs.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Fixture, project, root};

const MODEL: &str = "
    name: lab
    targets: [own/libvirt]
    networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
    nodes: {web: {networks: [lan], disks: [1GiB]}}
";
const PARTS: &str = "lab common preflight networks wiring volumes guests bmcs verbs";

/// Adds the user's copy of a part, which is named by its path in `targets/libvirt`.
fn overriding(fixture: Fixture, part: &str) -> Fixture {
    let text = fs::read_to_string(root().join(format!("targets/libvirt/{part}.sh.tera"))).unwrap();
    let name = part.rsplit('/').next().unwrap();
    fixture.with(&format!("own/libvirt/{name}.sh.tera"), &format!("{text}# my own {name}\n"))
}

#[test]
fn any_released_part_alone_gives_the_released_script() {
    let script = |fixture: Fixture| fixture.emit("libvirt").file("libvirt/lab.sh").to_owned();
    let code = |script: &str| -> String {
        script.split_inclusive('\n').filter(|line| !line.starts_with("# my own")).collect()
    };
    let released = PARTS.split(' ').map(|part| format!("edition-1/{part}"));
    let whole = script(released.fold(project(MODEL), |fixture, part| overriding(fixture, &part)));
    for part in PARTS.split(' ') {
        let alone = script(overriding(project(MODEL), &format!("edition-1/{part}")));
        assert!(alone.contains(&format!("# my own {part}")), "{part}");
        assert_eq!(code(&alone), code(&whole), "{part}");
    }
}

#[test]
fn a_note_says_how_to_get_the_current_script() {
    let run = overriding(project(MODEL), "edition-1/volumes").emit("libvirt");
    assert!(!run.file("libvirt/lab.sh").contains("verb_snapshot"));
    assert_snapshot!(run.short(), @"own/libvirt/volumes.sh.tera:1:1: note[earlier-template]: `volumes.sh.tera` lacks the line `{# edition 2 -#}`, so it is used with the first release's parts");
    assert!(run.human().contains("`rackc targets libvirt volumes.sh.tera`"));
}

#[test]
fn a_current_part_joins_the_current_script() {
    for part in PARTS.split(' ').chain(["seeds"]) {
        let run = overriding(project(MODEL), part).emit("libvirt");
        assert_eq!(run.short(), "", "{part}");
        assert!(run.file("libvirt/lab.sh").contains("verb_snapshot"), "{part}");
    }
}

#[test]
fn parts_of_both_editions_are_refused() {
    let run = overriding(overriding(project(MODEL), "edition-1/volumes"), "seeds").emit("libvirt");
    assert_snapshot!(run.short(), @"own/libvirt/volumes.sh.tera:1:1: error[mixed-templates]: `volumes.sh.tera` is from the first release, and another part is not");
}

#[test]
fn the_mark_may_be_retyped() {
    let retyped = overriding(project(MODEL), "verbs").edit(
        "own/libvirt/verbs.sh.tera",
        "{# edition 2 -#}",
        "{#- edition 2 #}",
    );
    assert_eq!(retyped.emit("libvirt").short(), "");
}
