//! `rackc plugin build`

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};
use walkdir::{DirEntry, WalkDir};

use crate::cli::{Outcome, files, report};
use crate::compile::check_plugin;
use crate::diagnostic::render::Format;
use crate::disk::DiskInputs;
use crate::failure::Failure;
use crate::normalize::plugins::format::{file_shapes, spellings};
use crate::normalize::plugins::{Package, contained};
use crate::output::OUTPUT_MANIFEST;
use crate::session::{Access, Session};
use crate::source::{Inputs, Span, tidy_path};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The file to write [default: DIR/NAME-VERSION.fp]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to print diagnostics
    #[arg(long, value_parser = crate::cli::args::formats(), default_value = "human")]
    format: Format,
}

pub fn run(
    Args { folder, output, format }: &Args,
    inputs: &DiskInputs,
) -> Result<Outcome, Failure> {
    if folder.is_file() {
        let message = format!("`{}` is not a folder", folder.display());
        return Err(Failure::new(message).help("name the folder that holds `metadata.yaml`"));
    }
    // What the plugin includes from elsewhere would be missing from the archive.
    let access = Access { confined_to: Some(vec![inputs.locate(folder)]), ..Access::default() };
    let checked = check_plugin(inputs, folder, access, false);
    report::diagnostics(*format, &[checked.findings()])?;
    let package = Package::read(folder, Span::NONE, &mut Session::new(inputs));
    let Some(package) = package.ok().filter(|_| !checked.has_errors()) else {
        report::say("The plugin has errors, so no archive was written.");
        return Ok(Outcome::Refused);
    };
    let name = format!("{}-{}", package.name(), package.metadata.version);
    if name.contains('/') {
        let message = format!("no file can be named `{name}`");
        return Err(Failure::new(message).help("write a `version` such as 1.0.0"));
    }
    let output = output.clone().unwrap_or_else(|| tidy_path(&folder.join(format!("{name}.fp"))));
    if output.extension().is_some_and(|extension| extension == "rpm") {
        return Err(Failure::new("rackc writes no RPM files").help("end the name with `.fp`"));
    }
    let bytes = pack(folder, Path::new(&package.full_name()), &inputs.locate(&output))
        .map_err(|error| Failure::io("pack", folder, &error))?;
    files::write_all([(&output, bytes)])?;
    report::say(&format!("Wrote {}.", output.display()));
    Ok(Outcome::Success)
}

/// Hidden files may be a checkout's or hold credentials, and compiled output may hold passwords.
fn belongs(entry: &DirEntry, output: &Path) -> bool {
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    let is_archive = entry.depth() == 1 && (name.ends_with(".fp") || name.ends_with(".rpm"));
    !(name.starts_with('.') || is_archive || path == output || path.join(OUTPUT_MANIFEST).exists())
}

/// Fuel knows a plugin's own files only as `.yaml`.
fn name_for_fuel(folder: &Path, inner: &Path) -> PathBuf {
    let renamed = inner.with_extension("yaml");
    let mut own = file_shapes().into_iter().flat_map(|(name, _)| spellings(name));
    let is_own = own.any(|name| inner == Path::new(&name));
    if is_own && !folder.join(&renamed).exists() { renamed } else { inner.into() }
}

/// Only names, contents and whether a file is executable reach the archive, in the order of names.
fn pack(folder: &Path, top: &Path, output: &Path) -> io::Result<Vec<u8>> {
    let folder = folder.canonicalize()?;
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    // Fuel's client reads the first file whose name holds `metadata.yaml`.
    let order = |entry: &DirEntry| {
        let name = entry.file_name().to_owned();
        (name != "metadata.yaml" && name != "metadata.yml", name)
    };
    let walk = WalkDir::new(&folder).sort_by_key(order).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || belongs(entry, output)) {
        let entry = entry?;
        let inner = entry.path().strip_prefix(&folder).map_err(io::Error::other)?;
        let (path, found) =
            (top.join(name_for_fuel(&folder, inner)), entry.path().symlink_metadata()?);
        let refusal = |reason| io::Error::other(format!("`{}` {reason}", inner.display()));
        let mut header = Header::new_gnu();
        header.set_mode(if found.permissions().mode() & 0o100 == 0 { 0o644 } else { 0o755 });
        header.set_mtime(0);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(if found.is_file() { found.len() } else { 0 });
        if found.is_file() {
            header.set_entry_type(EntryType::Regular);
            archive.append_data(&mut header, path, std::fs::File::open(entry.path())?)?;
        } else if found.is_dir() {
            header.set_entry_type(EntryType::Directory);
            archive.append_data(&mut header, path, io::empty())?;
        } else if found.is_symlink() {
            let target = std::fs::read_link(entry.path())?;
            contained(&inner.with_file_name(&target))
                .ok_or_else(|| refusal("links out of the plugin"))?;
            header.set_entry_type(EntryType::Symlink);
            archive.append_link(&mut header, path, target)?;
        } else {
            return Err(refusal("is a device, pipe or socket"));
        }
    }
    archive.into_inner()?.finish()
}
