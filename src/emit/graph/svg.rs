//! Draws the laid-out topology. Styles are attributes, so the picture survives being inlined.

use std::fmt::Display;

use super::layout::{
    self, ADDRESS_INSET, BusPlace, FACT, Frame, HEADING, LINE, Layout, MARGIN, NAME, PADDING, ROW,
    RackPlace, Rows,
};
use super::text::width;
use super::topology::{Bus, Rack, Router, Tap, Topology, Unit, Wire};
use crate::emit::libvirt::xml::{Attributes, Xml};
use crate::ir::Vlan;

const FONTS: &str = "ui-monospace, Menlo, 'DejaVu Sans Mono', Consolas, monospace";
const PAPER: &str = "#fff";
const INK: &str = "#0f172a";
const MUTED: &str = "#475569";
const WIRE: &str = "#94a3b8";
const EDGE: &str = "#cbd5e1";
const SHADE: &str = "#f1f5f9";
const TITLE: usize = 20;
const LEGEND: Frame = Frame { x: MARGIN, y: 0, width: 470, height: 40 };
/// The height of a port, a VLAN tag and a badge.
const CHIP: usize = 16;

const BOLD: (&str, &dyn Display) = ("font-weight", &"bold");
const CENTRED: (&str, &dyn Display) = ("text-anchor", &"middle");

pub fn write(topology: &Topology) -> String {
    let layout = Layout::of(topology);
    let title = width(&topology.name, TITLE).max(width(&topology.summary, FACT));
    let width = layout.width.max(title.max(LEGEND.width) + 2 * MARGIN);
    let page = Frame { width, height: layout.height + LEGEND.height, ..Frame::default() };
    let attributes: Attributes<'_> = &[
        ("xmlns", &"http://www.w3.org/2000/svg"),
        ("width", &page.width),
        ("height", &page.height),
        ("viewBox", &format_args!("0 0 {} {}", page.width, page.height)),
        ("role", &"img"),
        ("font-family", &FONTS),
        ("font-size", &FACT),
    ];
    Xml::document("svg", attributes, |xml| {
        xml.text("title", &[], format_args!("{}: {}", topology.name, topology.summary));
        let mut pen = Pen { xml, topology, layout: &layout };
        pen.rectangle(page, 0, PAPER, "");
        pen.text((MARGIN, 32), &topology.name, INK, &[("font-size", &TITLE), BOLD]);
        pen.text((MARGIN, 54), &topology.summary, MUTED, &[]);
        let routers = topology.routers.iter().zip(&layout.routers);
        routers
            .filter_map(|(router, y)| Some((router, (*y)?)))
            .for_each(|(it, y)| pen.router(it, y));
        topology.buses.iter().zip(&layout.buses).for_each(|(bus, place)| pen.bus(bus, *place));
        topology.racks.iter().zip(&layout.racks).for_each(|(rack, place)| pen.rack(rack, place));
        pen.legend(layout.height + PADDING);
    })
}

struct Pen<'a> {
    xml: &'a mut Xml,
    topology: &'a Topology,
    layout: &'a Layout,
}

