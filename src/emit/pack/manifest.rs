//! `target.yaml`

use crate::decode::{At, Map, Short, choice, record, shorthands};
use crate::load::Node;
use crate::source::Text;

record! {
    /// A target made of Tera templates. Its name is that of its folder.
    pub struct Manifest(Snake, Error) {
        /// What `rackc targets` says of it.
        description: Option<Text>,
        /// Whether it runs when no targets are named: `true`, which is the default, `false`, or a
        /// Tera expression such as `has_settings`.
        default: Option<At<Text>>,
        /// What the project file can say under `settings.TARGET`. Templates read `settings.NAME`.
        settings: Map<At<Text>, Short<Declaration>>,
        /// Variables for the templates, by name. Each can use those before it.
        views: Map<At<Text>, Short<OwnView>>,
        /// Targets whose output this one's needs, and which therefore run with it.
        requires: Vec<Requirement>,
        /// The templates to render. The default is each `NAME.tera` once, to the file `NAME`.
        files: Option<Vec<FileRule>>,
    }

    pub struct Declaration(Snake, Error) {
        /// The default is `text`.
        kind as "type": SettingKind = SettingKind::Text,
        /// The type of each value in a `list` or `mapping`. The default is `text`.
        of: Option<At<SettingKind>>,
        /// The only values that a text may have.
        choices: Vec<Text>,
        /// The lowest value that an integer or number may have.
        min: Option<f64>,
        /// The highest.
        max: Option<f64>,
        /// The value when the project gives none. Without one, the template sees `none`.
        default: Option<Node>,
        /// Whether the target refuses to run without a value.
        required: bool = false,
        /// What the editor shows for it.
        description: Option<Text>,
    }

    pub struct OwnView(Snake, Error) {
        /// A Tera expression.
        value: At<Text>,
        /// What it is worked out once for. Only files that are `for` the same thing can use it.
        scope as "for": Scope = Scope::Site,
    }

    pub struct Requirement(Snake, Error) {
        /// The other target's name.
        target: At<Text>,
        /// A Tera expression. The other target is needed only if it is true.
        when: Option<At<Text>>,
    }

    /// One template, and the files that it makes.
    pub struct FileRule(Snake, Error) {
        /// The template's path in the target's folder.
        template: At<Text>,
        /// Where the result goes in the target's output folder. This is a template too.
        path: At<Text>,
        /// What the template is rendered once for. That thing is a variable of the same name.
        scope as "for": Scope = Scope::Site,
        /// A Tera expression. No file is written where it is false.
        when: Option<At<Text>>,
        /// Whether the file is a script.
        executable: bool = false,
    }
}

shorthands!(Declaration = "type", OwnView = "value");

choice! {
    pub enum SettingKind {
        Text = "text",
        /// Text of several lines.
        Lines = "lines",
        Boolean = "boolean",
        Integer = "integer",
        Number = "number",
        Address = "address",
        Subnet = "subnet",
        /// Text that only `reveal` gives.
        Secret = "secret",
        /// The path of another model. The template sees its IR.
        Site = "site",
        List = "list",
        Mapping = "mapping",
    }

    pub enum Scope {
        Site = "site",
        Node = "node",
        Network = "network",
        Zone = "zone",
        Balancer = "balancer",
        /// A node that holds floating addresses or runs balancers, with all that it serves.
        BalancerNode = "balancer_node",
        /// The allocated nodes of a role, of a role and pool, or of those and a secondary role.
        Group = "group",
    }
}
