//! The manual against the product.

use std::path::Path;
use std::process::Command;

use crate::support::{Ran, rackc, root};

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
    let commands = script(&readme).replace("cargo run --release -- ", "rackc ");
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
