//! Saved replies of the Collins API, as a model or as an inventory.

mod format;
mod model;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::format::{Claim, Context, Format, Model, Reader};
use crate::decode::{At, Decode, Scalar, Value, under};
use crate::diagnostic::{codes, words};
use crate::ir::{Attributes, Bmc, Draft, Node, Status};
use crate::load;
use crate::session::Session;
use crate::source::{Span, Text, is_credential};
use format::Record;

codes! {
    /// The saved reply is an error message from Collins, not data, or its pages hold fewer assets
    /// than it says there are. Fetch it again, with every page.
    COLLINS_REPLY: Error = "collins-reply" => Project(r#"
        model: assets.json
        #> assets.json
        {"status": "client_error:bad request", "data": {"message": "Unknown status"}}
    "#);

    /// An asset lacks something, or has something that cannot be right. It is left out of the
    /// outputs that need that, and the rest of the inventory compiles.
    pub UNTIDY_ASSET by cause: Warning = "untidy-asset" => Project(r#"
        model: assets.json
        #> assets.json
        [{"ASSET": {"TAG": "srv1", "STATUS": "Allocated"}}]
    "#);
}

pub struct Asset {
    record: Record,
    attributes: Attributes,
}

#[derive(Default)]
pub struct Assets {
    /// By tag in lower case. Paging can repeat an asset, and the later copy is the newer.
    by_tag: IndexMap<String, Asset>,
    /// The most that any page said there are.
    promised: Option<(usize, Span)>,
    span: Span,
}

pub static FORMAT: Format = Format {
    title: "a Collins reply",
    claims_tree: |root| Claim::sure_if(recognises(root)),
    reader: Reader::Pages(|pages, session| {
        let mut assets = Assets::default();
        pages.iter().for_each(|page| assets.add(Value::root(&page.root), session));
        assets.check_complete(session);
        Ok(Box::new(assets))
    }),
    inventory: Some(|page, inventory, session| {
        inventory.assets.add(Value::root(&page.root), session);
    }),
    ..Format::BLANK
};

impl Model for Assets {
    fn draft(&self, _: Context<'_>, session: &mut Session<'_>) -> Draft {
        model::normalize(self, &mut session.diagnostics)
    }
}

/// An asset, a page, the reply around either, or a list of those.
fn recognises(root: &load::Node) -> bool {
    let has = |key| root.get(key).is_some();
    match &root.kind {
        load::Kind::List(items) => items.first().is_none_or(recognises),
        _ if ["ASSET", "TAG", "Data"].into_iter().any(has) => true,
        _ => root.get("data").is_some_and(|data| is_reply_status(root) || recognises(data)),
    }
}

/// Other services wrap their data in the same two keys, but have other words for the status.
fn is_reply_status(root: &load::Node) -> bool {
    let status = root.get("status").and_then(load::Node::text).unwrap_or_default();
    ["success:", "client_error", "server_error", "error"]
        .iter()
        .any(|start| status.starts_with(start))
}

impl Assets {
    /// Takes one asset, a page, or any list of those.
    pub fn add(&mut self, value: Value<'_>, session: &mut Session<'_>) {
        self.span = self.span.or(Span { end: value.span.start, ..value.span });
        if value.is_list() {
            return value.items().for_each(|item| self.add(item, session));
        }
        if let Some(status) = value
            .get("status")
            .filter(|it| it.node.text().is_some_and(|it| !it.starts_with("success")))
        {
            let nested = std::iter::successors(Some(value), |it| it.get("data"));
            let reason = nested
                .filter_map(|it| it.node.get("message")?.text())
                .last()
                .or(status.node.text());
            let message = format!(
                "Collins answered with an error: {}",
                words::excerpt(reason.unwrap_or_default())
            );
            session.report(COLLINS_REPLY.at(status.span, message).help("fetch the assets again"));
            return;
        }
        if let Some(total) = value.get("Pagination").and_then(|it| it.get("TotalResults")) {
            self.promised = self
                .promised
                .max(total.node.text().and_then(|it| it.parse().ok()).map(|it| (it, total.span)));
        }
        if let Some(inner) = value.get("data").or(value.get("Data")) {
            return self.add(inner, session);
        }
        // Without `details`, a listing holds only each asset's own fields.
        let wrapped = under("ASSET", value);
        let value =
            if value.get("TAG").is_some() { Value { node: &wrapped, ..value } } else { value };
        if let Ok(mut record) = Record::decode(value, session) {
            let attributes = attributes(&mut record, session);
            self.by_tag.insert(record.asset.tag.to_lowercase(), Asset { record, attributes });
        }
    }

    /// A missing page would silently take hosts out of DNS and the proxies.
    pub fn check_complete(&self, session: &mut Session<'_>) {
        if let Some((total, at)) = self.promised.filter(|(total, _)| *total > self.by_tag.len()) {
            let message = format!(
                "Collins has {total} matching assets, but only {} are here",
                self.by_tag.len()
            );
            let diagnostic =
                COLLINS_REPLY.at(at, message).severity(crate::diagnostic::Severity::Warning);
            session.report(diagnostic.help("save the other pages too, or ask for a larger `size`"));
        }
    }

    /// Everything but the configuration assets.
    pub fn devices(&self) -> impl Iterator<Item = &Asset> {
        self.by_tag.values().filter(|asset| !asset.is("CONFIGURATION"))
    }

    pub fn configurations(&self) -> impl Iterator<Item = (Text, Attributes)> {
        let found = self.by_tag.values().filter(|asset| asset.is("CONFIGURATION"));
        found.map(|asset| (asset.tag().value.clone(), asset.attributes.clone()))
    }
}

/// Values of one name in several dimensions are joined with commas, lowest dimension first.
fn attributes(record: &mut Record, session: &mut Session<'_>) -> Attributes {
    let mut dimensions = std::mem::take(&mut record.attribs.0);
    dimensions.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
    let mut attributes = Attributes::new();
    for (name, value) in dimensions.into_iter().flat_map(|(_, values)| values.0) {
        let Some((value, text)) = value.as_ref().and_then(|it| Some((it, it.text()?))) else {
            continue;
        };
        if is_credential(&name) {
            session.sources.mark_secret(value.span);
        }
        let text = one_line(text);
        let is_single =
            ["HOSTNAME", "PRIMARY_ROLE", "SECONDARY_ROLE", "POOL"].contains(&name.as_str());
        match attributes.entry(name.to_uppercase().into()) {
            Entry::Vacant(free) => _ = free.insert(text),
            Entry::Occupied(_) if is_single => {}
            Entry::Occupied(mut old) => _ = old.insert(format!("{},{text}", old.get()).into()),
        }
    }
    attributes.sort_keys();
    attributes
}

/// Notes often run over several lines, and every output wants one.
fn one_line(text: &str) -> Text {
    let is_allowed = |c: char| Text::parse(c.encode_utf8(&mut [0; 4])).is_some();
    Text::parse(text)
        .unwrap_or_else(|| text.chars().map(|c| if is_allowed(c) { c } else { ' ' }).collect())
}

impl Asset {
    pub fn tag(&self) -> &At<Text> {
        &self.record.asset.tag
    }

    /// An asset whose status cannot be read is kept out of service.
    pub fn status(&self) -> Status {
        self.record
            .asset
            .status
            .as_ref()
            .map_or(Status::Allocated, |it| it.get().unwrap_or(Status::Incomplete))
    }

    pub fn is_live(&self) -> bool {
        self.status().is_in_dns()
    }

    pub fn is_server(&self) -> bool {
        self.is("SERVER_NODE")
    }

    /// Old servers give the type's label, such as `Server Node`.
    fn is(&self, kind: &str) -> bool {
        self.record.asset.kind.replace(' ', "_").eq_ignore_ascii_case(kind)
    }

    pub fn attribute(&self, name: &str) -> Option<Text> {
        self.attributes
            .get(name)
            .map(|text| text.trim())
            .filter(|text| !text.is_empty())
            .map(Text::new)
    }

    pub fn macs(&self) -> impl Iterator<Item = crate::ir::Mac> {
        self.record.hardware.nic.iter().filter_map(|nic| nic.mac_address.get())
    }

    /// Gives the node what Collins is the authority on.
    pub fn describe(&self, node: &mut Node) {
        node.status = self.status();
        if let Some(role) = self.attribute("PRIMARY_ROLE") {
            node.roles.retain(|held| *held != role);
            node.roles.insert(0, role);
        }
        node.secondary_role = self.attribute("SECONDARY_ROLE").or(node.secondary_role.take());
        node.pool = self.attribute("POOL").or(node.pool.take());
        node.rack = node.rack.take().or(self.attribute("RACK"));
        node.attributes.extend(self.attributes.clone());
        let ipmi =
            self.record.ipmi.as_ref().and_then(|ipmi| Some((ipmi, ipmi.ipmi_address.0.as_ref()?)));
        let bmc = ipmi.map(|(ipmi, address)| Bmc {
            address: address.value.clone(),
            // Without the right permission, Collins gives asterisks.
            user: ipmi.ipmi_username.get().filter(|user| !user.starts_with('*')),
            span: address.span,
            ..Bmc::default()
        });
        node.bmc = node.bmc.take().or(bmc.map(Box::new));
    }
}
