//! `deployment_tasks.yaml` and the older `tasks.yaml`

use super::{Id, Lenient, OrYaql, Pattern, WithTree};
use crate::decode::{At, Decode, Ignored, OneOrMany, Shape, Value, choice, record, scalars};
use crate::diagnostic::Reported;
use crate::ir::TaskKind;
use crate::normalize::plugins::condition::Condition;
use crate::session::Session;
use crate::source::Text;

pub type Selector = OneOrMany<At<Pattern>>;
type CrossEdges = Lenient<OrYaql<Vec<CrossEdge>>>;

record! {
    /// A step of the deployment. One with the id of a built-in task replaces it.
    pub struct Task(Snake, Open) {
        /// Its name.
        id: At<Id>,
        /// What it does.
        kind as "type": At<TaskKind>,
        /// From `2.0.0`, only its own edges order it. An older task also runs in its groups' turn.
        version: Option<Text>,
        /// The nodes that it runs on: names of roles or tags, `*`, `master` or `/regex/`.
        tags: Option<OrYaql<Selector>>,
        /// The nodes that it runs on, unless it has `tags`.
        roles: Option<OrYaql<Selector>>,
        /// The same as `roles`.
        role: Option<OrYaql<Selector>>,
        /// The nodes that it runs on, unless it has `tags` or `roles`.
        groups: Option<OrYaql<Selector>>,
        /// Stages, and tasks on the same node, that come before it.
        requires: OrYaql<Vec<At<Id>>>,
        /// Stages, and tasks on the same node, that come after it.
        required_for: OrYaql<Vec<At<Id>>>,
        /// Tasks on any node that come before it.
        cross_depends as "cross-depends" | "cross_depends": CrossEdges,
        /// Tasks on any node that come after it.
        cross_depended_by as "cross-depended-by" | "cross_depended_by": CrossEdges,
        /// If this is false the task does nothing, but still orders others.
        condition: Option<OrYaql<Condition>>,
        /// What its type needs.
        parameters: Option<WithTree<Parameters>>,
        /// For a group: the tasks that run on its nodes.
        tasks: OrYaql<Vec<At<Pattern>>>,
        /// How many nodes run it at once.
        strategy: Lenient<OrYaql<Strategy>>,
        /// Events on which Fuel runs it again.
        _reexecute_on: Ignored,
    }

    /// An order between tasks on different nodes.
    pub struct CrossRule(Snake, Open) {
        /// The other task: an id or `/regex/`.
        name: At<Pattern>,
        /// The nodes that it is looked for on: roles, `self`, or null for the stages. The default is all.
        role: Option<OrYaql<Selector>>,
        /// Whether `all` of those nodes count, or `any` one.
        policy: Policy = Policy::All,
    }

    /// What a task is given. Further keys reach the plan unchanged.
    pub struct Parameters(Snake, Ignore) {
        /// For `shell`: the command.
        _cmd: Ignored,
        /// For `puppet`: the manifest.
        _puppet_manifest: Ignored,
        /// For `puppet`: the module path.
        _puppet_modules: Ignored,
        /// Seconds until the task has failed.
        _timeout: Option<OrYaql<f64>>,
        /// How often to try again.
        _retries: Ignored,
        /// Seconds between tries.
        _interval: Ignored,
        /// The working folder. The default is the plugin's own folder on the node.
        _cwd: Ignored,
        /// For `copy_files`: a list of `src` and `dst`.
        _files: Option<OrYaql<Vec<FileCopy>>>,
        /// For `sync`: where the files come from.
        _src: Ignored,
        /// For `sync`: where they go.
        _dst: Ignored,
        /// For `upload_file`: the file to write.
        _path: Ignored,
        /// For `upload_file`: its content.
        _data: Ignored,
        /// How many nodes run the task, or the tasks of the group, at once.
        strategy: Lenient<OrYaql<Strategy>>,
    }

    /// One file to copy.
    pub struct FileCopy(Snake, Ignore) {
        /// The file on the admin node.
        _src: OrYaql<Text>,
        /// Where it goes on the node.
        _dst: OrYaql<Text>,
    }

    /// How many nodes work at once.
    pub struct Strategy(Snake, Open) {
        /// All together, or one after another.
        kind as "type": Pace,
        /// With `parallel`: the most nodes at a time.
        amount: Option<OrYaql<u32>>,
    }

