//! What the lab's objects are called in libvirt, and where their files go.

use std::borrow::Cow;

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;
use uuid::Uuid;

use crate::ir::names::{Distinct, file_name};
use crate::ir::{Disk, HostId, Image, Node, Port, Segment, SegmentId, Site, derive};

const LONGEST_NAME: usize = 80;
/// As much of a UUID as comes before its version.
const LAB_ID_BYTES: usize = 6;

pub struct Names<'a> {
    site: &'a Site,
    has_several_hosts: bool,
    /// The lab's id is the start of this.
    digest: [u8; 16],
    bridges: FxHashMap<&'a SegmentId, String>,
}

impl<'a> Names<'a> {
    pub fn new(site: &'a Site) -> Self {
        let mut connections = site.hosts.iter().map(|host| &host.connection);
        let first = connections.next();
        let mut taken = Distinct::default();
        // Ten characters leave room for `.4094` in the kernel's fifteen.
        let bridge = |segment: &'a Segment| {
            let mut name = format!("rk{}", derive::hex(&[&site.name, &segment.name], 8));
            while taken.claim(name.clone(), "") != name {
                name = format!("rk{}", derive::hex(&[&name], 8));
            }
            (&segment.name, name)
        };
        Names {
            site,
            digest: derive::digest(&[&site.name]),
            has_several_hosts: connections.any(|it| Some(it) != first),
            bridges: site.segments.iter().map(bridge).collect(),
        }
    }

    /// The names are fuel-devops's, down to how it shortened a long one.
    fn object(&self, parts: &[&str]) -> String {
        let mut name = String::with_capacity(LONGEST_NAME);
        name.push_str(&self.site.name);
        for part in parts {
            name.push('_');
            name.push_str(part);
        }
        if name.len() > LONGEST_NAME {
            let digest: [u8; 16] = Md5::digest(&name).into();
            name = format!("{:032x}{name}", u128::from_be_bytes(digest));
            name.truncate(name.floor_char_boundary(LONGEST_NAME));
        }
        match file_name(&name) {
            Cow::Owned(adapted) => adapted,
            Cow::Borrowed(_) => name,
        }
    }

    pub fn network(&self, segment: &SegmentId) -> String {
        self.object(&[segment])
    }

    pub fn bridge(&self, segment: &SegmentId) -> &str {
        self.bridges.get(segment).map_or("", String::as_str)
    }

    pub fn domain(&self, node: &Node) -> String {
        self.object(&[node.identity()])
    }

    pub fn volume(&self, node: &Node, disk: &Disk) -> String {
        self.object(&[node.identity(), &disk.name])
    }

    pub fn image(&self, image: &Image) -> String {
        self.object(&[&image.name])
    }

    pub fn network_filter(&self, segment: &SegmentId) -> String {
        self.network(segment).replace('+', "_")
    }

    pub fn port_filter(&self, segment: &SegmentId, port: &Port) -> String {
        format!("{}_{}", self.network_filter(segment), port.mac.digits())
    }

    /// Twelve hexadecimal digits that stand for the lab on a host.
    pub fn lab_id(&self) -> String {
        derive::hex(&[&self.site.name], 2 * LAB_ID_BYTES)
    }

    /// It starts with the lab's id, by which `lab.sh` tells this lab's objects from others of the
    /// same name, and finds those that have left the model.
    pub fn uuid(&self, kind: &str, name: &str) -> Uuid {
        let mut bytes = derive::uuid(&[&self.site.name, kind, name]).into_bytes();
        bytes[..LAB_ID_BYTES].copy_from_slice(&self.digest[..LAB_ID_BYTES]);
        Uuid::from_bytes(bytes)
    }

    pub fn folder<'h>(&self, host: &'h HostId) -> Option<Cow<'h, str>> {
        self.has_several_hosts.then(|| file_name(host))
    }

    pub fn path(&self, kind: &str, host: &HostId, name: &str) -> String {
        match self.folder(host) {
            Some(folder) => format!("{kind}/{folder}/{name}.xml"),
            None => format!("{kind}/{name}.xml"),
        }
    }
}
