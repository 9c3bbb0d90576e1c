//! What is known about each service component.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::format::{self, Component, NicDeviceFamily, NicDeviceType, Sections, Service};
use crate::decode::{self, At, Decode, Map, Ranged, record};
use crate::resolve;
use crate::session::Session;
use crate::source::Text;

const BUILT_IN: &str = include_str!("../../../stdlib/ardana-catalogue.yaml");

record! {
    struct BuiltIn(Snake, Error) {
        services: Map<At<Text>, BuiltInService>,
        nic_families: Vec<NicDeviceFamily>,
        nic_types: Vec<NicDeviceType>,
    }

    struct BuiltInService(Snake, Error) {
        code: At<Text>,
        uses: Vec<Text>,
        components: Map<At<Text>, BuiltInComponent>,
    }

    struct BuiltInComponent(Snake, Error) {
        code: At<Text>,
        aliases: Vec<Text>,
        ports: Vec<Text>,
        vips: Vec<BuiltInVip>,
        uses: Vec<Text>,
        with: Vec<Text>,
        without: Vec<Text>,
        tags: Vec<Text>,
        cpu_roles: Vec<Text>,
        flags: Vec<Text>,
    }

    struct BuiltInVip(Snake, Error) {
        port: At<Text>,
        roles: Vec<At<Text>>,
        front: Option<At<Ranged<1, 65535>>>,
        tls_front: Option<At<Ranged<1, 65535>>>,
        http: bool = false,
        check: Option<Text>,
        check_port: Option<u32>,
        balance: Option<Text>,
        idle: Option<Text>,
        passthrough: bool = false,
        single: bool = false,
    }
}

pub struct Catalogue {
    pub services: IndexMap<Text, Service>,
    pub components: IndexMap<Text, Component, FxBuildHasher>,
    pub nic_types: IndexMap<Text, NicDeviceType>,
    pub nic_families: IndexMap<Text, NicDeviceFamily>,
    /// Aliases and mnemonics, to component names.
    other_names: FxHashMap<Text, Text>,
}

impl Catalogue {
    /// The site's own definitions replace built-in ones of the same name.
    pub fn new(own: &Sections, is_release_8: bool, session: &mut Session<'_>) -> Catalogue {
        let root = resolve::text(session, "built-in catalogue", BUILT_IN);
        let built_in = decode::document::<BuiltIn>(&root, session).ok().or_else(BuiltIn::absent);
        let (mut services, mut components, mut types, mut families) = Default::default();
        if let Some(built_in) = built_in {
            (services, components) = expand(built_in.services, is_release_8);
            (types, families) = (built_in.nic_types, built_in.nic_families);
        }
        let components: IndexMap<_, _, _> =
            by_name(components, &own.service_components, |it| &it.name);
        let other_names = components.iter().flat_map(|(name, component): (&Text, &Component)| {
            let others = component.aliases.iter().chain([&component.mnemonic.value]);
            others.map(move |other| (other.clone(), name.clone()))
        });
        Catalogue {
            services: by_name(services, &own.services, |it| &it.name),
            nic_types: by_name(types, &own.nic_device_types, |it| &it.name),
            nic_families: by_name(families, &own.nic_device_families, |it| &it.name),
            other_names: other_names.collect(),
            components,
        }
    }

    /// Finds a component by its name, an alias or its mnemonic.
    pub fn component(&self, name: &str) -> Option<&Component> {
        self.components.get(name).or_else(|| self.components.get(self.other_names.get(name)?))
    }

    /// The component's own name, or `name` if there is no such component.
    pub fn canonical<'a>(&'a self, name: &'a Text) -> &'a Text {
        self.component(name).map_or(name, |component| &component.name)
    }

    /// Whether one of `names` stands for `wanted`, which is a component's own name or `default`.
    pub fn lists<'a>(&self, names: impl IntoIterator<Item = &'a At<Text>>, wanted: &str) -> bool {
        names.into_iter().any(|name| self.canonical(name) == wanted)
    }
}

fn by_name<T: Clone, S: std::hash::BuildHasher + Default>(
    built_in: Vec<T>,
    own: &[T],
    name: fn(&T) -> &At<Text>,
) -> IndexMap<Text, T, S> {
    built_in
        .into_iter()
        .chain(own.iter().cloned())
        .map(|it| (name(&it).value.clone(), it))
        .collect()
}

