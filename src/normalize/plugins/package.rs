//! Reads a plugin's folder or archive.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::archive::Archive;
use super::format::*;
use super::payload::{self, Payload};
use super::release::Platform;
use super::{misnamed, stock, validate};
use crate::decode::{self, Decode};
use crate::diagnostic::{MISSING_KEY, NO_EFFECT, Reported, cause, duplicate};
use crate::load::Node;
use crate::project::plugins::{DEFAULT_OS, Entry};
use crate::resolve;
use crate::session::{Session, UNREADABLE_FILE};
use crate::source::{EntryKind, Inputs, Span, Text};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/stdlib/roles");

/// A plugin, or the built-in roles.
pub struct Package {
    pub is_built_in: bool,
    pub folder: PathBuf,
    pub metadata: Metadata,
    pub settings: Section,
    pub roles: Roles,
    pub volumes: Option<Volumes>,
    pub network_roles: Vec<NetworkRole>,
    pub tasks: Vec<Task>,
    /// Only the built-in package has these.
    pub stock_tasks: Vec<Task>,
    /// For each of its releases.
    pub payloads: Vec<Payload>,
    pub legacy_tasks: Vec<LegacyTask>,
    pub components: Vec<Component>,
}

/// The plugins that could be read. The second with one name is left out.
pub fn read_all(entries: &[Entry], session: &mut Session<'_>) -> Vec<(Package, Entry)> {
    let mut plugins: Vec<(Package, Entry)> = Vec::new();
    for entry in entries {
        let named_at = entry.path.0.span;
        let Ok(package) = Package::read(&entry.path.resolve(&session.sources), named_at, session)
        else {
            session.diagnostics.mark_model_partial();
            continue;
        };
        match plugins.iter().find(|(other, _)| other.name() == package.name()) {
            Some((_, first)) => {
                session.report(duplicate("plugin", package.name(), named_at, first.path.0.span));
            }
            None => plugins.push((package, entry.clone())),
        }
    }
    plugins
}

/// One of the files in `stdlib/roles`.
pub fn built_in_file(name: &str, session: &mut Session<'_>) -> Option<Node> {
    let text = BUILT_IN.get_file(name)?.contents_utf8()?;
    Some(resolve::text(session, &format!("built-in {name}"), text))
}

impl Package {
    pub fn built_in(session: &mut Session<'_>) -> Result<Package, Reported> {
        Reader { folder: None, named_at: Span::NONE, session }.package()
    }

    /// Reads a folder or an archive, and reports whatever is wrong with the plugin on its own.
    pub fn read(
        path: &Path,
        named_at: Span,
        session: &mut Session<'_>,
    ) -> Result<Package, Reported> {
        session.permitted(path, named_at)?;
        let inputs = session.inputs;
        let problem = match inputs.kind(path) {
            Ok(EntryKind::Folder) if find_file(path, METADATA, inputs).is_none() => {
                format!("it has no `{METADATA}`")
            }
            Ok(EntryKind::Folder) => return Package::in_folder(path, named_at, session),
            Ok(EntryKind::File) => {
                match Archive::open(path, inputs)
                    .and_then(|found| Ok((found.plugin_folder()?, found)))
                {
                    Ok((folder, archive)) => {
                        return archive.enter(session, |inside| {
                            Package::in_folder(&folder, named_at, inside)
                        });
                    }
                    Err(error) => error.to_string(),
                }
            }
            Ok(_) => "it is a device, pipe or socket".into(),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                "there is no such folder or archive".into()
            }
            Err(error) => error.to_string(),
        };
        let message = format!("cannot read the plugin `{}`: {problem}", path.display());
        let help = "name a plugin's folder, `.fp` or `.rpm`, or start one with `rackc plugin new`";
        Err(session.report(UNREADABLE_FILE.at(named_at, message).help(help)))
    }

    fn in_folder(
        folder: &Path,
        named_at: Span,
        session: &mut Session<'_>,
    ) -> Result<Package, Reported> {
        let package = Reader { folder: Some(folder), named_at, session }.package()?;
        validate::run(&package, session);
        misnamed::check(folder, session);
        Ok(package)
    }

    pub fn name(&self) -> &Text {
        &self.metadata.name.0
    }

    pub fn plugin_name(&self) -> Option<Text> {
        (!self.is_built_in).then(|| self.name().clone())
    }

    pub fn format(&self) -> PackageVersion {
        self.metadata.package_version.value
    }

    /// The name and version by which Fuel names the plugin's folders.
    pub fn full_name(&self) -> String {
        let parts = if self.format() == PackageVersion::V1 { usize::MAX } else { 2 };
        let version: Vec<&str> = self.metadata.version.split('.').take(parts).collect();
        format!("{}-{}", self.name(), version.join("."))
    }

    /// Where Fuel unpacks the plugin's scripts on a node.
    pub fn folder_on_nodes(&self) -> String {
        format!("/etc/fuel/plugins/{}/", self.full_name())
    }

    /// That of the first release that suits, or without a platform of the first for the usual system.
    pub fn payload_for(&self, platform: Option<Platform<'_>>) -> Payload {
        let suits = |release: &ReleaseEntry| match platform {
            Some(platform) => platform.is_covered_by(release),
            None => release.os.as_ref().is_some_and(|os| os.as_str() == DEFAULT_OS),
        };
        let position = self.metadata.releases.iter().position(suits).unwrap_or_default();
        self.payloads.get(position).cloned().unwrap_or_default()
    }
}

