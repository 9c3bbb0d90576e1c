//! The board that a guest is built on, and the buses that it has.

use crate::ir::{Bus, Firmware, Machine};

#[derive(Clone, Copy, PartialEq)]
pub enum Chipset {
    /// The host's default, which is the i440FX.
    Pc,
    /// RHEL's OVMF runs on no other.
    Q35,
    Arm,
}

impl Chipset {
    pub fn of(machine: &Machine) -> Chipset {
        match machine.firmware {
            _ if machine.is_arm() => Chipset::Arm,
            Firmware::Uefi => Chipset::Q35,
            Firmware::Bios => Chipset::Pc,
        }
    }

    pub fn machine_type(self) -> Option<&'static str> {
        match self {
            Chipset::Pc => None,
            Chipset::Q35 => Some("q35"),
            Chipset::Arm => Some("virt"),
        }
    }

    /// The nearest bus that the board can boot from. Linux names a disk alike on each of them.
    pub fn bus(self, wanted: Bus) -> Bus {
        match (self, wanted) {
            (Chipset::Q35, Bus::Ide) => Bus::Sata,
            (Chipset::Arm, Bus::Ide | Bus::Sata) => Bus::Scsi,
            _ => wanted,
        }
    }

    /// Slots 0 to 2 of the root bus hold the chipset and the video card, and so does q35's last.
    pub fn has_free_slot(self, slot: u8) -> bool {
        slot >= 3 && (self, slot) != (Chipset::Q35, 0x1f)
    }
}
