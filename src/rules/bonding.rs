//! The options of the Linux bonding driver.
//!
//! One option that is unknown, or at odds with another, makes NetworkManager refuse the bond and
//! netplan the whole file. So targets write only what [`settle`] keeps, and a check reports the rest.

use std::net::{Ipv4Addr, Ipv6Addr};

use indexmap::IndexMap;

use crate::decode::Scalar;
use crate::diagnostic::words;
use crate::ir::BondMode::{ActiveBackup, BalanceAlb, BalanceRr, BalanceTlb, BalanceXor};
use crate::ir::{Bond, BondMode, Mac};

/// Milliseconds between looks at the links. Without a monitor a bond never fails over.
pub const DEFAULT_MIIMON: u32 = 100;
const MOST_TARGETS: usize = 16;

enum Takes {
    Number(u32, u32),
    /// One of these, or its position, as the driver has it.
    Word(&'static [&'static str]),
    Mode,
    Member,
    Mac,
    Ipv4Targets,
    Ipv6Targets,
}

const ANY_NUMBER: Takes = Takes::Number(0, i32::MAX as u32);
const FLAG: Takes = Takes::Number(0, 1);
const HASHES: &[&str] = &["layer2", "layer3+4", "layer2+3", "encap2+3", "encap3+4", "vlan+srcmac"];
const VALIDATIONS: &[&str] =
    &["none", "active", "backup", "all", "filter", "filter_active", "filter_backup"];

const ANY_MODE: &[BondMode] = &[];
const LACP: &[BondMode] = &[BondMode::Lacp];
const WITH_STANDBY: &[BondMode] = &[ActiveBackup, BalanceTlb, BalanceAlb];
const WITH_ARP: &[BondMode] = &[BalanceRr, ActiveBackup, BalanceXor, BondMode::Broadcast];

/// Each option, what it takes, and the modes that have it.
const OPTIONS: &[(&str, Takes, &[BondMode])] = &[
    ("active_slave", Takes::Member, WITH_STANDBY),
    ("ad_actor_sys_prio", Takes::Number(1, 65535), LACP),
    ("ad_actor_system", Takes::Mac, LACP),
    ("ad_select", Takes::Word(&["stable", "bandwidth", "count"]), ANY_MODE),
    ("ad_user_port_key", Takes::Number(0, 1023), LACP),
    ("all_slaves_active", FLAG, ANY_MODE),
    ("arp_all_targets", Takes::Word(&["any", "all"]), ANY_MODE),
    ("arp_interval", ANY_NUMBER, WITH_ARP),
    ("arp_ip_target", Takes::Ipv4Targets, WITH_ARP),
    ("arp_missed_max", Takes::Number(1, 255), WITH_ARP),
    ("arp_validate", Takes::Word(VALIDATIONS), WITH_ARP),
    ("downdelay", ANY_NUMBER, ANY_MODE),
    ("fail_over_mac", Takes::Word(&["none", "active", "follow"]), ANY_MODE),
    ("lacp_active", Takes::Word(&["off", "on"]), LACP),
    ("lacp_rate", Takes::Word(&["slow", "fast"]), LACP),
    ("lp_interval", Takes::Number(1, i32::MAX as u32), ANY_MODE),
    ("miimon", ANY_NUMBER, ANY_MODE),
    ("min_links", ANY_NUMBER, ANY_MODE),
    ("mode", Takes::Mode, ANY_MODE),
    ("ns_ip6_target", Takes::Ipv6Targets, WITH_ARP),
    ("num_grat_arp", Takes::Number(0, 255), ANY_MODE),
    ("packets_per_slave", Takes::Number(0, 65535), &[BalanceRr]),
    ("peer_notif_delay", ANY_NUMBER, ANY_MODE),
    ("primary", Takes::Member, WITH_STANDBY),
    ("primary_reselect", Takes::Word(&["always", "better", "failure"]), ANY_MODE),
    ("resend_igmp", Takes::Number(0, 255), ANY_MODE),
    ("tlb_dynamic_lb", FLAG, &[BalanceTlb, BalanceAlb]),
    ("updelay", ANY_NUMBER, ANY_MODE),
    ("use_carrier", FLAG, ANY_MODE),
    ("xmit_hash_policy", Takes::Word(HASHES), ANY_MODE),
];

/// Options that do nothing, or are refused, unless another is on.
const NEEDS: &[(&str, &str)] = &[
    ("arp_interval", "arp_ip_target"),
    ("arp_ip_target", "arp_interval"),
    ("ns_ip6_target", "arp_interval"),
    ("arp_validate", "arp_interval"),
    ("updelay", "miimon"),
    ("downdelay", "miimon"),
    ("peer_notif_delay", "miimon"),
];

pub struct Settled {
    /// The mode first. Values are spelt as every consumer takes them, and lists have commas.
    pub options: IndexMap<&'static str, String>,
    pub refused: Vec<Refused>,
}

pub struct Refused {
    /// Its place among the bond's `options`.
    pub position: usize,
    /// Ends a sentence that starts with the option's name.
    pub problem: String,
    pub help: String,
}

