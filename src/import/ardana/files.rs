//! Reads the two files of Ardana's `persistent_state` that say what it has given out.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use crate::import::{contradicted, found, unreadable};
use crate::load::Entry;
use crate::normalize::ardana::state;
use crate::resolve;
use crate::session::Session;
use crate::source::{Span, Text, tidy_path};

pub struct State {
    /// The model that lies beside the state, or around it.
    pub model: Option<PathBuf>,
    pub start: Span,
    pub members: Vec<Member>,
    pub addresses: Vec<Address>,
}

pub struct Member {
    pub server: Text,
    /// `<control plane>/<cluster or resource group>`
    pub group: String,
    pub number: u32,
    pub span: Span,
}

pub struct Address {
    pub ip: IpAddr,
    /// `server`, a component, `COMPONENT--cluster`, `vip BALANCER` or `vip for COMPONENT`.
    pub user: Text,
    /// The name of the member, cluster or VIP.
    pub host: String,
    pub server: Option<Text>,
    pub span: Span,
}

impl State {
    /// Reads the two files that hold no secrets.
    pub fn read(folder: &Path, session: &mut Session<'_>) -> State {
        let mut read = |name: &str| {
            let path = folder.join(name);
            (!session.is_missing(&path)).then(|| resolve::file(session, &path, Span::NONE))
        };
        let [members, addresses] = [state::MEMBERS, state::ADDRESSES].map(&mut read);
        let start = members
            .iter()
            .chain(&addresses)
            .next()
            .map_or(Span::NONE, |root| Span::new(root.span.file, 0..0));
        let above = tidy_path(&match folder.file_name() {
            Some(_) => folder.with_file_name(""),
            None => folder.join(".."),
        });
        let mut nearby =
            ["definition", "model", ""].into_iter().map(|name| tidy_path(&above.join(name)));
        let model = nearby.find(|folder| found::is_model(folder, session));
        let members = members.iter().flat_map(|root| root.entries());
        let members = members.filter_map(|entry| Member::read(entry, session)).collect();
        let addresses = addresses.iter().flat_map(|root| root.entries());
        let addresses = addresses.filter_map(|entry| Address::read(entry, session)).collect();
        State { model, start, members, addresses }
    }
}

fn field<'e>(entry: &'e Entry, key: &str) -> Option<&'e str> {
    entry.value.get(key).filter(|value| !value.is_null())?.text()
}

const RESTORE: &str = "use the file as the configuration processor wrote it";

impl Member {
    fn read(entry: &Entry, session: &mut Session<'_>) -> Option<Member> {
        let (server, span) = (Text::new(entry.name()), entry.key.span);
        match field(entry, "state") {
            Some("available") => return None,
            Some("deleted") => {
                let help = "its number is free for the next server";
                contradicted(span, format!("`{server}` was deleted from the cloud"), help, session);
                return None;
            }
            _ => {}
        }
        let read = || {
            let group = field(entry, "cluster_name").or(field(entry, "resource_name"))?;
            let number = field(entry, "member_id")?
                .parse()
                .ok()
                .filter(|number| (1..=1_000_000).contains(number))?;
            Some(Member {
                server,
                group: format!("{}/{group}", field(entry, "cp_name")?),
                number,
                span,
            })
        };
        read().or_else(|| {
            unreadable(
                span,
                "the server's control plane, cluster or number is missing",
                RESTORE,
                session,
            );
            None
        })
    }
}

impl Address {
    fn read(entry: &Entry, session: &mut Session<'_>) -> Option<Address> {
        if field(entry, "free").is_some_and(|free| free.eq_ignore_ascii_case("true")) {
            return None;
        }
        let read = || {
            Some(Address {
                ip: entry.name().parse().ok()?,
                user: field(entry, "used-by")?.into(),
                host: field(entry, "host")?.into(),
                server: field(entry, "server-id").map(Text::new),
                span: entry.key.span,
            })
        };
        read().or_else(|| {
            unreadable(entry.key.span, "the address or its user is missing", RESTORE, session);
            None
        })
    }
}
