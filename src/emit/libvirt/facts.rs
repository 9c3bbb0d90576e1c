//! What `lab.sh` compares with a host, one fact on each line, so that it has no XML to read.

use std::fmt::Write;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::domain;
use super::names::Names;
use crate::ir::names::file_name;
use crate::ir::{Media, Node, Site, derive};

/// Enough to notice a change, and too little to test guesses at a password in the definition.
const DIGEST_DIGITS: usize = 6;

/// Paths of `model.json`, each with its value as libvirt will give it back.
pub fn of_guest(node: &Node, definition: &str, site: &Site, names: &Names<'_>) -> String {
    let (machine, mut facts) = (&node.machine, String::new());
    let mut add = |path: &str, value: &dyn std::fmt::Display| _ = writeln!(facts, "{path} {value}");
    add("machine.architecture", &machine.architecture);
    add("machine.firmware", &machine.firmware);
    add("machine.hypervisor", &machine.hypervisor);
    add("machine.cpus", &machine.cpus);
    // libvirt takes the cells' word for the total.
    let of_cells = machine.numa.iter().map(|cell| cell.memory.0).reduce(u64::saturating_add);
    add("machine.memory", &of_cells.unwrap_or(machine.memory.0));
    let boot: Vec<_> = machine.boot.iter().map(|device| device.word()).collect();
    add("machine.boot", &if boot.is_empty() { "none".into() } else { boot.join(", ") });
    let extra: Vec<_> = machine.extra_xml.iter().map(|xml| xml.text.as_str()).collect();
    let digest = if extra.is_empty() { "none".into() } else { derive::hex(&extra, DIGEST_DIGITS) };
    add("machine.extra_xml", &digest);
    if let Some(disk) =
        node.disks.iter().find(|disk| disk.media == Media::Disk && !node.is_seed(disk))
    {
        add("system_disk", &names.volume(node, disk));
    }
    for (port, segment) in domain::plugged(node, site) {
        let network = names.network(&segment.name);
        let path = format!("ports.{}", file_name(&port.name));
        add(&path, &format_args!("{} {network} {}", port.mac, port.model));
    }
    add("definition", &derive::hex(&[definition], DIGEST_DIGITS));
    facts
}

/// The parts of a network's XML, as `running_facts` of `lab.sh` has virsh print them.
pub fn of_network(xml: &str) -> String {
    let mut reader = Reader::from_str(xml);
    let (mut facts, mut subnets, mut is_in_dns) = (String::new(), 0usize, false);
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        _ = match &event {
            Event::Start(element) | Event::Empty(element) => match element.name().as_ref() {
                "dns" => {
                    is_in_dns = true;
                    Ok(())
                }
                "host" if is_in_dns => write!(facts, "dns-host 0 <{}>", &**element),
                "hostname" => write!(facts, "<hostname>"),
                name @ ("host" | "range") => {
                    writeln!(
                        facts,
                        "ip-dhcp-{name} {} <{}/>",
                        subnets.saturating_sub(1),
                        &**element
                    )
                }
                name => {
                    subnets += usize::from(name == "ip");
                    write!(facts, "{}", attributes(element))
                }
            },
            Event::Text(text) if is_in_dns => write!(facts, "{}", text.trim()),
            Event::End(end) if is_in_dns => match end.name().as_ref() {
                "hostname" => write!(facts, "</hostname>"),
                "host" => writeln!(facts, "</host>"),
                _ => {
                    is_in_dns = false;
                    Ok(())
                }
            },
            _ => Ok(()),
        };
    }
    facts
}

/// Those of an element's attributes that cannot change while the network runs.
fn attributes(element: &BytesStart<'_>) -> String {
    let (kind, keys): (_, &[&str]) = match element.name().as_ref() {
        "forward" => ("shape", &["mode"]),
        "bridge" => ("shape", &["name"]),
        "mtu" => ("shape", &["size"]),
        "ip" => ("shape", &["address", "prefix"]),
        "tftp" => ("service", &["root"]),
        "bootp" => ("service", &["file", "server"]),
        "dnsmasq:option" => ("service", &["value"]),
        _ => return String::new(),
    };
    let present = keys.iter().filter_map(|key| Some((key, element.try_get_attribute(key).ok()??)));
    // libxml2 leaves an apostrophe as it is.
    present
        .map(|(key, found)| format!("{kind} {key}=\"{}\"\n", found.value.replace("&apos;", "'")))
        .collect()
}