/// The file under its own name, or else with `.yml`.
pub fn find_file(folder: &Path, name: &str, inputs: &dyn Inputs) -> Option<PathBuf> {
    let is_missing = |path: &Path| {
        let kind = inputs.kind(path).map_err(|error| error.kind());
        matches!(kind, Err(ErrorKind::NotFound | ErrorKind::NotADirectory))
    };
    spellings(name).map(|name| folder.join(name)).into_iter().find(|path| !is_missing(path))
}

/// Whether the name is that of a packed plugin, where a project could be meant too.
pub fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["fp", "rpm", "tar", "tgz", "gz"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

struct Reader<'a, 's, 'i> {
    /// The built-in package has none.
    folder: Option<&'a Path>,
    named_at: Span,
    session: &'s mut Session<'i>,
}

impl Reader<'_, '_, '_> {
    fn package(&mut self) -> Result<Package, Reported> {
        use PackageVersion::{V1, V3, V4, V5};

        let root = self.tree(METADATA).ok_or(Reported)?;
        let metadata = decode::document::<Metadata>(&root, self.session);
        // The other files are worth checking even if this one is broken.
        let version = metadata.as_ref().ok().map(|it| it.package_version);
        if let Some((version, folder)) = version.zip(self.folder) {
            let tasks = if version.value < V3 { LEGACY_TASKS } else { DEPLOYMENT_TASKS };
            for name in [ENVIRONMENT_CONFIG, tasks] {
                if find_file(folder, name, self.session.inputs).is_none() {
                    let message = format!("a plugin of format {version} needs `{name}`");
                    let help = "add the file, which may be empty";
                    self.session.report(MISSING_KEY.at(version.span, message).help(help));
                }
            }
        }
        let config: Option<EnvironmentConfig> = self.file(ENVIRONMENT_CONFIG, V1, version);
        let legacy_tasks = self.file(LEGACY_TASKS, V1, version);
        let tasks = self.file(DEPLOYMENT_TASKS, V3, version);
        let roles = self.file(NODE_ROLES, V3, version);
        let volumes = self.file(VOLUMES, V3, version);
        let network_roles = self.file(NETWORK_ROLES, V3, version);
        let components = self.file(COMPONENTS, V4, version);
        // Only Fuel's forms use these, so they are checked and no more.
        self.file::<Sections>(NODE_CONFIG, V5, version);
        self.file::<Section>(NIC_CONFIG, V5, version);
        self.file::<Section>(BOND_CONFIG, V5, version);
        let metadata = metadata?;
        let (stock_tasks, payloads) = match self.folder {
            Some(folder) => (Vec::new(), payload::find_all(&metadata, folder, self.session.inputs)),
            None => (stock::tasks(self.session), Vec::new()),
        };
        Ok(Package {
            stock_tasks,
            payloads,
            is_built_in: self.folder.is_none(),
            folder: self.folder.map(Path::to_owned).unwrap_or_default(),
            metadata,
            settings: config.map(|it| it.attributes).unwrap_or_default(),
            roles: roles.unwrap_or_default(),
            volumes,
            network_roles: network_roles.unwrap_or_default(),
            tasks: tasks.unwrap_or_default(),
            legacy_tasks: legacy_tasks.unwrap_or_default(),
            components: components.unwrap_or_default(),
        })
    }

    fn tree(&mut self, name: &str) -> Option<Node> {
        let Some(folder) = self.folder else { return built_in_file(name, self.session) };
        let path = find_file(folder, name, self.session.inputs)?;
        Some(resolve::file(self.session, &path, self.named_at))
    }

    /// The content of a file that exists from the format `since` on.
    fn file<T: Decode>(
        &mut self,
        name: &str,
        since: PackageVersion,
        version: Option<decode::At<PackageVersion>>,
    ) -> Option<T> {
        if let Some((version, folder)) = version.filter(|it| it.value < since).zip(self.folder) {
            if find_file(folder, name, self.session.inputs).is_some() {
                let message = format!("`{name}` is not read in a plugin of format {version}");
                let help = format!("raise `package_version` to {since}, or remove the file");
                self.session.report(
                    cause!(NO_EFFECT, "file-of-another-format")
                        .at(version.span, message)
                        .help(help),
                );
            }
            return None;
        }
        let root = self.tree(name).filter(|root| !root.is_null())?;
        let content = decode::document(&root, self.session);
        content.inspect_err(|_| self.session.diagnostics.mark_model_partial()).ok()
    }
}
