//! Times whole processes side by side, and prints the ratios: `cargo bench [-- WORD]`.
//!
//! It needs a Python with PyYAML's C loader. One row needs `netlab` on the path, and those against the
//! release need its binary in `RACKC_RELEASED`.
#![allow(clippy::disallowed_methods)]

mod axes;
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

/// Runs a command, and prints its exit status, its user and system seconds and its peak KiB.
const MEASURE: &str = "import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime, used.ru_stime, used.ru_maxrss)";

/// What one run cost.
#[derive(Clone, Copy)]
struct Usage {
    user_seconds: f64,
    /// User and system time together.
    cpu_seconds: f64,
    megabytes: f64,
}

type Maker = fn(&Path, usize) -> PathBuf;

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

    /// The seconds of one run, which starts without the folder `fresh` and without a lock file.
    fn time(&self, fresh: &str, command: &[&str]) -> f64 {
        _ = fs::remove_dir_all(self.path(fresh));
        _ = fs::remove_file(self.path("model/rackc.lock"));
        let mut timed = Command::new(command[0]);
        timed.args(&command[1..]).current_dir(self.scratch.path());
        // netlab keeps its usage statistics below HOME, and is told there to collect none.
        timed.env("HOME", self.scratch.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        assert!(timed.status().is_ok_and(|status| status.success()), "{command:?} failed");
        started.elapsed().as_secs_f64()
    }

    fn compile(&self, model: &Path, more: &[&str]) -> f64 {
        self.time("out", &compile_command(model, more))
    }

    /// The cost of one run that starts without output, and must end with this exit status.
    fn usage(&self, command: &[&str], status: i32) -> Usage {
        _ = fs::remove_dir_all(self.path("out"));
        let mut measured = Command::new(PYTHON);
        measured.args(["-c", MEASURE]).args(command).current_dir(self.scratch.path());
        let printed = String::from_utf8(measured.output().unwrap().stdout).unwrap();
        let figures: Vec<f64> =
            printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let [ended, user_seconds, system_seconds, kibibytes] = figures[..] else {
            panic!("{command:?} did not run")
        };
        assert_eq!(ended, f64::from(status), "the exit status of {command:?}");
        Usage {
            user_seconds,
            cpu_seconds: user_seconds + system_seconds,
            megabytes: kibibytes * 1024.0 / 1e6,
        }
    }

    fn megabytes(&self, model: &Path, more: &[&str]) -> f64 {
        _ = fs::remove_file(self.path("model/rackc.lock"));
        self.usage(&compile_command(model, more), 0).megabytes
    }

    fn heat(&self) {
        let (model, target) = (self.model(models::ardana, 5000), ["-t", "heat"]);
        let times = in_turns(10, || self.compile(&model, &target), || load_yaml(&model));
        row("Ardana, 5000 servers, heat / PyYAML loading it", times, "s", 0.25);
        if let Some(released) = axes::released() {
            let command =
                [&released, "compile", model.to_str().unwrap(), "-o", "out", "-t", "heat"];
            row(
                "  the release",
                in_turns(10, || self.time("out", &command), || load_yaml(&model)),
                "s",
                0.25,
            );
        }
        row("  memory / 100 MB", (self.megabytes(&model, &target), 100.0), "MB", 1.0);
    }

    fn small(&self) {
        let model = self.model(models::ardana, 7);
        let import = || self.time("none", &[PYTHON, "-c", "import yaml"]);
        let times = in_turns(20, || self.compile(&model, &[]), import);
        row("Ardana, 7 servers, all targets / import yaml", times, "s", 1.0);
    }

    fn copy(&self) {
        let model = self.model(models::devops, 10_000);
        let copy = || self.time("copy", &["cp", "-r", "out", "copy"]);
        let times = in_turns(3, || self.compile(&model, &[]), copy);
        row("devops, 10000 nodes, all targets / cp -r", times, "s", 2.0);
        _ = fs::remove_dir_all(self.path("copy"));
        row("  memory / 500 MB", (self.megabytes(&model, &[]), 500.0), "MB", 1.0);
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
            let [(small_time, small_memory), (time, memory)] = [nodes, nodes * 10].map(|nodes| {
                let model = self.model(make, nodes);
                let memory = self.megabytes(&model, &[]);
                (best(3, || self.compile(&model, &[])), memory)
            });
            row(
                &format!("{name}, {} / {nodes} nodes, time", nodes * 10),
                (time, small_time),
                "s",
                12.0,
            );
            row("  memory", (memory, small_memory), "MB", 12.0);
        }
    }

    fn netlab(&self) {
        if Command::new("netlab").arg("version").env("HOME", self.scratch.path()).output().is_err()
        {
            return println!("Skipping netlab, which is not on the path.");
        }
        self.time("none", &["netlab", "usage", "stop", "--yes"]);
        let model = self.model(models::own_format, 100);
        models::netlab(self.scratch.path(), 100);
        let own = || best(5, || self.compile(&model, &["-t", "libvirt,inventory"]));
        let times = in_turns(4, own, || self.time("host_vars", &["netlab", "create"]));
        row("100 nodes, libvirt and inventory / netlab create", times, "s", 0.005);
    }

    fn editor(&self) {
        let model = self.model(models::ardana, 1000);
        let edit = || editor::edit_latency(RACKC, &model.join("servers.yml"), 5);
        let times = in_turns(3, edit, || load_yaml(&model));
        row("One edit, 1000 servers / PyYAML loading them", times, "s", 1.0);
    }
}

fn compile_command<'a>(model: &'a Path, more: &[&'a str]) -> Vec<&'a str> {
    [&[RACKC, "compile", model.to_str().unwrap(), "-o", "out"], more].concat()
}

fn load_yaml(folder: &Path) -> f64 {
    let output = Command::new(PYTHON).args(["-c", LOAD_YAML]).arg(folder).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().expect("PyYAML is needed")
}

fn best(tries: usize, time: impl Fn() -> f64) -> f64 {
    (0..tries).map(|_| time()).fold(f64::INFINITY, f64::min)
}

/// The best time of each. They take turns, so that a slow spell of the machine hits both.
fn in_turns(turns: usize, own: impl Fn() -> f64, other: impl Fn() -> f64) -> (f64, f64) {
    let never = (f64::INFINITY, f64::INFINITY);
    (0..turns).fold(never, |best, _| (best.0.min(own()), best.1.min(other())))
}

fn row(case: &str, (own, other): (f64, f64), unit: &str, goal: f64) {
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
        ("axes", axes::growth),
        ("large", axes::large_sites),
    ];
    cases
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
        .for_each(|(_, case)| case(&bench));
}
