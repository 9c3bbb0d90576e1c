//! Puts deployment tasks in order.

use crate::diagnostic::Diagnostics;
use crate::ir::{DeploymentRequest, Site};

pub fn order(_site: &mut Site, _request: DeploymentRequest, _diagnostics: &mut Diagnostics) {}
