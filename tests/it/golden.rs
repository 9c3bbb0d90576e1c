//! Each project in `testdata/` against its reviewed output. To accept a change, run
//! `rackc compile` in the project's folder and read the diff.

use crate::support::{rackc, root};

#[test]
fn every_project_compiles_to_its_golden_files() {
    let folders =
        std::fs::read_dir(root().join("testdata")).unwrap().map(|entry| entry.unwrap().path());
    let projects: Vec<_> = folders.filter(|folder| folder.join("rackc.yaml").exists()).collect();
    assert!(!projects.is_empty());
    for project in projects {
        // Most projects keep the default targets. One that is about a single feature names its own.
        let chosen =
            std::fs::read_to_string(project.join("golden-targets")).map(|it| format!("-t {it}"));
        let ran =
            rackc(&project, &format!("compile --check --locked {}", chosen.unwrap_or_default()));
        assert_eq!(ran.status, 0, "{}:\n{}{}", project.display(), ran.stderr, ran.stdout);
    }
}
