//! The folder in which Ardana's configuration processor keeps what it has given out.

use std::path::{Path, PathBuf};

use super::Model;
use super::format::{NetworkGroupName, ServerName};
use crate::decode::{Map, Ref, record};
use crate::diagnostic::{Diagnostics, codes};
use crate::lock::Lock;
use crate::session::Session;
use crate::source::{Text, tidy_path};

codes! {
    /// Ardana has deployed this model, and a `persistent_state` folder records which server became
    /// which member, with which addresses. rackc allocates afresh, and can arrive at others.
    /// `rackc import` puts the real ones in the lock file.
    STATE_NOT_IMPORTED: Warning = "state-not-imported" => Ardana("
        #> persistent_state/server_allocations.yml
        {}
    ");
}

/// The project's key for [`Departures`].
pub const KEY: &str = "as_deployed";

/// By server id.
pub type Departures = Map<Ref<ServerName>, Departure>;

record! {
    /// What a deployed server has, though the model would not give it that.
    pub struct Departure(Snake, Error) {
        /// What its host names start with, in place of the model's prefixes and its number.
        name: Option<Text>,
        /// Network groups in which it has an address that none of its components needs.
        network_groups: Vec<Ref<NetworkGroupName>>,
    }
}

/// It also has the cloud's passwords, so nothing in it is read as part of a model.
pub const FOLDER: &str = "persistent_state";
pub const MEMBERS: &str = "server_allocations.yml";
pub const ADDRESSES: &str = "ip_addresses.yml";

pub fn is_in(folder: &Path, session: &Session<'_>) -> bool {
    [MEMBERS, ADDRESSES].iter().any(|name| session.inputs.kind(&folder.join(name)).is_ok())
}

/// The state inside the model's folder, or beside it.
pub(super) fn beside(model: &Path, session: &Session<'_>) -> Option<PathBuf> {
    let neighbour = match model.file_name() {
        Some(_) => model.with_file_name(FOLDER),
        None => model.join("..").join(FOLDER),
    };
    [model.join(FOLDER), neighbour].iter().map(|folder| tidy_path(folder)).find(|folder| {
        is_in(folder, session) && session.access.permits(&session.inputs.locate(folder))
    })
}

pub(super) fn suggest_import(model: &Model, lock: &Lock, diagnostics: &mut Diagnostics) {
    let Some((state, cloud)) = model.state.as_ref().zip(model.sections.cloud.first()) else {
        return;
    };
    if model.sections.servers.iter().all(|server| lock.member(&server.id).is_none()) {
        let (name, state) = (&cloud.name, state.display());
        let message = format!(
            "`{name}` is deployed, and may have other names and addresses than it gets here"
        );
        let help =
            format!("run `rackc import {state}` in the project's folder, and compile that project");
        diagnostics.push(STATE_NOT_IMPORTED.at(name.span, message).help(help));
    }
}
