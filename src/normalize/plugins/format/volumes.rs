//! `volumes.yaml`

use super::{Id, Lenient, Restriction};
use crate::decode::{At, Decode, Ignored, List, Map, Shape, Value, choice, record};
use crate::diagnostic::Reported;
use crate::session::Session;
use crate::source::Text;

record! {
    /// Volumes, and the roles that get them.
    pub struct Volumes(Snake, Open) {
        /// The volumes that this plugin defines.
        volumes: List<Volume>,
        /// For each role, its volumes. They may be built in, such as `os`.
        volumes_roles_mapping: At<Map<At<Id>, At<List<Allocation>>>>,
    }

    /// A volume group or a partition.
    pub struct Volume(Snake, Open) {
        /// Its name.
        id: At<Text>,
        /// What it is.
        kind as "type": At<VolumeKind>,
        /// A name for people.
        _label: Ignored,
        /// The least space that it needs.
        min_size: Lenient<Size>,
        /// The logical volumes of a `vg`.
        volumes: Lenient<Vec<LogicalVolume>>,
        /// Where a partition is mounted.
        mount: Lenient<Text>,
        /// The file system of a partition.
        file_system: Lenient<Text>,
        /// The GPT type of a partition.
        partition_guid: Lenient<Text>,
    }

    /// Part of a volume group.
    pub struct LogicalVolume(Snake, Open) {
        /// Always `lv`.
        _kind as "type": Ignored,
        /// Its name.
        name: Text,
        /// Where it is mounted, `swap`, or `none`.
        mount: Option<Text>,
        /// Its file system.
        file_system: Option<Text>,
        /// Its size. Without one, it takes what is left of the group.
        size: Option<Size>,
    }

    /// A volume that a role gets.
    pub struct Allocation(Snake, Open) {
        /// The volume.
        id: At<Text>,
        /// Its minimum, an equal share of what is left, or every disk that is still unused.
        allocate_size: Share,
        /// When the role does without the volume. Only rackc reads this key.
        restrictions: Vec<Restriction>,
    }

    /// A size that is worked out for each node.
    pub struct Generated(Snake, Open) {
        /// How to work it out.
        generator: Generator,
        /// The number of GiB for `calc_gb_to_mb`, or the group's id for `calc_total_vg`.
        _generator_args: Vec<Text>,
    }
}

choice! {
    pub enum VolumeKind {
        Group = "vg",
        Partition = "partition",
        Raid = "raid",
    }

    pub enum Share {
        Min = "min",
        All = "all",
        FullDisk = "full-disk",
    }

    pub enum Generator {
        Gib = "calc_gb_to_mb",
        Rest = "calc_total_vg" | "calc_total_root_vg",
        System = "calc_min_os_size",
        Swap = "calc_swap_size",
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Size {
    Mib(u64),
    /// What is left of the volume group.
    Rest,
    /// The least that the root file system and swap need.
    System,
    Swap,
}

impl Decode for Size {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if !value.is_map() {
            return u32::decode(value, session).map(|mib| Size::Mib(mib.into()));
        }
        Ok(match Generated::decode(value, session)?.generator {
            Generator::Rest => Size::Rest,
            Generator::System => Size::System,
            Generator::Swap => Size::Swap,
            Generator::Gib => {
                let count = value.get("generator_args").and_then(|list| list.items().next());
                let count =
                    count.ok_or_else(|| value.mismatch("`generator_args: [GiB]`", session))?;
                // The cast turns a negative number into 0, and bounds a huge one.
                Size::Mib(((f64::decode(count, session)? * 1024.0) as u32).into())
            }
        })
    }

    fn shape() -> Shape {
        Shape::Either(vec![u32::shape(), Generated::shape()])
    }
}
