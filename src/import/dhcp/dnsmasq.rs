//! `dnsmasq.conf`, and the files that it names.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Config, Host, NO_KEY, Options, Subnet};
use crate::decode::At;
use crate::import::{IMPORT_CHOICE, found, unreadable, unsupported};
use crate::ir::zone_syntax;
use crate::session::Session;
use crate::source::{FileId, Span, Text};

pub fn recognises(text: &str) -> bool {
    const KEYS: [&str; 7] = [
        "dhcp-range",
        "dhcp-host",
        "dhcp-option",
        "dhcp-hostsfile",
        "conf-file",
        "conf-dir",
        "host-record",
    ];
    text.lines().any(|line| line.split_once('=').is_some_and(|(key, _)| KEYS.contains(&key.trim())))
}

pub fn read(file: FileId, config: &mut Config, session: &mut Session<'_>) {
    read_lines(file, None, config, session);
}

/// `implied` is the key of every line, in a file that has only values.
fn read_lines(file: FileId, implied: Option<&str>, config: &mut Config, session: &mut Session<'_>) {
    let text = session.sources.file(file).text.clone();
    let mut start = 0;
    for whole in text.split_inclusive('\n') {
        let is_comment =
            |(at, _): &(usize, &str)| *at == 0 || whole[..*at].ends_with(char::is_whitespace);
        let code = whole
            [..whole.match_indices('#').find(is_comment).map_or(whole.len(), |(at, _)| at)]
            .trim_end();
        let line = code.trim_start();
        let span = Span::new(file, start + code.len() - line.len()..start + code.len());
        start += whole.len();
        let (key, value) =
            implied.map(|key| (key, line)).or(line.split_once('=')).unwrap_or((line, ""));
        let values: Vec<&str> =
            value.split(',').map(|value| value.trim().trim_matches('"')).collect();
        if !line.is_empty() && read_line(key.trim(), &values, span, config, session).is_none() {
            unsupported(span, format!("this `{}`", key.trim()), NO_KEY, session);
        }
    }
}

fn read_line(
    key: &str,
    values: &[&str],
    span: Span,
    config: &mut Config,
    session: &mut Session<'_>,
) -> Option<()> {
    match (key, values) {
        ("dhcp-range", _) => range(values, span, config, session)?,
        ("host-record" | "cname" | "address", _) => {
            config.names.extend(super::names::read(key, values, span)?)
        }
        ("dhcp-host", _) => host(values, span, config, session)?,
        ("dhcp-option" | "dhcp-option-force", _) => option(values, span, config)?,
        ("domain", [name]) => match config.options.domain.as_deref().map(Vec::as_slice) {
            None => config.options.set("domain-name", &[name], span)?,
            Some([known]) if known.eq_ignore_ascii_case(name.trim_end_matches('.')) => {}
            Some(_) => return None,
        },
        ("conf-file" | "dhcp-hostsfile" | "dhcp-optsfile", [path]) => {
            read_named(key, path, span, config, session)
        }
        ("conf-dir" | "dhcp-hostsdir" | "dhcp-optsdir", [folder, endings @ ..]) => {
            let listed = found::find_named(folder, span, session)
                .and_then(|folder| session.inputs.files_in(&folder).ok());
            let Some(mut files) = listed else {
                unreadable(
                    span,
                    format!("`{folder}` cannot be listed"),
                    "copy it beside this file",
                    session,
                );
                return Some(());
            };
            files.sort();
            for path in files
                .iter()
                .map(|path| path.to_string_lossy())
                .filter(|path| is_selected(path, endings))
            {
                read_named(key, &path, span, config, session);
            }
        }
        _ => return None,
    }
    Some(())
}

/// An ending with `*` selects files, and any other leaves them out.
fn is_selected(path: &str, endings: &[&str]) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (wanted, unwanted): (Vec<&str>, Vec<&str>) = endings
        .iter()
        .filter(|ending| !ending.is_empty())
        .partition(|ending| ending.starts_with('*'));
    !name.starts_with(['.', '#'])
        && !name.ends_with('~')
        && !unwanted.iter().any(|ending| name.ends_with(ending))
        && (wanted.is_empty() || wanted.iter().any(|ending| name.ends_with(&ending[1..])))
}

fn read_named(key: &str, path: &str, span: Span, config: &mut Config, session: &mut Session<'_>) {
    let location = found::find_named(path, span, session).map(|path| session.inputs.locate(&path));
    // dnsmasq reads each file once.
    if location.is_some() && session.sources.files().any(|file| file.location == location) {
        return;
    }
    let implied = [("dhcp-hosts", "dhcp-host"), ("dhcp-opts", "dhcp-option")]
        .into_iter()
        .find(|(start, _)| key.starts_with(start));
    if let Some(file) = found::open_named(path, span, session) {
        read_lines(file, implied.map(|(_, key)| key), config, session);
    }
}

