//! A site's own service definitions.

use super::{DEPRECATED, Facts, conflict, twice, unique};
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, INVALID_VALUE, NO_EFFECT, cause,
};
use crate::normalize::ardana::format::{Component, Consumed, Endpoint, IpProtocol};
use crate::rules::repeats;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (services, components) =
        (&facts.index.sections.services, &facts.index.sections.service_components);
    if unique("service", services.iter().map(|it| &it.name), out) {
        unique("service mnemonic", services.iter().map(|it| &it.mnemonic), out);
    }
    if unique("component", components.iter().map(|it| &it.name), out) {
        unique("component mnemonic", components.iter().map(|it| &it.mnemonic), out);
    }
    for service in services {
        service.consumes_services.iter().for_each(|it| check_relationship(it, out));
        if let Some(list) = service.components {
            let diagnostic = cause!(DEPRECATED, "service-lists-components")
                .at(list.span, format!("`{}` lists its components", service.name));
            out.push(
                diagnostic
                    .help(format!("write `service: {}` in each component instead", service.name)),
            );
        }
    }
    for component in components {
        check_component(component, facts, out);
        component.consumes_services.iter().for_each(|it| check_relationship(it, out));
        component.endpoints.iter().for_each(|it| check_endpoint(it, out));
    }
}

fn check_component(component: &Component, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (name, sharing) = (&component.name, &component.multi_consumers);
    for service in component.service.iter().chain(&sharing.allowed).chain(&sharing.blocked) {
        facts.has_service(service, out);
    }
    if component.service.is_none() {
        let diagnostic = cause!(INCONSISTENT, "consumer-without-service")
            .at(name.span, format!("`{name}` names no service"));
        out.push(diagnostic.label("it joins `foundation`").help("add `service`"));
    }
    let allocations = &component.supported_resource_allocations;
    if allocations.cpu && allocations.cpu_roles.is_empty() {
        out.push(
            INCOMPLETE
                .at(allocations.span, format!("`{name}` takes CPUs, but has no CPU roles"))
                .help("list them in `cpu-roles`"),
        );
    }
    let is_identifier = |name: &str| {
        name.starts_with(|it: char| !it.is_ascii_digit())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    let variables = component.config_set.iter().flat_map(|it| &it.ansible_vars).map(|it| &it.name);
    for variable in variables.filter(|it| !is_identifier(it)) {
        let diagnostic = cause!(INCONSISTENT, "variable-name")
            .at(variable.span, format!("Ansible cannot have a variable named `{variable}`"));
        out.push(diagnostic.help("use letters, digits and `_`, and no digit first"));
    }
    // A VIP is named by its component and role.
    let roles = component.endpoints.iter().filter(|it| it.has_vip).flat_map(|it| &it.roles);
    for (first, again) in repeats(roles, |role| &role.value) {
        out.push(twice(
            &CONFLICT,
            first.span,
            again.span,
            format!("`{name}` has two balanced endpoints with the role `{again}`"),
        ));
    }
}

fn check_relationship(consumed: &Consumed, out: &mut Diagnostics) {
    for variable in
        consumed.relationship_vars.iter().filter(|it| it.value.is_some() == it.vars.is_some())
    {
        let diagnostic = cause!(INCONSISTENT, "relationship-variable")
            .at(variable.name.span, format!("`{}` needs either `value` or `vars`", variable.name));
        out.push(diagnostic.help("give exactly one of the two"));
    }
}

fn check_endpoint(endpoint: &Endpoint, out: &mut Diagnostics) {
    let port = &endpoint.port;
    if !endpoint.has_vip {
        let ports =
            [endpoint.vip_port, endpoint.vip_tls_port].into_iter().flatten().map(|it| it.span);
        if let Some(at) = ports.chain(endpoint.vip_options.first().map(|it| it.span)).next() {
            let diagnostic = cause!(NO_EFFECT, "port-without-balancer")
                .at(at, format!("no balancer serves port {port}, so this is not used"));
            out.push(diagnostic.help("add `has-vip: true`, or remove it"));
        }
    } else if !port.parse::<u16>().is_ok_and(|port| port > 0) {
        let diagnostic = INVALID_VALUE
            .at(port.span, format!("a balanced endpoint needs one port, not `{port}`"));
        out.push(diagnostic.help("write a number from 1 to 65535"));
    } else if endpoint.protocol != IpProtocol::Tcp {
        let diagnostic = cause!(INCONSISTENT, "balanced-port-protocol").at(
            port.span,
            format!("port {port} is {}, but a balancer carries only TCP", endpoint.protocol),
        );
        out.push(diagnostic.help("remove `has-vip`, or let the component also listen on TCP"));
    }
    if let Some(tls) = endpoint
        .tls_port
        .as_ref()
        .filter(|_| endpoint.has_vip || endpoint.tls_terminator == Some(true))
    {
        out.push(conflict(
            tls.span,
            port.span,
            "`tls-port` is only for an endpoint without `has-vip` and `tls-terminator`",
        ));
    }
}