impl Pen<'_> {
    fn router(&mut self, router: &Router, y: usize) {
        let shared = router.buses.iter().filter(|&&bus| self.topology.buses[bus].rack.is_none());
        let places = || shared.clone().map(|&bus| self.layout.buses[bus]);
        let width = width(&router.name, FACT) + 2 * PADDING;
        let right = self.layout.racks.first().map_or(MARGIN + width, |rack| rack.frame.right());
        let end = places().map(BusPlace::x).max().unwrap_or(right);
        let drops = places().map(|place| format!("M{} {y}V{}", place.x(), place.card.y));
        let path = format!("M{right} {y}H{end}{}", drops.collect::<String>());
        self.line(&path, MUTED, 1.5);
        places().for_each(|place| self.dot((place.x(), y), 3, MUTED, MUTED));
        self.chip((right - width / 2, y), width, &router.name, [MUTED, MUTED, PAPER]);
    }

    fn bus(&mut self, bus: &Bus, place: BusPlace) {
        let card = place.card;
        if let Some(end) = place.last_tap {
            let path = format_args!("M{} {}V{}", place.x(), card.bottom(), end + PADDING);
            self.line(&path, bus.colour, 3.0);
        }
        self.rectangle(card, 4, PAPER, bus.colour);
        self.rectangle(Frame { height: HEADING, ..card }, 4, bus.colour, "");
        let x = card.x + ADDRESS_INSET;
        self.text((x, card.y + HEADING / 2), &bus.name, PAPER, &[("font-size", &NAME), BOLD]);
        for (line, fact) in bus.facts.iter().enumerate() {
            self.text((x, card.y + HEADING + 12 + line * LINE), fact, MUTED, &[]);
        }
    }

    fn rack(&mut self, rack: &Rack, place: &RackPlace) {
        let (frame, y) = (place.frame, place.frame.y + (HEADING + PADDING) / 2);
        self.rectangle(frame, 6, SHADE, EDGE);
        self.text((frame.x + PADDING, y), &rack.name, INK, &[("font-size", &NAME), BOLD]);
        self.text((frame.right() - PADDING, y), &rack.summary, MUTED, &[("text-anchor", &"end")]);
        rack.units.iter().zip(&place.units).for_each(|(unit, frame)| self.unit(unit, *frame));
    }

    fn unit(&mut self, unit: &Unit, frame: Frame) {
        let badge = layout::badge(unit);
        for depth in (0..if badge.is_some() { 3 } else { 1 }).rev() {
            let (x, y) = (frame.x + 2 * depth, frame.y + 3 * depth);
            self.rectangle(Frame { x, y, ..frame }, 4, PAPER, WIRE);
        }
        let (x, y) = (frame.x + PADDING, frame.y + (PADDING + ROW) / 2);
        let indent = badge.map_or(0, |(text, width)| {
            self.chip((x + width / 2, y), width, &text, [INK, INK, PAPER]);
            width + 6
        });
        self.text((x + indent, y), &unit.name, INK, &[("font-size", &NAME), BOLD]);
        for (line, fact) in unit.facts.iter().enumerate() {
            self.text((x, y + 2 + (line + 1) * LINE), fact, MUTED, &[]);
        }
        layout::rows(unit, frame).for_each(|(wire, rows)| self.wire(wire, rows, frame.right()));
    }

    fn wire(&mut self, wire: &Wire, rows: Rows, edge: usize) {
        let Layout { buses, port_width, .. } = self.layout;
        let (start, y) = (edge - PADDING / 2, rows.middle());
        let heights = (rows.first..=rows.last).step_by(ROW);
        let end = wire.taps.iter().map(|tap| buses[tap.bus].x()).max();
        if let Some([name, mode]) = &wire.bond {
            let joint = edge + 2 * PADDING;
            let members = heights.clone().map(|row| format!("M{start} {row}H{joint}V{y}"));
            self.line(&members.collect::<String>(), WIRE, 1.5);
            let end = end.unwrap_or(joint);
            self.line(&format_args!("M{joint} {}H{end}M{joint} {}H{end}", y - 1, y + 2), WIRE, 1.5);
            self.text((joint + 6, y - 9), name, INK, &[BOLD]);
            // A lone member has only one row, and no use for a mode.
            if wire.ports.len() > 1 {
                self.text((joint + 6, y + 11), mode, MUTED, &[]);
            }
        } else if let Some(end) = end {
            self.line(&format_args!("M{start} {y}H{end}"), WIRE, 1.5);
        }
        let ink = if end.is_some() { INK } else { WIRE };
        for (port, row) in wire.ports.iter().zip(heights) {
            self.chip((start - port_width / 2, row), *port_width, port, [SHADE, WIRE, ink]);
        }
        for tap in &wire.taps {
            let (x, colour) = (buses[tap.bus].x(), self.topology.buses[tap.bus].colour);
            self.tap(tap, (x, y), colour);
            self.text((x + layout::tap_radius(tap) + 4, y - 9), &tap.addresses, colour, &[]);
        }
    }

    fn tap(&mut self, tap: &Tap, at: (usize, usize), colour: &str) {
        let (fill, ink) = if tap.is_configured { (colour, PAPER) } else { (PAPER, colour) };
        let radius = layout::tap_radius(tap);
        if tap.vlan.is_tagged() {
            self.chip(at, 2 * radius, &tap.vlan.to_string(), [fill, colour, ink]);
        } else {
            self.dot(at, radius, fill, colour);
        }
    }

    fn legend(&mut self, y: usize) {
        let tag = self.topology.taps().map(|tap| tap.vlan).find(|vlan| vlan.is_tagged());
        let has_cabled = self.topology.taps().any(|tap| !tap.is_configured);
        let entries = [
            self.topology.taps().next().map(|_| (Vlan::UNTAGGED, true, "untagged")),
            tag.map(|tag| (tag, true, "VLAN tag")),
            has_cabled.then_some((Vlan::UNTAGGED, false, "cabled, not configured")),
        ];
        let mut x = LEGEND.x;
        for (vlan, is_configured, meaning) in entries.into_iter().flatten() {
            let sample = Tap { bus: 0, vlan, is_configured, addresses: String::new() };
            let radius = layout::tap_radius(&sample);
            self.tap(&sample, (x + radius, y), MUTED);
            x += 2 * radius + ADDRESS_INSET;
            self.text((x, y), meaning, MUTED, &[]);
            x += width(meaning, FACT) + MARGIN;
        }
    }

    fn chip(&mut self, (x, y): (usize, usize), width: usize, text: &str, colours: [&str; 3]) {
        let [fill, edge, ink] = colours;
        self.rectangle(
            Frame { x: x - width / 2, y: y - CHIP / 2, width, height: CHIP },
            3,
            fill,
            edge,
        );
        self.text((x, y), text, ink, &[CENTRED]);
    }

    /// `y` is the middle of the line, because renderers disagree on `dominant-baseline`.
    fn text(&mut self, (x, y): (usize, usize), text: &str, ink: &str, style: Attributes<'_>) {
        if !text.is_empty() {
            let place: Attributes<'_> = &[("x", &x), ("y", &(y + 4)), ("fill", &ink)];
            self.xml.text("text", &[place, style].concat(), text);
        }
    }

    fn rectangle(&mut self, frame: Frame, radius: usize, fill: &str, edge: &str) {
        let Frame { x, y, width, height } = &frame;
        let size: Attributes<'_> = &[("x", x), ("y", y), ("width", width), ("height", height)];
        let style: Attributes<'_> = &[("rx", &radius), ("fill", &fill), ("stroke", &edge)];
        self.xml.empty("rect", &[size, style].concat());
    }

    fn dot(&mut self, (x, y): (usize, usize), radius: usize, fill: &str, edge: &str) {
        let place: Attributes<'_> = &[("cx", &x), ("cy", &y), ("r", &radius)];
        let style: Attributes<'_> = &[("fill", &fill), ("stroke", &edge), ("stroke-width", &2)];
        self.xml.empty("circle", &[place, style].concat());
    }

    fn line(&mut self, path: &dyn Display, ink: &str, width: f32) {
        let style: Attributes<'_> =
            &[("fill", &"none"), ("stroke", &ink), ("stroke-width", &width)];
        self.xml.empty("path", &[&[("d", path)], style].concat());
    }
}
