//! Where firmware fetches its boot loader from.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::ir::Site;
use crate::ir::names::host_in;

/// The address in a URL that has one in place of a host name.
fn address_in(url: &str) -> Option<IpAddr> {
    host_in(url)?.parse().ok()
}

/// The boot server, and then the installers' web server, which is usually the same machine.
fn candidates(site: &Site) -> impl Iterator<Item = IpAddr> {
    let urls = site.installer.url.iter().chain(&site.installer.kickstart_url);
    site.installer.boot_server.into_iter().chain(urls.filter_map(|url| address_in(url)))
}

pub fn over_ipv4(site: &Site) -> Option<Ipv4Addr> {
    candidates(site).find_map(|server| if let IpAddr::V4(ip) = server { Some(ip) } else { None })
}

pub fn over_ipv6(site: &Site) -> Option<Ipv6Addr> {
    candidates(site).find_map(|server| if let IpAddr::V6(ip) = server { Some(ip) } else { None })
}

/// The URL of the folder that TFTP serves, for firmware that boots by HTTP.
pub fn http_folder(site: &Site, is_ipv6: bool) -> Option<String> {
    let is_reached = |url: &str| {
        url.starts_with("http") && address_in(url).is_none_or(|server| server.is_ipv6() == is_ipv6)
    };
    if let Some(url) = site.installer.url.as_ref().filter(|url| is_reached(url)) {
        Some(format!("{url}/dhcp/tftp"))
    } else if is_ipv6 {
        over_ipv6(site).map(|server| format!("http://[{server}]"))
    } else {
        over_ipv4(site).map(|server| format!("http://{server}"))
    }
}
