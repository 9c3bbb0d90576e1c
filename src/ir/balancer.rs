//! Load balancers and proxies.

use std::net::IpAddr;

use super::{Ip, NodeId, Site, Vip, ir};
use crate::decode::choice;
use crate::source::{Span, Text};

ir! {
    /// Listeners that run together, on the same nodes.
    pub struct Balancer {
        /// Unique among its kind.
        pub name: Text,
        /// The nodes that run it, if they are part of the site.
        pub nodes: Vec<NodeId>,
        /// An HTTP cache can stand in for it.
        pub cacheable: bool,
        /// The ports that it serves.
        pub listeners: Vec<Listener>,
        #[serde(skip)]
        pub span: Span,
    }

    pub struct Listener {
        /// Unique among its kind.
        pub name: Text,
        /// Without one, it listens on every address.
        pub bind: Option<IpAddr>,
        /// The port to listen on.
        pub port: u16,
        /// Whether it reads the requests.
        pub protocol: Protocol,
        /// The listener ends TLS with the certificate in this file.
        pub certificate: Option<Text>,
        /// The full names that it serves; one may start with `*.`. Without any, it serves every name
        /// that no other listener on its address and port does.
        pub hosts: Vec<Text>,
        /// A port of the same address on which plain HTTP is redirected to it.
        pub redirect_port: Option<u16>,
        /// Requests pass through an HTTP cache on the balancer's node.
        pub cached: bool,
        /// The path that an HTTP health check asks for. Without one, a connection is the check.
        pub check_path: Option<Text>,
        /// The port of the health check, if it is not the backend's.
        pub check_port: Option<u16>,
        /// The health check speaks TLS.
        pub check_tls: bool,
        /// A backend that is spoken to with TLS may show any certificate.
        pub trusts_any_backend: bool,
        /// A file with the authorities that sign the backends' certificates, in place of the system's.
        pub backend_ca: Option<Text>,
        /// One backend is active and the others stand by.
        pub single_active: bool,
        /// Further HAProxy lines for the listener.
        pub options: Vec<Text>,
        /// Further HAProxy words for each backend.
        pub backend_options: Option<Text>,
        /// Where requests go.
        pub backends: Vec<Backend>,
        /// Where its port is written.
        #[serde(skip)]
        pub span: Span,
        #[serde(skip)]
        pub host_spans: Vec<Span>,
        #[serde(skip)]
        pub redirect_span: Span,
    }

    pub struct Backend {
        /// The node that answers.
        pub node: NodeId,
        /// Its address.
        pub ip: Ip,
        /// Its port.
        pub port: u16,
        /// The balancer speaks TLS to it.
        pub tls: bool,
        /// The name that it is asked for over TLS, and that its certificate must have.
        pub tls_name: Option<Text>,
    }
}

choice! {
    #[derive(Default)]
    pub enum Protocol {
        #[default]
        Tcp = "tcp",
        Http = "http",
    }
}

impl Listener {
    /// Only TLS can be told apart by name without being read, or be the end of a redirect.
    pub fn passes_tls_through(&self) -> bool {
        self.protocol == Protocol::Tcp
            && self.certificate.is_none()
            && (!self.hosts.is_empty() || self.redirect_port.is_some())
    }

    pub fn is_plain_http(&self) -> bool {
        self.protocol == Protocol::Http && self.certificate.is_none()
    }
}

impl Vip {
    pub fn is_held(&self) -> bool {
        !self.nodes.is_empty()
    }
}

impl Site {
    /// The VIP with this address, and then its twin.
    pub fn vips_at(&self, address: Option<IpAddr>) -> impl Iterator<Item = &Vip> + Clone {
        let first = self.vips.iter().find(|vip| Some(vip.ip.0) == address);
        let is_twin =
            move |vip: &&Vip| first.is_some_and(|own| vip.twin_of.as_ref() == Some(&own.name));
        first.into_iter().chain(self.vips.iter().filter(is_twin))
    }
}
