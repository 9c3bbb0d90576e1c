//! The commands that print what rackc knows: `targets`, `explain` and `completions`.

use std::path::{Path, PathBuf};

use super::disk::DiskInputs;
use super::{Outcome, report};
use crate::compile::{Failure, Options, compile};
use crate::diagnostic::{Code, explain, words};
use crate::emit;
use crate::project::FILE_NAMES;
use crate::source::{Inputs, MemoryInputs};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rackc targets                          Every target, with those of the project in this folder
  rackc targets kickstart                The files that one built-in target is made of
  rackc targets kickstart node.ks.tera   One of them, to copy and change")]
pub struct TargetsArgs {
    /// A built-in target whose templates to list
    target: Option<String>,
    /// One of its files to print
    file: Option<PathBuf>,
}

pub fn targets(args: &TargetsArgs) -> Result<Outcome, Failure> {
    let Some(target) = &args.target else { return list_targets() };
    let files: Vec<_> = emit::built_in_files(target).collect();
    let text = match &args.file {
        _ if files.is_empty() => {
            Err(Failure::new(format!("`{target}` is no built-in target with templates"))
                .help("`rackc targets` lists the targets"))
        }
        None => Ok(files.iter().map(|(name, _)| format!("{name}\n")).collect()),
        Some(wanted) => {
            let found = files
                .iter()
                .find(|(name, _)| Path::new(name) == wanted)
                .map(|(_, text)| (*text).to_owned());
            found.ok_or_else(|| {
                Failure::new(format!("`{target}` has no file `{}`", wanted.display()))
                    .help(format!("`rackc targets {target}` lists them"))
            })
        }
    };
    report::print(&text?).map(|()| Outcome::Success)
}

fn list_targets() -> Result<Outcome, Failure> {
    let (disk, mut empty) = (
        DiskInputs { variables: Default::default(), sees_environment: true },
        MemoryInputs::default(),
    );
    empty.set_file(FILE_NAMES[0], "");
    let inputs: &dyn Inputs =
        if FILE_NAMES.iter().any(|name| Path::new(name).exists()) { &disk } else { &empty };
    let known = compile(inputs, &Options { targets: Some(Vec::new()), ..Options::default() })?
        .analysis
        .known_targets;
    let width = known.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = known
        .iter()
        .map(|(name, summary)| format!("{}\n", format!("{name:width$}  {summary}").trim_end()));
    report::print(&lines.collect::<String>()).map(|()| Outcome::Success)
}

pub fn explain(name: Option<&str>) -> Result<Outcome, Failure> {
    let text = match name {
        None => explain::reference(),
        Some(name) => explain::section(Code::named(name).ok_or_else(|| {
            let meant = words::closest(name, Code::all().into_iter().map(|code| code.name));
            let help = meant.map_or("`rackc explain` alone prints them all".into(), |it| {
                format!("did you mean `{}`?", it.word)
            });
            Failure::new(format!("there is no diagnostic code `{name}`")).help(help)
        })?),
    };
    report::print(&text).map(|()| Outcome::Success)
}

pub fn completions(
    shell: clap_complete::Shell,
    command: &mut clap::Command,
) -> Result<Outcome, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, command, "rackc", &mut script);
    report::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
}
