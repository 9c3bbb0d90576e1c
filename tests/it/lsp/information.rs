//! Hover, inlay hints and document symbols.

use serde_json::{Value, json};

use super::editor::{Editor, items};
use super::{ardana, project, template};

impl Editor {
    #[track_caller]
    pub fn hover(&mut self, path: &str, place: &str) -> String {
        let response = self.ask("hover", path, place, json!({}));
        response["result"]["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// Each line that has a hint, up to and with the hint.
    fn hints(&mut self, path: &str) -> String {
        let (hints, text) = (self.ask_of_file("inlayHint", path), self.text(path));
        let line = |hint: &Value| {
            let number = |key| hint["position"][key].as_u64().unwrap() as usize;
            let before = &text.lines().nth(number("line")).unwrap()[..number("character")];
            format!("{} «{}»\n", before.trim_start(), hint["label"].as_str().unwrap())
        };
        items(&hints).iter().map(line).collect()
    }

    fn outline(&mut self, path: &str) -> String {
        fn lines(symbols: &Value, indent: &str) -> String {
            let line = |symbol: &Value| {
                let detail =
                    symbol["detail"].as_str().map(|it| format!(" ({it})")).unwrap_or_default();
                let below = lines(&symbol["children"], &format!("{indent}  "));
                format!("{indent}{}{detail}\n{below}", symbol["name"].as_str().unwrap())
            };
            items(symbols).iter().map(line).collect()
        }
        lines(&self.ask_of_file("documentSymbol", path), "")
    }
}

#[test]
fn a_key_has_its_documentation_wherever_it_is_written() {
    let mut editor = Editor::new(&template(), &["lab.yaml", "parts/interfaces.yaml"]);
    assert!(editor.hover("lab.yaml", "n|et:").contains("`CIDR` for a fixed subnet"));
    assert!(
        editor.hover("lab.yaml", "vc|pu").starts_with("`vcpu`: a whole number"),
        "in an anchor"
    );
    assert!(editor.hover("lab.yaml", "enable_a|cpi").starts_with("`enable_acpi`: true or false"));
    assert!(editor.hover("parts/interfaces.yaml", "la|bel").contains("name in the guest"));
    assert_eq!(editor.hover("lab.yaml", "alia|ses"), "");

    let mut editor = Editor::new(&ardana(), &["hardware.yml"]);
    assert!(
        editor.hover("hardware.yml", "ip-|addr").starts_with("`ip-addr`: an IP address (required)")
    );
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    assert!(editor.hover("rackc.yaml", "n|at").starts_with("`nat`: true or false\n\n"));
}

#[test]
fn a_name_has_what_was_allocated_for_it() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    insta::assert_snapshot!(editor.hover("lab.yaml", "pool: admin-|pool"), @r"
    **address pool** `admin-pool`, from `lab.yaml:9`, used in 1 place

    - Subnet: `10.109.0.0/24`
    - Gateway: `10.109.0.1`
    - DHCP range: `10.109.0.2-10.109.0.254`
    ");
    assert!(editor.hover("lab.yaml", "0/16:|24").contains("`10.109.0.0/24`"));
    insta::assert_snapshot!(editor.hover("parts/nodes.yaml", "d|b"), @r"
    **node** `db`, from `nodes.yaml:5`

    - Host name: `db.lab.internal`
    - `10.109.0.50/24` in `admin-pool`, on `eth0`
    ");

    let mut editor = Editor::new(&ardana(), &["hardware.yml"]);
    insta::assert_snapshot!(editor.hover("hardware.yml", "work|er1"), @r"
    **server** `worker1`, from `hardware.yml:7`

    - Host name: `demo-main-worker0001-mgmt.demo.internal`
    - `10.78.0.20/24` in `MANAGEMENT-NET`, on `hed1`
    ");
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    insta::assert_snapshot!(editor.hover("rackc.yaml", "w|eb"), @r"
    - `web-1.demo.internal`: `10.200.0.2`
    - `web-2.demo.internal`: `10.200.0.3`
    - `web-3.demo.internal`: `10.200.0.4`
    ");
}

#[test]
fn a_variable_has_its_value_unless_that_is_a_secret() {
    let secrets = "vcpu: !os_env CPUS, 2\n    ipmi_password: !os_env BMC\n    ipmi_user: !os_env BMC\n    kernel_cmd: !os_env MIRROR";
    let fixture = template().edit("lab.yaml", "vcpu: 2", secrets).with(
        "unused.txt",
        "
        #> $ENV_NAME=blue
        #> $BMC=hunter2
        #> $MIRROR=https://ops:hunter2@mirror.example
        ",
    );
    let mut editor = Editor::new(&fixture, &["lab.yaml"]);
    assert_eq!(
        editor.hover("lab.yaml", "ENV_|NAME"),
        "The variable `ENV_NAME` is set to:\n\n    blue"
    );
    assert!(editor.hover("lab.yaml", "CP|US").contains("the default is used"));
    for is_readable in [true, false] {
        if !is_readable {
            editor.edit("lab.yaml", "params: *small", "params: {}");
        }
        for place in ["password: !os_env B|MC", "user: !os_env B|MC", "MIR|ROR"] {
            assert!(editor.hover("lab.yaml", place).ends_with("is set. Its value is a secret."));
        }
    }
}

#[test]
fn hints_show_only_what_the_text_does_not() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    insta::assert_snapshot!(editor.hints("lab.yaml") + &editor.hints("parts/nodes.yaml"), @r"
    admin-pool: «10.109.0.0/24»
    - {name: extra «10.109.0.3»
    - name: web «10.109.0.2»
    - name: db «10.109.0.50»
    ");
    editor.edit("lab.yaml", "10.109.0.0/16", "10.7.0.0/16");
    assert!(editor.hints("parts/nodes.yaml").contains("«10.7.0.50»"));

    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    insta::assert_snapshot!(editor.hints("rackc.yaml"), @r"
    lan: «10.200.0.0/24»
    web: «3 nodes, 10.200.0.2 … 10.200.0.4»
    db: «10.200.0.5»
    ");

    let fixture = ardana()
        .edit("hardware.yml", "[MANAGEMENT]}", "[MANAGEMENT], forced-network-groups: [DATA]}")
        .with(
            "zz.yml",
            "
        networks: [{name: DATA-NET, network-group: DATA, vlanid: 7, cidr: 10.7.0.0/24}]
        network-groups: [{name: DATA}]
        ",
        );
    let mut editor = Editor::new(&fixture, &["hardware.yml"]);
    insta::assert_snapshot!(editor.hints("hardware.yml"), @r"
    - {id: control1 «10.7.0.1»
    - {id: worker1 «10.7.0.2»
    ");
}

#[test]
fn symbols_are_the_sections_and_the_named_things() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    insta::assert_snapshot!(editor.outline("lab.yaml"), @r"
    aliases
      small (anchor)
    template
      devops_settings
        address_pools
          admin-pool (address pool)
        groups
          default (group)
            l2_network_devices
              admin (l2 network device)
          spare (group)
            nodes
              extra (node)
    ");
    let mut editor = Editor::new(&ardana(), &["cloudConfig.yml"]);
    insta::assert_snapshot!(editor.outline("cloudConfig.yml"), @r"
    product
    cloud
    control-planes
      main (control plane)
        clusters
          control
        resources
          worker
    ");

    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    editor.edit("rackc.yaml", "{nat: true}", "{nat: [");
    insta::assert_snapshot!(editor.outline("rackc.yaml"), @r"
    name
    networks
      lan (site network)
      storage (site network)
    racks
      east (rack)
    profiles
      small (profile)
    nodes
      web
      db
    ");
}

#[test]
fn an_editor_without_nested_symbols_gets_a_flat_list() {
    let mut editor = Editor::unintroduced(&project(), &[]);
    editor.introduce(&json!({}));
    editor.open("rackc.yaml");
    let symbols = editor.ask_of_file("documentSymbol", "rackc.yaml");
    let lan = items(&symbols).iter().find(|symbol| symbol["name"] == "lan").unwrap();
    assert_eq!(lan["containerName"], "networks");
    assert_eq!(editor.places(&json!([lan["location"]])), ["rackc.yaml:3 `lan: {nat: true}`"]);
}
