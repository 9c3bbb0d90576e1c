//! How the project file names a port of the host that leads to a guest.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;

use crate::decode::scalars;

#[derive(Clone, Copy, Debug)]
pub struct PortPair {
    pub listen: Option<IpAddr>,
    pub host_port: u16,
    pub guest_port: u16,
}

scalars! {
    PortPair: Text, "a port of the host and one of the guest",
        "write the host's port first, as in `8080:80`, `0.0.0.0:8080:80` or `\"[::1]:8080:80\"`",
        port_pair;
}

fn port_pair(text: &str) -> Option<PortPair> {
    let (on_host, in_guest) = text.rsplit_once(':')?;
    let (listen, host_port) = match on_host.parse::<SocketAddr>() {
        Ok(socket) => (Some(socket.ip()), NonZeroU16::new(socket.port())?),
        Err(_) => (None, on_host.parse().ok()?),
    };
    let guest_port: NonZeroU16 = in_guest.parse().ok()?;
    Some(PortPair { listen, host_port: host_port.get(), guest_port: guest_port.get() })
}
