//! A compiled lab on a host that `host.sh` plays, so that no test touches this machine.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::support::{Fixture, Ran, rackc, root};

const PROGRAMS: &str = "virsh ip iptables ip6tables iptables-restore ip6tables-restore nft sudo ssh \
                        ssh-keygen xorrisofs vbmc curl pgrep";
const HOST_FOLDERS: &str = "domain network filter volume content on started link address";

pub struct Lab(tempfile::TempDir);

impl Lab {
    pub fn of(fixture: &Fixture) -> Lab {
        let lab = Lab(fixture.on_disk());
        for name in HOST_FOLDERS.split(' ') {
            fs::create_dir_all(lab.path("host").join(name)).unwrap();
        }
        fs::create_dir(lab.path("bin")).unwrap();
        for program in PROGRAMS.split(' ') {
            let stand_in = root().join("tests/it/lab_script/host.sh");
            std::os::unix::fs::symlink(stand_in, lab.path("bin").join(program)).unwrap();
        }
        lab.compile();
        lab
    }

    fn compile(&self) {
        let compiled = rackc(&self.0, "compile -t libvirt");
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A file that is not there is empty.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} does not hold {old:?}");
        self.write(name, &self.read(name).replace(old, new));
    }

    #[track_caller]
    pub fn change_model(&self, name: &str, old: &str, new: &str) {
        self.edit(name, old, new);
        self.compile();
    }

    pub fn command(&self, program: &str, variables: &[(&str, &str)]) -> Command {
        let stand_ins = root().join("tests/live/stand-ins");
        let path = format!("{}:{}:/usr/bin:/bin", self.path("bin").display(), stand_ins.display());
        let mut command = Command::new(program);
        command.current_dir(&self.0).stdin(Stdio::null()).env_clear();
        command.env("PATH", path).env("TMPDIR", self.0.path()).envs(variables.iter().copied());
        command
    }

    pub fn run(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
        let mut script = self.command("bash", variables);
        script.arg("out/libvirt/lab.sh").args(arguments).output().unwrap().into()
    }

    /// Runs with arguments that are separated by spaces.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Ran {
        let ran = self.run(&arguments.split(' ').collect::<Vec<_>>(), PASSWORD);
        assert_eq!(ran.status, 0, "{arguments}: {}", ran.stderr);
        ran
    }

    /// Runs a verb that must stop for this reason before it changes anything.
    #[track_caller]
    pub fn refuse(&self, verb: &str, reason: &str) {
        self.take_changes();
        let ran = self.run(&verb.split(' ').collect::<Vec<_>>(), PASSWORD);
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{verb}: {}", ran.stderr);
        assert_eq!(self.take_changes(), "", "{verb}");
    }

    /// The commands that have changed the host since the last call.
    pub fn take_changes(&self) -> String {
        let changes = self.read("host/changes.log");
        self.write("host/changes.log", "");
        changes
    }

    /// Everything that the host has, by `KIND/NAME`.
    pub fn objects(&self) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(self.path("host")).min_depth(2);
        let named = entries.into_iter().map(|entry| {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(self.path("host")).unwrap().display().to_string();
            (name, fs::read_to_string(path).unwrap())
        });
        named.collect()
    }

    pub fn ipmitool_calls(&self) -> String {
        self.read("ipmitool.log")
    }
}

pub const PASSWORD: &[(&str, &str)] = &[("IPMI_PASSWORD", "sesame")];
