//! Turns the queue of `tasks.yaml` into tasks of the graph that run at the same points.

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::{NEEDS_REVIEW, Written};
use crate::diagnostic::words;
use crate::load::Node;
use crate::normalize::plugins::format::{
    DEPLOYMENT_TASKS, Hook, LEGACY_TASKS, LegacyTask, PackageVersion, Pattern,
};
use crate::rewrite::editor::{Data, Editor, Revision};
use crate::source::{SourceFile, Sources, Text};

struct Queued<'a> {
    task: &'a LegacyTask,
    tree: &'a Node,
    /// From 1, in the file.
    number: usize,
    new_id: Text,
}

/// Edits the tasks where they stand. Gives the new id for the old id of each that is to move.
pub fn convert(old: &Written, editor: &mut Editor<'_>) -> FxHashMap<Text, Text> {
    report_unversioned(old, editor);
    let (package, Some(list)) = (&old.package, &old.legacy_tasks) else {
        return FxHashMap::default();
    };
    let written = package.legacy_tasks.iter().zip(list.items()).zip(1..);
    let mut queue: Vec<_> = written
        .map(|((task, tree), number)| Queued {
            task,
            tree,
            number,
            new_id: free_id(old, task, number),
        })
        .collect();
    if package.format() == PackageVersion::V1 {
        queue.iter().for_each(|queued| add_primary(queued, editor));
    }
    let Some(first) = queue.first() else { return FxHashMap::default() };
    if let Some(reason) = obstacle(old, &queue, editor) {
        let help = format!(
            "Fuel runs it only with `propagate_task_deploy`; move its tasks to `{DEPLOYMENT_TASKS}` by hand"
        );
        editor.leave(first.task.span, &format!("`{LEGACY_TASKS}`"), reason, &help);
        return FxHashMap::default();
    }
    if let Some(ranked) = queue.iter().find(|queued| queued.task.stage.priority.is_some()) {
        let message = "priorities no longer order these tasks among those of other plugins";
        let help = "name any task of another plugin that must come first under `cross-depends`";
        editor.diagnostics.push(NEEDS_REVIEW.at(ranked.task.stage.span, message).help(help));
    }
    queue.sort_by(|one, other| one.task.priority().total_cmp(&other.task.priority()));
    for (position, queued) in queue.iter().enumerate() {
        convert_one(queued, &queue[..position], editor);
    }
    let ids = queue
        .into_iter()
        .map(|queued| (queued.task.id(package.name(), queued.number), queued.new_id));
    ids.collect()
}

fn report_unversioned(old: &Written, editor: &mut Editor<'_>) {
    let tasks =
        old.package.tasks.iter().filter(|task| task.kind.is_on_nodes() && task.follows_groups());
    let tasks: Vec<_> = tasks.map(|task| &task.id).collect();
    let Some(first) = tasks.first() else { return };
    let message = format!(
        "the order of groups still holds for {}, to keep the plan as it is",
        words::count(tasks.len(), "task")
    );
    let help = "give each `version: 2.0.0`, and `cross-depends` for what other nodes must do first";
    editor.diagnostics.push(NEEDS_REVIEW.at(first.span, message).help(help));
}

fn free_id(old: &Written, task: &LegacyTask, number: usize) -> Text {
    let hook = if task.stage.hook == Hook::Before { "pre" } else { "post" };
    let mut id = format_smolstr!("{}-{hook}-{number}", old.package.name());
    while old.package.tasks.iter().any(|other| *other.name() == id) {
        id = format_smolstr!("{id}-moved");
    }
    id
}

/// In format 1.0.0, `controller` also meant the primary.
fn add_primary(queued: &Queued<'_>, editor: &mut Editor<'_>) {
    let mut roles = role_names(queued);
    if roles.contains(&"controller") && !roles.contains(&"primary-controller") {
        roles.push("primary-controller");
        editor.overwrite(queued.tree, "role", &Data::texts(roles));
    }
}

fn role_names<'a>(queued: &Queued<'a>) -> Vec<&'a str> {
    let written = queued.tree.get("role").into_iter();
    written.flat_map(|role| role.items().iter().chain([role])).filter_map(Node::text).collect()
}

/// Why the tasks cannot be moved as text.
fn obstacle(old: &Written, queue: &[Queued<'_>], editor: &Editor<'_>) -> Option<&'static str> {
    const GRAPH_KEYS: [&str; 8] =
        ["id", "tags", "roles", "groups", "condition", "requires", "required_for", "cross-depends"];
    let is_block = |list: &Node| dash_column(&editor.sources.file(list.span.file).text).is_some();
    let lists = [&old.legacy_tasks, &old.graph_tasks]
        .map(|list| list.as_ref().filter(|list| !list.items().is_empty()));
    let mut starts: Vec<_> = queue.iter().map(|queued| queued.tree.span.direct()).collect();
    starts.sort();
    starts.dedup();
    if starts
        .iter()
        .any(|span| !editor.can_edit(*span) || editor.sources.file(span.file).included_at.is_some())
    {
        Some("some of it comes from elsewhere")
    } else if starts.len() < queue.len() {
        Some("an alias repeats one of its tasks")
    } else if queue.iter().any(|queued| GRAPH_KEYS.iter().any(|key| queued.tree.get(key).is_some()))
    {
        Some("a task has a key that is ignored here, and would count in the graph")
    } else if matches!(lists, [Some(one), Some(other)] if !is_block(one) || !is_block(other)) {
        Some("a list in brackets cannot be joined to another")
    } else {
        None
    }
}

