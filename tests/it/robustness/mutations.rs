//! Seeded random damage to valid models. `.ci/steps/35-mutants.sh` gives what rackc accepts to
//! the judge, by naming a folder in `RACKC_KEEP_MUTANTS`.

use std::path::Path;

use fastrand::Rng;

use crate::support::{Fixture, Run, folder, root};

const ODD_VALUES: [&str; 26] = [
    "",
    "~",
    "0",
    "-1",
    "1",
    "4094",
    "99999999999999999999",
    "0.0001",
    "true",
    "[]",
    "{}",
    "[[]]",
    "''",
    "é",
    "a b",
    "../x",
    "*x",
    "default",
    "0.0.0.0/0",
    "10.0.0.0/31",
    "10.0.0.0/32",
    "::/0",
    "'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff/128'",
    "255.255.255.255",
    "100%",
    "!include gone",
];

fn mutate(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = random.usize(..lines.len());
    let words = |line: &str| {
        line.split([' ', ',', '{', '}', '[', ']'])
            .filter(|it| !it.is_empty() && !it.ends_with(':') && *it != "-")
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let (own, all) = (words(&lines[at]), words(&text.replace('\n', " ")));
    match (random.u8(..8), random.choice(&own)) {
        (0, _) => _ = lines.remove(at),
        (1, _) => lines.insert(at, lines[at].clone()),
        (2..=4, Some(word)) => {
            lines[at] = lines[at].replacen(word, ODD_VALUES[random.usize(..ODD_VALUES.len())], 1)
        }
        (5 | 6, Some(word)) => {
            lines[at] = lines[at].replacen(word, &all[random.usize(..all.len())], 1)
        }
        _ => lines[at] = lines[at].chars().take(random.usize(..40)).collect(),
    }
    lines.join("\n")
}

fn mutant(fixture: &Fixture, random: &mut Rng) -> Fixture {
    let mut mutant = fixture.clone();
    for _ in 0..random.usize(1..3) {
        let file = random.usize(..mutant.files.len());
        if let Some(text) =
            str::from_utf8(&mutant.files[file].1).ok().filter(|text| text.lines().count() > 1)
        {
            mutant.files[file].1 = mutate(text, random).into_bytes();
        }
    }
    mutant
}

pub fn keep(name: &str, run: &Run) {
    let Some(folder) = std::env::var_os("RACKC_KEEP_MUTANTS") else { return };
    for file in run.0.files() {
        let path = Path::new(&folder).join(name).join(&file.path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, &file.content).unwrap();
    }
}

#[test]
fn damage_never_panics_and_is_always_located() {
    let rounds = std::env::var("RACKC_MUTANTS").map_or(12, |it| it.parse().unwrap());
    let projects = ["stdlib/starters", "testdata"]
        .into_iter()
        .flat_map(|it| std::fs::read_dir(root().join(it)).unwrap());
    let (mut accepted, mut refused) = (0, 0);
    // The forty servers add time, not cases.
    for path in projects
        .map(|it| it.unwrap().path())
        .filter(|it| it.join("rackc.yaml").exists() && !it.ends_with("two-racks"))
    {
        let fixture = folder(path.to_str().unwrap());
        for seed in 0..rounds {
            let name = format!("{}-{seed}", path.file_name().unwrap().display());
            let mutant = mutant(&fixture, &mut Rng::with_seed(seed));
            let run = std::panic::catch_unwind(|| mutant.compile())
                .unwrap_or_else(|_| panic!("{name} panicked"));
            for format in [rackc::Format::Human, rackc::Format::Sarif] {
                run.0.render(format);
            }
            assert_eq!(run.0.has_errors(), run.paths().is_empty(), "{name}");
            // Only an IR file can fail the check that the planner's own result must pass.
            assert!(
                !run.codes().contains(&"invalid-ir")
                    || mutant
                        .files
                        .iter()
                        .any(|(it, _)| it.ends_with("model.json") || it.ends_with("previous.json")),
                "{name}: {}",
                run.human()
            );
            assert!(
                run.0
                    .diagnostics()
                    .iter()
                    .all(|it| it.severity != rackc::Severity::Error
                        || !it.path.starts_with("<built-in")),
                "{name}: {}",
                run.human()
            );
            *(if run.0.has_errors() { &mut refused } else { &mut accepted }) += 1;
            keep(&name, &run);
        }
    }
    assert!(accepted > 0 && refused > 0);
}
