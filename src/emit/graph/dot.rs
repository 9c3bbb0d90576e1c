//! The topology for Graphviz. Ids are numbers, so a model's names appear only in labels.

use std::fmt::{self, Write};

use super::topology::{Tap, Topology, Unit, Wire};

const STYLE: &str = r##"  graph [rankdir=LR, ranksep=1.2, labelloc=t, fontname=monospace];
  node [shape=box, style="filled,rounded", fillcolor=white, fontname=monospace, fontsize=11];
  edge [fontname=monospace, fontsize=9];"##;

pub fn write(topology: &Topology) -> String {
    let mut out = String::new();
    // Writing to a string cannot fail.
    _ = graph(topology, &mut out);
    out
}

fn graph(topology: &Topology, out: &mut String) -> fmt::Result {
    writeln!(out, "graph topology {{\n{STYLE}")?;
    writeln!(out, "  label={};", quoted([&topology.name, &topology.summary]))?;
    for (index, bus) in topology.buses.iter().enumerate() {
        let label = quoted([&bus.name].into_iter().chain(&bus.facts));
        let colour = bus.colour;
        writeln!(out, r#"  net{index} [label={label}, fillcolor="{colour}", fontcolor=white];"#)?;
    }
    for (index, router) in topology.routers.iter().enumerate() {
        writeln!(out, "  router{index} [label={}, shape=ellipse];", quoted([&router.name]))?;
        router.buses.iter().try_for_each(|bus| writeln!(out, "  net{bus} -- router{index};"))?;
    }
    let mut edges = String::new();
    for (index, rack) in topology.racks.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{index} {{")?;
        writeln!(out, "    label={};", quoted([&rack.name, &rack.summary]))?;
        for (number, unit) in rack.units.iter().enumerate() {
            let id = format!("node{index}_{number}");
            writeln!(out, "    {id} [{}];", unit_attributes(unit))?;
            for (wire, tap) in
                unit.wires.iter().flat_map(|it| it.taps.iter().map(move |tap| (it, tap)))
            {
                let attributes = edge_attributes(wire, tap, topology.buses[tap.bus].colour);
                writeln!(edges, "  {id} -- net{} [{attributes}];", tap.bus)?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "{edges}}}")
}

fn unit_attributes(unit: &Unit) -> String {
    let (name, shape) = match unit.count {
        1 => (unit.name.clone(), ""),
        count => (format!("×{count} {}", unit.name), ", shape=box3d, style=filled"),
    };
    format!("label={}{shape}", quoted([&name].into_iter().chain(&unit.facts)))
}

fn edge_attributes(wire: &Wire, tap: &Tap, colour: &str) -> String {
    let mut device = wire.ports.join("+");
    if let Some([name, mode]) = &wire.bond {
        device = format!("{name} ({device}, {mode})");
    }
    if tap.vlan.is_tagged() {
        device = format!("{device} VLAN {}", tap.vlan);
    }
    let label = quoted([&device, &tap.addresses]);
    let weight = if wire.bond.is_some() { ", penwidth=2.5" } else { "" };
    let style = if tap.is_configured { "" } else { ", style=dashed" };
    format!(r#"label={label}, color="{colour}", fontcolor="{colour}"{weight}{style}"#)
}

/// Graphviz expands backslash escapes and HTML entities in a label, so both are escaped.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = lines.into_iter().filter(|line| !line.as_ref().is_empty());
    let escaped = |line: &str| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.map(|line| escaped(line.as_ref())).collect::<Vec<_>>().join(r"\n"))
}
