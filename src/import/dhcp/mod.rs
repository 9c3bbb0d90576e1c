//! What a DHCP server's configuration says of subnets and hosts, whichever server it is for.

pub mod dhcpd;
pub mod dnsmasq;
mod names;
mod networks;
mod nodes;

use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::draft::{Draft, Entries, Stop, targets_for_hardware};
use super::zones::ZoneFile;
use super::{IMPORT_CHOICE, contradicted, unsupported};
use crate::decode::At;
use crate::diagnostic::Severity;
use crate::ir::names::is_dns_name;
use crate::ir::{DnsRecord, Mac, Site};
use crate::rewrite::Data;
use crate::session::Session;
use crate::source::{Span, Text};

#[derive(Default)]
pub struct Config {
    subnets: Vec<Subnet>,
    hosts: Vec<Host>,
    /// What dnsmasq answers in DNS. A name without a dot is in the site's domain.
    names: Vec<DnsRecord>,
    /// Those that are set outside any subnet.
    options: Options,
    /// dnsmasq's options, which can stand before the range whose tag they name.
    tagged: Vec<(At<Text>, Options)>,
}

struct Subnet {
    cidr: IpNet,
    name: Option<Text>,
    /// The first and last address of each.
    ranges: Vec<At<[IpAddr; 2]>>,
    /// Without a router option the server offers itself, as dnsmasq does.
    is_routed_by_server: bool,
    options: Options,
    span: Span,
}

struct Host {
    name: Option<Text>,
    /// The server tells the host its name.
    is_name_sent: bool,
    mac: Mac,
    /// An address, or a name that has one in DNS.
    address: Text,
    span: Span,
}

#[derive(Clone, Default)]
struct Options {
    router: Option<At<IpAddr>>,
    /// The router option is set, but empty.
    has_no_router: bool,
    mtu: Option<u32>,
    domain: Option<At<Vec<Text>>>,
    resolvers: Option<At<Vec<Text>>>,
    time_servers: Option<At<Vec<Text>>>,
    boot_server: Option<At<Vec<Text>>>,
}

impl Options {
    /// Takes an option by the name that either server has for it. Fails if a project has no key
    /// for it, or none that takes this value.
    fn set(&mut self, name: &str, values: &[&str], span: Span) -> Option<()> {
        let values: Vec<Text> =
            values.iter().map(|value| value.trim_matches(['[', ']', '"']).into()).collect();
        // dnsmasq takes the unspecified address for its own.
        let is_address =
            |value: &Text| value.parse::<IpAddr>().is_ok_and(|ip| !ip.is_unspecified());
        let is_host = |value: &Text| {
            is_address(value) || value.parse::<IpAddr>().is_err() && is_dns_name(value)
        };
        let all = Some(At::new(values.clone(), span));
        match (name, &values[..]) {
            ("routers" | "router" | "3", [one]) if is_address(one) => {
                self.router = Some(At::new(one.parse().ok()?, span))
            }
            ("router" | "3", []) => self.has_no_router = true,
            ("subnet-mask" | "netmask" | "1" | "broadcast-address" | "28", _) => {}
            ("interface-mtu" | "mtu" | "26", [size]) => {
                self.mtu = Some(size.parse().ok().filter(|size| (68..=65_535).contains(size))?)
            }
            ("domain-name" | "15", [name]) if is_dns_name(name.trim_end_matches('.')) => {
                self.domain =
                    Some(At::new(vec![name.trim_end_matches('.').to_lowercase().into()], span));
            }
            ("domain-name-servers" | "dhcp6.name-servers" | "dns-server" | "6", [_, ..])
                if values.iter().all(is_host) =>
            {
                self.resolvers = with_other_family(all, &self.resolvers)
            }
            ("ntp-servers" | "ntp-server" | "42", [_, ..]) if values.iter().all(is_host) => {
                self.time_servers = all
            }
            ("next-server", [one]) if is_address(one) => self.boot_server = all,
            _ => return None,
        }
        Some(())
    }

