//! Every text in a model is replaced in turn by text that would break out of an output.
//! It must be refused, or stay text.

use serde_json::{Value, json};

use super::mutations::keep;
use crate::support::{Fixture, Run, folder, project};

/// Each marks what must never become a line, a command or a path of its own.
const ATTACKS: [&str; 6] =
    ["a\nPWNED", "a'b\"c PWNED", "$(PWNED)`PWNED`", "%end", "a;PWNED #{{x}}\\", "../../PWNED"];

fn text_paths(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::String(_) => found.push(pointer),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, it)| text_paths(it, format!("{pointer}/{at}"), found)),
        Value::Object(entries) => {
            entries.iter().for_each(|(key, it)| text_paths(it, format!("{pointer}/{key}"), found))
        }
        _ => {}
    }
}

/// The line without its quoted parts and its comment, as a shell or kickstart would split it.
fn unquoted(line: &str) -> String {
    let (mut bare, mut quote, mut letters) = (String::new(), None, line.chars());
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (Some('"'), '$' | '`') | (None, '$' | '`' | ';') => bare.push('!'),
            (Some(_), _) => {}
            (None, '\\') => _ = letters.next(),
            (None, '\'' | '"') => quote = Some(letter),
            (None, '#') if bare.is_empty() || bare.ends_with(' ') => break,
            (None, _) => bare.push(letter),
        }
    }
    bare
}

/// A NetworkManager profile is a quoted here-document, of which the shell reads only the end.
fn outside_profiles(content: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    content.lines().filter(move |line| {
        let is_outside = !is_inside;
        is_inside = if is_inside {
            *line != "END_OF_PROFILE"
        } else {
            line.ends_with("<<'END_OF_PROFILE'")
        };
        is_outside
    })
}

fn assert_contained(run: &Run, clean: &Run, case: &str) {
    let sections = |run: &Run| {
        run.0
            .files()
            .iter()
            .flat_map(|it| it.content.lines())
            .filter(|it| it.trim_start().starts_with("%end"))
            .count()
    };
    assert!(sections(run) <= sections(clean), "{case} ends a section");
    for file in
        run.0.files().iter().filter(|file| {
            file.content.contains("PWNED") || file.path.to_str().unwrap().contains("..")
        })
    {
        let path = file.path.to_str().unwrap();
        assert!(path.split('/').all(|part| part != ".."), "{case}: {path}");
        if path.ends_with(".json")
            || path.ends_with(".yaml")
            || path.ends_with("-config")
            || path.ends_with("-data")
        {
            serde_yaml::from_str::<serde_yaml::Value>(&file.content)
                .unwrap_or_else(|error| panic!("{case}: {path}: {error}"));
            continue;
        }
        let is_shell_like = path.ends_with(".ks")
            || path.ends_with(".sh")
            || path.contains("grub")
            || path.starts_with("haproxy");
        for line in outside_profiles(&file.content).filter(|line| line.contains("PWNED")) {
            assert!(!line.trim_start().starts_with("PWNED"), "{case}: {path}: {line}");
            let bare = unquoted(line);
            assert!(
                !is_shell_like
                    || !["!PWNED", "!(PWNED", " PWNED"].iter().any(|it| bare.contains(it)),
                "{case}: {path}: {line}"
            );
        }
    }
}

fn attack(name: &str, model: &Value, fixture: impl Fn(&Value) -> Fixture) {
    let clean = fixture(model).compile();
    assert!(!clean.0.has_errors(), "{}", clean.human());
    let mut pointers = Vec::new();
    text_paths(model, String::new(), &mut pointers);
    let mut accepted = 0;
    for (number, text) in ATTACKS.into_iter().enumerate() {
        // Whatever is accepted alone is then applied together, so that the judge has few outputs to read.
        let mut together = model.clone();
        for pointer in &pointers {
            let mut hostile = together.clone();
            *hostile.pointer_mut(pointer).unwrap() = json!(text);
            if !fixture(&hostile)
                .option(|it| it.targets = Some(vec!["libvirt".into(), "dns".into()]))
                .compile()
                .0
                .has_errors()
            {
                together = hostile;
                accepted += 1;
            }
        }
        let run = fixture(&together).compile();
        assert!(!run.0.has_errors(), "{name} with {text:?}: {}", run.human());
        assert_contained(&run, &clean, &format!("{name} with {text:?}"));
        keep(&format!("hostile-{name}-{number}"), &run);
    }
    assert!(accepted > pointers.len() / 2);
}

