//! The agent's tasks. It drops a key that it does not know without a word, so every key that rackc
//! can send is spelt here and nowhere else.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::Serialize;
use uuid::Uuid;

use crate::decode::choice;
use crate::ir::{Firmware, Mac, Vlan};
use crate::source::Text;

/// An object without nesting.
pub type Flat = BTreeMap<Text, String>;

choice! {
    pub enum Brand {
        Bhyve = "bhyve",
        Kvm = "kvm",
    }

    pub enum Compression {
        None = "none",
        Gzip = "gzip",
        Bzip2 = "bzip2",
    }

    pub enum DiskModel {
        Virtio = "virtio",
        Ahci = "ahci",
        Ide = "ide",
        Scsi = "scsi",
    }

    pub enum NicModel {
        Virtio = "virtio",
        E1000 = "e1000",
        Rtl8139 = "rtl8139",
    }
}

/// Declares payloads that leave out whatever is unset or empty: the mere presence of some keys,
/// such as `add_nics`, reboots a VM.
macro_rules! payloads {
    ($($(#[$meta:meta])* pub struct $name:ident {
        $($field:ident: $type:ty,)* ; $($optional:ident: $optional_type:ty,)*
    })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Serialize)]
        pub struct $name {
            $(pub $field: $type,)*
            $(#[serde(skip_serializing_if = "is_default")] pub $optional: $optional_type,)*
        }
    )+};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

payloads! {
    pub struct Machine {
        uuid: Uuid,
        brand: Brand,
        alias: String,
        hostname: String,
        owner_uuid: Uuid,
        ram: u64,
        vcpus: u32,
        autoboot: bool,
        ;
        bootrom: Option<Firmware>,
        cpu_type: Option<&'static str>,
        flexible_disk_size: Option<u64>,
        disks: Vec<Disk>,
        nics: Vec<Nic>,
        resolvers: Vec<IpAddr>,
        routes: Flat,
        tags: Flat,
        customer_metadata: Flat,
        internal_metadata: Flat,
    }

    pub struct Disk {
        model: DiskModel,
        ;
        boot: bool,
        image_uuid: Option<Uuid>,
        size: Option<u64>,
        pci_slot: Option<String>,
    }

    pub struct Nic {
        mac: Mac,
        nic_tag: Text,
        model: NicModel,
        vlan_id: Vlan,
        ;
        primary: bool,
        ips: Vec<String>,
        gateways: Vec<IpAddr>,
        mtu: Option<u32>,
        allowed_ips: Vec<IpAddr>,
        allow_ip_spoofing: bool,
    }

    #[derive(Default)]
    pub struct Update {
        uuid: Uuid,
        ;
        alias: Option<String>,
        hostname: Option<String>,
        owner_uuid: Option<Uuid>,
        ram: Option<u64>,
        vcpus: Option<u32>,
        autoboot: Option<bool>,
        bootrom: Option<Firmware>,
        cpu_type: Option<&'static str>,
        flexible_disk_size: Option<u64>,
        resolvers: Option<Vec<IpAddr>>,
        remove_nics: Vec<Mac>,
        update_nics: Vec<NicUpdate>,
        add_nics: Vec<Nic>,
        remove_disks: Vec<String>,
        update_disks: Vec<DiskUpdate>,
        add_disks: Vec<Disk>,
        remove_routes: Vec<Text>,
        set_routes: Flat,
        remove_tags: Vec<Text>,
        set_tags: Flat,
        remove_customer_metadata: Vec<Text>,
        set_customer_metadata: Flat,
        remove_internal_metadata: Vec<Text>,
        set_internal_metadata: Flat,
    }

    #[derive(Default)]
    pub struct NicUpdate {
        mac: Mac,
        ;
        nic_tag: Option<Text>,
        model: Option<NicModel>,
        vlan_id: Option<Vlan>,
        primary: bool,
        ips: Option<Vec<String>>,
        gateways: Option<Vec<IpAddr>>,
        mtu: Option<u32>,
        allowed_ips: Option<Vec<IpAddr>>,
        allow_ip_spoofing: Option<bool>,
    }

    pub struct DiskUpdate {
        path: String,
        ;
        model: Option<DiskModel>,
        size: Option<u64>,
        dangerous_allow_shrink: bool,
    }

    /// A change of power state. Being in that state already is no failure.
    pub struct Power {
        uuid: Uuid,
        idempotent: bool,
        ;
        force: bool,
        timeout: Option<u32>,
    }

    pub struct Manifest {
        uuid: Uuid,
        owner: Uuid,
        name: Text,
        version: Text,
        ;
    }

    pub struct PropertyQuery {
        ;
        dataset: Option<Text>,
        properties: Vec<Text>,
    }
}

impl Power {
    pub fn of(uuid: Uuid) -> Power {
        Power { uuid, idempotent: true, force: false, timeout: None }
    }
}

/// It is written as the body of `POST /tasks`.
#[derive(Debug, Serialize)]
#[serde(tag = "task", content = "params", rename_all = "snake_case")]
pub enum Task {
    ImageEnsurePresent {
        image_uuid: Uuid,
    },
    MachineCreate(Box<Machine>),
    MachineUpdate(Box<Update>),
    MachineLoad {
        uuid: Uuid,
    },
    MachineDestroy {
        uuid: Uuid,
    },
    MachineBoot(Power),
    MachineShutdown(Power),
    MachineReboot(Power),
    MachineCreateImage {
        uuid: Uuid,
        compression: Compression,
        incremental: bool,
        imgapi_url: Text,
        manifest: Manifest,
    },
    ZfsCreateDataset {
        dataset: Text,
    },
    ZfsDestroyDataset {
        dataset: Text,
    },
    ZfsSnapshotDataset {
        dataset: Text,
    },
    ZfsRollbackDataset {
        dataset: Text,
    },
    ZfsCloneDataset {
        snapshot: Text,
        dataset: Text,
    },
    ZfsRenameDataset {
        dataset: Text,
        newname: Text,
    },
    ZfsSetProperties {
        dataset: Text,
        properties: Flat,
    },
    ZfsGetProperties(PropertyQuery),
    ZfsListDatasets {},
    ZfsListPools {},
}

pub fn flat<V: ToString>(entries: &[(Text, V)]) -> Flat {
    entries.iter().map(|(key, value)| (key.clone(), value.to_string())).collect()
}
