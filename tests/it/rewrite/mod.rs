//! `rackc rewrite`, `check --fix` and `compile --check`, run as a user runs them.
#![allow(clippy::disallowed_methods)]

mod ardana;
mod devops;
mod files;
mod fix;
mod plugins;
mod properties;
mod restyle;
mod review;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::{Fixture, Ran, folder, rackc};

/// A fixture on disk.
struct Checkout(tempfile::TempDir);

impl Checkout {
    fn of(fixture: &Fixture) -> Checkout {
        Checkout(fixture.on_disk())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Ran {
        rackc(&self.0, arguments)
    }

    #[track_caller]
    fn succeed(&self, arguments: &str) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran
    }

    /// Runs a command that edits, and then again to see that nothing more changes.
    #[track_caller]
    fn settle(&self, arguments: &str) -> Ran {
        let (first, files) = (self.succeed(arguments), self.files());
        self.succeed(arguments);
        assert!(self.files() == files, "a second run changed the model");
        first
    }

    /// Runs a command that must end with `status` and leave every file alone.
    #[track_caller]
    fn read_only(&self, arguments: &str, status: i32) -> Ran {
        let (files, ran) = (self.files(), self.run(arguments));
        assert_eq!(ran.status, status, "{}", ran.stderr);
        assert!(self.files() == files, "`{arguments}` changed a file");
        ran
    }

    #[track_caller]
    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = walkdir::WalkDir::new(&self.0).into_iter().map(|it| it.unwrap().into_path());
        let read = |path: PathBuf| {
            Some((path.strip_prefix(&self.0).unwrap().to_owned(), std::fs::read(&path).ok()?))
        };
        paths.filter_map(read).collect()
    }
}

/// The starter Ardana model.
fn starter() -> Fixture {
    folder("stdlib/starters/ardana")
}

/// The starter with a second interface model, and with `zz.yml` for what a test adds.
fn cloud(text: &str) -> Fixture {
    let wide = "
        server-roles: [{name: WIDE-ROLE, interface-model: TWO-PORTS, disk-model: ONE-DISK}]
        interface-models:
          - name: TWO-PORTS
            network-interfaces:
              - {name: spare, device: {name: hed1}, network-groups: []}
              - {name: main, device: {name: hed2}, network-groups: [MANAGEMENT]}
    ";
    starter().with("wide.yml", wide).with("zz.yml", text)
}