pub fn settle(bond: &Bond) -> Settled {
    let written_mode = bond.options.get("mode").and_then(|mode| BondMode::parse(mode));
    let mode = written_mode.unwrap_or(bond.mode);
    let mut settled = Settled { options: IndexMap::new(), refused: Vec::new() };
    settled.options.insert("mode", mode.to_string());
    if !bond.options.contains_key("miimon") {
        settled.options.insert("miimon", DEFAULT_MIIMON.to_string());
    }
    if let Some(primary) = bond.primary.as_ref().filter(|_| WITH_STANDBY.contains(&mode)) {
        settled.options.insert("primary", primary.to_string());
    }
    for (position, (name, value)) in bond.options.iter().enumerate() {
        match read(name, value.trim(), mode, bond) {
            Ok((name, value)) => drop(settled.options.insert(name, value)),
            Err((problem, help)) => settled.refused.push(Refused { position, problem, help }),
        }
    }
    settled.reconcile(bond);
    settled
}

impl Settled {
    fn is_on(&self, name: &str) -> bool {
        self.options.get(name).is_some_and(|value| !["0", "none"].contains(&value.as_str()))
    }

    fn number(&self, name: &str) -> u32 {
        self.options.get(name).and_then(|value| value.parse().ok()).unwrap_or(0)
    }

    fn refuse(&mut self, bond: &Bond, name: &str, problem: String, help: String) {
        self.options.shift_remove(name);
        let position = bond.options.keys().position(|written| usual_name(written) == name);
        self.refused.extend(position.map(|position| Refused { position, problem, help }));
    }

    fn reconcile(&mut self, bond: &Bond) {
        if self.is_on("arp_interval") && self.is_on("arp_ip_target") {
            if self.is_on("miimon") {
                let problem = "cannot watch the links together with `arp_interval`";
                self.refuse(bond, "miimon", problem.into(), "keep one of the two".into());
            }
        } else if !self.options.contains_key("miimon") {
            self.options.insert("miimon", DEFAULT_MIIMON.to_string());
        }
        for (name, needed) in NEEDS {
            // A needed option that was written and refused is the one mistake.
            if self.is_on(name) && !self.is_on(needed) {
                let was_refused = !self.options.contains_key(needed)
                    && bond.options.keys().any(|written| usual_name(written) == *needed);
                if was_refused {
                    self.options.shift_remove(name);
                } else {
                    self.refuse(bond, name, format!("needs `{needed}`"), format!("set `{needed}`"));
                }
            }
        }
        let miimon = self.number("miimon");
        if !self.number("peer_notif_delay").is_multiple_of(miimon) {
            let (problem, help) =
                ("is no multiple of `miimon`", format!("use a multiple of {miimon}"));
            self.refuse(bond, "peer_notif_delay", problem.into(), help);
        }
    }
}

/// The driver has two names for this one setting.
fn usual_name(name: &str) -> &str {
    if name == "num_unsol_na" { "num_grat_arp" } else { name }
}

/// The option as targets write it, or else what is wrong and what to do.
fn read(
    name: &str,
    value: &str,
    mode: BondMode,
    bond: &Bond,
) -> Result<(&'static str, String), (String, String)> {
    let Some((name, takes, modes)) = OPTIONS.iter().find(|option| option.0 == usual_name(name))
    else {
        let help = words::did_you_mean(name, OPTIONS.iter().map(|option| option.0))
            .unwrap_or_else(|| "use the driver's own name, such as `lacp_rate`".into());
        return Err(("is no option of the bonding driver".into(), help));
    };
    if !modes.is_empty() && !modes.contains(&mode) {
        let help = format!("remove it, or use the mode {}", words::alternatives(modes));
        return Err((format!("is no option of the mode {mode}"), help));
    }
    let spelt = takes.spell(value, bond).ok_or_else(|| {
        (format!("cannot be `{}`", words::excerpt(value)), format!("use {}", takes.describe(bond)))
    })?;
    Ok((name, spelt))
}

impl Takes {
    fn spell(&self, value: &str, bond: &Bond) -> Option<String> {
        match self {
            Takes::Number(least, most) => {
                let number = value.parse().ok().filter(|number| (*least..=*most).contains(number));
                number.map(|number: u32| number.to_string())
            }
            Takes::Word(words) => {
                let by_position = || words.get(value.parse::<usize>().ok()?);
                words
                    .iter()
                    .find(|word| **word == value)
                    .or_else(by_position)
                    .map(|word| (*word).into())
            }
            Takes::Mode => BondMode::parse(value).map(|mode| mode.to_string()),
            Takes::Member => bond.ports.iter().any(|port| port == value).then(|| value.into()),
            Takes::Mac => value.parse::<Mac>().ok().map(|mac| mac.to_string()),
            Takes::Ipv4Targets => targets::<Ipv4Addr>(value),
            Takes::Ipv6Targets => targets::<Ipv6Addr>(value),
        }
    }

    fn describe(&self, bond: &Bond) -> String {
        match self {
            Takes::Number(least, most) => format!("a whole number from {least} to {most}"),
            Takes::Word(words) => words::alternatives(words),
            Takes::Mode => "the bond's own `mode` key".into(),
            Takes::Member => words::alternatives(&bond.ports),
            Takes::Mac => "a MAC address".into(),
            Takes::Ipv4Targets => {
                format!("up to {MOST_TARGETS} IPv4 addresses, with commas between")
            }
            Takes::Ipv6Targets => {
                format!("up to {MOST_TARGETS} IPv6 addresses, with commas between")
            }
        }
    }
}

fn targets<Address: std::str::FromStr>(list: &str) -> Option<String> {
    let targets: Vec<_> = list.split([',', ';', ' ']).filter(|target| !target.is_empty()).collect();
    let are_addresses = targets.iter().all(|target| target.parse::<Address>().is_ok());
    (are_addresses && (1..=MOST_TARGETS).contains(&targets.len())).then(|| targets.join(","))
}
