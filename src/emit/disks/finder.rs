//! The script that finds a scheme's disks on the machine.

use super::searches::{Search, is_named, searches};
use crate::emit::pack::shell;
use crate::ir::scheme::Scheme;
use crate::ir::{Disk, Node};

/// The disks of a scheme, and how to find them.
pub struct Finder<'a> {
    /// In the order of the script's array `claimed`.
    pub disks: Vec<&'a Disk>,
    /// Bash that fills that array, or else says why not and exits with 1.
    pub script: String,
}

impl<'a> Finder<'a> {
    pub fn new(scheme: &Scheme<'a>, node: &'a Node) -> Self {
        let searches = searches(scheme, node);
        let mut script = String::from(include_str!("claim_disks.sh"));
        if searches.iter().any(|search| search.first().criteria.is_some()) {
            script.push_str(include_str!("disk_passes.sh"));
        }
        if searches.iter().any(|search| emulated(search, node).is_some()) {
            script.push_str(include_str!("claim_emulated.sh"));
        }
        for search in &searches {
            script.push_str(&emulated(search, node).unwrap_or_default());
            if !search.kept.is_empty() {
                script.push_str(&format!("keeping={} ", search.kept.len()));
            }
            let words: Vec<_> = search.tests.iter().map(|test| shell(test)).collect();
            script.push_str(&format!("claim_disks {} {}\n", search.count(), words.join(" ")));
        }
        let script = script.trim_end().replace("#!/bin/bash\n", "");
        Finder { disks: searches.into_iter().flat_map(|search| search.used).collect(), script }
    }

    pub fn position(&self, disk: &Disk) -> usize {
        self.disks.iter().take_while(|other| other.name != disk.name).count()
    }
}

/// A guest has none of the hardware's paths and models, but its disks have serials of rackc's making.
fn emulated(search: &Search<'_>, node: &Node) -> Option<String> {
    let disk = search.first();
    node.host.as_ref().filter(|_| !is_named(disk) && disk.multipath.is_none())?;
    if search.used.is_empty() {
        return Some(format!("is_emulated {} || ", shell(&disk.serial)));
    }
    let serials: Vec<_> = search.used.iter().map(|disk| shell(&disk.serial)).collect();
    Some(format!("claim_emulated {} || ", serials.join(" ")))
}
