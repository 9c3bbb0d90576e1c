//! `rackc plugin`

mod build;

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use super::{Outcome, files, report, table};
use crate::compile::{Compilation, Options, check_plugin, compile};
use crate::decode::Scalar;
use crate::diagnostic::Severity;
use crate::diagnostic::render::Format;
use crate::disk::DiskInputs;
use crate::failure::Failure;
use crate::normalize::plugins::format::{LowerId, METADATA};
use crate::normalize::plugins::release::Platform;
use crate::normalize::plugins::{self, Package};
use crate::project::FILE_NAMES;
use crate::session::{Access, Session};
use crate::source::{Span, tidy_path};

static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/stdlib/plugin-starter");

/// What stands for the plugin's name in the starter.
const PLACEHOLDER: &str = "starter-role";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a plugin with one role, named after its folder
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Report what is wrong with plugins, without a site
    Check {
        #[command(flatten)]
        chosen: Chosen,
        /// Treat warnings as errors
        #[arg(long)]
        deny_warnings: bool,
    },
    /// Check a plugin and pack it as an .fp file, the same bytes each time
    Build(build::Args),
    /// Show each plugin's version, roles, releases and state
    List {
        #[command(flatten)]
        chosen: Chosen,
        /// Say whether each supports this release [default: the project's]
        #[arg(long, value_name = "NAME")]
        release: Option<String>,
    },
}

#[derive(clap::Args)]
struct Chosen {
    /// Plugin folders or archives, or projects whose plugins are meant
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
    /// How to print diagnostics
    #[arg(long, value_parser = super::args::formats(), default_value = "human")]
    format: Format,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let inputs = DiskInputs::with_environment();
    match &args.command {
        Command::New { folder } => new(folder),
        Command::Check { chosen, deny_warnings } => check(chosen, *deny_warnings, &inputs),
        Command::Build(args) => build::run(args, &inputs),
        Command::List { chosen, release } => list(chosen, release.as_deref(), &inputs),
    }
}

fn new(folder: &Path) -> Result<Outcome, Failure> {
    let full = std::path::absolute(folder).map_err(|error| Failure::io("find", folder, &error))?;
    let own = full.file_name().unwrap_or_default().to_string_lossy();
    let name = own.strip_prefix("fuel-plugin-").unwrap_or(&own);
    if LowerId::parse(name).is_none() {
        return Err(
            Failure::new(format!("a plugin cannot be named `{name}`")).help(LowerId::help())
        );
    }
    if plugins::is_reserved(name) {
        let failure = Failure::new(format!("the built-in roles already use the name `{name}`"));
        return Err(failure.help(format!("choose another, such as `my-{name}`")));
    }
    let (mut starter, mut pending) = (Vec::new(), STARTER.entries().iter().collect::<Vec<_>>());
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(inner) => pending.extend(inner.entries()),
            DirEntry::File(file) => {
                let text = file.contents_utf8().unwrap_or_default().replace(PLACEHOLDER, name);
                starter.push((folder.join(file.path()), text));
            }
        }
    }
    files::ensure_free(starter.iter().map(|(path, _)| path.as_path()), "name a new folder")?;
    starter.iter().filter_map(|(path, _)| path.parent()).try_for_each(files::create_folder)?;
    files::write_all(starter)?;
    let shown = folder.display();
    report::say(&format!(
        "Wrote the plugin `{name}`. Next: rackc plugin check {shown} && rackc compile {}",
        folder.join("example").display()
    ));
    Ok(Outcome::Success)
}

/// What a path on the command line stands for.
struct Found {
    project: Option<Compilation>,
    /// Each plugin's folder and, in a project, whether it is enabled.
    plugins: Vec<(PathBuf, Option<bool>)>,
}

