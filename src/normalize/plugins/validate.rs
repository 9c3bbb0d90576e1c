//! Rules for one plugin that its shape alone does not express.

use super::condition::{Condition, INVALID_CONDITION, MODELS, TASK_MODELS};
use super::format::*;
use super::package::Package;
use super::payload;
use crate::decode::At;
use crate::diagnostic::{
    INCOMPLETE, INVALID_VALUE, MISSING_KEY, NO_EFFECT, Severity, cause, codes, duplicate, words,
};
use crate::ir::TaskKind;
use crate::rules::repeats;
use crate::session::{Session, UNREADABLE_FILE};
use crate::source::{Span, Text};
use PackageVersion::{V1, V2, V3, V4, V5};

codes! {
    /// The plugin's `package_version` is older than 5.0.0. It works as it is; the note lists what
    /// to change to bring it to the current format.
    OLD_PLUGIN_FORMAT: Note = "old-plugin-format" => Project("
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 1.0.0,
         fuel_version: ['6.0'], releases: []}
        #> cache/tasks.yaml
        #> cache/environment_config.yaml
    ");
}

pub fn run(package: &Package, session: &mut Session<'_>) {
    metadata(package, session);
    for release in package.metadata.releases.iter().filter(|release| !release.is_release) {
        supported_release(release, package, session);
    }
    repositories(package, session);
    for (_, attribute) in &package.settings.attributes {
        setting(attribute, session);
    }
    package.tasks.iter().for_each(|it| task(it, package.format(), session));
    for condition in package.tasks.iter().filter_map(|it| it.condition.as_ref()?.known()) {
        own_settings(condition, package, session);
    }
    package.legacy_tasks.iter().for_each(|it| legacy_task(it, package.format(), session));
    repeated("task", package.tasks.iter().map(|it| (it.name(), it.id.span)), session);
    if let Some(file) = &package.volumes {
        repeated("volume", file.volumes.iter().map(|it| (&it.id.value, it.id.span)), session);
        for (role, list) in file.volumes_roles_mapping.iter().filter(|(_, it)| it.is_empty()) {
            let message = format!("`{}` has no usable volume", role.0);
            session.report(INCOMPLETE.at(list.span, message).help("give it `os` at least"));
        }
    }
    for restriction in package.roles.iter().flat_map(|(_, role)| &role.restrictions) {
        restriction.0.condition.check_models(MODELS, session);
    }
    advise_upgrade(package, session);
}

fn repeated<'a>(
    noun: &str,
    names: impl Iterator<Item = (&'a Text, Span)>,
    session: &mut Session<'_>,
) {
    for ((_, first), (name, again)) in repeats(names, |(name, _)| name) {
        session.report(duplicate(noun, name, again, first));
    }
}

/// The keys that `format` requires and the plugin lacks.
pub fn missing_keys(metadata: &Metadata, format: PackageVersion) -> Vec<&'static str> {
    let keys = [
        ("licenses", V2, metadata.licenses.is_some()),
        ("authors", V2, metadata.authors.is_some()),
        ("homepage", V2, metadata.homepage.is_some()),
        ("groups", V2, metadata.groups.is_some()),
        ("is_hotpluggable", V4, metadata.is_hotpluggable.is_some()),
    ];
    keys.into_iter().filter(|&(_, since, has)| since <= format && !has).map(|it| it.0).collect()
}

/// The entries of `fuel_version` that cannot read `format`.
pub fn outdated_fuel(metadata: &Metadata, format: PackageVersion) -> Vec<&At<Text>> {
    let is_outdated = |version: &&At<Text>| {
        let mut numbers = version.split('.').map(str::parse::<u32>);
        let (major, minor) = (numbers.next(), numbers.next().unwrap_or(Ok(0)));
        matches!((major, minor), (Some(Ok(a)), Ok(b)) if [a, b] < format.first_fuel())
    };
    metadata.fuel_version.iter().filter(is_outdated).collect()
}

fn metadata(package: &Package, session: &mut Session<'_>) {
    let (metadata, format) = (&package.metadata, package.metadata.package_version);
    let missing = missing_keys(metadata, format.value);
    if !missing.is_empty() {
        let message = format!("a plugin of format {format} needs {}", words::listed(&missing));
        let help = format!("add what is missing to `{METADATA}`");
        session.report(MISSING_KEY.at(format.span, message).help(help));
    }
    for version in outdated_fuel(metadata, format.value) {
        let [major, minor] = format.first_fuel();
        let message = format!("Fuel {version} cannot read a plugin of format {format}");
        let diagnostic = INVALID_VALUE.at(version.span, message).also(format.span, "the format");
        session.report(diagnostic.help(format!("list only {major}.{minor} and later")));
    }
    for group in metadata.groups.iter().flat_map(|groups| groups.iter()) {
        if group.value == PluginGroup::Equipment {
            require_format(V4, package.format(), "the group `equipment`", group.span, session);
        }
    }
}

