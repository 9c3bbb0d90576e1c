//! A node's processor, memory and firmware.

use super::{ByteSize, ir};
use crate::decode::{At, choice};
use crate::source::{Span, Text};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Machine {
    /// The number of processors.
    pub cpus: u32,
    /// In bytes.
    pub memory: ByteSize,
    /// How processors and memory are divided.
    pub numa: Vec<NumaCell>,
    /// The processor's kind.
    pub architecture: Architecture,
    /// BIOS or UEFI.
    pub firmware: Firmware,
    /// The model does not state the firmware, so hardware may have either.
    pub firmware_is_assumed: bool,
    /// The boot order.
    pub boot: Vec<BootDevice>,
    /// How long the boot menu is shown. 0 hides it.
    pub boot_menu_ms: u32,
    /// How long to wait before trying again when nothing boots.
    pub reboot_timeout_ms: Option<u32>,
    /// How the guest is run.
    pub hypervisor: Hypervisor,
    /// The guest sees the host's own processor model.
    pub host_cpu: bool,
    /// Memory is backed by huge pages.
    pub huge_pages: bool,
    /// The guest has ACPI.
    pub acpi: bool,
    /// The guest has a high-precision timer.
    pub hpet: bool,
    /// The guest has a VNC console.
    pub vnc: bool,
    /// The guest has a video card.
    pub video: bool,
    /// Disk writes are not flushed: fast, but a crash of the host loses data.
    pub unsafe_disk_cache: bool,
    /// Elements to add to the libvirt domain.
    pub extra_xml: Vec<ExtraXml>,
    #[serde(skip)]
    pub memory_span: Span,
}

impl Machine {
    pub fn set_memory(&mut self, size: At<ByteSize>) {
        (self.memory, self.memory_span) = (size.value, size.span);
    }
}

impl Default for Machine {
    fn default() -> Self {
        Machine {
            cpus: 1,
            memory: ByteSize::gib(2),
            numa: Vec::new(),
            architecture: Architecture::X86_64,
            firmware: Firmware::Bios,
            firmware_is_assumed: true,
            boot: vec![BootDevice::Disk, BootDevice::Network],
            boot_menu_ms: 0,
            reboot_timeout_ms: None,
            hypervisor: Hypervisor::Kvm,
            host_cpu: true,
            huge_pages: false,
            acpi: true,
            hpet: false,
            vnc: true,
            video: true,
            unsafe_disk_cache: false,
            extra_xml: Vec::new(),
            memory_span: Span::NONE,
        }
    }
}

impl Machine {
    /// Nothing if the machine may have either firmware. UEFI is never merely assumed.
    pub fn known_firmware(&self) -> Option<Firmware> {
        (!self.firmware_is_assumed || self.firmware == Firmware::Uefi).then_some(self.firmware)
    }

    pub fn set_firmware(&mut self, firmware: Firmware) {
        (self.firmware, self.firmware_is_assumed) = (firmware, false);
    }

    /// An ARM machine has no BIOS.
    pub fn set_architecture(&mut self, architecture: Architecture) {
        self.architecture = architecture;
        if self.is_arm() {
            self.set_firmware(Firmware::Uefi);
        }
    }

    pub fn is_arm(&self) -> bool {
        self.architecture == Architecture::Aarch64
    }
}

ir! {
    pub struct NumaCell {
        /// Processor numbers and ranges, such as `0,2-3`.
        pub cpus: Text,
        /// In bytes.
        pub memory: ByteSize,
        #[serde(skip)]
        pub cpus_span: Span,
    }

    pub struct ExtraXml {
        /// One or more elements.
        pub text: String,
        #[serde(skip)]
        pub span: Span,
    }
}

choice! {
    pub enum Architecture {
        X86_64 = "x86_64" | "amd64",
        I686 = "i686",
        Aarch64 = "aarch64" | "arm64",
    }

    pub enum Firmware {
        Bios = "bios",
        Uefi = "uefi",
    }

    pub enum BootDevice {
        Disk = "disk" | "hd",
        Cdrom = "cdrom",
        Network = "network" | "pxe",
        Floppy = "fd",
    }

    pub enum Hypervisor {
        Kvm = "kvm",
        /// Software emulation.
        Qemu = "qemu",
        /// libvirt's test driver.
        Test = "test",
    }
}
