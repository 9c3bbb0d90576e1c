//! Load balancers and proxies.

use std::net::IpAddr;

use super::{Ip, NodeId, ir};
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
        /// The path that an HTTP health check asks for. Without one, a connection is the check.
        pub check_path: Option<Text>,
        /// The port of the health check, if it is not the backend's.
        pub check_port: Option<u16>,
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
