//! NetBox's CSV exports and saved API pages, as an inventory.
//!
//! Both are read into [`Object`]s under the CSV's headings. Once every file is in, the hosts among
//! them become rows like a spreadsheet's.

mod api;
mod gaps;
mod hosts;
mod interfaces;
mod networks;
mod object;
mod owners;
mod rows;
mod selection;
mod tables;

use indexmap::IndexMap;

use super::format::{Claim, Format};
use crate::decode::At;
use crate::diagnostic::{Diagnostics, Severity, codes, words};
use crate::source::Text;
use object::{Kind, Object};
pub use rows::add_to;

codes! {
    /// The saved file is an error message from NetBox, holds something other than devices, virtual
    /// machines, interfaces or addresses, or has fewer of them than it says there are. Fetch it
    /// again, with every page.
    NETBOX_REPLY: Error = "netbox-reply" => Project(r#"
        inventory: devices.json
        #> devices.json
        {"detail": "Authentication credentials were not provided."}
    "#);

    /// Something in NetBox is left out, or is carried over in another form: a row is no host, a
    /// name is shared, or a subnet or status is not in the project. The rest compiles.
    pub UNTIDY_EXPORT by cause: Warning = "untidy-export" => Project("
        inventory: devices.csv
        #> devices.csv
        Name,Status,Site,Role,IP Address
        web,Active,Main,Server,10.0.0.5/24
    ");
}

const WHAT_IS_READ: &str =
    "rackc reads devices, virtual machines, their interfaces and IP addresses";

pub static FORMAT: Format = Format {
    title: "a NetBox export",
    claims_text: tables::recognises,
    claims_tree: |root| Claim::sure_if(api::recognises(root)),
    inventory: Some(|file, inventory, session| match file.root.is_null() {
        true => tables::read(file.file, &mut inventory.netbox, session),
        false => api::read(&file.root, &mut inventory.netbox, session),
    }),
    ..Format::BLANK
};

#[derive(Default)]
pub struct Export {
    /// Paging can repeat an object, and the later copy is the newer. One without an id is known by
    /// its position.
    objects: IndexMap<(Kind, Result<Text, usize>), Object>,
    /// The most that any page said there are.
    promised: IndexMap<Kind, At<usize>>,
    has_files: bool,
}

impl Export {
    fn add(&mut self, object: Object) {
        let id = object.text("id").map(Text::new).ok_or(self.objects.len());
        self.objects.insert((object.kind, id), object);
    }

    fn all(&self, kinds: &'static [Kind]) -> impl Iterator<Item = &Object> + Clone {
        self.objects.values().filter(|object| kinds.contains(&object.kind))
    }

    /// A missing page would silently take hosts out of DNS and the proxies.
    fn check_complete(&self, diagnostics: &mut Diagnostics) {
        for (kind, total) in &self.promised {
            let found = self.objects.keys().filter(|(own, _)| own == kind).count();
            if found < total.value {
                let promised = words::count(total, kind.noun());
                let diagnostic = NETBOX_REPLY
                    .at(total.span, format!("NetBox has {promised}, but these files hold {found}"))
                    .severity(Severity::Warning);
                diagnostics
                    .push(diagnostic.help("save the other pages too: each names the `next`"));
            }
        }
    }
}
