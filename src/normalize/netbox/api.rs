//! Saved replies of NetBox's REST API.

use super::object::{Kind, Object};
use super::{Export, NETBOX_REPLY, WHAT_IS_READ};
use crate::decode::At;
use crate::diagnostic::words;
use crate::load::{self, Node};
use crate::normalize::spreadsheet::{Cell, Column};
use crate::session::Session;
use crate::source::{Span, is_credential};

const APPS: [&str; 10] = [
    "circuits",
    "core",
    "dcim",
    "extras",
    "ipam",
    "tenancy",
    "users",
    "virtualization",
    "vpn",
    "wireless",
];

/// Each heading of the CSV export, and the keys under which one version or another has its value.
type Fields = &'static [(&'static str, &'static [&'static str])];

const MACHINE: Fields = &[
    ("id", &["id"]),
    ("name", &["name"]),
    ("status", &["status"]),
    ("tenant", &["tenant"]),
    ("site", &["site"]),
    ("location", &["location"]),
    ("rack", &["rack"]),
    ("position", &["position"]),
    ("cluster", &["cluster"]),
    ("device", &["device"]),
    ("role", &["role", "device_role"]),
    ("platform", &["platform"]),
    ("manufacturer", &["device_type.manufacturer"]),
    ("type", &["device_type.model"]),
    ("serial_number", &["serial"]),
    ("asset_tag", &["asset_tag"]),
    ("description", &["description"]),
    ("tags", &["tags"]),
    ("ipv4_address", &["primary_ip4"]),
    ("ipv6_address", &["primary_ip6"]),
    ("ip_address", &["primary_ip"]),
    ("oob_ip", &["oob_ip"]),
    ("vcpus", &["vcpus"]),
    ("memory_mb", &["memory"]),
];
const INTERFACE: Fields = &[
    ("id", &["id"]),
    ("name", &["name"]),
    ("device", &["device"]),
    ("virtual_machine", &["virtual_machine"]),
    ("type", &["type"]),
    ("lag", &["lag"]),
    ("parent", &["parent"]),
    ("bridge", &["bridge"]),
    ("management_only", &["mgmt_only"]),
    ("mac_address", &["mac_address", "primary_mac_address.mac_address"]),
    ("untagged_vlan", &["untagged_vlan.vid"]),
];
const ADDRESS: Fields = &[
    ("id", &["id"]),
    ("ip_address", &["address"]),
    ("status", &["status"]),
    ("role", &["role"]),
    ("dns_name", &["dns_name"]),
    ("interface", &["assigned_object.name"]),
    ("parent", &["assigned_object.device", "assigned_object.virtual_machine"]),
];

/// A page, one object, an error, a reply of the GraphQL API, or a list of those.
pub fn recognises(root: &Node) -> bool {
    match (&root.kind, root.get("results")) {
        (load::Kind::List(items), _) => items.first().is_some_and(recognises),
        (_, Some(results)) if results.items().is_empty() => {
            root.get("count").is_some() && root.get("next").is_some()
        }
        (_, Some(results)) => recognises(results),
        _ => endpoint(root).is_some() || kind_by_keys(root).is_some() || refusal(root).is_some(),
    }
}

/// Such as `dcim/devices`.
fn endpoint(object: &Node) -> Option<&str> {
    let (_, path) = object.get("url")?.text()?.rsplit_once("/api/")?;
    let (endpoint, _id) = path.trim_end_matches('/').rsplit_once('/')?;
    APPS.contains(&endpoint.split_once('/')?.0).then_some(endpoint)
}

/// A reply that was cut down with `?fields=` or by a script may have no `url`.
fn kind_by_keys(object: &Node) -> Option<Kind> {
    let has = |key| object.get(key).is_some();
    let is_on = |key| object.get(key).is_some_and(|owner| owner.get("id").is_some());
    Some(match () {
        _ if !has("id") => return None,
        _ if has("vcpus") && has("name") => Kind::VirtualMachine,
        _ if has("name") && (is_on("device_type") || has("primary_ip") || has("primary_ip4")) => {
            Kind::Device
        }
        _ if has("mac_address") && is_on("device") => Kind::DeviceInterface,
        _ if has("mac_address") && is_on("virtual_machine") => Kind::VirtualInterface,
        _ if has("address") && has("assigned_object") => Kind::Address,
        _ => return None,
    })
}

/// What a file is that comes from NetBox and holds no objects of the REST API, and what to do.
fn refusal(root: &Node) -> Option<(String, &'static str)> {
    let other_api = "save the pages of `/api/dcim/devices/`, or a CSV export";
    let is_list = |entry: &load::Entry| entry.name().ends_with("_list");
    if let ([_], Some(detail)) = (root.entries(), root.get("detail").and_then(Node::text)) {
        let message = format!("NetBox answered with an error: {}", words::excerpt(detail));
        Some((message, "check the URL and the `Authorization` header, and fetch it again"))
    } else if root.get("data").is_some_and(|data| data.entries().iter().any(is_list)) {
        Some(("this is a reply of NetBox's GraphQL API".into(), other_api))
    } else if ["model", "pk", "fields"].iter().all(|key| root.get(key).is_some()) {
        Some(("this is a dump of a Django database, such as NetBox's".into(), other_api))
    } else {
        None
    }
}

