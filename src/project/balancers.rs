//! Floating addresses, and the proxies that listen on them.

use std::net::IpAddr;

use super::{Port, SiteName};
use crate::decode::{At, OneOrMany, Ranged, record, scalars};
use crate::ir::{Place, Protocol, names};
use crate::source::Text;

record! {
    /// An address that one of several nodes has at a time.
    pub struct FloatingAddress(Snake, Error) {
        /// The network that it is on. On a dual stack it has an address of each family.
        network: At<Text>,
        /// The nodes with this role hold it, and run the proxies that bind to it.
        role: At<Text>,
        /// Only those in this pool do.
        pool: Option<Text>,
        /// An address or an index, or one of each family. The default is the lowest free one.
        address: Option<OneOrMany<At<Place>>>,
        /// Its DNS names, such as `api` or `*.apps`. The default is its own name.
        names: Option<OneOrMany<At<HostPattern>>>,
        /// Its VRRP router id, which no other on the network may have. The default is its last byte.
        router_id: Option<At<Ranged<1, 255>>>,
    }

    /// A service whose backends are chosen from the nodes.
    pub struct Proxy(Snake, Error) {
        /// The name of the proxy and of its files.
        name: At<SiteName>,
        /// The port to listen on.
        port: At<Port>,
        /// The port of the backends. The default is `port`.
        backend_port: Option<Port>,
        /// Backends have this role.
        role: Text,
        /// Backends are in this pool.
        pool: Option<Text>,
        /// Backends have this secondary role.
        secondary_role: Option<Text>,
        /// Backends are on the current release.
        release: Option<Release>,
        /// An address to listen on, or the name of a floating one. The default is every address.
        bind: Option<At<Bind>>,
        /// The host names that it serves, such as `shop` or `*.apps`. With them, proxies can share a port.
        hosts: Option<OneOrMany<At<HostPattern>>>,
        /// The network on which backends are reached. The default is each node's primary one.
        network: Option<At<Text>>,
        /// A PEM file on the proxy's host, with which it ends TLS.
        certificate: Option<Text>,
        /// A port, such as 80, on which plain HTTP is redirected to HTTPS.
        redirect_from: Option<At<Port>>,
        /// The path that the health check asks for. Without one, a connection is the check.
        check: Option<UrlPath>,
        /// The port of the health check, if it is not the backend's.
        check_port: Option<Port>,
        /// Whether the health check speaks TLS. By default it does where the backend's port is known to.
        check_tls: Option<bool>,
        /// Whether the proxy speaks TLS to its backends.
        backend_tls: Option<bool>,
        /// Whether their certificates are verified. By default they are, unless only the check speaks TLS.
        backend_verify: Option<At<bool>>,
        /// A PEM file on the proxy's host with the authorities that sign them. The default is the system's.
        backend_ca: Option<At<Text>>,
        /// The name that they must have. Without `backend_ca`, the default is each node's full name.
        backend_name: Option<At<HostPattern>>,
        /// Whether requests pass through a Varnish on the proxy's host.
        cache: Option<At<bool>>,
        /// `tcp` passes connections on without reading them.
        protocol: Protocol = Protocol::Http,
    }

    pub struct Release(Snake, Error) {
        /// The configuration asset that holds the current release.
        asset: At<Text>,
        /// The attribute whose value a backend must share with that asset.
        attribute: At<Text>,
    }
}

#[derive(Clone, Debug)]
pub struct UrlPath(pub Text);

#[derive(Clone, Debug)]
pub enum Bind {
    Address(IpAddr),
    Floating(Text),
}

/// A host name, one that starts with `*.`, or `@`. It is in lower case.
#[derive(Clone, Debug)]
pub struct HostPattern(Text);

impl HostPattern {
    /// A name with a dot, other than the one after `*`, is already a full one.
    pub fn in_domain(&self, domain: &str) -> Text {
        match self.0.as_str() {
            "@" => domain.into(),
            name if name.trim_start_matches("*.").contains('.') => {
                name.trim_end_matches('.').into()
            }
            name => smol_str::format_smolstr!("{name}.{domain}"),
        }
    }
}

scalars! {
    UrlPath: Text, "the path of a URL", "start with `/`, and percent-encode spaces and quotes",
        |text| {
            let is_allowed = |c: char| c.is_ascii_graphic() && !"\"'\\#".contains(c);
            (text.starts_with('/') && text.chars().all(is_allowed)).then(|| UrlPath(text.into()))
        };
    Bind: Text, "an IP address or a floating address's name",
        "write an address such as 192.0.2.80, or a name from `floating_addresses`",
        |text| {
            // A mistyped address must not pass for a name.
            let is_name = text.contains(char::is_alphabetic) && SiteName::parse(text).is_some();
            IpAddr::parse(text).map(Bind::Address).or(is_name.then(|| Bind::Floating(text.into())))
        };
    HostPattern: Text, "a host name",
        "write a name such as `shop`, `shop.example.net` or `\"*.apps\"`, without a port",
        |text| {
            let name = text.strip_prefix("*.").unwrap_or(text);
            let is_valid = ["@", "*"].contains(&text)
                || names::is_dns_name(name.strip_suffix('.').unwrap_or(name));
            is_valid.then(|| HostPattern(text.to_ascii_lowercase().into()))
        };
}
