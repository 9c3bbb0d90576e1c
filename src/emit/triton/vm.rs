//! A node as the VM that stands for it.

use std::net::IpAddr;

use super::payload::{Brand, Flat, Machine};
use super::placed::PlacedSite;
use super::settings::Server;
use crate::diagnostic::{Code, Diagnostics, words};
use crate::emit::{cannot_express, gap, revealed};
use crate::ir::{Architecture, Firmware, Node, Secret, names};
use crate::source::Text;

const LONGEST_ALIAS: usize = 189;
const MOST_KVM_RESOLVERS: usize = 4;

/// The key under which cloud-init looks for user data on SmartOS.
pub const USER_DATA: &str = "cloud-init:user-data";

pub struct Vm<'a> {
    pub node: &'a Node,
    pub server: Server<'a>,
    /// Without the model's own user data, which is added only to a task that must carry it.
    pub machine: Machine,
    /// The model's name for each of the machine's disks.
    pub disk_names: Vec<&'a Text>,
}

impl<'a> Vm<'a> {
    /// The node's VM, or nothing and a warning if the agent cannot create one.
    pub fn of(
        node: &'a Node,
        placed: &PlacedSite<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let own = placed.own_settings(node);
        let brand = own.and_then(|own| own.brand).unwrap_or(placed.settings.brand);
        Builder { placed, node, brand, diagnostics }.build()
    }

    pub fn user_data(&self) -> Option<&Secret> {
        self.node.seed.as_ref()?.user_data.as_ref()
    }
}

pub(super) struct Builder<'a, 'b> {
    pub placed: &'b PlacedSite<'a>,
    pub node: &'a Node,
    pub brand: Brand,
    diagnostics: &'b mut Diagnostics,
}

impl<'a> Builder<'a, '_> {
    /// Says what the node's VM lacks. `problem` follows the node's name.
    pub fn warn(&mut self, gap: &'static Code, problem: &str, help: &str) {
        let Node { name, span, .. } = self.node;
        let describe = || (*span, format!("`{name}` {problem}"), help.to_owned());
        cannot_express(self.diagnostics, "triton", gap, problem, describe);
    }

    pub fn refuse<T>(&mut self, gap: &'static Code, reason: &str, help: &str) -> Option<T> {
        self.warn(gap, &format!("gets no VM, because {reason}"), help);
        None
    }

    fn build(mut self) -> Option<Vm<'a>> {
        let (placed, node) = (self.placed, self.node);
        if node.host.is_none() {
            return self.refuse(
                gap!("triton-hardware"),
                "it exists only as hardware",
                "make it virtual, if it should be",
            );
        }
        let (disk_names, disks): (Vec<_>, Vec<_>) = self.disks()?.into_iter().unzip();
        let nics = self.nics()?;
        self.check_machine();
        let is_bhyve = self.brand == Brand::Bhyve;
        let cpu_type = if node.machine.host_cpu { "host" } else { "qemu64" };
        let total: Option<u64> = disks.iter().map(|disk| disk.size).sum();
        let attributes = node.attributes.iter().map(|(key, value)| {
            let secret = placed.site.credential(value);
            let text = secret.and_then(|secret| revealed(secret, node.span, self.diagnostics));
            (key.clone(), text.unwrap_or(value).to_owned())
        });
        let internal_metadata = attributes.collect();
        let machine = Machine {
            uuid: placed.uuid(node),
            brand: self.brand,
            alias: alias(&node.name),
            hostname: names::dns_name(node.hostname.as_deref().unwrap_or(&node.name)),
            owner_uuid: placed.settings.owner,
            ram: node.machine.memory.in_mib().max(1),
            vcpus: node.machine.cpus.max(1),
            autoboot: placed.own_settings(node).is_none_or(|own| own.autoboot),
            bootrom: is_bhyve.then_some(node.machine.firmware),
            cpu_type: (!is_bhyve).then_some(cpu_type),
            flexible_disk_size: total.filter(|_| is_bhyve),
            disks,
            nics,
            resolvers: self.resolvers(),
            routes: self.routes(),
            tags: self.tags(),
            customer_metadata: self.customer_metadata(),
            internal_metadata,
        };
        Some(Vm { node, server: placed.server(node), machine, disk_names })
    }

    fn check_machine(&mut self) {
        let machine = &self.node.machine;
        if self.brand == Brand::Kvm && machine.firmware == Firmware::Uefi {
            self.warn(
                gap!("triton-uefi"),
                "boots with a BIOS, because kvm has no UEFI",
                "use the brand `bhyve`",
            );
        }
        for (is_set, what) in [
            (!machine.numa.is_empty(), "NUMA cells"),
            (machine.huge_pages, "huge pages"),
            (machine.architecture == Architecture::I686, "32-bit processor"),
            (machine.is_arm(), "ARM processor"),
        ] {
            if is_set {
                self.warn(
                    gap!("triton-machine-setting"),
                    &format!("gets no {what}"),
                    "the agent has no key for this",
                );
            }
        }
    }

    fn resolvers(&mut self) -> Vec<IpAddr> {
        let mut resolvers = self.placed.site.resolvers.clone();
        if self.brand == Brand::Kvm {
            let (served, mut rest): (Vec<_>, Vec<_>) =
                resolvers.iter().partition(|it| it.is_ipv4());
            resolvers = served;
            rest.extend(resolvers.drain(MOST_KVM_RESOLVERS.min(resolvers.len())..));
            if !rest.is_empty() {
                let problem = format!("does not get {} as a resolver", words::listed(&rest));
                self.warn(
                    gap!("triton-resolvers"),
                    &problem,
                    "kvm hands out only four IPv4 resolvers; `bhyve` has no limit",
                );
            }
        }
        resolvers
    }

    fn tags(&self) -> Flat {
        let Node { roles, pool, rack, .. } = self.node;
        let site = Some(&self.placed.site.name);
        let tags = [
            ("site", site),
            ("role", roles.first()),
            ("pool", pool.as_ref()),
            ("rack", rack.as_ref()),
        ];
        tags.into_iter().filter_map(|(key, value)| Some((key.into(), value?.to_string()))).collect()
    }

    fn customer_metadata(&self) -> Flat {
        let own = self.placed.own_settings(self.node).into_iter().flat_map(|it| &*it.metadata);
        let given = self.placed.settings.metadata.iter().chain(own);
        let users = (!self.node.users.is_empty()).then(|| (USER_DATA.into(), self.users()));
        users.into_iter().chain(given.map(|(key, it)| (key.clone(), it.0.to_string()))).collect()
    }

    fn users(&self) -> String {
        let config = crate::emit::views::cloud_config(self.node, self.placed.site);
        format!("#cloud-config\n{}", crate::output::yaml::to_string(&config))
    }
}

/// The name itself if Triton's VM API allows it, and otherwise its form in DNS.
fn alias(name: &str) -> String {
    let is_allowed = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it));
    let mut alias = if is_allowed { name.to_owned() } else { names::dns_name(name) };
    alias.truncate(LONGEST_ALIAS);
    alias
}
