//! Collins API replies. Servers differ by version, so unknown keys pass and few are required.

use std::net::Ipv4Addr;

use crate::decode::{At, Decode, Map, Scalar, Shape, Value, record};
use crate::diagnostic::{Reported, Severity, words};
use crate::ir::{Mac, Status};
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

record! {
    /// An asset with all its details.
    pub struct Record(Upper, Ignore) {
        asset: Asset,
        hardware: Hardware,
        lldp: Lldp,
        ipmi: Option<Ipmi>,
        addresses: Vec<Address>,
        /// Attributes by dimension. Plain ones are in dimension 0.
        attribs: Map<Text, Map<Text, Option<Node>>>,
    }

    pub struct Asset(Upper, Ignore) {
        tag: At<Text>,
        status: Option<Untidy<Status>>,
        kind as "TYPE": Text = "SERVER_NODE".into(),
    }

    pub struct Hardware(Upper, Ignore) {
        cpu: Vec<Cpu>,
        memory: Vec<Memory>,
        nic: Vec<Nic>,
        disk: Vec<Disk>,
    }

    pub struct Cpu(Upper, Ignore) {
        cores: Untidy<u32>,
        threads: Untidy<u32>,
    }

    pub struct Memory(Upper, Ignore) {
        size: Untidy<f64>,
    }

    pub struct Nic(Upper, Ignore) {
        mac_address: Untidy<Mac>,
    }

    pub struct Disk(Upper, Ignore) {
        size: Untidy<f64>,
        kind as "TYPE": Option<Text>,
        logicalname: Untidy<Text>,
    }

    pub struct Lldp(Upper, Ignore) {
        interfaces: Vec<LldpInterface>,
    }

    pub struct LldpInterface(Upper, Ignore) {
        name: Untidy<Text>,
    }

    pub struct Ipmi(Upper, Ignore) {
        ipmi_address: Untidy<Text>,
        ipmi_username: Untidy<Text>,
        _ipmi_password: Option<crate::decode::Password>,
    }

    pub struct Address(Upper, Ignore) {
        address: Untidy<Ipv4Addr>,
        netmask: Untidy<Ipv4Addr>,
        gateway: Untidy<Ipv4Addr>,
        pool: Untidy<Text>,
    }
}

/// Collins passes hardware through a hash map, so from this many on a list's order means nothing.
pub const SHUFFLED_FROM: usize = 6;

impl Hardware {
    /// The ports of a card have rising MACs.
    pub fn nics(&self) -> Vec<&Nic> {
        let mut nics: Vec<_> = self.nic.iter().collect();
        if nics.len() >= SHUFFLED_FROM {
            nics.sort_by_key(|nic| (nic.mac_address.0.is_none(), nic.mac_address.get()));
        }
        nics
    }
}

impl Lldp {
    /// In the order of [`Hardware::nics`], as far as that can be told.
    pub fn names(&self) -> Vec<Text> {
        let mut names: Vec<_> = self.interfaces.iter().filter_map(|seen| seen.name.get()).collect();
        if names.len() >= SHUFFLED_FROM {
            names.sort_by_key(|name| (name.len(), name.clone()));
        }
        names
    }
}

crate::decode::scalars! {
    Ipv4Addr: Text, "an IPv4 address", "write an address such as 192.0.2.7",
        |text| text.trim().parse().ok();
}

/// A value that a real inventory may have empty or wrong, without stopping the rest.
#[derive(Clone, Debug)]
pub struct Untidy<T>(pub Option<At<T>>);

impl<T: Clone> Untidy<T> {
    pub fn get(&self) -> Option<T> {
        self.0.as_ref().map(|it| it.value.clone())
    }
}

impl<T: Scalar> Decode for Untidy<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let text = value.node.text().ok_or_else(|| value.mismatch(T::WHAT, session))?;
        let parsed = Some(text).filter(|text| !text.is_empty()).map(T::parse);
        if let Some(None) = parsed {
            let message =
                format!("`{}` needs {}, not `{}`", value.key, T::WHAT, words::excerpt(text));
            let diagnostic = crate::diagnostic::INVALID_VALUE
                .at(value.span, message)
                .severity(Severity::Warning);
            session.report(diagnostic.label("this is left out").help("correct it in Collins"));
        }
        Ok(Untidy(parsed.flatten().map(|parsed| At::new(parsed, value.span))))
    }

    fn absent() -> Option<Self> {
        Some(Untidy(None))
    }

    fn shape() -> Shape {
        Option::<T>::shape()
    }
}
