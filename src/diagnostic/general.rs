//! The codes that any stage can report. Each other code is declared beside its check.

use super::{Diagnostic, cause, codes};
use crate::source::Span;

codes! {
    /// A list, a mapping or a single value stands where another of the three is needed. A missing
    /// or extra `-`, or a line indented too far, is the usual cause.
    pub WRONG_TYPE: Error = "wrong-type" => Project("nodes: [web, db]");

    /// The text is not a value that this key can take. A value is read as its key needs it, so
    /// quotes make no difference.
    pub INVALID_VALUE: Error = "invalid-value" => Project("networks: {lan: {cidr: 10.0.0.256/24}}");

    /// A key that has no default is missing, or has no value.
    pub MISSING_KEY: Error = "missing-key" => Ardana("server-roles: [{name: STORAGE-ROLE}]");

    /// Something is written that changes nothing: it is unused, or cannot apply where it stands.
    /// Either it is left over and can go, or something that should use it is missing.
    pub NO_EFFECT by cause: Warning = "no-effect" => Devops("
        env_name: lab
        address_pools: {admin: {net: 10.0.0.0/24, params: {ip_reserved: {spare: }}}}
        groups: []
    ");

    /// A number is outside what its setting allows, given the other settings.
    pub OUT_OF_RANGE: Error = "out-of-range" => Ardana("
        firewall-rules:
          - network-groups: [MANAGEMENT]
            rules: [{protocol: icmp, port-range-min: 300, port-range-max: 0}]
    ");

    /// One setting needs another that is not there.
    pub INCOMPLETE: Error = "incomplete", whole_model => Ardana("
        networks: [{name: SPARE-NET, network-group: MANAGEMENT, tagged-vlan: true}]
    ");

    /// Two settings cannot both hold, so the site cannot be built as it is written.
    pub CONFLICT: Error = "conflict" => Ardana("
        server-groups:
          - {name: ZONE1, server-groups: [RACK]}
          - {name: ZONE2, server-groups: [RACK]}
          - {name: RACK}
    ");

    /// Settings disagree, or leave something to chance. rackc can build the site, but the result
    /// is probably not what was meant.
    pub INCONSISTENT by cause: Warning = "inconsistent" => Ardana("
        memory-models:
          - {name: BIG-PAGES, default-huge-page-size: 1G, huge-pages: [{size: 2M, count: 512}]}
    ");

    /// Something is defined that nothing uses. Either it is left over and can go, or whatever
    /// should use it names something else.
    pub UNUSED by cause: Warning = "unused", whole_model => Ardana("
        network-groups: [{name: STORAGE}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: 10.7.0.0/24}]
    ");

    /// A target has no way to express part of the model, so its output differs from the model in
    /// the way that the message says. Other targets are not affected. If you do not use the
    /// target, leave it out with `emit` in the project file, or with `-t`.
    pub NOT_EXPRESSIBLE by cause: Warning = "not-expressible" => Project("
        networks: {lan: {}}
        nodes: {switch: {virtual: false, networks: [lan]}}
    ");

    /// A name is used that nothing defines. Names are compared exactly, including their case.
    pub UNKNOWN_NAME: Error = "unknown-name" => Project("
        networks: {storage: {cidr: 10.0.0.0/24}}
        nodes: {web: {networks: [storgae]}}
    ");

    /// Two things of one kind have the same name, so a reference cannot say which it means, and
    /// their outputs would overwrite each other.
    pub DUPLICATE_NAME: Error = "duplicate-name" => Ardana("
        network-groups: [{name: MANAGEMENT}]
    ");
}

pub fn duplicate(noun: &str, name: &str, second: Span, first: Span) -> Diagnostic {
    DUPLICATE_NAME
        .at(second, format!("there is more than one {noun} named `{name}`"))
        .label("defined again here")
        .also(first, "first defined here")
        .help("rename or remove one of them")
}

/// Each name comes with its place.
pub fn differs_in_case(noun: &str, second: (&str, Span), first: (&str, Span)) -> Diagnostic {
    cause!(INCONSISTENT, "names-differ-in-case")
        .at(second.1, format!("the {noun} `{}` differs from `{}` only in case", second.0, first.0))
        .label("rackc takes them for two, but DNS and some file systems do not")
        .also(first.1, "the other one")
        .help("spell them alike if they are one, and otherwise rename one")
}

pub fn unknown<'a>(
    noun: &str,
    name: &str,
    at: Span,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    UNKNOWN_NAME
        .at(at, format!("there is no {noun} named `{name}`"))
        .help(format!("define the {noun}, or remove this"))
        .suggest(name, known)
}