    fn over(self, outer: &Options) -> Options {
        let outer = outer.clone();
        Options {
            router: self.router.or(outer.router),
            has_no_router: self.has_no_router || outer.has_no_router,
            mtu: self.mtu.or(outer.mtu),
            domain: self.domain.or(outer.domain),
            resolvers: with_other_family(self.resolvers, &outer.resolvers),
            time_servers: self.time_servers.or(outer.time_servers),
            boot_server: self.boot_server.or(outer.boot_server),
        }
    }
}

/// Each family has an option of its own, so setting one leaves the other as it was.
fn with_other_family(
    new: Option<At<Vec<Text>>>,
    old: &Option<At<Vec<Text>>>,
) -> Option<At<Vec<Text>>> {
    let Some(mut new) = new else { return old.clone() };
    let is_other = |server: &&Text| new.iter().all(|own| own.contains(':') != server.contains(':'));
    let kept: Vec<Text> = old.iter().flat_map(|old| old.iter()).filter(is_other).cloned().collect();
    new.value.extend(kept);
    new.value.sort_by_key(|server| server.contains(':'));
    Some(new)
}

const NO_KEY: &str = "a project has no key for it; keep it in a file of your own, which dnsmasq reads beside rackc's";

type Setting = fn(&Options) -> &Option<At<Vec<Text>>>;

impl Config {
    /// What the subnets are given of a setting that a project has once, the first subnet's first.
    fn given(&self, setting: Setting) -> impl Iterator<Item = &At<Vec<Text>>> {
        let of_subnets = self.subnets.iter().map(move |subnet| {
            setting(&subnet.options).as_ref().or(setting(&self.options).as_ref())
        });
        of_subnets
            .flatten()
            .chain(setting(&self.options).as_ref().filter(|_| self.subnets.is_empty()))
    }

    pub fn domain(&self) -> Option<&str> {
        self.given(|options| &options.domain).next()?.first().map(Text::as_str)
    }
}

/// Returns the addresses of the nodes that it adds.
pub fn carry_over(
    config: &Config,
    zones: &[ZoneFile],
    draft: &mut Draft<'_, '_>,
    session: &mut Session<'_>,
) -> Result<FxHashSet<IpAddr>, Stop> {
    if config.subnets.is_empty() && config.hosts.is_empty() && config.names.is_empty() {
        return Ok(FxHashSet::default());
    }
    let current = draft.compile()?;
    // An inventory's rows may be waiting for the very networks that come now.
    let current = if draft.is_new { current } else { draft.compile_cleanly()? };
    let Some(project) = &current.analysis.project else { return Ok(FxHashSet::default()) };
    let site =
        current.analysis.site.as_deref().cloned().unwrap_or_else(|| super::blank_site(project));
    let written = zones.iter().flat_map(|zone| &zone.records).map(|line| &line.record);
    let domain = config.domain().filter(|_| project.domain.is_none() && site.nodes.is_empty());
    let site = Site { domain: domain.map_or(site.domain.clone(), Text::new), ..site };
    let served = names::in_full(&config.names, &site.domain);
    let directory =
        nodes::Directory::new(written.chain(&site.dns.records).chain(&served), &site.domain);

    let mut entries = site_settings(
        config,
        &site,
        project.domain.is_none() && site.nodes.is_empty(),
        &directory,
        session,
    );
    let hosts = nodes::resolved(&config.hosts, &directory, session);
    let networks = networks::plan(config, &hosts, &site, project.model.is_none(), session);
    let added = nodes::plan(&hosts, &networks, &site, project, &directory, session);
    entries.extend(
        (!networks.entries.is_empty()).then(|| ("networks".into(), Data::Table(networks.entries))),
    );
    if project.model.is_none()
        && site.nodes.is_empty()
        && project.inventory.is_none()
        && !added.entries.is_empty()
    {
        entries.extend(project.emit.span.is_none().then(targets_for_hardware));
    }
    entries.extend(added.defaults);
    entries
        .extend((!added.entries.is_empty()).then(|| ("nodes".into(), Data::Table(added.entries))));
    draft.add(&entries)?;
    names::settle_records(&added.addresses, draft)?;
    names::carry_over(&served, draft, session)?;
    Ok(added.addresses)
}

