//! ISC's `dhcpd.conf`.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Config, Host, NO_KEY, Options, Subnet};
use crate::decode::At;
use crate::import::statements::{self, Statement};
use crate::import::{unreadable, unsupported};
use crate::session::Session;
use crate::source::{FileId, Text};

pub fn recognises(text: &str) -> bool {
    const OPENINGS: [&str; 7] =
        ["subnet", "subnet6", "shared-network", "host", "group", "option", "default-lease-time"];
    let starts = |line: &str| {
        line.split([' ', '\t', '{']).next().is_some_and(|word| OPENINGS.contains(&word))
    };
    text.contains(';') && text.lines().any(|line| starts(line.trim_start()))
}

pub fn read(file: FileId, config: &mut Config, session: &mut Session<'_>) {
    let statements = statements::read(file, session);
    let mut reader = Reader { config, session };
    let own = reader.options(&statements).over(&reader.config.options);
    reader.config.options = own;
    reader.declarations(&statements, &Options::default(), None, None);
}

struct Reader<'r, 'i> {
    config: &'r mut Config,
    session: &'r mut Session<'i>,
}

fn is_declaration(statement: &Statement) -> bool {
    matches!(
        statement.words()[..],
        [
            "subnet"
                | "subnet6"
                | "shared-network"
                | "group"
                | "pool"
                | "pool6"
                | "host"
                | "range"
                | "range6",
            ..
        ]
    )
}

impl Reader<'_, '_> {
    /// Reads all of a block but its declarations. These hold wherever they stand in it.
    fn options(&mut self, block: &[Statement]) -> Options {
        let mut options = Options::default();
        for statement in block.iter().filter(|statement| !is_declaration(statement)) {
            let words = statement.words();
            let taken = match &words[..] {
                ["option", name, values @ ..] | [name @ "next-server", values @ ..] => {
                    options.set(name, values, statement.span)
                }
                // rackc's output always hands out the names, and never updates DNS.
                ["use-host-decl-names", "on" | "true"] | ["ddns-update-style", "none"] => Some(()),
                _ => None,
            };
            if taken.is_none() {
                self.leave(statement, NO_KEY);
            }
        }
        options
    }

    fn leave(&mut self, statement: &Statement, help: &str) {
        let words = statement.words();
        let length = if words.first() == Some(&"option") { 2 } else { 1 };
        unsupported(
            statement.span,
            format!("`{}`", words[..length.min(words.len())].join(" ")),
            help,
            self.session,
        );
    }

    /// `subnet` is the position of the one that the block is in.
    fn declarations(
        &mut self,
        block: &[Statement],
        outer: &Options,
        shared: Option<&str>,
        subnet: Option<usize>,
    ) {
        for statement in block.iter().filter(|statement| is_declaration(statement)) {
            let (words, inner) = (statement.words(), &statement.block);
            match &words[..] {
                ["host", name] => self.host(name, statement),
                ["range" | "range6", ends @ ..] => self.range(ends, statement),
                ["subnet" | "subnet6", place @ ..] => {
                    let Some(cidr) = cidr(place) else {
                        unreadable(
                            statement.span,
                            "the subnet cannot be read",
                            "write `subnet ADDRESS netmask MASK`",
                            self.session,
                        );
                        continue;
                    };
                    let options = self.options(inner).over(outer);
                    let name = shared.map(Text::new);
                    self.config.subnets.push(Subnet {
                        cidr,
                        name,
                        ranges: Vec::new(),
                        is_routed_by_server: false,
                        options: options.clone(),
                        span: statement.span,
                    });
                    self.declarations(inner, &options, None, Some(self.config.subnets.len() - 1));
                }
                ["shared-network" | "group", name @ ..]
                    if subnet.is_none() && has_subnet(statement) =>
                {
                    let subnets = inner
                        .iter()
                        .filter(|inner| matches!(inner.words()[..], ["subnet" | "subnet6", ..]));
                    if words[0] == "shared-network" && subnets.count() > 1 {
                        let help = "the server or relay needs an address in each subnet, or dnsmasq's `shared-network`";
                        unsupported(
                            statement.span,
                            "that these subnets share a wire",
                            help,
                            self.session,
                        );
                    }
                    let options = self.options(inner).over(outer);
                    self.declarations(inner, &options, name.first().copied().or(shared), None);
                }
                // What a group of hosts or a pool sets is not true of a whole subnet.
                _ => {
                    for setting in inner.iter().filter(|setting| !is_declaration(setting)) {
                        if !matches!(setting.words()[..], ["use-host-decl-names", "on" | "true"]) {
                            self.leave(setting, "a project sets options for a network, and not for some of its hosts");
                        }
                    }
                    self.declarations(inner, outer, shared, subnet);
                }
            }
        }
    }

    fn range(&mut self, ends: &[&str], statement: &Statement) {
        let ends = ends.strip_prefix(&["dynamic-bootp"]).unwrap_or(ends);
        let block = ends.first().and_then(|block| block.parse::<IpNet>().ok());
        let addresses: Option<Vec<IpAddr>> = ends.iter().map(|end| end.parse().ok()).collect();
        let addresses = addresses
            .or(block.map(|block| vec![block.network(), block.broadcast()]))
            .unwrap_or_default();
        let ends =
            addresses.iter().min().zip(addresses.iter().max()).map(|(first, last)| [*first, *last]);
        let holds = |subnet: &&mut Subnet| {
            ends.is_some_and(|ends| ends.iter().all(|end| subnet.cidr.contains(end)))
        };
        match self.config.subnets.iter_mut().rfind(holds).zip(ends) {
            Some((subnet, ends)) => subnet.ranges.push(At::new(ends, statement.span)),
            None => unreadable(
                statement.span,
                "the range is in no subnet above it",
                "write two addresses of one subnet",
                self.session,
            ),
        }
    }

    fn host(&mut self, declared: &str, host: &Statement) {
        let (mut name, mut mac, mut addresses) = (declared, None, Vec::new());
        for setting in &host.block {
            match setting.words()[..] {
                ["hardware", "ethernet", written] => mac = super::mac(written),
                ["fixed-address" | "fixed-address6", ref all @ ..] => {
                    addresses.extend(all.iter().map(Text::new))
                }
                ["option", "host-name", own] | ["ddns-hostname", own] => name = own,
                _ => self
                    .leave(setting, "a project sets options for a network, and not for one host"),
            }
        }
        let Some(mac) = mac.filter(|_| !addresses.is_empty()) else {
            let what = format!("`{declared}`, which lacks a MAC or a fixed address,");
            return unsupported(
                host.span,
                what,
                "add it under `nodes`, if it is to have an address of its own",
                self.session,
            );
        };
        let is_name_sent = host
            .block
            .iter()
            .any(|setting| matches!(setting.words()[..], ["option", "host-name", _]));
        let hosts = addresses.into_iter().map(|address| Host {
            name: Some(name.into()),
            is_name_sent,
            mac,
            address,
            span: host.span,
        });
        self.config.hosts.extend(hosts);
    }
}

fn has_subnet(statement: &Statement) -> bool {
    statement
        .block
        .iter()
        .any(|inner| matches!(inner.words()[..], ["subnet" | "subnet6", ..]) || has_subnet(inner))
}

fn cidr(words: &[&str]) -> Option<IpNet> {
    let subnet = match words {
        [address, "netmask", mask] => {
            IpNet::with_netmask(address.parse().ok()?, mask.parse().ok()?).ok()?
        }
        [subnet] => subnet.parse().ok()?,
        _ => return None,
    };
    Some(subnet.trunc())
}
