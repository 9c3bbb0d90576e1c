//! The project's proxies, as requests for listeners.

use crate::decode::span_of;
use crate::diagnostic::{
    CONFLICT, INCONSISTENT, INVALID_VALUE, NO_EFFECT, Severity, cause, duplicate, unknown,
};
use crate::ir::{Draft, Listener, Protocol, ProxyRequest};
use crate::project::Project;
use crate::project::balancers::{Bind, Proxy};
use crate::session::Session;

pub fn add(project: &Project, draft: &mut Draft, session: &mut Session<'_>) {
    for (index, proxy) in project.proxies.iter().enumerate() {
        let name = &proxy.name;
        if let Some(first) = project.proxies[..index].iter().find(|first| first.name.0 == name.0) {
            session.report(duplicate("proxy", &name.0, name.span, first.name.span));
            continue;
        }
        let request = request(proxy, &draft.site.domain);
        check_bind(proxy, project, draft, session);
        check_keys(proxy, &request, session);
        note_plain_text(proxy, &request, session);
        draft.proxies.push(request);
    }
}

fn request(proxy: &Proxy, domain: &str) -> ProxyRequest {
    let (bind, floating) = match proxy.bind.as_deref() {
        Some(Bind::Address(address)) => (Some(*address), None),
        Some(Bind::Floating(name)) => (None, Some(name.clone())),
        None => (None, None),
    };
    let hosts = proxy.hosts.iter().flat_map(|hosts| hosts.iter());
    let mut listener = Listener {
        name: proxy.name.0.clone(),
        bind,
        port: proxy.port.0 as u16,
        span: proxy.port.span,
        protocol: proxy.protocol,
        certificate: proxy.certificate.clone(),
        hosts: hosts.clone().map(|host| host.in_domain(domain)).collect(),
        host_spans: hosts.map(|host| host.span).collect(),
        redirect_port: proxy.redirect_from.map(|port| port.0 as u16),
        redirect_span: span_of(&proxy.redirect_from),
        check_path: proxy.check.as_ref().map(|path| path.0.clone()),
        check_port: proxy.check_port.map(|port| port.0 as u16),
        backend_ca: proxy.backend_ca.as_deref().cloned(),
        cached: proxy.cache.is_some_and(|cache| cache.value),
        ..Listener::default()
    };
    let backend_tls = proxy.backend_tls.unwrap_or(false);
    let serves_tls = backend_tls || listener.passes_tls_through();
    listener.check_tls = proxy.check_tls.unwrap_or(serves_tls && proxy.check_port.is_none());
    // Where TLS passes through, it is the clients that verify.
    let has_trust = backend_tls || proxy.backend_ca.is_some() || proxy.backend_name.is_some();
    let verifies = proxy.backend_verify.map_or(has_trust, |verify| verify.value);
    listener.trusts_any_backend = !verifies && (backend_tls || listener.check_tls);
    ProxyRequest {
        listener,
        floating,
        backend_port: proxy.backend_port.unwrap_or(proxy.port.value).0 as u16,
        backend_tls,
        backend_name: proxy.backend_name.as_ref().map(|name| name.in_domain(domain)),
        role: proxy.role.clone(),
        pool: proxy.pool.clone(),
        secondary_role: proxy.secondary_role.clone(),
        release: proxy.release.as_ref().map(|own| (own.asset.clone(), own.attribute.clone())),
        network: proxy.network.clone(),
        span: proxy.name.span,
    }
}

fn check_bind(proxy: &Proxy, project: &Project, draft: &Draft, session: &mut Session<'_>) {
    // A `bind` with a mistake in it has been left out.
    let is_unbound = proxy.bind.is_none() && !session.diagnostics.has_errors();
    if is_unbound && !project.floating_addresses.is_empty() {
        let message = format!("no balancer node serves `{}`", proxy.name.0);
        let diagnostic = cause!(NO_EFFECT, "proxy-on-no-node").at(proxy.name.span, message);
        session.report(diagnostic.severity(Severity::Note).help("`bind` it to a floating address"));
    }
    let Some(Bind::Floating(name)) = proxy.bind.as_deref() else { return };
    let declared = project.floating_addresses.iter().map(|(name, _)| name.0.as_str());
    let of_model = draft.vips.iter().map(|request| &request.vip).chain(&draft.site.vips);
    let known = declared.chain(of_model.map(|vip| vip.name.as_str()));
    // A floating address with a mistake in it has been left out.
    if !known.clone().any(|own| own == name) && !session.diagnostics.model_is_partial() {
        session.report(unknown("floating address", name, span_of(&proxy.bind), known));
    }
}

fn check_keys(proxy: &Proxy, request: &ProxyRequest, session: &mut Session<'_>) {
    let listener = &request.listener;
    let is_http = listener.protocol == Protocol::Http;
    if listener.redirect_port.is_some() && is_http && listener.certificate.is_none() {
        let message = format!("`{}` has no HTTPS to redirect to", listener.name);
        let help = "give it a `certificate`, or `protocol: tcp` to pass TLS through";
        session.report(CONFLICT.at(listener.redirect_span, message).help(help));
    }
    if listener.cached && !is_http {
        let diagnostic = CONFLICT.at(span_of(&proxy.cache), "only HTTP can be cached");
        session.report(diagnostic.help("remove `cache`, or `protocol: tcp`"));
    }
    if request.backend_name.as_ref().is_some_and(|name| name.starts_with('*')) {
        let diagnostic =
            INVALID_VALUE.at(span_of(&proxy.backend_name), "a backend is asked for one name");
        session.report(diagnostic.help("write a name that its wildcard covers"));
    }
    let verification = span_of(&proxy.backend_ca).or(span_of(&proxy.backend_name));
    let at = verification.or(span_of(&proxy.backend_verify));
    if !at.is_none() && !request.backend_tls && !listener.check_tls {
        let message = format!("`{}` speaks no TLS to its backends", listener.name);
        let diagnostic = cause!(NO_EFFECT, "backend-without-tls").at(at, message);
        session.report(diagnostic.help("add `backend_tls: true` or `check_tls: true`"));
    }
}

/// Plain text to such a port marks every backend as down, or is answered with an error.
fn note_plain_text(proxy: &Proxy, request: &ProxyRequest, session: &mut Session<'_>) {
    const TLS_PORTS: [u16; 3] = [443, 6443, 8443];
    let (listener, port) = (&request.listener, request.backend_port);
    let checks_by_http = listener.check_path.is_some() && listener.check_port.is_none();
    let (what, key) = match listener.protocol {
        Protocol::Http if request.floating.is_some() => ("requests", "backend_tls"),
        Protocol::Tcp if checks_by_http && !listener.check_tls => ("health checks", "check_tls"),
        _ => return,
    };
    if TLS_PORTS.contains(&port) && proxy.backend_tls.or(proxy.check_tls).is_none() {
        let message = format!("`{}` sends {what} to port {port} without TLS", listener.name);
        let diagnostic = cause!(INCONSISTENT, "plain-text-to-tls-port").at(listener.span, message);
        let help = format!("add `{key}: true`, or `{key}: false` if the backends speak none");
        session.report(diagnostic.severity(Severity::Note).help(help));
    }
}