fn find(path: &Path, format: Format, inputs: &DiskInputs) -> Result<Found, Failure> {
    let kind = std::fs::metadata(path).map_err(|error| Failure::io("open", path, &error))?;
    if plugins::find_file(path, METADATA, inputs).is_some()
        || (kind.is_file() && plugins::is_archive(path))
    {
        return Ok(Found { project: None, plugins: vec![(tidy_path(path), None)] });
    }
    if kind.is_dir() && !FILE_NAMES.iter().any(|name| path.join(name).exists()) {
        let message = format!("`{}` holds neither `{METADATA}` nor `rackc.yaml`", path.display());
        return Err(
            Failure::new(message).help("name a plugin, or start one with `rackc plugin new`")
        );
    }
    let options = Options { model: path.into(), targets: Some(Vec::new()), ..Options::default() };
    let compilation = compile(inputs, &options)?;
    let entries = compilation.analysis.project.iter().flat_map(|project| &project.plugins);
    let plugins: Vec<_> =
        entries.map(|it| (it.path.resolve(&compilation.sources), Some(it.enabled.value))).collect();
    // A project with errors still has plugins to show, unless the errors hide them.
    if plugins.is_empty() && !report::accepted(format, &compilation)? {
        return Err(Failure::new(format!("cannot tell which plugins `{}` has", path.display())));
    }
    Ok(Found { project: Some(compilation), plugins })
}

fn check(chosen: &Chosen, deny_warnings: bool, inputs: &DiskInputs) -> Result<Outcome, Failure> {
    let mut checked = Vec::new();
    for path in &chosen.folders {
        for (folder, _) in find(path, chosen.format, inputs)?.plugins {
            checked.push(check_plugin(inputs, &folder, Access::default(), deny_warnings));
        }
    }
    report::checked(chosen.format, &checked, "plugin")?;
    Ok(Outcome::refused_if(checked.iter().any(Compilation::has_errors)))
}

fn list(chosen: &Chosen, release: Option<&str>, inputs: &DiskInputs) -> Result<Outcome, Failure> {
    let (mut rows, mut broken) = (Vec::new(), Vec::new());
    for path in &chosen.folders {
        let found = find(path, chosen.format, inputs)?;
        let own = found.project.as_ref().and_then(|it| Platform::of(it.analysis.project.as_ref()?));
        let asked =
            release.map(|version| Platform { version, ..own.unwrap_or(Platform::named(version)) });
        for (folder, is_enabled) in &found.plugins {
            let mut session = Session::new(inputs);
            let named_at = Span::new(session.sources.add_text("command line", ""), 0..0);
            let package = Package::read(folder, named_at, &mut session);
            let mut checked = Compilation::of_checks(session, false);
            let state = match is_enabled {
                _ if checked.has_errors() => "invalid",
                Some(true) => "enabled",
                Some(false) => "disabled",
                None => "available",
            };
            rows.extend(package.map(|package| row(&package, asked.or(own), state)));
            checked.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
            broken.extend(Some(checked).filter(Compilation::has_errors));
        }
    }
    let header = ["PLUGIN", "VERSION", "FORMAT", "STATE", "COMPATIBLE", "RELEASES", "ROLES"];
    if chosen.format.is_for_machines() || !broken.is_empty() {
        let all: Vec<_> = broken.iter().map(Compilation::findings).collect();
        report::diagnostics(chosen.format, &all)?;
    }
    match table::with_header(header, rows) {
        Some(table) => report::result(chosen.format, &table)?,
        None => report::say("No plugins."),
    }
    Ok(Outcome::refused_if(!broken.is_empty()))
}

fn row(package: &Package, platform: Option<Platform<'_>>, state: &str) -> [String; 7] {
    let joined = |names: indexmap::IndexSet<&str>| match names.is_empty() {
        true => "-".to_owned(),
        false => Vec::from_iter(names).join(","),
    };
    [
        package.name().to_string(),
        package.metadata.version.to_string(),
        package.format().to_string(),
        state.to_owned(),
        platform.map_or("-", |it| if it.suits(package) { "yes" } else { "no" }).to_owned(),
        joined(package.metadata.releases.iter().map(|it| it.version.as_str()).collect()),
        joined(package.roles.iter().map(|(name, _)| name.0.as_str()).collect()),
    ]
}
