//! `target.yaml`

use crate::decode::{At, List, choice, record};
use crate::source::Text;

record! {
    /// A target made of Tera templates. Its name is that of its folder.
    pub struct Manifest(Snake, Error) {
        /// What `rackc targets` says of it.
        description: Option<Text>,
        /// Whether it runs when no targets are named.
        default: bool = true,
        /// Targets whose output this one's needs, and which therefore run with it.
        requires: Vec<Requirement>,
        /// The templates to render.
        files: List<FileRule>,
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

choice! {
    pub enum Scope {
        Site = "site",
        Node = "node",
        Network = "network",
        Zone = "zone",
        Balancer = "balancer",
        /// The allocated nodes of a role, of a role and pool, or of those and a secondary role.
        Group = "group",
    }
}