fn convert_one(queued: &Queued<'_>, earlier: &[Queued<'_>], editor: &mut Editor<'_>) {
    let (tree, hook) = (queued.tree, queued.task.stage.hook);
    let (after, before) = hook.between();
    editor.prepend(
        tree.span,
        &[("id", Data::text(&queued.new_id)), ("version", Data::text("2.0.0"))],
    );
    editor.overwrite(tree, "stage", &Data::texts([after]));
    for entry in tree.entries().iter().filter(|entry| entry.name() == "stage") {
        editor.replace(entry.key.span, "requires");
    }
    // What a merge key brings from another task must be overridden, even with nothing.
    let has_merge =
        tree.entries().iter().any(|entry| !editor.is_own_key(tree.span, entry.key.span));
    if before.is_some() || has_merge {
        editor.set(tree.span, "required_for", &Data::texts(before));
    }
    let awaited = awaited(queued, earlier.iter().filter(|other| other.task.stage.hook == hook));
    if !awaited.is_empty() || has_merge {
        editor.set(tree.span, "cross-depends", &Data::List(awaited));
    }
}

/// A task on no node orders nothing, so this goes back to one that runs wherever `queued` does.
fn awaited<'q>(
    queued: &Queued<'_>,
    earlier: impl DoubleEndedIterator<Item = &'q Queued<'q>>,
) -> Vec<Data> {
    let (own, mut edges) = (role_names(queued), Vec::new());
    for other in earlier.rev() {
        let (roles, mut edge) = (role_names(other), vec![("name", Data::text(&other.new_id))]);
        // Fuel looks on the admin node only if it is named.
        edge.extend(roles.contains(&"master").then(|| ("role", Data::texts(&roles))));
        edges.insert(0, Data::Map(edge));
        let is_everywhere = other.task.role.iter().any(|role| matches!(role.value, Pattern::All));
        if own.iter().all(|role| roles.contains(role) || (is_everywhere && *role != "master")) {
            break;
        }
    }
    edges
}

/// Where the dashes of a block list that is the whole document stand.
fn dash_column(text: &str) -> Option<usize> {
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#') && !is_marker(line);
    let first = text.lines().find(is_content)?;
    first.find('-').filter(|_| first.trim_start().starts_with('-'))
}

fn is_marker(line: &str) -> bool {
    matches!(line.trim_end(), "---" | "...")
}

/// Moves the edited text of `tasks.yaml` to the end of `deployment_tasks.yaml`, which must exist.
pub fn relocate(
    old: &Written,
    is_moved: bool,
    mut revisions: Vec<Revision>,
    sources: &Sources,
) -> Vec<Revision> {
    let [legacy, graph] = [&old.legacy_tasks, &old.graph_tasks]
        .map(|list| list.as_ref().map(|list| sources.file(list.span.file)));
    let edited =
        revisions.iter().position(|revision| legacy.is_some_and(|file| file.path == revision.path));
    let moved = edited.filter(|_| is_moved).map(|position| revisions.remove(position).new.text);
    let path = old.package.folder.join(DEPLOYMENT_TASKS);
    revisions
        .extend(legacy.filter(|_| moved.is_some()).map(|file| Revision::replacing(file, None)));
    revisions.extend(match (graph, moved) {
        (None, moved) => Some(Revision::of_new(path, moved.unwrap_or_else(|| "[]\n".into()))),
        (Some(file), moved) => {
            moved.map(|moved| Revision::replacing(file, Some(joined(file, &moved))))
        }
    });
    revisions
}

fn joined(graph: &SourceFile, moved: &str) -> String {
    let line_break = if graph.text.contains("\r\n") { "\r\n" } else { "\n" };
    let column = dash_column(&graph.text);
    let kept = graph.text.lines().filter_map(|line| match column {
        Some(_) => (line.trim_end() != "...").then_some(line),
        // A file without tasks has only its comments to keep.
        None => line.find('#').map(|start| &line[start..]),
    });
    let (from, to) = column.zip(dash_column(moved)).map_or((0, 0), |(to, from)| (from, to));
    let added = moved.lines().filter(|line| !is_marker(line)).map(|line| {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if line.is_empty() { String::new() } else { " ".repeat(to) + &line[indent.min(from)..] }
    });
    kept.map(str::to_owned).chain(added).map(|line| line + line_break).collect()
}
