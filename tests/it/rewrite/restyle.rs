//! Writes one YAML value in a random style: block or flow, any indentation, quotes, anchors,
//! comments and line ends.

use std::collections::BTreeSet;

use serde_yaml::Value;

struct Restyler {
    random: fastrand::Rng,
    text: String,
    /// By number. An anchor that is still open has no value.
    anchored: Vec<Option<Value>>,
    comments: usize,
}

/// Each comment is `# note N`.
pub fn restyled(value: &Value, seed: u64) -> String {
    let random = fastrand::Rng::with_seed(seed);
    let mut restyler = Restyler { random, text: "---".into(), anchored: Vec::new(), comments: 0 };
    let indent = restyler.random.usize(0..3);
    restyler.block(value, indent, false);
    if restyler.random.bool() {
        restyler.text.push('\n');
    }
    if restyler.one_in(3) { restyler.text.replace('\n', "\r\n") } else { restyler.text }
}

pub fn comments(text: &str) -> BTreeSet<&str> {
    let found = text.lines().filter_map(|line| Some(&line[line.find("# note")?..]));
    found.collect()
}

impl Restyler {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(0..odds) == 0
    }

    fn new_line(&mut self, indent: usize) {
        if self.one_in(3) {
            self.comments += 1;
            let gap = if self.random.bool() { "\n" } else { "" };
            let spaces = " ".repeat(self.random.usize(1..6));
            self.text += &format!("{gap}{spaces}# note {}: - [/dev/sda], 'x", self.comments);
        }
        let breaks = if self.one_in(12) { "\n\n" } else { "\n" };
        self.text += breaks;
        self.text += &" ".repeat(indent);
    }

    fn scalar(&mut self, value: &Value) {
        let Value::String(text) = value else {
            return self.text += serde_yaml::to_string(value).unwrap().trim_end();
        };
        self.text += &match self.random.u32(0..6) {
            0 => format!("'{text}'"),
            1 => format!("\"{text}\""),
            _ if text.contains([':', '%']) => format!("'{text}'"),
            _ => text.clone(),
        };
    }

    /// Writes what follows a `:` or `-` at column `indent`, or a separator in flow style.
    fn value(&mut self, value: &Value, indent: usize, place: Place) {
        let known = self.anchored.iter().position(|it| it.as_ref() == Some(value));
        if let Some(number) = known.filter(|_| !self.one_in(4)) {
            return self.text += &format!(" *a{number}");
        }
        let is_anchored = self.one_in(3);
        let number = self.anchored.len();
        if is_anchored {
            self.anchored.push(None);
            self.text += &format!(" &a{number}");
        }
        let size = value.as_mapping().map(|it| it.len()).or(value.as_sequence().map(Vec::len));
        match size {
            Some(1..) if place != Place::Flow && !self.one_in(4) => {
                let least = usize::from(place == Place::Item || value.is_mapping());
                let step = self.random.usize(least..5);
                let is_compact = place == Place::Item && !is_anchored && step > 1;
                self.block(value, indent + step, is_compact);
            }
            Some(_) => self.flow(value, indent),
            None => {
                self.text.push(' ');
                self.scalar(value);
            }
        }
        if is_anchored {
            self.anchored[number] = Some(value.clone());
        }
    }

    /// A compact collection starts on the line of the `-` before it.
    fn block(&mut self, value: &Value, indent: usize, is_compact: bool) {
        for (position, (key, child)) in children(value).into_iter().enumerate() {
            if position == 0 && is_compact {
                let column = self.text.len() - self.text.rfind('\n').map_or(0, |it| it + 1);
                self.text += &" ".repeat(indent - column);
            } else {
                self.new_line(indent);
            }
            key.inspect(|key| self.scalar(key));
            self.text.push(if key.is_some() { ':' } else { '-' });
            self.value(child, indent, if key.is_some() { Place::Entry } else { Place::Item });
        }
    }

    fn flow(&mut self, value: &Value, indent: usize) {
        let (is_tall, children) = (self.one_in(3), children(value));
        self.text += if value.is_mapping() { " {" } else { " [" };
        for (position, (key, child)) in children.iter().enumerate() {
            if is_tall {
                self.new_line(indent + 4);
            }
            if let Some(key) = key {
                self.text.push(' ');
                self.scalar(key);
                self.text.push(':');
            }
            self.value(child, indent, Place::Flow);
            if position + 1 < children.len() || self.one_in(5) {
                self.text.push(',');
            }
        }
        if is_tall {
            self.new_line(indent + 2);
        }
        self.text.push(if value.is_mapping() { '}' } else { ']' });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Entry,
    Item,
    Flow,
}

fn children(value: &Value) -> Vec<(Option<&Value>, &Value)> {
    let entries = value.as_mapping().into_iter().flatten().map(|(key, it)| (Some(key), it));
    entries.chain(value.as_sequence().into_iter().flatten().map(|it| (None, it))).collect()
}
