//! Load balancers: where they are defined, what they serve, and who runs them.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::{Facts, SERVICE_PLACEMENT, twice, unique};
use crate::diagnostic::{CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, UNUSED, cause, words};
use crate::ir::Place;
use crate::normalize::ardana::balancers::Plane;
use crate::normalize::ardana::format::{Attachment, Certificates, LoadBalancer, NetworkGroup};
use crate::rules::repeats;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    check_attachments(facts, out);
    for plane in &facts.planes {
        for &(balancer, on) in &plane.balancers {
            check_roles(balancer, out);
            check_components(balancer, plane, facts, out);
            check_hosts(balancer, on, plane, facts, out);
        }
        check_repeats(plane, out);
        check_coverage(plane, facts, out);
    }
    check_declared_vips(facts, out);
}

/// A name and a certificate each stand for one address.
fn check_repeats(plane: &Plane<'_, '_>, out: &mut Diagnostics) {
    let balancers = || plane.balancers.iter().map(|(balancer, _)| *balancer);
    let names = balancers().filter_map(|it| it.external_name.as_ref()).filter(|it| !it.is_empty());
    for (first, again) in repeats(names, |it| &it.value) {
        let message = format!("two balancers have the external name `{again}`");
        out.push(twice(
            cause!(INCONSISTENT, "repeated-external-name"),
            first.span,
            again.span,
            message,
        ));
    }
    let files = balancers().filter_map(|it| it.cert_file.as_ref());
    let files = files.filter_map(|it| Some((it.of("default")?, it.span)));
    for ((_, first), (file, again)) in repeats(files, |(file, _)| file) {
        let message = format!("two balancers use the certificate `{file}`");
        let diagnostic = twice(cause!(INCONSISTENT, "shared-certificate"), first, again, message);
        out.push(diagnostic.help("a certificate is made for one address; give each its own"));
    }
}

fn check_attachments(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let planes = &facts.index.sections.control_planes;
    let attached = || facts.index.network_groups.values().flat_map(|group| &group.load_balancers);
    let of_planes = || planes.iter().flat_map(|plane| &plane.load_balancers).map(|it| &it.name);
    for (first, again) in repeats(attached().map(Attachment::name), |name| &name.value) {
        let diagnostic = twice(
            &CONFLICT,
            first.span,
            again.span,
            format!("the balancer `{again}` is on a network group twice"),
        );
        out.push(diagnostic.help("rename or remove one of them"));
        out.mark_model_partial();
    }
    for plane in planes {
        unique("load balancer", plane.load_balancers.iter().map(|it| &it.name), out);
    }
    for attachment in attached() {
        let name = attachment.name();
        match attachment {
            Attachment::Named(_) if of_planes().all(|it| it.value != name.value) => {
                facts.unknown("load balancer", name, of_planes().map(|it| it.as_str()), out);
            }
            Attachment::Defined(_) if planes.len() > 1 || of_planes().next().is_some() => {
                let diagnostic = cause!(SERVICE_PLACEMENT, "balancer-outside-plane")
                    .at(name.span, format!("`{name}` must be defined in a control plane"));
                let diagnostic = diagnostic
                    .note("that holds once there are several control planes, or one has balancers");
                out.push(
                    diagnostic.help("move the definition there, and leave only its name here"),
                );
            }
            _ => {}
        }
    }
    for name in of_planes().filter(|name| attached().all(|it| it.name().value != name.value)) {
        let diagnostic = cause!(UNUSED, "balancer-without-network")
            .at(name.span, format!("no network group has the balancer `{name}`"));
        out.push(diagnostic.help("add its name to the `load-balancers` of a network group"));
    }
}

fn check_roles(balancer: &LoadBalancer, out: &mut Diagnostics) {
    let (name, roles) = (&balancer.name, &balancer.roles);
    if roles.is_empty() {
        let diagnostic = INCOMPLETE.at(roles.span, format!("the balancer `{name}` has no role"));
        out.push(diagnostic.help("give it `internal`, `admin` or `public`"));
        out.mark_model_partial();
    } else if let Some(public) = roles.iter().find(|role| role.value == "public" && roles.len() > 1)
    {
        let diagnostic = cause!(SERVICE_PLACEMENT, "public-and-private-vip").at(
            public.span,
            format!("`{name}` serves public and private endpoints on one address"),
        );
        out.push(diagnostic.help("give the role `public` a balancer of its own"));
    }
}

fn check_components(
    balancer: &LoadBalancer,
    plane: &Plane<'_, '_>,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    for name in balancer.listed().filter(|name| name.value != "default") {
        // Models list optional components ahead of time, so one that does not run is no mistake.
        facts.component(name, out);
    }
    let Some(files) =
        balancer.cert_file.as_ref().filter(|it| matches!(it.value, Certificates::ByComponent(_)))
    else {
        return;
    };
    let bare = balancer.tls_components.iter().filter(|it| files.of(it).is_none());
    for name in
        bare.filter(|it| it.value == "default" || plane.runs(facts.index.catalogue.canonical(it)))
    {
        let diagnostic = INCOMPLETE
            .at(files.span, format!("`{}` has no certificate for `{name}`", balancer.name));
        out.push(
            diagnostic
                .also(name.span, "served with TLS")
                .help("add one for it, or one for `default`"),
        );
    }
}

