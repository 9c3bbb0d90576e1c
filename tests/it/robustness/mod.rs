//! Input that is hostile, huge or mangled.

mod hostile_text;
mod mutations;

use crate::support::{devops, project};

#[test]
fn bombs_and_bottomless_nesting_are_refused() {
    let includes: String = (0..30)
        .map(|n| {
            format!(
                "#> {n}.yaml\n[!include {0}.yaml, !include {0}.yaml, !include {0}.yaml]\n",
                n + 1
            )
        })
        .collect();
    let chain: String =
        (0..100).map(|n| format!("#> {n}.yaml\n!include {}.yaml\n", n + 1)).collect();
    let variables: String = (0..12)
        .map(|n| format!("#> $V{n}=[{}]\n", format!("!os_env V{},", n + 1).repeat(10)))
        .collect();
    let aliased_depth: String = (0..200).map(|n| format!("a{0}: &a{0} [*a{n}]\n", n + 1)).collect();
    let bombs = [
        format!("a: {}", "[".repeat(100_000)),
        format!("a:\n{}x", "- ".repeat(100_000)),
        format!("a: !include 0.yaml\n{includes}#> 30.yaml\nx"),
        format!("a: !include 0.yaml\n{chain}"),
        format!("a: !os_env V0\n{variables}#> $V12=x"),
        format!("a0: &a0 x\n{aliased_depth}"),
    ];
    for (number, bomb) in bombs.iter().enumerate() {
        let run = devops(&format!("env_name: x\ngroups: []\n{bomb}")).compile();
        assert!(
            run.0.has_errors() && run.codes().contains(&"limit-exceeded"),
            "{number}: {}",
            run.short()
        );
    }
}

#[test]
fn a_variable_cannot_include_itself() {
    assert_eq!(
        project("name: !os_env A\nnodes: {web: }\n#> $A=[!os_env B]\n#> $B=!os_env A")
            .compile()
            .codes()[1..],
        ["include-cycle"]
    );
    assert_eq!(
        project("nodes: !os_env A\n#> $A=!include rackc.yaml").compile().codes(),
        ["include-cycle"]
    );
}