#[test]
fn in_the_project_file() {
    let node = json!({
        "role": "app", "secondary_role": "a", "pool": "p", "rack": "r", "attributes": {"owner": "o"}, "status": "provisioning",
        "os": "rocky9", "os_url": "http://m/",  "image": "i.qcow2",
        "bmc": {"address": "bmc1", "user": "u"}, "users": {"ops": {"ssh_keys": ["ssh-ed25519 AAAA"]}},
        "disks": [{"name": "d", "find": "/dev/sda", "partitions": [{"mount": "/srv", "fstype": "xfs", "mkfs_options": "-f", "size": "1GiB"}]}],
        "interfaces": {"bond0": {"ports": ["a", "b"], "options": {"lacp_rate": "fast"}, "network": "lan", "vlans": ["san"]}},
    });
    let model = json!({
        "name": "lab", "ntp_servers": ["ntp"], "networks": {"lan": {"nat": true}, "san": {"vlan": 5}},
        "nodes": {"web": node, "db": {"role": "db", "pool": "p", "networks": ["lan"]}},
        "proxies": [{"name": "p", "port": 80, "role": "db", "check": "/x"}],
        "dns": {"records": [{"name": "t", "type": "TXT", "value": "v"}]},
        "install": {"kickstart_url": "http://m/", "timezone": "UTC", "tftp_root": "/srv"},
        "libvirt": {"connection": "qemu:///system", "storage_pool": "default"}, "openstack": {"key_name": "k"},
    });
    attack("project", &model, |model| project(&model.to_string()));
}

#[test]
fn in_a_devops_template() {
    let params = json!({
        "interfaces": [{"label": "eth0", "l2_network_device": "lan"}, {"label": "eth1", "l2_network_device": "lan"}],
        "volumes": [{"name": "system", "source_image": "a.img", "serial": "s"}], "kernel_cmd": "quiet",
    });
    let virtual_group = json!({
        "name": "g", "driver": {"name": "devops.driver.libvirt"},
        "l2_network_devices": {"lan": {"address_pool": "p", "dhcp": true, "has_pxe_server": true, "tftp_root_dir": "/srv"}},
        "nodes": [{"name": "web", "role": "r", "params": params}],
    });
    let hardware = json!({"name": "h", "driver": {"name": "ipmi"}, "nodes": [{"name": "db", "role": "r", "params": {"ipmi_host": "h", "ipmi_user": "u"}}]});
    let model = json!({"env_name": "lab", "address_pools": {"p": {"net": "10.0.0.0/24"}}, "groups": [virtual_group, hardware]});
    attack("devops", &model, |model| crate::support::devops(&model.to_string()));
}

#[test]
fn in_a_collins_reply() {
    let model = json!([{
        "ASSET": {"TAG": "t"}, "IPMI": {"IPMI_ADDRESS": "10.9.0.1", "IPMI_USERNAME": "u"},
        "HARDWARE": {"NIC": [{"MAC_ADDRESS": "02:00:00:00:00:01"}], "DISK": [{"SIZE": 1e10, "LOGICALNAME": "/dev/sdb"}]},
        "LLDP": {"INTERFACES": [{"NAME": "eth0"}]}, "ADDRESSES": [{"ADDRESS": 167_772_162, "POOL": "PROD"}],
        "ATTRIBS": {"0": {"HOSTNAME": "h", "PRIMARY_ROLE": "DATABASE", "POOL": "p", "SECONDARY_ROLE": "s", "NOTE": "n"}},
    }]);
    let usable = |model: &Value| {
        model.to_string().replace("167772162", r#""10.0.0.2","NETMASK":"255.0.0.0""#)
    };
    attack("collins", &model, |model| {
        project(&format!("model: a.json\n#> a.json\n{}", usable(model)))
    });
}

#[test]
fn in_an_ardana_model() {
    let starter = folder("stdlib/starters/ardana");
    let model = json!({"cloud": {"name": "c", "hostname-data": {"host-prefix": "h", "member-prefix": "m"}, "ntp-servers": ["n"], "dns-settings": {"domain": "d", "search": ["s"]}},
        "control-planes": [{"name": "cp", "control-plane-prefix": "p", "clusters": [{"name": "c", "server-role": ["CONTROLLER-ROLE", "WORKER-ROLE"], "service-components": ["ip-cluster", "keystone-api"]}]}]});
    attack("ardana", &model, |model| starter.clone().with("cloudConfig.yml", &model.to_string()));
}
