//! One thing in NetBox, whichever kind of file it came from.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::decode::At;
use crate::normalize::spreadsheet::{Cell, Column, folded};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Device,
    VirtualMachine,
    DeviceInterface,
    VirtualInterface,
    Address,
}

pub const MACHINES: &[Kind] = &[Kind::Device, Kind::VirtualMachine];
pub const INTERFACES: &[Kind] = &[Kind::DeviceInterface, Kind::VirtualInterface];

/// The columns that hold a machine's primary addresses, and the one for its BMC's.
pub const PRIMARY_COLUMNS: [&str; 5] =
    ["ip_address", "ipv4_address", "ipv6_address", "primary_ipv4", "primary_ipv6"];
pub const OOB_COLUMN: &str = "oob_ip";

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Device => "device",
            Kind::VirtualMachine => "virtual machine",
            Kind::DeviceInterface => "interface",
            Kind::VirtualInterface => "VM interface",
            Kind::Address => "address",
        }
    }
}

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub span: Span,
    /// Every column that its file has, with an empty cell where it has no value.
    pub fields: Vec<(Column, Cell)>,
    /// The API gives each site, role or tag a second name, listed here by column.
    pub slugs: Vec<(&'static str, String)>,
    /// The machine that an interface or address is on. Only the API tells it for sure.
    pub owner: Option<(Kind, String)>,
}

impl Object {
    pub fn has_column(&self, column: &str) -> bool {
        self.fields.iter().any(|(own, _)| own.name == column)
    }

    pub fn filled(&self) -> impl Iterator<Item = (&Column, &Cell)> {
        let filled = self.fields.iter().filter(|(_, cell)| !cell.text.is_empty());
        filled.map(|(column, cell)| (column, cell))
    }

    pub fn cell(&self, column: &str) -> Option<&Cell> {
        self.filled().find(|(own, _)| own.name == column).map(|(_, cell)| cell)
    }

    pub fn text(&self, column: &str) -> Option<&str> {
        self.cell(column).map(|cell| cell.text.as_str())
    }

    pub fn is_set(&self, column: &str) -> bool {
        self.text(column).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// What the project may call the value of a column, or each of the tags.
    pub fn spellings(&self, column: &str) -> impl Iterator<Item = &str> {
        let is_list = column == "tags";
        let names = self
            .text(column)
            .into_iter()
            .flat_map(move |text| text.split(move |letter| is_list && letter == ','));
        let slugs = self.slugs.iter().filter(move |(own, _)| *own == column);
        names.chain(slugs.map(|(_, slug)| slug.as_str()))
    }

    /// `Top of Rack` is also `top-of-rack`, which is how NetBox proposes a slug.
    pub fn has(&self, column: &str, wanted: &str) -> bool {
        self.spellings(column).any(|own| folded(own) == folded(wanted))
    }

    pub fn address(&self, column: &str) -> Option<At<IpNet>> {
        let cell = self.cell(column)?;
        Some(At::new(parse_address(&cell.text)?, cell.span))
    }

    /// Those of its own, and its BMC's.
    pub fn addresses(&self) -> impl Iterator<Item = At<IpNet>> {
        PRIMARY_COLUMNS.into_iter().chain([OOB_COLUMN]).filter_map(|column| self.address(column))
    }
}

/// One without a prefix length is a subnet by itself.
pub fn parse_address(text: &str) -> Option<IpNet> {
    text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}