fn kind_of(object: &Node) -> Result<Kind, (String, &'static str)> {
    let help = WHAT_IS_READ;
    let kind = match endpoint(object) {
        Some("dcim/devices") => Kind::Device,
        Some("virtualization/virtual-machines") => Kind::VirtualMachine,
        Some("dcim/interfaces") => Kind::DeviceInterface,
        Some("virtualization/interfaces") => Kind::VirtualInterface,
        Some("ipam/ip-addresses") => Kind::Address,
        Some(other) => return Err((format!("this is NetBox's `{}`", words::excerpt(other)), help)),
        None => {
            let unknown =
                || refusal(object).unwrap_or(("this is no object of NetBox".into(), help));
            return kind_by_keys(object).ok_or_else(unknown);
        }
    };
    match ["status", "mac_address", "primary_ip", "primary_ip4"]
        .iter()
        .any(|key| object.get(key).is_some())
    {
        true => Ok(kind),
        false => Err((
            format!("this is the brief form of NetBox's {}, which says too little", kind.noun()),
            "fetch it again without `brief`",
        )),
    }
}

pub fn read(root: &Node, export: &mut Export, session: &mut Session<'_>) {
    export.has_files = true;
    // The first thing that is wrong with a file is wrong with all of it.
    if let Err((at, (message, help))) = add(root, export, session) {
        let start = Span { end: at.start, ..at };
        session.report(NETBOX_REPLY.at(start, message).help(help));
        session.lose_track();
    }
}

fn add(
    value: &Node,
    export: &mut Export,
    session: &mut Session<'_>,
) -> Result<(), (Span, (String, &'static str))> {
    if let load::Kind::List(items) = &value.kind {
        return items.iter().try_for_each(|item| add(item, export, session));
    }
    let Some(results) = value.get("results") else {
        let kind = kind_of(value).map_err(|problem| (value.span, problem))?;
        export.add(object(kind, value, session));
        return Ok(());
    };
    add(results, export, session)?;
    let kind = results.items().first().and_then(|first| kind_of(first).ok());
    let total =
        value.get("count").and_then(|count| Some(At::new(count.text()?.parse().ok()?, count.span)));
    if let Some((kind, total)) = kind.zip(total) {
        let most = export.promised.entry(kind).or_insert(total);
        *most = std::cmp::max_by_key(*most, total, |count| count.value);
    }
    Ok(())
}

fn at<'n>(object: &'n Node, path: &str) -> Option<&'n Node> {
    path.split('.').try_fold(object, |outer, key| outer.get(key))
}

/// A nested object stands for its name, and a list for its items.
fn cell(value: &Node) -> Cell {
    if let load::Kind::List(items) = &value.kind {
        let texts: Vec<_> = items.iter().map(|item| cell(item).text).collect();
        return Cell { text: texts.join(","), span: value.span };
    }
    let inner = ["name", "address", "value"].iter().find_map(|key| value.get(key)).unwrap_or(value);
    let text = inner.text().filter(|_| !inner.is_null()).unwrap_or_default();
    Cell { text: text.trim().into(), span: inner.span }
}

fn object(kind: Kind, source: &Node, session: &mut Session<'_>) -> Object {
    let span = source.get("name").unwrap_or(source).span;
    let mut object =
        Object { kind, span, fields: Vec::new(), slugs: Vec::new(), owner: owner(source) };
    let (known, is_machine) = match kind {
        Kind::Device | Kind::VirtualMachine => (MACHINE, true),
        Kind::DeviceInterface | Kind::VirtualInterface => (INTERFACE, false),
        Kind::Address => (ADDRESS, false),
    };
    // Since 4.1, which also brought `display_url`, a disk's size is in megabytes.
    // A setting that no reply shows can make those mebibytes, which only a round number betrays.
    let size = source.get("disk").and_then(Node::text).and_then(|size| size.parse::<u64>().ok());
    let disk = match size {
        _ if source.get("display_url").is_none() => "disk_gb",
        Some(size) if size % 1024 == 0 && size % 1000 != 0 => "disk_mib",
        _ => "disk_mb",
    };
    for &(heading, paths) in known.iter().chain(&[(disk, &["disk"][..])]) {
        let values = || paths.iter().filter_map(|path| at(source, path));
        let Some(value) = values().find(|value| !value.is_null()).or(values().next()) else {
            continue;
        };
        object.fields.push((Column::of_export(heading, value.span), cell(value)));
        let named = value.items().iter().chain([value]);
        let slugs = named.filter_map(|item| item.get("slug").or(item.get("label"))?.text());
        object.slugs.extend(slugs.map(|slug| (heading, slug.into())));
    }
    for field in source.get("custom_fields").map(Node::entries).unwrap_or_default() {
        if is_credential(field.name()) {
            session.sources.mark_secret(field.value.span);
        }
        let column = Column::of_export(field.name(), field.key.span);
        if is_machine && !object.has_column(&column.name) {
            object.fields.push((column, cell(&field.value)));
        }
    }
    // A context is free data, in which sites keep passwords.
    for context in ["config_context", "local_context_data"].iter().filter_map(|key| source.get(key))
    {
        if !context.entries().is_empty() {
            session.sources.mark_secret(context.span);
        }
    }
    object
}

fn owner(source: &Node) -> Option<(Kind, String)> {
    let interface = source.get("assigned_object").unwrap_or(source);
    [(Kind::Device, "device.id"), (Kind::VirtualMachine, "virtual_machine.id")]
        .into_iter()
        .find_map(|(kind, path)| Some((kind, at(interface, path)?.text()?.into())))
}
