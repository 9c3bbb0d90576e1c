//! The manual against the product.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Ran, folder, rackc, root};

fn page(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The page's `sh` blocks. A `console` block needs a hypervisor or a cloud.
fn script(page: &str) -> String {
    page.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0).collect()
}

fn run_script(script: &str, folder: &Path) {
    let programs = Path::new(env!("CARGO_BIN_EXE_rackc")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let ran = Ran::from(
        Command::new("sh")
            .args(["-ec", script])
            .current_dir(folder)
            .env("PATH", path)
            .output()
            .unwrap(),
    );
    assert!(ran.status == 0 && script.contains("rackc "), "{script}\n{}", ran.stderr);
}

#[test]
fn the_walk_throughs_work() {
    for path in ["docs/tutorial.md", "docs/own-targets.md", "docs/adopting.md"] {
        run_script(&script(&page(path)), tempfile::tempdir().unwrap().path());
    }
}

#[test]
fn the_imported_project_in_the_manual_is_real() {
    let (page, folder) = (page("docs/adopting.md"), tempfile::tempdir().unwrap());
    run_script(&script(&page), folder.path());
    let written = std::fs::read_to_string(folder.path().join("rackc.yaml")).unwrap();
    assert!(page.contains(&format!("```yaml\n{written}```")), "{written}");
}

#[test]
fn the_readme_commands_work_and_its_diagnostic_is_real() {
    let readme = page("README.md");
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root().join("testdata"), folder.path().join("testdata")).unwrap();
    // Cargo is what runs this test, so its own lines are replaced by what they would build.
    let commands = script(&readme).replace("cargo run -- ", "rackc ");
    let commands: Vec<_> = commands.lines().filter(|line| !line.starts_with("cargo ")).collect();
    run_script(&commands.join("\n"), folder.path());

    let model = readme.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let mistaken =
        crate::support::project(&model.replace("memory: 8GiB", "addresses: {lan: 10.77.0.1}"));
    assert!(
        readme.contains(mistaken.compile().human().trim_end()),
        "{}",
        mistaken.compile().human()
    );
}

#[test]
fn the_reference_of_codes_is_current() {
    assert!(
        page("docs/codes.md") == rackc(root(), "explain").stdout,
        "run `rackc explain >docs/codes.md`"
    );
}

/// The help of a command, and then that of each command below it.
fn command_reference(words: &[&str]) -> String {
    let help = rackc(root(), &[words, &["--help"]].concat().join(" ")).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names =
        names.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: String = names.map(|name| command_reference(&[words, &[name]].concat())).collect();
    let tidy: String = help.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    format!("\n## {}\n\n```text\n{tidy}```\n{below}", [&["rackc"], words].concat().join(" "))
}

#[test]
fn the_reference_of_commands_is_current() {
    let head = "# Commands\n\nThis page is generated from `rackc --help`. `rackc manpages DIR` writes the same as manual pages.\n";
    let reference = head.to_owned() + &command_reference(&[]);
    assert!(reference.contains("## rackc plugin check"), "{reference}");
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(root().join("docs/commands.md"), &reference).unwrap();
    }
    assert!(page("docs/commands.md") == reference, "run `.ci/regenerate`");
}

#[test]
fn each_command_has_a_manual_page() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(rackc(&folder, "manpages man/man1").status, 0);
    let written =
        |name| std::fs::read_to_string(folder.path().join("man/man1").join(name)).unwrap();
    assert!(written("rackc.1").contains(r"rackc\-compile(1)"));
    assert!(written("rackc-compile.1").contains(r"\-\-locked"));
}

/// Each key in the value, except below the keys whose content another page describes.
fn add_fields<'v>(value: &'v Value, fields: &mut BTreeSet<&'v str>) {
    const DESCRIBED_ELSEWHERE: [&str; 13] = [
        "bmc",
        "bond",
        "document",
        "download",
        "facts",
        "forwards",
        "groups",
        "listener",
        "pools",
        "redfish",
        "sections",
        "variables",
        "version",
    ];
    value.as_array().into_iter().flatten().for_each(|item| add_fields(item, fields));
    for (key, inner) in value.as_object().into_iter().flatten() {
        fields.insert(key);
        if !DESCRIBED_ELSEWHERE.contains(&key.as_str()) {
            add_fields(inner, fields);
        }
    }
}

#[test]
fn the_page_of_views_names_every_field() {
    let of_site = "zones subnets groups databases managed monitored watched ansible balancer_nodes loaders boot_urls lab";
    let of_node = "system netboot stamp user_data setup netplan cards network_lines profiles interfaces storage";
    let list = |views: &str| format!("{{{{ [{}] | json }}}}", views.replace(' ', ", "));
    let pack = format!(
        "files: [{{template: site.tera, path: site}}, {{template: node.tera, path: '{{{{ node.name }}}}', for: node}}]
#> views/site.tera\n{}\n#> views/node.tera\n{}",
        list(of_site),
        list(of_node)
    );
    let text = page("docs/views.md");
    let quoted = text.split('`').skip(1).step_by(2);
    let named: BTreeSet<_> = quoted.flat_map(|code| code.split(['.', '[', ']', ' '])).collect();
    for project in ["testdata/six-racks", "testdata/kubernetes-lab"] {
        let site = folder(project).with("views/target.yaml", &pack).set("targets", "[views]");
        let run = site.emit("views");
        let values: Vec<_> = run.paths().iter().map(|path| run.data(path)).collect();
        let mut fields: BTreeSet<_> = of_site.split(' ').chain(of_node.split(' ')).collect();
        values.iter().for_each(|value| add_fields(value, &mut fields));
        assert!(fields.contains("leases") && fields.contains("partitions"), "{}", run.human());
        assert_eq!(Vec::from_iter(fields.difference(&named)), [&""; 0]);
    }
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let names =
        std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages: Vec<String> = names.map(|name| format!("docs/{}", name.display())).collect();
    for path in pages.iter().map(String::as_str).chain(["README.md"]) {
        assert!(
            path == "README.md" || page("README.md").contains(&format!("({path})")),
            "{path} is not listed"
        );
        let text = page(path);
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains(':'))
        {
            assert!(
                root().join(path).parent().unwrap().join(link).exists(),
                "{path} links to {link}"
            );
        }
    }
}
