//! Where everything goes: racks down the left, and one upright bus for each network on the right.
//!
//! A wire is one straight line from its port to its last bus, so nothing needs routing. A bus that
//! only one rack uses starts beside that rack, and the racks share the columns for such buses.

use super::text::width;
use super::topology::{Bus, Rack, Tap, Topology, Unit, Wire};

pub const MARGIN: usize = 24;
pub const PADDING: usize = 10;
/// Font sizes.
pub const NAME: usize = 12;
pub const FACT: usize = 11;
/// The distance between two lines of text.
pub const LINE: usize = 15;
/// The height that a port takes.
pub const ROW: usize = 22;
/// The height of the band that holds a rack's or a bus's name.
pub const HEADING: usize = 24;
/// How far a bus is from the left edge of its card, which leaves room for a VLAN tag.
pub const BUS_INSET: usize = 20;
/// How far an address is from its bus.
pub const ADDRESS_INSET: usize = 8;
const TITLE_HEIGHT: usize = 76;
const ROUTER_HEIGHT: usize = 28;
const GAP: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Frame {
    pub fn right(self) -> usize {
        self.x + self.width
    }

    pub fn bottom(self) -> usize {
        self.y + self.height
    }
}

#[derive(Clone, Copy, Default)]
pub struct BusPlace {
    pub card: Frame,
    /// The height of the lowest wire that reaches the bus.
    pub last_tap: Option<usize>,
}

impl BusPlace {
    pub fn x(self) -> usize {
        self.card.x + BUS_INSET
    }
}

pub struct RackPlace {
    pub frame: Frame,
    pub units: Vec<Frame>,
}

/// Each list is in the order of the topology's own.
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub port_width: usize,
    /// The height of each router's line. One that joins only racks' own buses has none.
    pub routers: Vec<Option<usize>>,
    pub buses: Vec<BusPlace>,
    pub racks: Vec<RackPlace>,
}

impl Layout {
    pub fn of(topology: &Topology) -> Layout {
        let units = || topology.racks.iter().flat_map(|rack| &rack.units);
        let wires = || units().flat_map(|unit| &unit.wires);
        let ports = wires().flat_map(|wire| &wire.ports);
        let port_width = widest(ports.map(|port| width(port, FACT))) + PADDING;
        let unit_width = widest(units().map(text_width)) + port_width + 3 * PADDING;
        let headings = topology.racks.iter().map(heading_width);
        let rack_width = widest(headings.chain([unit_width, 180])) + 2 * PADDING;
        let bonds = wires().flat_map(|wire| wire.bond.iter().flatten());
        let bond_width = widest(bonds.map(|text| width(text, FACT) + 2 * PADDING));

        let (mut shared, mut local) = (Vec::new(), vec![Vec::new(); topology.racks.len()]);
        for (index, bus) in topology.buses.iter().enumerate() {
            bus.rack.map_or(&mut shared, |rack| &mut local[rack]).push(index);
        }
        let mut layout = Layout {
            width: 0,
            height: TITLE_HEIGHT,
            port_width,
            routers: Vec::new(),
            buses: sized_cards(topology),
            racks: Vec::new(),
        };
        for router in &topology.routers {
            let is_drawn = router.buses.iter().any(|&bus| topology.buses[bus].rack.is_none());
            layout.routers.push(is_drawn.then_some(layout.height + PADDING));
            layout.height += if is_drawn { ROUTER_HEIGHT } else { 0 };
        }
        let mut top = layout.height;
        let local_start = layout.place_cards(&shared, MARGIN + rack_width + bond_width + GAP, top);
        for (rack, own) in topology.racks.iter().zip(local) {
            layout.place_cards(&own, local_start, top);
            layout.place_rack(rack, top, rack_width);
            top = layout.height;
        }
        layout
    }

