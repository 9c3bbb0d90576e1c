//! The tasks that deploy the nodes' roles.

use super::ir;

ir! {
    pub struct Deployment {}
}

/// Tasks whose order is not known yet.
#[derive(Debug)]
pub struct DeploymentRequest {}