fn require_format(
    needed: PackageVersion,
    format: PackageVersion,
    feature: &str,
    at: Span,
    session: &mut Session<'_>,
) {
    if format < needed {
        let message = format!("{feature} needs format {needed}, but the plugin has {format}");
        session.report(INVALID_VALUE.at(at, message).help("raise `package_version`"));
    }
}

fn supported_release(release: &ReleaseEntry, package: &Package, session: &mut Session<'_>) {
    for (key, is_given) in [("os", release.os.is_some()), ("mode", release.mode.is_some())] {
        if !is_given {
            let message = format!("the release `{}` lacks `{key}`", release.version);
            let help = "give each release an `os`, a `version` and a list of `mode`s";
            session.report(MISSING_KEY.at(release.span, message).help(help));
        }
    }
    if let Some(os) = release.os.as_ref().filter(|os| !["ubuntu", "centos"].contains(&os.as_str()))
    {
        let message = format!("Fuel's plugin builder knows no operating system `{os}`");
        session.report(INVALID_VALUE.at(os.span, message).suggest(os, ["ubuntu", "centos"]));
    }
    // Version control drops empty folders, so a missing one is no error.
    for path in release.deployment_scripts_path.iter().chain(&release.repository_path) {
        if payload::within_plugin(path).is_none() {
            let diagnostic = INVALID_VALUE.at(path.span, format!("`{path}` is outside the plugin"));
            let help = "move the folder into the plugin, which is all that nodes can fetch";
            session.report(diagnostic.severity(Severity::Warning).help(help));
        } else if session.inputs.kind(&package.folder.join(path.as_str())).is_err() {
            let diagnostic = UNREADABLE_FILE.at(path.span, format!("the plugin has no `{path}`"));
            let help = "create the folder before you package the plugin";
            session.report(diagnostic.severity(Severity::Warning).help(help));
        }
    }
}

fn repositories(package: &Package, session: &mut Session<'_>) {
    for (release, payload) in package.metadata.releases.iter().zip(&package.payloads) {
        let unindexed = payload.repository.as_ref().filter(|found| !found.has_index);
        if let Some((found, path)) = unindexed.zip(release.repository_path.as_ref()) {
            let command =
                if found.is_for_yum { "createrepo ." } else { "dpkg-scanpackages . > Packages" };
            let diagnostic = INCOMPLETE
                .at(
                    path.span,
                    format!("`{path}` has packages but no index, so nodes cannot use it"),
                )
                .help(format!("run `{command}` in that folder"));
            session.report(diagnostic.severity(Severity::Warning));
        }
    }
}

fn setting(attribute: &Attribute, session: &mut Session<'_>) {
    if attribute.weight.is_none() {
        let diagnostic = MISSING_KEY.at(attribute.span, "this setting lacks `weight`");
        session.report(diagnostic.help("add a number, which orders the settings in Fuel's form"));
    }
    let default = &attribute.value;
    if let Some(number) = default.text().filter(|_| json(default).is_number()) {
        let message = format!("Fuel's plugin builder refuses the bare number {number}");
        let diagnostic = INVALID_VALUE.at(default.span, message).help("put it in quotes");
        session.report(diagnostic.replace_with(&format!("'{number}'"), true));
    }
}

fn needed_parameters(kind: TaskKind) -> &'static [&'static str] {
    match kind {
        TaskKind::Puppet => &["puppet_manifest", "puppet_modules", "timeout"],
        TaskKind::Shell => &["cmd"],
        TaskKind::CopyFiles => &["files"],
        TaskKind::Sync => &["src", "dst"],
        TaskKind::UploadFile => &["path", "data"],
        TaskKind::Reboot | TaskKind::Skipped | TaskKind::Group | TaskKind::Stage => &[],
    }
}

fn require_parameters(
    kind: At<TaskKind>,
    given: Option<&WithTree<Parameters>>,
    needed: &[&str],
    session: &mut Session<'_>,
) {
    let has = |key: &str| given.is_some_and(|it| it.tree.get(key).is_some());
    let missing: Vec<_> = needed.iter().filter(|key| !has(key)).collect();
    if missing.is_empty() || has("yaql_exp") {
        return;
    }
    let message = format!("a `{kind}` task needs {} in `parameters`", words::listed(&missing));
    let at = given.map_or(kind.span, |it| it.tree.span);
    session.report(MISSING_KEY.at(at, message).help("add what is missing, with a value"));
}

