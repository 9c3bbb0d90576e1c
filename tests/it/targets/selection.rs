//! Which targets run, and what each of them sees.

use std::collections::BTreeSet;

use crate::support::{Fixture, Run, project, rackc};

const SITE: &str = "networks: {lan: {}}\nnodes: {web: {role: app, networks: [lan], image: a.qcow2}}\n\
                    proxies: [{name: shop, port: 443, role: app, certificate: /shop.pem}]";

fn site(keys: &str) -> Fixture {
    project(&format!("{SITE}\n{keys}"))
}

fn targets(run: &Run) -> Vec<&str> {
    let folders = run.paths().into_iter().map(|path| path.split('/').next().unwrap());
    folders.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn the_project_says_which_targets_to_write() {
    assert_eq!(targets(&site("emit: [dns, haproxy]").compile()), ["dns", "haproxy"]);
    assert_eq!(targets(&site("emit: libvirt").compile()), ["cloud-init", "libvirt"]);
    assert_eq!(targets(&site("emit: [dns]").emit("nagios")), ["nagios"]);
    assert_eq!(site("emit: [dsn]").compile().codes(), ["unknown-name"]);
}

#[test]
fn a_site_without_varnish_never_hears_of_it() {
    assert!(site("").compile().short().contains("varnish"));
    let fixture = site("emit: {except: [varnish]}");
    assert!(targets(&fixture.compile()).contains(&"haproxy"));
    let checked = rackc(fixture.on_disk(), "check");
    assert_eq!(
        (checked.status, checked.stderr.contains("arnish")),
        (0, false),
        "{}",
        checked.stderr
    );
}

#[test]
fn the_files_of_a_target_that_is_left_out_are_removed() {
    let folder = site("").on_disk();
    rackc(&folder, "compile");
    assert!(folder.path().join("out/varnish").exists());
    rackc(&folder, "compile --set emit.except=[varnish]");
    assert!(!folder.path().join("out/varnish").exists());
}

const LEASES: &str = "
    networks: {lan: {}}
    defaults: {networks: [lan]}
    nodes: {12h: {}, ignore: {}, metal: {virtual: false}}
    targets: [kea]
    #> kea/target.yaml
    files: [{template: names.tera, path: names}]
    #> kea/names.tera
    {{ [lease.name for lease in subnets[0].leases] | join(sep=' ') }}
";

#[test]
fn only_dnsmasq_loses_the_names_that_it_would_misread() {
    let run = project(LEASES).emit("kea,dhcp");
    assert_eq!(run.file("kea/names"), "12h ignore\n");
    let hosts = run.file("dhcp/dnsmasq.conf").lines().filter(|line| line.starts_with("dhcp-host"));
    assert_eq!(
        hosts.map(|line| line.rsplit(',').next().unwrap()).collect::<Vec<_>>(),
        ["10.200.0.2", "10.200.0.3"]
    );
}

#[test]
fn a_view_warns_in_the_name_of_the_running_target() {
    let said = project(LEASES).emit("kea").short();
    assert!(
        said.contains("kea: `eth0` of `metal` gets no reservation") && !said.contains("dhcp"),
        "{said}"
    );
}

#[test]
fn a_system_has_a_family_a_version_and_an_installer() {
    let described = |name: &str| {
        let fixture =
            super::packs::with_target("for: node, path: '{{ node.name }}'", "{{ system | json }}");
        format!("{name}: {}", fixture.set("defaults.os", name).emit("mine").file("mine/web-1"))
    };
    let names = [
        "rocky9",
        "rhel75-x86_64",
        "AlmaLinux-10.1",
        "centos-stream-9",
        "ubuntu24.04",
        "ubuntu2204",
        "sles12sp3-x86_64",
        "debian",
        "elementary",
    ];
    insta::assert_snapshot!(names.map(described).concat());
}
