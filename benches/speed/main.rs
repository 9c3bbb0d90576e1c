//! Times whole processes side by side, and prints the ratios: `cargo bench [-- WORD]`.
//!
//! It needs GNU time and a Python with PyYAML's C loader. One row also needs `netlab` on the path.
#![allow(clippy::disallowed_methods)]

mod editor;
mod models;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const RACKC: &str = env!("CARGO_BIN_EXE_rackc");
const PYTHON: &str = "/usr/bin/python3";
/// Times the loading alone, without Python's start.
const LOAD_YAML: &str = "import glob, sys, time, yaml
start = time.perf_counter()
for path in glob.glob(sys.argv[1] + '/*.yml'): yaml.load(open(path), yaml.CSafeLoader)
print(time.perf_counter() - start)";

type Maker = fn(&Path, usize) -> PathBuf;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

struct Bench {
    /// On tmpfs, so that no disk is measured.
    scratch: tempfile::TempDir,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn model(&self, make: Maker, nodes: usize) -> PathBuf {
        _ = fs::remove_dir_all(self.path("model"));
        make(&self.path("model"), nodes)
    }

    /// The best of `runs`, each of which starts without the folder `fresh`.
    fn run(&self, runs: usize, fresh: &str, command: &[&str]) -> Cost {
        let costs = (0..runs).map(|_| {
            _ = fs::remove_dir_all(self.path(fresh));
            _ = fs::remove_file(self.path("model/rackc.lock"));
            let mut timed = Command::new("/usr/bin/time");
            timed.args(["-f", "%M", "-o", "memory"]).args(command).current_dir(self.scratch.path());
            // netlab keeps its usage statistics below HOME, and is told there to collect none.
            timed.env("HOME", self.scratch.path()).stdout(Stdio::null()).stderr(Stdio::null());
            let started = Instant::now();
            assert!(timed.status().expect("GNU time is needed").success(), "{command:?} failed");
            let seconds = started.elapsed().as_secs_f64();
            let kibibytes: f64 =
                fs::read_to_string(self.path("memory")).unwrap().trim().parse().unwrap();
            Cost { seconds, megabytes: kibibytes * 1024.0 / 1e6 }
        });
        costs.min_by(|one, other| one.seconds.total_cmp(&other.seconds)).unwrap()
    }

    fn compile(&self, runs: usize, model: &Path, more: &[&str]) -> Cost {
        self.run(
            runs,
            "out",
            &[&[RACKC, "compile", model.to_str().unwrap(), "-o", "out"], more].concat(),
        )
    }

    fn load_yaml(&self, folder: &Path) -> f64 {
        let times = (0..3).map(|_| {
            Command::new(PYTHON).args(["-c", LOAD_YAML]).arg(folder).output().unwrap().stdout
        });
        times
            .map(|time| String::from_utf8(time).unwrap().trim().parse().expect("PyYAML is needed"))
            .fold(f64::INFINITY, f64::min)
    }

    fn heat(&self) {
        let model = self.model(models::ardana, 5000);
        let own = self.compile(7, &model, &["-t", "heat"]);
        row(
            "Ardana, 5000 servers, heat / PyYAML loading it",
            own.seconds,
            self.load_yaml(&model),
            "s",
            0.25,
        );
        row("  its memory / 100 MB", own.megabytes, 100.0, "MB", 1.0);
    }

    fn small(&self) {
        let own = self.compile(20, &self.model(models::ardana, 7), &[]);
        row(
            "Ardana, 7 servers, all targets / import yaml",
            own.seconds,
            self.run(20, "none", &[PYTHON, "-c", "import yaml"]).seconds,
            "s",
            1.0,
        );
    }

    fn copy(&self) {
        let own = self.compile(3, &self.model(models::devops, 10_000), &[]);
        row(
            "devops, 10000 nodes, all targets / cp -r",
            own.seconds,
            self.run(3, "copy", &["cp", "-r", "out", "copy"]).seconds,
            "s",
            2.0,
        );
        row("  its memory / 500 MB", own.megabytes, 500.0, "MB", 1.0);
        _ = fs::remove_dir_all(self.path("copy"));
    }

    fn growth(&self) {
        let formats: [(&str, Maker); 4] = [
            ("Ardana", models::ardana),
            ("devops", models::devops),
            ("Collins", models::collins),
            ("rackc.yaml", models::own_format),
        ];
        for ((name, make), nodes) in
            formats.into_iter().flat_map(|format| [(format, 1000), (format, 5000)])
        {
            let [small, large] =
                [nodes, nodes * 10].map(|nodes| self.compile(3, &self.model(make, nodes), &[]));
            row(
                &format!("{name}, {} / {nodes} nodes, time", nodes * 10),
                large.seconds,
                small.seconds,
                "s",
                12.0,
            );
            row("  memory", large.megabytes, small.megabytes, "MB", 12.0);
        }
    }

    fn netlab(&self) {
        if Command::new("netlab").arg("version").env("HOME", self.scratch.path()).output().is_err()
        {
            return println!("Skipping netlab, which is not on the path.");
        }
        self.run(1, "none", &["netlab", "usage", "stop", "--yes"]);
        let own =
            self.compile(20, &self.model(models::own_format, 100), &["-t", "libvirt,inventory"]);
        models::netlab(self.scratch.path(), 100);
        row(
            "100 nodes, libvirt and inventory / netlab create",
            own.seconds,
            self.run(1, "host_vars", &["netlab", "create"]).seconds,
            "s",
            0.005,
        );
    }

    fn editor(&self) {
        let model = self.model(models::ardana, 1000);
        row(
            "One edit, 1000 servers / PyYAML loading them",
            editor::edit_latency(RACKC, &model.join("servers.yml"), 5),
            self.load_yaml(&model),
            "s",
            1.0,
        );
    }
}

fn row(case: &str, own: f64, other: f64, unit: &str, goal: f64) {
    let verdict = if own / other <= goal { "met" } else { "MISSED" };
    println!(
        "{case:50} {own:9.4} / {other:9.4} {unit:2} = {:8.4}   goal {goal}: {verdict}",
        own / other
    );
}

fn main() {
    let bench = Bench { scratch: tempfile::tempdir_in("/dev/shm").unwrap() };
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let cases = [
        ("heat", Bench::heat as fn(&Bench)),
        ("small", Bench::small),
        ("copy", Bench::copy),
        ("editor", Bench::editor),
        ("netlab", Bench::netlab),
        ("growth", Bench::growth),
    ];
    cases
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
        .for_each(|(_, case)| case(&bench));
}
