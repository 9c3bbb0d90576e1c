//! Compiles a project in which the fuzzer writes one file. `fuzz/run.sh` chooses the project and the
//! file, and so which stage or front end the input reaches. A file under `old/` is imported.
#![no_main]
#![allow(clippy::disallowed_methods)]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rackc::{Format, MemoryInputs, Options};

static PROJECT: LazyLock<(MemoryInputs, PathBuf)> = LazyLock::new(|| {
    let setting = |name| PathBuf::from(std::env::var_os(name).expect("start this with fuzz/run.sh"));
    let (folder, mut inputs) = (setting("FUZZ_PROJECT"), MemoryInputs::default());
    add(&folder, &folder, &mut inputs);
    inputs.set_variable("LIST", "[a, !os_env TEXT]").set_variable("TEXT", "a: b").set_variable("LOOP", "!os_env LOOP");
    (inputs, setting("FUZZ_FILE"))
});

fn add(root: &Path, path: &Path, inputs: &mut MemoryInputs) {
    match std::fs::read_dir(path) {
        Ok(_) if path.ends_with("out") => {}
        Ok(entries) => entries.flatten().for_each(|entry| add(root, &entry.path(), inputs)),
        Err(_) => _ = inputs.set_file(path.strip_prefix(root).unwrap(), std::fs::read(path).unwrap()),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut inputs = PROJECT.0.clone();
    inputs.set_file(&PROJECT.1, bytes);
    if PROJECT.1.starts_with("old") {
        let reports = rackc::import(&inputs, &["old".into()]).unwrap_or_default();
        return reports.iter().for_each(|report| _ = report.render(Format::Human));
    }
    let mut options = Options::default();
    // The targets cost far more than the stages before them, so only some inputs go on to them.
    if !bytes.len().is_multiple_of(8) {
        options.targets = Some(Vec::new());
    }
    if let Ok(compilation) = rackc::compile(&inputs, &options) {
        compilation.render(Format::Human);
        compilation.render(Format::Json);
    }
});