fn site_settings(
    config: &Config,
    site: &Site,
    lacks_domain: bool,
    directory: &nodes::Directory<'_>,
    session: &mut Session<'_>,
) -> Entries {
    let texts = |addresses: &[IpAddr]| addresses.iter().map(|ip| ip.to_string().into()).collect();
    let settings: [(&str, Setting, Vec<Text>); 4] = [
        (
            "domain",
            |options| &options.domain,
            Vec::from_iter((!lacks_domain).then(|| site.domain.clone())),
        ),
        ("resolvers", |options| &options.resolvers, texts(&site.resolvers)),
        ("ntp_servers", |options| &options.time_servers, site.ntp_servers.clone()),
        (
            "boot_server",
            |options| &options.boot_server,
            texts(site.installer.boot_server.as_slice()),
        ),
    ];
    let mut entries = Entries::new();
    for (key, setting, mut now) in settings {
        let was_set = !now.is_empty();
        let mut reported = FxHashSet::default();
        for given in config.given(setting).filter(|given| reported.insert(given.span)) {
            let in_full = |value: &Text| {
                if key == "resolvers" {
                    directory.address(value).map(|ip| ip.to_string().into())
                } else {
                    Some(value.clone())
                }
            };
            let Some(values) = given.iter().map(in_full).collect::<Option<Vec<Text>>>() else {
                unsupported(
                    given.span,
                    "a resolver without a known address",
                    "import its zone too, or write `resolvers` yourself",
                    session,
                );
                continue;
            };
            // Each family has an option of its own, but the project has one list.
            let is_ipv6 = |value: &Text| value.contains(':');
            let of_family: Vec<_> = now
                .iter()
                .filter(|value| values.iter().any(|own| is_ipv6(own) == is_ipv6(value)))
                .cloned()
                .collect();
            if of_family.is_empty() && !was_set {
                now.extend(values);
            } else if of_family != values {
                let problem = format!("the site has one `{key}`, {}", now.join(", "));
                contradicted(
                    given.span,
                    problem,
                    "choose the one that suits every subnet",
                    session,
                );
            }
        }
        let is_without = |subnet: &&Subnet| {
            subnet.cidr.addr().is_ipv4()
                && setting(&subnet.options).is_none()
                && setting(&config.options).is_none()
        };
        let offered = if key == "domain" { vec![site.domain.clone()] } else { now.clone() };
        if let Some(subnet) = config
            .subnets
            .iter()
            .find(is_without)
            .filter(|_| ["domain", "resolvers"].contains(&key) && !offered.is_empty())
        {
            let message = format!(
                "{} is now offered the site's `{key}` too, {}",
                subnet.cidr,
                offered.join(", ")
            );
            let severity = if key == "domain" { Severity::Note } else { Severity::Warning };
            session.report(
                IMPORT_CHOICE
                    .at(subnet.span, message)
                    .severity(severity)
                    .help(format!("check that `{key}` suits every subnet")),
            );
        }
        match (key, &now[..]) {
            (_, []) => {}
            _ if was_set => {}
            ("domain", [name, ..]) => entries.push((key.into(), Data::text(name))),
            ("boot_server", [ip, ..]) => {
                entries.push(("install".into(), Data::Map(vec![("boot_server", Data::text(ip))])))
            }
            _ => entries.push((key.into(), Data::texts(&now).on_one_line())),
        }
    }
    entries
}

/// Both servers let a byte go without its leading zero.
fn mac(written: &str) -> Option<Mac> {
    let bytes = written.split([':', '-']).map(|byte| u8::from_str_radix(byte, 16).ok());
    Some(Mac(bytes.collect::<Option<Vec<_>>>()?.try_into().ok()?))
}