    /// A task that runs before or after the whole deployment, one at a time.
    pub struct LegacyTask(Snake, Open) {
        /// The nodes that it runs on: a list of roles, `*` or `master`.
        role: Selector,
        /// `pre_deployment` or `post_deployment`, with an optional priority such as `/100`.
        stage: At<LegacyStage>,
        /// `shell`, `puppet` or `reboot`.
        kind as "type": At<TaskKind>,
        /// What its type needs, and a `timeout`.
        parameters: WithTree<Parameters>,
    }
}

choice! {
    pub enum Policy {
        All = "all",
        Any = "any",
    }

    pub enum Pace {
        Parallel = "parallel",
        OneByOne = "one_by_one" | "one-by-one",
    }

    pub enum Hook {
        Before = "pre_deployment",
        After = "post_deployment",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LegacyStage {
    pub hook: Hook,
    pub priority: Option<f64>,
}

scalars! {
    LegacyStage: Text, "a stage",
        "write `pre_deployment` or `post_deployment`, with an optional priority such as `/100`",
        |text| {
            let (hook, priority) = match text.split_once('/') {
                Some((hook, number)) => (hook, Some(number.parse::<f64>().ok()?)),
                None => (text, None),
            };
            let hook = Hook::parse(hook)?;
            priority.is_none_or(f64::is_finite).then_some(LegacyStage { hook, priority })
        };
}

#[derive(Clone, Debug)]
pub struct CrossEdge {
    pub rule: CrossRule,
    /// `role: null` is not the same as no `role`.
    pub is_for_stages: bool,
}

impl Decode for CrossEdge {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let is_for_stages = value.get("role").is_some_and(|role| role.node.is_null());
        Ok(CrossEdge { rule: CrossRule::decode(value, session)?, is_for_stages })
    }

    fn shape() -> Shape {
        CrossRule::shape()
    }
}

impl Hook {
    /// The stages after and before which its tasks run.
    pub fn between(self) -> (&'static str, Option<&'static str>) {
        match self {
            Hook::Before => ("pre_deployment_end", Some("deploy_start")),
            Hook::After => ("post_deployment_end", None),
        }
    }
}

impl LegacyTask {
    /// Its name in the plan. `number` is its place in its file, from 1.
    pub fn id(&self, plugin: &str, number: usize) -> Text {
        smol_str::format_smolstr!("{plugin}/{}/{number}", self.stage.hook)
    }

    /// Adding zero makes `-0` sort as 0 does.
    pub fn priority(&self) -> f64 {
        self.stage.priority.unwrap_or(0.0) + 0.0
    }
}

impl CrossRule {
    pub fn roles(&self) -> &[At<Pattern>] {
        self.role.as_ref().and_then(OrYaql::known).map_or(&[], |roles| roles)
    }
}

impl Task {
    pub fn name(&self) -> &Text {
        &self.id.0
    }

    pub fn written_selector(&self) -> Option<&OrYaql<Selector>> {
        [&self.tags, &self.roles, &self.role, &self.groups].into_iter().flatten().next()
    }

    pub fn selector(&self) -> &[At<Pattern>] {
        self.written_selector().and_then(OrYaql::known).map_or(&[], |selector| selector)
    }

    /// Whether it was written for the engine that deploys one group after another.
    pub fn follows_groups(&self) -> bool {
        self.version.as_ref().is_none_or(|it| it.starts_with("1.") || it.starts_with("0."))
    }

    /// Its `cross-depends`, then its `cross-depended-by`.
    pub fn cross_edges(&self) -> [&[CrossEdge]; 2] {
        [&self.cross_depends, &self.cross_depended_by]
            .map(|it| it.get().map_or(&[][..], OrYaql::items))
    }

    /// The most nodes that may run it at once.
    pub fn at_most(&self) -> Option<u32> {
        let in_parameters = self.parameters.as_ref().and_then(|it| it.value.strategy.get());
        let strategy = self.strategy.get().or(in_parameters)?.known()?;
        match strategy.kind {
            Pace::OneByOne => Some(1),
            Pace::Parallel => strategy.amount.as_ref()?.known().copied().filter(|it| *it > 0),
        }
    }
}
