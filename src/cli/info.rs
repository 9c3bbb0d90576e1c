//! The commands that print what rackc knows: `targets`, `explain`, `completions` and `manpages`.

use std::path::{Path, PathBuf};

use clap_mangen::roff::{Roff, roman};

use super::{Outcome, files, report, table};
use crate::compile::{Options, compile};
use crate::diagnostic::{Code, explain, words};
use crate::disk::DiskInputs;
use crate::emit;
use crate::failure::Failure;
use crate::project::FILE_NAMES;
use crate::source::MemoryInputs;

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
    let text = match &args.target {
        Some(target) => templates(target, args.file.as_deref())?,
        None => known_targets()?,
    };
    report::print(&text).map(|()| Outcome::Success)
}

/// The text of the target's `wanted` file, or else the names of all its files.
fn templates(target: &str, wanted: Option<&Path>) -> Result<String, Failure> {
    let files: Vec<_> = emit::built_in_files(target).collect();
    if files.is_empty() {
        let failure = Failure::new(format!("`{target}` is no built-in target with templates"));
        return Err(failure.help("`rackc targets` lists the targets"));
    }
    let Some(wanted) = wanted else {
        return Ok(files.iter().map(|(name, _)| format!("{name}\n")).collect());
    };
    let found = files.iter().find(|(name, _)| Path::new(name) == wanted);
    found.map(|(_, text)| (*text).to_owned()).ok_or_else(|| {
        Failure::new(format!("`{target}` has no file `{}`", wanted.display()))
            .help(format!("`rackc targets {target}` lists them"))
    })
}

/// Outside a project, an empty one gives the built-in targets.
fn known_targets() -> Result<String, Failure> {
    let options = Options { targets: Some(Vec::new()), ..Options::default() };
    let compilation = if FILE_NAMES.iter().any(|name| Path::new(name).exists()) {
        compile(&DiskInputs::with_environment(), &options)?
    } else {
        compile(MemoryInputs::default().set_file(FILE_NAMES[0], ""), &options)?
    };
    let known = compilation.analysis.known_targets;
    Ok(table::aligned(known.into_iter().map(|(name, summary)| [name, summary])))
}

pub fn explain(name: Option<&str>) -> Result<Outcome, Failure> {
    let causes = emit::built_in_causes();
    let text = match name {
        Some(name) => explain::section(code_named(name)?, &causes),
        None => explain::reference(&causes),
    };
    report::print(&text).map(|()| Outcome::Success)
}

fn code_named(name: &str) -> Result<&'static Code, Failure> {
    Code::named(name).ok_or_else(|| {
        let meant = words::did_you_mean(name, Code::all().into_iter().map(|code| code.name));
        let help = meant.unwrap_or("`rackc explain` alone prints them all".into());
        Failure::new(format!("there is no diagnostic code `{name}`")).help(help)
    })
}

pub fn completions(
    shell: clap_complete::Shell,
    command: &mut clap::Command,
) -> Result<Outcome, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, command, "rackc", &mut script);
    report::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
}

pub fn manual_pages(folder: &Path, command: clap::Command) -> Result<Outcome, Failure> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (mut pages, mut waiting) = (Vec::new(), vec![&command]);
    while let Some(command) = waiting.pop() {
        waiting.extend(command.get_subcommands());
        let (name, text) = manual_page(command);
        pages.push((folder.join(name), text));
    }
    files::create_folder(folder)?;
    files::write_all(pages)?;
    report::say(&format!("Wrote the manual pages to `{}`.", folder.display()));
    Ok(Outcome::Success)
}

fn manual_page(command: &clap::Command) -> (String, Vec<u8>) {
    let page = clap_mangen::Man::new(command.clone().after_help(None::<&str>))
        .source(concat!("rackc ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    // Writing to a vector cannot fail.
    _ = page.render(&mut text);
    // The examples are in columns, which `man` would otherwise fill into a paragraph.
    if let Some(examples) = command.get_after_help().map(ToString::to_string) {
        let mut roff = Roff::new();
        roff.control("SH", ["EXAMPLES"]).control("nf", []);
        roff.text([roman(examples.trim_start_matches("Examples:\n"))]).control("fi", []);
        text.extend(roff.to_roff().bytes());
    }
    (page.get_filename(), text)
}