fn range(
    values: &[&str],
    span: Span,
    config: &mut Config,
    session: &mut Session<'_>,
) -> Option<()> {
    let start = values.iter().position(|value| value.parse::<IpAddr>().is_ok())?;
    let (tags, rest) = values.split_at(start);
    let name = tags.iter().rfind(|tag| !tag.starts_with("tag:") && !tag.starts_with("interface:"));
    let name = name.map(|tag| Text::new(tag.trim_start_matches("set:").trim_start_matches("net:")));
    let first: IpAddr = rest[0].parse().ok()?;
    if rest.iter().any(|value| value.starts_with("constructor:") || *value == "proxy") {
        return None;
    }
    let last = rest.get(1).and_then(|last| last.parse::<IpAddr>().ok());
    let mask = match first {
        IpAddr::V4(_) => {
            rest.iter().skip(2).find_map(|mask| IpNet::with_netmask(first, mask.parse().ok()?).ok())
        }
        IpAddr::V6(_) => rest
            .iter()
            .skip(1)
            .find_map(|length| IpNet::new(first, length.parse().ok()?).ok())
            .or(IpNet::new(first, 64).ok()),
    };
    let holds_range = |subnet: &IpNet| last.is_none_or(|last| subnet.contains(&last));
    let guess =
        || (8..=24).rev().filter_map(|length| IpNet::new(first, length).ok()).find(holds_range);
    let cidr = mask.or_else(guess).filter(holds_range)?.trunc();
    if mask.is_none() {
        let message =
            format!("dnsmasq takes the mask from its own interface, so this is taken for {cidr}");
        session.report(
            IMPORT_CHOICE
                .at(span, message)
                .help("if that is wrong, add the mask to this line before you import it"),
        );
    }
    for limit in tags.iter().filter(|tag| tag.starts_with("tag:") || tag.starts_with("interface:"))
    {
        unsupported(
            span,
            format!("the limit `{limit}`"),
            "the range will serve every client on its subnet",
            session,
        );
    }
    for mode in
        rest.iter().filter(|mode| mode.starts_with("ra-") || ["slaac", "off-link"].contains(mode))
    {
        unsupported(
            span,
            format!("the mode `{mode}`"),
            "rackc's output sends no router advertisements",
            session,
        );
    }
    let ranges =
        last.map(|last| At::new([first.min(last), first.max(last)], span)).into_iter().collect();
    config.subnets.push(Subnet {
        cidr,
        name,
        ranges,
        is_routed_by_server: first.is_ipv4(),
        options: Options::default(),
        span,
    });
    if let Some(time) = rest.last().filter(|time| {
        rest.len() > 2 && is_lease_time(time) && (first.is_ipv4() || time.parse::<u8>().is_err())
    }) {
        leave_lease_time(time, span, session);
    }
    Some(())
}

fn is_lease_time(value: &str) -> bool {
    value == "infinite" || zone_syntax::seconds(value).is_some()
}

fn leave_lease_time(time: &str, span: Span, session: &mut Session<'_>) {
    if time != "12h" {
        unsupported(
            span,
            format!("the lease time `{time}`"),
            "rackc's leases last 12 hours",
            session,
        );
    }
}

fn host(values: &[&str], span: Span, config: &mut Config, session: &mut Session<'_>) -> Option<()> {
    let (mut macs, mut addresses, mut name, mut rest) = (Vec::new(), Vec::new(), None, Vec::new());
    for value in values.iter().filter(|value| !value.is_empty()) {
        let bare = value.trim_matches(['[', ']']);
        if bare.parse::<IpAddr>().is_ok() {
            addresses.push(Text::new(bare));
        } else if let Some(mac) = super::mac(value) {
            macs.push(mac);
        } else if value.contains([':', '*']) || is_lease_time(value) {
            rest.push(*value);
        } else if *value == "ignore" {
            return None;
        } else {
            name = Some(Text::new(value));
        }
    }
    let Some(&mac) = macs.first().filter(|_| !addresses.is_empty()) else {
        let help = "add it under `nodes`, if it is to have an address of its own";
        unsupported(span, "this host, which lacks a MAC or a fixed address,", help, session);
        return Some(());
    };
    config.hosts.extend(addresses.into_iter().map(|address| Host {
        name: name.clone(),
        is_name_sent: true,
        mac,
        address,
        span,
    }));
    for other in &macs[1..] {
        unsupported(
            span,
            format!("the further MAC {other}"),
            "an address is reserved for one port",
            session,
        );
    }
    for other in rest {
        match is_lease_time(other) {
            true => leave_lease_time(other, span, session),
            false => unsupported(
                span,
                format!("`{other}`"),
                "a project sets options for a network, and not for one host",
                session,
            ),
        }
    }
    Some(())
}

fn option(values: &[&str], span: Span, config: &mut Config) -> Option<()> {
    let is_name = |value: &&str| value.starts_with("option") || value.parse::<u8>().is_ok();
    let (tags, rest) = values.split_at(values.iter().position(is_name)?);
    let (name, values) = rest.split_first()?;
    let name = name
        .strip_prefix("option:")
        .or(name.strip_prefix("option6:").filter(|name| name.parse::<u8>().is_err()))
        .unwrap_or(name);
    let options = match tags {
        [] => &mut config.options,
        [tag] => {
            let tag = tag.trim_start_matches("tag:").trim_start_matches("net:");
            let mut own = Options::default();
            own.set(name, values, span)?;
            config.tagged.push((At::new(tag.into(), span), own));
            return Some(());
        }
        _ => return None,
    };
    options.set(name, values, span)
}

/// Gives each tag's options to the subnets that set the tag.
pub fn finish(config: &mut Config, session: &mut Session<'_>) {
    for (tag, options) in std::mem::take(&mut config.tagged) {
        let mut subnets = config
            .subnets
            .iter_mut()
            .filter(|subnet| subnet.name.as_ref() == Some(&tag.value))
            .peekable();
        if subnets.peek().is_none() {
            unsupported(
                tag.span,
                format!("an option for `{tag}`, which no range sets,"),
                NO_KEY,
                session,
            );
        }
        subnets.for_each(|subnet| subnet.options = options.clone().over(&subnet.options));
    }
}
