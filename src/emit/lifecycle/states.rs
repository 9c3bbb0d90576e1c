//! Who moves an asset through its life, and how a wipe proceeds.

use crate::decode::choice;

choice! {
    /// Who carries a step out.
    pub enum Agent {
        Reconciler = "reconciler",
        Provisioner = "provisioner",
        Puppet = "puppet",
        Decommissioner = "decommissioner",
    }

    /// The value of `POWER_STATUS`: how far the wiping of a cancelled asset has come.
    pub enum Phase {
        /// The asset was on, and has been powered off.
        On = "on",
        Cleaning = "cleaning",
        Cleaning2 = "cleaning2",
        Cleaned = "cleaned",
        Unknown = "unknown",
        Unmanaged1 = "unmanaged1",
        Unmanaged2 = "unmanaged2",
        Unmanaged = "unmanaged",
    }

    /// What the decommissioner does to earn the next phase.
    pub enum Operation {
        PowerOff = "power-off",
        PowerOn = "power-on",
        /// Boots the asset into the image that erases its disks.
        Wipe = "wipe",
        ConfirmWipe = "confirm-wipe",
    }
}

/// One day's work of the decommissioner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Attempt {
    pub operation: Operation,
    pub on_success: Phase,
    /// Without one, a failure leaves the phase as it is.
    pub on_failure: Option<Phase>,
}

impl Attempt {
    /// What follows a phase, or starts the process. Nothing follows the end of either path.
    pub fn after(phase: Option<Phase>) -> Option<Attempt> {
        let good = |operation, on_success| Attempt { operation, on_success, on_failure: None };
        let power_off =
            |failed| Attempt { on_failure: Some(failed), ..good(Operation::PowerOff, Phase::On) };
        Some(match phase {
            None => power_off(Phase::Unknown),
            Some(Phase::On) => good(Operation::PowerOn, Phase::Cleaning),
            Some(Phase::Cleaning) => good(Operation::Wipe, Phase::Cleaning2),
            Some(Phase::Cleaning2) => good(Operation::ConfirmWipe, Phase::Cleaned),
            Some(Phase::Unknown) => power_off(Phase::Unmanaged1),
            Some(Phase::Unmanaged1) => power_off(Phase::Unmanaged2),
            Some(Phase::Unmanaged2) => power_off(Phase::Unmanaged),
            Some(Phase::Cleaned | Phase::Unmanaged) => return None,
        })
    }
}