fn expand(
    built_in: Map<At<Text>, BuiltInService>,
    is_release_8: bool,
) -> (Vec<Service>, Vec<Component>) {
    let (mut services, mut components) = (Vec::new(), Vec::new());
    for (name, service) in built_in.0 {
        components.extend(
            service
                .components
                .0
                .into_iter()
                .map(|(own, it)| component(own, &name, it, is_release_8)),
        );
        let consumes_services = consumed(service.uses, service.span);
        services.push(Service {
            span: service.span,
            name,
            mnemonic: service.code,
            consumes_services,
            components: None,
        });
    }
    (services, components)
}

fn consumed(names: Vec<Text>, span: crate::source::Span) -> Vec<format::Consumed> {
    names
        .into_iter()
        .map(|service_name| format::Consumed {
            span,
            service_name,
            optional: false,
            relationship_vars: Vec::new(),
        })
        .collect()
}

fn component(
    name: At<Text>,
    service: &At<Text>,
    short: BuiltInComponent,
    is_release_8: bool,
) -> Component {
    let span = short.span;
    let has = |flag: &str| short.flags.iter().any(|it| it == flag);
    let partners = |names: &[Text]| {
        names
            .iter()
            .map(|name| format::Partner { span, name: At::new(name.clone(), span) })
            .collect()
    };
    let tags = short.tags.iter().map(|tag| format::OwnedTag {
        span,
        name: tag.trim_start_matches('~').into(),
        required: false,
        expected: false,
        deprecated: tag
            .starts_with('~')
            .then(|| decode::Lines("use `forced-network-groups` instead".into())),
    });
    let advice = if has("last-in-8") && !is_release_8 {
        Some("last in release 8, which a `cloudsource` such as `GM8+up` selects")
    } else {
        has("deprecated").then_some("no longer needed, or replaced")
    };
    let plain = short
        .ports
        .iter()
        .map(|port| endpoint(At::new(port.clone(), span), vec![At::new("internal".into(), span)]));
    Component {
        span,
        name,
        service: Some(service.clone()),
        endpoints: short.vips.iter().map(balanced).chain(plain).collect(),
        requires: partners(&short.with),
        conflicts: partners(&short.without),
        network_tags: tags.collect(),
        warnings: advice.map(|text| decode::Lines(text.into())).into_iter().collect(),
        needs_ip: has("own-ip"),
        needs_cluster_ip: has("cluster-ip"),
        must_be_on_a_server: has("somewhere"),
        must_be_on_all_servers: has("everywhere"),
        can_only_have_one_instance: has("once"),
        can_run_on_a_vm: !has("metal"),
        supported_resource_allocations: format::Allocations {
            span,
            cpu: !short.cpu_roles.is_empty(),
            cpu_roles: short.cpu_roles,
        },
        multi_consumers: format::Consumers { span, allowed: Vec::new(), blocked: Vec::new() },
        config_set: Vec::new(),
        provides_data: Vec::new(),
        mnemonic: short.code,
        aliases: short.aliases,
        consumes_services: consumed(short.uses, span),
    }
}

fn endpoint(port: At<Text>, roles: Vec<At<Text>>) -> format::Endpoint {
    format::Endpoint {
        span: port.span,
        port,
        roles,
        protocol: format::IpProtocol::Tcp,
        has_vip: false,
        vip_port: None,
        vip_tls_port: None,
        tls_port: None,
        tls_terminator: None,
        vip_tls_terminator: true,
        vip_options: Vec::new(),
        vip_check: None,
        vip_backup_mode: false,
    }
}

fn balanced(vip: &BuiltInVip) -> format::Endpoint {
    let idle = |side: &str| vip.idle.as_ref().map(|time| format!("timeout {side} {time}"));
    let options = [
        vip.http.then(|| "mode http".to_owned()),
        vip.check.as_ref().map(|path| format!("option httpchk GET {path}")),
        vip.balance.as_ref().map(|method| format!("balance {method}")),
        idle("client"),
        idle("server"),
    ];
    format::Endpoint {
        has_vip: true,
        vip_port: vip.front,
        vip_tls_port: vip.tls_front,
        vip_tls_terminator: !vip.passthrough,
        vip_options: options
            .into_iter()
            .flatten()
            .map(|line| At::new(line.into(), vip.span))
            .collect(),
        vip_check: vip.check_port.map(|port| format!("check port {port}").into()),
        vip_backup_mode: vip.single,
        ..endpoint(vip.port.clone(), vip.roles.clone())
    }
}