fn task(task: &Task, format: PackageVersion, session: &mut Session<'_>) {
    let kind = task.kind;
    if let Some(condition) = task.condition.as_ref().and_then(OrYaql::known) {
        condition.check_models(TASK_MODELS, session);
    }
    require_parameters(kind, task.parameters.as_ref(), needed_parameters(kind.value), session);
    for pattern in task.selector().iter().filter(|it| matches!(it.value, Pattern::Regex(_))) {
        require_format(V4, format, "a `/regex/` role", pattern.span, session);
    }
    let rules = task.cross_edges().into_iter().flatten().map(|edge| &edge.rule);
    let crossing = rules.flat_map(|rule| std::iter::once(&rule.name).chain(rule.roles()));
    for pattern in task.selector().iter().chain(task.tasks.items()).chain(crossing) {
        if matches!(pattern.value, Pattern::Unsupported) {
            let diagnostic = cause!(NO_EFFECT, "unreadable-regex")
                .at(pattern.span, "rackc cannot read this regular expression");
            let help = "check its syntax, and do without look-around and back-references";
            session.report(diagnostic.label("it matches nothing").help(help));
        }
    }
}

/// A task's condition reads a missing setting as null, so a slip would skip the task in silence.
fn own_settings(condition: &Condition, package: &Package, session: &mut Session<'_>) {
    // An error may be what has lost the setting.
    if session.diagnostics.has_errors() {
        return;
    }
    let prefix = format!("settings:{}.", package.name());
    for (path, at) in condition.paths(&session.sources) {
        let Some(rest) = path.strip_prefix(&prefix) else { continue };
        let name = rest.split('.').next().unwrap_or_default();
        let diagnostic = if name == "metadata" {
            continue;
        } else if package.settings.attribute(name).is_none() {
            let known = package.settings.attributes.iter().map(|(name, _)| name.as_str());
            let help = words::did_you_mean(name, known)
                .unwrap_or_else(|| format!("add it to `{ENVIRONMENT_CONFIG}`"));
            let message = format!("`{}` has no setting `{name}`", package.name());
            INVALID_CONDITION.at(at, message).label("this is always null").help(help)
        } else if name == rest {
            let message = format!("this is the whole setting `{name}`, and not its value");
            INVALID_CONDITION.at(at, message).help(format!("write `{path}.value`"))
        } else {
            continue;
        };
        session.report(diagnostic.severity(Severity::Warning));
    }
}

fn legacy_task(task: &LegacyTask, format: PackageVersion, session: &mut Session<'_>) {
    match task.kind.value {
        TaskKind::Puppet | TaskKind::Shell => {}
        TaskKind::Reboot => require_format(V2, format, "`reboot`", task.kind.span, session),
        other => {
            let message = format!("`{LEGACY_TASKS}` cannot hold a `{other}` task");
            let help =
                format!("use `shell`, `puppet` or `reboot`, or move it to `{DEPLOYMENT_TASKS}`");
            session.report(INVALID_VALUE.at(task.kind.span, message).help(help));
            return;
        }
    }
    let mut needed = [needed_parameters(task.kind.value), &["timeout"]].concat();
    needed.dedup();
    require_parameters(task.kind, Some(&task.parameters), &needed, session);
    if task.stage.priority.is_some() {
        require_format(V2, format, "a stage's priority", task.stage.span, session);
    }
}

fn advise_upgrade(package: &Package, session: &mut Session<'_>) {
    let (metadata, format) = (&package.metadata, package.metadata.package_version);
    if format.value == V5 {
        return;
    }
    let (missing, outdated) = (missing_keys(metadata, V5), outdated_fuel(metadata, V5));
    let unversioned =
        package.tasks.iter().filter(|it| it.kind.is_on_nodes() && it.follows_groups());
    let unversioned: Vec<_> = unversioned.map(Task::name).collect();
    let message = format!("`{}` has format {format}; the current one is {V5}", package.name());
    let mut diagnostic = OLD_PLUGIN_FORMAT.at(format.span, message);
    let changes = &mut diagnostic.notes;
    if !missing.is_empty() {
        changes.push(format!("add {}", words::listed(&missing)));
    }
    if !outdated.is_empty() {
        let outdated = words::listed(&outdated);
        changes.push(format!("list only 9.0 and later in `fuel_version`, not {outdated}"));
    }
    if format.value < V3 {
        changes.push(format!("add `{DEPLOYMENT_TASKS}`"));
    }
    if !package.legacy_tasks.is_empty() {
        changes.push(format!("move the tasks of `{LEGACY_TASKS}` to `{DEPLOYMENT_TASKS}`"));
        if format.value == V1 {
            changes.push("name `primary-controller` wherever a task names `controller`".into());
        }
    }
    if !unversioned.is_empty() {
        let tasks = words::listed(&unversioned);
        changes.push(format!("give `version: 2.0.0` and any `cross-depends` to {tasks}"));
    }
    changes.push(format!("set `package_version: '{V5}'`"));
    session.report(diagnostic.help("run `rackc rewrite` on the plugin's folder"));
}
