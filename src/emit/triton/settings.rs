//! What the project file says to the `triton` target.

use std::net::IpAddr;

use uuid::Uuid;

use super::payload::{Brand, Compression};
use crate::decode::{At, FilePath, Lines, Map, Ranged, choice, record, scalars};
use crate::emit::settings::TargetSettings;
use crate::source::Text;

record! {
    /// How the site's nodes become VMs on Triton compute nodes.
    pub struct Settings(Snake, Error) {
        /// The account that owns the VMs.
        owner: Uuid,
        /// The servers that run the VMs. A VM goes to the one named like its node's rack or host,
        /// or else to the first.
        compute_nodes: Map<Text, ComputeNode>,
        /// The hypervisor. The default is `bhyve`.
        brand: Brand = Brand::Bhyve,
        /// Triton's image for each image, image file or operating system that the model names.
        images: Map<Text, Uuid>,
        /// The image of a node for which the model names none.
        default_image: Option<Uuid>,
        /// The NIC tag of each network, or group of networks.
        nic_tags: Map<At<Text>, NicTag>,
        /// The NIC tag of every other network.
        default_nic_tag: Option<NicTag>,
        /// Customer metadata for every VM.
        metadata: Map<Text, Lines>,
        /// Settings for single nodes, by name.
        nodes: Map<At<Text>, NodeSettings>,
        /// The IR file or project that was applied last. Only the change from it is written.
        previous: Option<FilePath>,
        /// Further tasks, which run last and in this order.
        requests: Vec<Request>,
        /// How tasks reach the agents. The default is `http`.
        transport: Transport = Transport::Http,
        /// The sender's name in AMQP messages. The default is `rackc`.
        client_id: KeyWord = KeyWord(Text::new_static("rackc")),
    }

    /// A server with a compute-node agent.
    pub struct ComputeNode(Snake, Error) {
        /// The server's UUID, as `sysinfo` prints it.
        uuid: Uuid,
        /// Its address on the admin network, which HTTP needs.
        address: Option<IpAddr>,
        /// The agent's port. The default is 5309.
        port: Ranged<1, 65535> = Ranged(5309),
        /// ZFS datasets to create before any VM, with their properties.
        datasets: Datasets,
    }

    /// What differs for one node.
    pub struct NodeSettings(Snake, Error) {
        /// The compute node that runs it.
        compute_node: Option<At<Text>>,
        /// Its hypervisor.
        brand: Option<Brand>,
        /// The image of its first disk, whatever the model says.
        image: Option<Uuid>,
        /// Whether it starts when it is created and when its compute node does. The default is true.
        autoboot: bool = true,
        /// Customer metadata, laid over that of every VM.
        metadata: Map<Text, Lines>,
        /// ZFS datasets to create on its compute node first, with their properties.
        datasets: Datasets,
    }

    /// One task to run as it is asked for.
    pub struct Request(Snake, Error) {
        /// The agent's name for the task.
        task: At<Requested>,
        /// The node that a `machine_` task acts on. A `zfs_` task runs on its compute node.
        node: Option<At<Text>>,
        /// Where a `zfs_` task runs. With only one compute node it can be left out.
        compute_node: Option<At<Text>>,
        /// The dataset that a `zfs_` task acts on.
        dataset: Option<At<Dataset>>,
        /// The name of a snapshot of `dataset`, without the `@`.
        snapshot: Option<SnapshotName>,
        /// The dataset that a clone or a rename makes.
        to: Option<At<Dataset>>,
        /// The properties to set.
        properties: Option<Map<Text, Text>>,
        /// The properties to get. The default is all.
        property_names: Option<Vec<Text>>,
        /// Shut down or reboot without waiting for the guest.
        force: Option<bool>,
        /// The seconds that a shutdown waits for the guest.
        timeout: Option<u32>,
        /// The image that `machine_create_image` makes.
        image: Option<NewImage>,
    }

    /// An image to make from a prepared VM.
    pub struct NewImage(Snake, Error) {
        /// Its name.
        name: Text,
        /// Its version.
        version: Text,
        /// The image service to publish it to.
        imgapi_url: Text,
        /// How its file is compressed. The default is `gzip`.
        compression: Compression = Compression::Gzip,
        /// Hold only the difference from the VM's own image.
        incremental: bool = false,
    }
}

pub type Datasets = Map<At<Dataset>, Map<Text, Text>>;

choice! {
    pub enum Transport {
        Http = "http",
        Amqp = "amqp",
    }

    pub enum Requested {
        Boot = "machine_boot",
        Shutdown = "machine_shutdown",
        Reboot = "machine_reboot",
        CreateImage = "machine_create_image",
        Clone = "zfs_clone_dataset",
        Create = "zfs_create_dataset",
        Destroy = "zfs_destroy_dataset",
        GetProperties = "zfs_get_properties",
        SetProperties = "zfs_set_properties",
        ListDatasets = "zfs_list_datasets",
        Rename = "zfs_rename_dataset",
        Rollback = "zfs_rollback_dataset",
        Snapshot = "zfs_snapshot_dataset",
        ListPools = "zfs_list_pools",
    }
}

#[derive(Clone, Debug)]
pub struct NicTag(pub Text);

/// One word of an AMQP routing key.
#[derive(Clone, Debug)]
pub struct KeyWord(pub Text);

#[derive(Clone, Debug)]
pub struct Dataset(pub Text);

#[derive(Clone, Debug)]
pub struct SnapshotName(pub Text);

fn is_word(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
}

fn is_dataset(text: &str) -> bool {
    let is_part = |part| is_word(part, "_-.:") && !matches!(part, "." | "..");
    text.starts_with(|it: char| it.is_ascii_alphabetic()) && text.split('/').all(is_part)
}

scalars! {
    Uuid: Text, "a UUID",
        "write 32 hexadecimal digits, such as 5b1f0c1e-7c55-4e0a-9d53-0a6c2f4e8b11",
        |text| text.parse().ok();
    NicTag: Text, "a NIC tag", "use letters, digits, `_` and `/`, with no hyphens or dots",
        |text| is_word(text, "_/").then(|| NicTag(text.into()));
    KeyWord: Text, "one word of a routing key", "use letters, digits, `_` and `-`, with no dots",
        |text| is_word(text, "_-").then(|| KeyWord(text.into()));
    Dataset: Text, "a ZFS dataset",
        "write a pool and a path, such as zones/backups; a snapshot goes in `snapshot`",
        |text| is_dataset(text).then(|| Dataset(text.into()));
    SnapshotName: Text, "the name of a snapshot",
        "use letters, digits, `_`, `-`, `.` and `:`, without the dataset or `@`",
        |text| is_word(text, "_-.:").then(|| SnapshotName(text.into()));
}

impl Settings {
    pub fn server(&self, name: &str) -> Option<Server<'_>> {
        self.servers().find(|server| server.name == name)
    }

    pub fn servers(&self) -> impl Iterator<Item = Server<'_>> {
        self.compute_nodes.iter().map(|(name, settings)| Server { name, settings })
    }
}

/// A compute node with its name.
#[derive(Clone, Copy)]
pub struct Server<'a> {
    pub name: &'a Text,
    pub settings: &'a ComputeNode,
}

impl TargetSettings for Settings {
    fn other_sites(&self) -> Vec<&FilePath> {
        self.previous.iter().collect()
    }

    fn addresses(&self) -> Vec<IpAddr> {
        self.compute_nodes.iter().filter_map(|(_, server)| server.address).collect()
    }
}
