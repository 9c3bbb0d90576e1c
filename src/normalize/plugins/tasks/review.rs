//! What a plugin's tasks say that cannot be honoured.

use indexmap::IndexMap;

use crate::diagnostic::{NO_EFFECT, NOT_EXPRESSIBLE, cause, codes, words};
use crate::ir::TaskKind;
use crate::normalize::plugins::catalogue::{Catalogue, Defined, PRIMARY};
use crate::normalize::plugins::format::{OrYaql, Task};
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// A task is ordered against an id that is neither built in nor in an enabled plugin. Fuel
    /// dropped such an edge in silence, and plugins rely on that to work with other plugins and
    /// other releases. rackc drops it too. The built-in tasks are those of Fuel 7 to 10.
    UNKNOWN_TASK: Warning = "unknown-task", whole_model => Project("
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 3.0.0,
         fuel_version: ['7.0'], releases: [], licenses: [], authors: [], homepage: '', groups: []}
        #> cache/environment_config.yaml
        #> cache/deployment_tasks.yaml
        - {id: restart, type: reboot, role: '*', requires: [net-config]}
    ");
}

pub fn review(catalogue: &Catalogue<'_>, session: &mut Session<'_>) {
    let mut uses: IndexMap<&Text, Vec<Span>> = IndexMap::new();
    for task in catalogue.tasks.values().filter(|it| !it.package.is_built_in) {
        for (id, span) in ids_in(task.item).filter(|(id, _)| !catalogue.tasks.contains_key(id)) {
            uses.entry(id).or_default().push(span);
        }
        report_placement(task, catalogue, session);
        report_yaql(task.item, session);
    }
    for (id, spans) in uses {
        let mut diagnostic = UNKNOWN_TASK
            .at(spans[0], format!("there is no task `{id}`"))
            .label("this is left out of the order")
            .help("if it belongs to another plugin or release, nothing is wrong");
        if spans.len() > 1 {
            diagnostic =
                diagnostic.note(format!("it is named {}", words::count(spans.len(), "time")));
        }
        let stock =
            catalogue.tasks.first().into_iter().flat_map(|(_, task)| &task.package.stock_tasks);
        let known = catalogue.tasks.keys().copied().chain(stock.map(Task::name)).map(Text::as_str);
        if let Some(meant) = words::misspelt(id, known) {
            diagnostic = diagnostic.help(format!("did you mean `{meant}`?"));
        }
        session.report(diagnostic);
    }
}

fn ids_in(task: &Task) -> impl Iterator<Item = (&Text, Span)> {
    let plain = task.requires.items().iter().chain(task.required_for.items());
    let crossing = task.cross_edges().into_iter().flatten().map(|edge| &edge.rule.name);
    let patterns = task.tasks.items().iter().chain(crossing);
    plain.map(|id| (&id.0, id.span)).chain(patterns.filter_map(|it| Some((it.name()?, it.span))))
}

fn report_placement(
    task: &Defined<'_, Task>,
    catalogue: &Catalogue<'_>,
    session: &mut Session<'_>,
) {
    let (id, written) = (task.item.name(), task.item);
    let is_listed = || {
        let mut listed = catalogue.tasks.values().flat_map(|it| it.item.tasks.items());
        listed.any(|pattern| pattern.matches(id))
    };
    let does_something = !matches!(written.kind.value, TaskKind::Skipped | TaskKind::Stage);
    if does_something && written.written_selector().is_none() && !is_listed() {
        let diagnostic = cause!(NO_EFFECT, "task-without-nodes")
            .at(task.span, format!("`{id}` runs on no node"));
        session.report(diagnostic.help("give it `roles`, or list it in a group's `tasks`"));
    }
    // Plugins name the roles of other plugins freely, so only a near miss is suspect.
    for pattern in written.selector() {
        let Some(label) = pattern.name().filter(|it| catalogue.role(it).is_none()) else {
            continue;
        };
        let known = catalogue.roles.keys().map(|name| name.as_str());
        let plain = label.strip_prefix(PRIMARY).unwrap_or(label);
        if let Some(meant) = words::misspelt(plain, known) {
            let diagnostic = cause!(NO_EFFECT, "task-for-unknown-role")
                .at(pattern.span, format!("there is no role `{plain}`"));
            session.report(diagnostic.help(format!("did you mean `{meant}`?")));
        }
    }
}

fn report_yaql(task: &Task, session: &mut Session<'_>) {
    let crossing =
        [&task.cross_depends, &task.cross_depended_by].map(|it| it.get().and_then(OrYaql::yaql));
    let roles = task
        .cross_edges()
        .into_iter()
        .flatten()
        .map(|it| it.rule.role.as_ref().and_then(OrYaql::yaql));
    let own = [
        task.requires.yaql(),
        task.required_for.yaql(),
        task.tasks.yaql(),
        task.written_selector().and_then(OrYaql::yaql),
    ];
    for text in own.into_iter().chain(crossing).chain(roles).flatten() {
        let message = format!(
            "YAQL decides where or when `{}` runs, and rackc does not evaluate it",
            task.name()
        );
        let diagnostic = cause!(NOT_EXPRESSIBLE, "yaql-condition")
            .at(text.span, message)
            .label("the plan is made without this");
        session.report(diagnostic.help("write the roles or ids out"));
    }
}