    /// Puts the cards side by side, and returns where they end.
    fn place_cards(&mut self, buses: &[usize], mut x: usize, y: usize) -> usize {
        let height = widest(buses.iter().map(|&bus| self.buses[bus].card.height));
        for &bus in buses {
            let card = &mut self.buses[bus].card;
            *card = Frame { x, y, height, ..*card };
            x = card.right() + GAP;
        }
        self.width = self.width.max(x - GAP + MARGIN);
        self.height = self.height.max(y + height);
        x
    }

    fn place_rack(&mut self, rack: &Rack, top: usize, width: usize) {
        let mut y = (top + HEADING + PADDING).max(self.height + PADDING);
        let frame_top = y - HEADING - PADDING;
        let mut units = Vec::with_capacity(rack.units.len());
        for unit in &rack.units {
            let ports: usize = unit.wires.iter().map(|wire| wire.ports.len()).sum();
            let height = (ports * ROW).max((unit.facts.len() + 1) * LINE + 4) + PADDING;
            let frame = Frame { x: MARGIN + PADDING, y, width: width - 2 * PADDING, height };
            for (wire, rows) in rows(unit, frame) {
                wire.taps.iter().for_each(|tap| self.buses[tap.bus].last_tap = Some(rows.middle()));
            }
            units.push(frame);
            y = frame.bottom() + PADDING + if unit.count > 1 { 4 } else { 0 };
        }
        let frame = Frame { x: MARGIN, y: frame_top, width, height: y - frame_top };
        self.racks.push(RackPlace { frame, units });
        self.height = y + GAP;
    }
}

/// The heights of a wire's first and last port.
#[derive(Clone, Copy)]
pub struct Rows {
    pub first: usize,
    pub last: usize,
}

impl Rows {
    pub fn middle(self) -> usize {
        self.first.midpoint(self.last)
    }
}

pub fn rows(unit: &Unit, frame: Frame) -> impl Iterator<Item = (&Wire, Rows)> {
    unit.wires.iter().scan(frame.y + (PADDING + ROW) / 2, |next, wire| {
        let first = *next;
        *next += wire.ports.len() * ROW;
        Some((wire, Rows { first, last: *next - ROW }))
    })
}

/// The badge that says how many nodes a unit stands for.
pub fn badge(unit: &Unit) -> Option<(String, usize)> {
    let text = (unit.count > 1).then(|| format!("×{}", unit.count))?;
    let width = width(&text, FACT) + PADDING;
    Some((text, width))
}

/// Half the width of the mark where a wire meets a bus.
pub fn tap_radius(tap: &Tap) -> usize {
    if tap.vlan.is_tagged() { width(&tap.vlan.to_string(), FACT) / 2 + 4 } else { 4 }
}

fn widest(widths: impl Iterator<Item = usize>) -> usize {
    widths.max().unwrap_or(0)
}

fn text_width(unit: &Unit) -> usize {
    let name = width(&unit.name, NAME) + badge(unit).map_or(0, |(_, width)| width + PADDING);
    widest(unit.facts.iter().map(|fact| width(fact, FACT)).chain([name]))
}

fn heading_width(rack: &Rack) -> usize {
    width(&rack.name, NAME) + width(&rack.summary, FACT) + 2 * PADDING
}

/// Each card is wide enough for its own text, and for every address beside its bus.
fn sized_cards(topology: &Topology) -> Vec<BusPlace> {
    let sized = |bus: &Bus| {
        let facts = bus.facts.iter().map(|fact| width(fact, FACT));
        let width = widest(facts.chain([width(&bus.name, NAME)])) + 2 * ADDRESS_INSET;
        let height = HEADING + bus.facts.len() * LINE + PADDING;
        BusPlace { card: Frame { width, height, ..Frame::default() }, last_tap: None }
    };
    let mut places: Vec<BusPlace> = topology.buses.iter().map(sized).collect();
    for tap in topology.taps() {
        let card = &mut places[tap.bus].card;
        card.width = card.width.max(BUS_INSET + tap_radius(tap) + width(&tap.addresses, FACT));
    }
    places
}
