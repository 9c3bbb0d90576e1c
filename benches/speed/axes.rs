//! What else grows with a site, and the cost of a large one, beside the released binary's.

use std::fs;

use super::{Bench, Maker, RACKC, Usage, models, row};

const COMPILE: &[&str] = &["compile", "model", "-o", "out"];
const CHECK: &[&str] = &["check", "model"];
/// With ten times as much, the cost may grow this many times.
const GROWTH_GOAL: f64 = 13.0;

struct Case {
    what: &'static str,
    make: Maker,
    size: usize,
    command: &'static [&'static str],
    status: i32,
    /// The run finds the lock file of an earlier one.
    is_locked: bool,
    /// The release can compile it too.
    is_released: bool,
}

impl Case {
    const fn new(what: &'static str, make: Maker, size: usize) -> Case {
        Case { what, make, size, command: COMPILE, status: 0, is_locked: false, is_released: true }
    }
}

const AXES: [Case; 9] = [
    Case::new("VLANs on 10 nodes", models::vlans, 100),
    Case::new("racks with a default route", models::racks, 30),
    Case::new("racks without one", models::inner_racks, 30),
    Case::new("allocated subnets", models::subnets, 1000),
    Case {
        command: &["check", "model", "--format", "sarif"],
        status: 1,
        ..Case::new("errors in SARIF", models::errors, 1000)
    },
    Case { command: &["show", "model"], ..Case::new("nodes in show", models::own_format, 2000) },
    Case::new("proxies on ports of their own", models::proxies, 300),
    Case { is_released: false, ..Case::new("proxies on one port", models::virtual_hosts, 300) },
    Case {
        command: &["compile", "model", "-o", "out", "-t", "dns"],
        is_locked: true,
        ..Case::new("lock entries", models::own_format, 2000)
    },
];

pub fn released() -> Option<String> {
    std::env::var("RACKC_RELEASED").ok()
}

/// The cheapest of three runs.
fn cost(bench: &Bench, binary: &str, case: &Case, size: usize) -> Usage {
    bench.model(case.make, size);
    let command = [&[binary], case.command].concat();
    let runs = (0..3 + usize::from(case.is_locked)).map(|_| {
        if !case.is_locked {
            _ = fs::remove_file(bench.path("model/rackc.lock"));
        }
        bench.usage(&command, case.status)
    });
    let counted = runs.collect::<Vec<_>>().into_iter().skip(usize::from(case.is_locked));
    counted.min_by(|one, other| one.cpu_seconds.total_cmp(&other.cpu_seconds)).unwrap()
}

pub fn growth(bench: &Bench) {
    for case in &AXES {
        let both =
            |binary: &str| [case.size * 10, case.size].map(|size| cost(bench, binary, case, size));
        let [large, small] = both(RACKC);
        let name = format!("{} / {} {}, CPU", case.size * 10, case.size, case.what);
        row(&name, (large.cpu_seconds, small.cpu_seconds), "s", GROWTH_GOAL);
        row("  memory", (large.megabytes, small.megabytes), "MB", GROWTH_GOAL);
        if let Some(released) = released().filter(|_| case.is_released) {
            let [large, small] = both(&released);
            row("  the release, CPU", (large.cpu_seconds, small.cpu_seconds), "s", GROWTH_GOAL);
            row("  the release, memory", (large.megabytes, small.megabytes), "MB", GROWTH_GOAL);
        }
    }
}

pub fn large_sites(bench: &Bench) {
    let Some(released) = released() else {
        return println!("Skipping large, because RACKC_RELEASED is not set.");
    };
    let both = |case: Case| [RACKC, &released].map(|binary| cost(bench, binary, &case, case.size));
    let [own, old] = both(Case::new("", models::own_format, 20_000));
    row(
        "compile, 20000 nodes, user time / the release's",
        (own.user_seconds, old.user_seconds),
        "s",
        0.5,
    );
    row("  memory", (own.megabytes, old.megabytes), "MB", 0.5);
    let [own, old] = both(Case { command: CHECK, ..Case::new("", models::own_format, 100_000) });
    row("check, 100000 nodes, CPU / the release's", (own.cpu_seconds, old.cpu_seconds), "s", 0.5);
    row("  memory", (own.megabytes, old.megabytes), "MB", 0.5);
    let [own, old] =
        both(Case { command: CHECK, status: 1, ..Case::new("", models::overfull, 1_000_000) });
    row(
        "Refusing a million nodes in a /24 / the release's",
        (own.cpu_seconds, old.cpu_seconds),
        "s",
        0.01,
    );
}