fn check_hosts<'m>(
    balancer: &LoadBalancer,
    on: &NetworkGroup,
    plane: &Plane<'_, 'm>,
    facts: &Facts<'_, 'm>,
    out: &mut Diagnostics,
) {
    let (name, provider) = (&balancer.name, &balancer.provider);
    let Some(component) = facts.component(provider, out) else { return };
    let hosts = facts.patterns.iter().filter(|it| {
        it.group.is_some_and(|it| std::ptr::eq(it.plane, plane.plane) && it.runs(&component.name))
    });
    let mut first = None;
    if hosts.clone().next().is_none() {
        let diagnostic = cause!(SERVICE_PLACEMENT, "balancer-without-provider")
            .at(provider.span, format!("no server of `{}` runs `{provider}`", plane.plane.name));
        out.push(
            diagnostic
                .label(format!("`{name}` is left out"))
                .help("add it to a cluster's `service-components`"),
        );
    }
    for host in hosts {
        let (server, group) = (&host.server.id, &on.name);
        let Some((link, _)) = host.addressed.iter().find(|(_, it)| it.name.name == group.name)
        else {
            let diagnostic = cause!(SERVICE_PLACEMENT, "provider-without-address")
                .at(
                    name.span,
                    format!(
                        "servers with the role `{}` run `{name}`, but have no address on `{group}`",
                        host.server.role
                    ),
                )
                .also(server.span, "one of the servers");
            out.push(diagnostic.help(format!(
                "put `{group}` on one of their interfaces, and give its network a `cidr`"
            )));
            continue;
        };
        let (network, other) = *first.get_or_insert((&link.network, server));
        if *network != link.network {
            let diagnostic = cause!(SERVICE_PLACEMENT, "vip-across-networks")
                .at(
                    name.span,
                    format!(
                        "the VIP of `{name}` cannot move from `{network}` to `{}`",
                        link.network
                    ),
                )
                .also(other.span, format!("this server is on `{network}`"))
                .also(server.span, format!("this one is on `{}`", link.network));
            out.push(diagnostic.help(format!(
                "give all servers that run `{provider}` the same network of `{group}`"
            )));
            return;
        }
    }
}

/// Each endpoint that needs a VIP has exactly one balancer for each of its roles.
fn check_coverage(plane: &Plane<'_, '_>, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let mut unserved: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for component in plane.components() {
        let (name, endpoints) =
            (&component.name, component.endpoints.iter().filter(|it| it.has_vip));
        for role in endpoints.flat_map(|endpoint| &endpoint.roles) {
            let mut serving =
                plane.balancers.iter().map(|it| it.0).filter(|it| plane.serves(it, name, role));
            match (serving.next(), serving.next()) {
                (None, _) => _ = unserved.entry(role).or_default().insert(name),
                (Some(first), Some(again)) if first.name.value != again.name.value => {
                    let subject = if plane.names(again, name) || plane.names(first, name) {
                        name.as_str()
                    } else {
                        "default"
                    };
                    let message = format!(
                        "`{}` and `{}` both serve `{subject}` in the role `{role}`",
                        first.name, again.name
                    );
                    out.push(
                        twice(
                            cause!(SERVICE_PLACEMENT, "balancer-role-twice"),
                            first.name.span,
                            again.name.span,
                            message,
                        )
                        .help("leave the role to one of them"),
                    );
                }
                _ => {}
            }
        }
    }
    // A balancer that is on no network group has been reported as that.
    for balancer in &plane.plane.load_balancers {
        if plane.balancers.iter().all(|(it, _)| it.name.value != balancer.name.value) {
            unserved.retain(|role, _| balancer.roles.iter().all(|it| it.value != *role));
        }
    }
    let roles: Vec<_> = unserved.keys().collect();
    let components: IndexSet<_> = unserved.values().flatten().collect();
    if !roles.is_empty() && facts.is_whole {
        let name = &plane.plane.name;
        let diagnostic = cause!(SERVICE_PLACEMENT, "balancer-role-missing")
            .at(
                name.span,
                format!("`{name}` lacks a balancer for the role {}", words::alternatives(&roles)),
            )
            .label(format!("no VIP for {}", words::listed(&Vec::from_iter(components))));
        out.push(diagnostic.help("give a balancer that role, and list them or `default` in it"));
    }
}

fn check_declared_vips(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let taken = facts.draft.vips.iter().filter_map(|vip| match vip.fixed?.value {
        Place::Address(address) => Some(address),
        Place::Index(_) => None,
    });
    let taken: FxHashSet<_> = taken.collect();
    for network in facts.index.networks.values() {
        let inside = network
            .vips
            .iter()
            .filter(|vip| network.cidr.is_some_and(|it| it.contains(&vip.address.value)));
        for address in inside.map(|vip| vip.address).filter(|it| !taken.contains(&it.value)) {
            let diagnostic = cause!(UNUSED, "vip-without-balancer")
                .at(address.span, format!("no balancer takes the VIP {address}"));
            out.push(
                diagnostic.help("give it exactly the roles of a balancer on this network, or none"),
            );
        }
    }
}
