use insta::assert_snapshot;

use super::Checkout;
use crate::support::{dedent, devops, project};

const GROUPS: &str =
    "env_name: lab\ngroups: [{name: one, driver: {name: devops.driver.libvirt}}]\n";

/// What the command says and what the template becomes. The output must stay as it is.
fn rewritten(text: &str) -> String {
    let checkout = Checkout::of(&devops(text));
    checkout.succeed("compile lab.yaml");
    let said = checkout.settle("rewrite lab.yaml --format short").stderr;
    checkout.succeed("compile lab.yaml --check");
    let remarks: String =
        said.split_inclusive('\n').filter(|it| it.starts_with("lab.yaml")).collect();
    remarks + &checkout.text("lab.yaml")
}

fn pools(text: &str) -> String {
    let pools: String = dedent(text).lines().map(|line| format!("  {line}\n")).collect();
    rewritten(&format!("address_pools:\n{pools}{GROUPS}")).replace(GROUPS, "")
}

#[test]
fn the_whole_dialect_moves() {
    assert_snapshot!(rewritten("
        template:
          devops_template:  # the section
            env_name: lab
            address_pools:
              public:
                net: 10.30.0.64/26  # fixed
                params:
                  gateway: 10.30.0.65  # the router
                  ip_ranges:
                   - [10.30.0.66, 10.30.0.94]  # nodes
                   - [10.30.0.98, 10.30.0.121]
                  tag: 200
            groups:
              - name: virtual
                driver: {name: 'devops.driver.libvirt.libvirt_driver'}
                l2_network_devices:
                  public:
                    address_pool: public
                    forward:  # isolated
                      mode: hostonly
                    dhcp: false
                  bare:
                    forward: {mode: hostonly}
                  first: {forward: {mode: hostonly}, dhcp: false}
                  last: {dhcp: false, forward: {mode: hostonly}}
              - name: metal
                driver:
                  name: ipmi
    "), @r"
    template:
      devops_settings:  # the section
        env_name: lab
        address_pools:
          public:
            net: 10.30.0.64/26:26  # fixed
            params:
              ip_reserved:
                gateway: 10.30.0.65  # the router
              ip_ranges:
               default: [10.30.0.66, 10.30.0.94]  # nodes
               floating: [10.30.0.98, 10.30.0.121]
              vlan_start: 200
        groups:
          - name: virtual
            driver: {name: 'devops.driver.libvirt'}
            l2_network_devices:
              public:
                address_pool: public
                # isolated
                dhcp: false
              bare: {}
              first: {dhcp: false}
              last: {dhcp: false}
          - name: metal
            driver:
              name: devops.driver.baremetal
    ");
}

#[test]
fn lists_of_ranges_get_names_in_every_style() {
    assert_snapshot!(pools("
        level:
          net: 10.1.0.0/16:24
          params:
            ip_ranges:
            -   # first half
            -
        nested:
          net: 10.1.0.0/16:24
          params:
            ip_ranges:
            - - 2
              - 9
            -
              - 10
              - 19
            - &third [20, 29]
        flow: {net: '10.1.0.0/16:24', params: {ip_ranges: [&low [2, 9], ~, *third]}}
        none: {net: '10.1.0.0/16:24', params: {ip_ranges: []}}
    "), @r"
    address_pools:
      level:
        net: 10.1.0.0/16:24
        params:
          ip_ranges:
            default: [2, 127]   # first half
            floating: [128, 254]
      nested:
        net: 10.1.0.0/16:24
        params:
          ip_ranges:
            default:
            - 2
            - 9
            floating:
            - 10
            - 19
            floating-2: &third [20, 29]
      flow: {net: '10.1.0.0/16:24', params: {ip_ranges: {default: &low [2, 9], floating: [2, 254], floating-2: *third}}}
      none: {net: '10.1.0.0/16:24', params: {ip_ranges: {}}}
    ");
}

#[test]
fn the_gateway_joins_the_reservations() {
    assert_snapshot!(pools("
        block:
          net: 10.1.0.0/16:24
          params:
            ip_reserved:
              vip: 9
            gateway: 3  # kept
        flow: {net: '10.1.0.0/16:24', params: {gateway: 3, ip_reserved: {vip: 9}}}
        alone: {net: '10.1.0.0/16:24', params: {gateway: 3, tag: 7}}
        beaten: {net: '10.1.0.0/16:24', params: {ip_reserved: &shared {gateway: 4}, gateway: 3}}
        late: {net: '10.1.0.0/16:24', params: {ip_reserved: {vip: 9, gateway: 4}, gateway: 3}}
    "), @r"
    lab.yaml:11:77: warning[left-unchanged]: `gateway` is left as it is, because `ip_reserved` is empty, is shared, or has a gateway of its own
    address_pools:
      block:
        net: 10.1.0.0/16:24
        params:
          ip_reserved:
            gateway: 3  # kept
            vip: 9
      flow: {net: '10.1.0.0/16:24', params: {ip_reserved: {gateway: 3, vip: 9}}}
      alone: {net: '10.1.0.0/16:24', params: {ip_reserved: {gateway: 3}, vlan_start: 7}}
      beaten: {net: '10.1.0.0/16:24', params: {ip_reserved: &shared {gateway: 4}}}
      late: {net: '10.1.0.0/16:24', params: {ip_reserved: {vip: 9, gateway: 4}, gateway: 3}}
    ");
}

#[test]
fn variables_and_contested_subnets_are_left() {
    assert_snapshot!(pools("
        any: {net: '10.1.0.0/16:24'}
        contested: {net: 10.1.0.0/24}
        chosen: {net: !os_env 'NET, 10.2.0.0/24'}
        halves: {net: !os_env 'POOL, 10.3.0.0/16:24', params: {ip_ranges: [~, ~]}}
    "), @r"
    lab.yaml:3:20: warning[left-unchanged]: the subnet of `contested` is left as it is, because as `10.1.0.0/24:24` it could go to `any` first
    lab.yaml:4:17: warning[left-unchanged]: this value is left as it is, because it comes from the variable `NET`
    lab.yaml:5:17: note[range-frozen]: the empty ranges get bounds for the size that `POOL` gives now
    address_pools:
      any: {net: '10.1.0.0/16:24'}
      contested: {net: 10.1.0.0/24}
      chosen: {net: !os_env 'NET, 10.2.0.0/24'}
      halves: {net: !os_env 'POOL, 10.3.0.0/16:24', params: {ip_ranges: {default: [2, 127], floating: [128, 254]}}}
    ");
}

#[test]
fn shared_text_is_edited_once_where_it_is_written() {
    let checkout = Checkout::of(&devops(
        "
        aliases: [&params {tag: 5}]
        env_name: lab
        address_pools:
          a: {net: '10.1.0.0/16:24', params: *params}
          b: {net: '10.1.0.0/16:24', params: {<<: *params}}
        groups:
          - {name: one, driver: !include driver.yaml}
          - {name: two, driver: !include driver.yaml}
        #> driver.yaml
        name: libvirt
        ",
    ));
    let before = checkout.text("lab.yaml");
    checkout.settle("rewrite lab.yaml");
    assert_eq!(checkout.text("lab.yaml"), before.replace("tag", "vlan_start"));
    assert_eq!(checkout.text("driver.yaml"), "name: devops.driver.libvirt\n");
}

#[test]
fn one_list_that_two_pools_read_differently_stops_the_rewrite() {
    let pools = "address_pools:
  small: {net: '10.1.0.0/16:26', params: &halves {ip_ranges: [~, ~]}}
  large: {net: '10.2.0.0/16:24', params: *halves}\n";
    let ran = Checkout::of(&devops(&format!("{pools}{GROUPS}"))).read_only("rewrite lab.yaml", 1);
    assert!(ran.stderr.contains("its users need different edits"), "{}", ran.stderr);
}

#[test]
fn what_cannot_be_rewritten_is_wrong_usage() {
    let checkout = Checkout::of(&devops(GROUPS));
    checkout.read_only("rewrite lab.yaml --move-root-volumes", 2);
    checkout.read_only("rewrite --legacy-env", 2);
    Checkout::of(&project("nodes: {web: {}}")).read_only("rewrite", 2);
}

#[test]
fn a_range_one_column_below_its_dash_stays_in_its_item() {
    let pool = "a:\n  net: 10.1.0.0/16:24\n  params:\n    ip_ranges:\n    -\n     - 2\n     - 9";
    assert!(pools(pool).ends_with("ip_ranges:\n       default:\n       - 2\n       - 9\n"));
}
