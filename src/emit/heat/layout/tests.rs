use std::collections::BTreeMap;

use fastrand::Rng;
use serde::{Deserialize, Serialize, Serializer};

use super::entry;

/// One of each kind of value that serde has.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Sample {
    Unit(()),
    Optional(Option<Box<Sample>>),
    Bool(bool),
    Char(char),
    Text(String),
    Displayed(#[serde(serialize_with = "as_displayed")] String),
    Bytes(#[serde(serialize_with = "as_bytes")] Vec<u8>),
    Signed(i8, i16, i32, i64, i128),
    Unsigned(u8, u16, u32, u64, u128),
    Widths { a: i8, b: i16, c: i32, d: i64, e: i128, f: u8, g: u16, h: u32, i: u64, j: u128 },
    Integer(i64),
    Single(f32),
    Double(f64),
    List(Vec<Sample>),
    Map(#[serde(serialize_with = "as_map")] Vec<(Sample, Sample)>),
    Variant(Box<Variant>),
    Wrapped(Box<Wrapper>),
    Pair(Box<Pair>),
    Marker(Marker),
}

#[derive(Clone, Debug, Serialize)]
enum Variant {
    Unit,
    Null(Sample),
    Tuple(Sample, Sample),
    Struct { on: Sample },
    EmptyTuple(),
    EmptyStruct {},
}

#[derive(Clone, Debug, Serialize)]
struct Wrapper(Sample);

#[derive(Clone, Debug, Serialize)]
struct Pair(Sample, Sample);

#[derive(Clone, Debug, Serialize)]
struct Marker;

fn as_displayed<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(text)
}

fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

fn as_map<S: Serializer>(entries: &[(Sample, Sample)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

/// What a reader finds. serde_yaml's own value cannot hold an integer of 128 bits.
#[derive(Debug, PartialEq)]
enum Read {
    /// The type and the value.
    Scalar(String),
    List(Vec<Read>),
    Map(Vec<(Read, Read)>),
}

impl Read {
    fn scalar(kind: &str, value: impl std::fmt::Debug) -> Read {
        Read::Scalar(format!("{kind} {value:?}"))
    }

    fn text(text: &str) -> Read {
        Read::scalar("text", text)
    }

    fn integer(value: impl std::fmt::Debug) -> Read {
        Read::scalar("integer", value)
    }

    fn entry(key: &str, value: Read) -> Read {
        Read::Map(vec![(Read::text(key), value)])
    }
}

struct Reader;

macro_rules! scalars {
    ($($method:ident: $type:ty => $kind:literal),+) => {$(
        fn $method<E>(self, value: $type) -> Result<Read, E> {
            Ok(Read::scalar($kind, value))
        }
    )+};
}

impl<'de> serde::de::Visitor<'de> for Reader {
    type Value = Read;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("any value")
    }

    scalars!(
        visit_bool: bool => "bool", visit_str: &str => "text", visit_f64: f64 => "float",
        visit_i64: i64 => "integer", visit_u64: u64 => "integer",
        visit_i128: i128 => "integer", visit_u128: u128 => "integer"
    );

    fn visit_unit<E>(self) -> Result<Read, E> {
        Ok(Read::scalar("null", ()))
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut items: A) -> Result<Read, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Read::List)
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut entries: A) -> Result<Read, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Read::Map)
    }
}

impl<'de> Deserialize<'de> for Read {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Read, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

fn meaning(sample: &Sample) -> Read {
    macro_rules! integers {
        ($($name:ident),+) => { [$(Read::integer($name)),+] };
    }
    match sample {
        Sample::Unit(()) | Sample::Optional(None) | Sample::Marker(_) => Read::scalar("null", ()),
        Sample::Optional(Some(inner)) => meaning(inner),
        Sample::Wrapped(wrapper) => meaning(&wrapper.0),
        Sample::Bool(value) => Read::scalar("bool", value),
        Sample::Char(character) => Read::text(&character.to_string()),
        Sample::Text(text) | Sample::Displayed(text) => Read::text(text),
        Sample::Bytes(bytes) => Read::List(bytes.iter().map(Read::integer).collect()),
        Sample::Signed(a, b, c, d, e) => Read::List(integers!(a, b, c, d, e).into()),
        Sample::Unsigned(a, b, c, d, e) => Read::List(integers!(a, b, c, d, e).into()),
        Sample::Widths { a, b, c, d, e, f, g, h, i, j } => {
            let keys = ('a'..).map(|letter| Read::text(&letter.to_string()));
            Read::Map(keys.zip(integers!(a, b, c, d, e, f, g, h, i, j)).collect())
        }
        Sample::Integer(value) => Read::integer(value),
        Sample::Single(value) => Read::scalar("float", value.to_string().parse::<f64>().unwrap()),
        Sample::Double(value) => Read::scalar("float", value),
        Sample::List(items) => Read::List(items.iter().map(meaning).collect()),
        Sample::Pair(pair) => Read::List(vec![meaning(&pair.0), meaning(&pair.1)]),
        Sample::Map(entries) => {
            Read::Map(entries.iter().map(|(key, value)| (meaning(key), meaning(value))).collect())
        }
        Sample::Variant(variant) => match &**variant {
            Variant::Unit => Read::text("Unit"),
            Variant::Null(inner) => Read::entry("Null", meaning(inner)),
            Variant::Tuple(first, second) => {
                Read::entry("Tuple", Read::List(vec![meaning(first), meaning(second)]))
            }
            Variant::Struct { on } => Read::entry("Struct", Read::entry("on", meaning(on))),
            Variant::EmptyTuple() => Read::entry("EmptyTuple", Read::List(Vec::new())),
            Variant::EmptyStruct {} => Read::entry("EmptyStruct", Read::Map(Vec::new())),
        },
    }
}

const WORDS: &str =
    "web|true|Null|NO|y|off|~|<<|=|---|...|.inf|.NaN|0x|0o|0b|1|7|1e3|2001-01-01|: | #";
const CHARACTERS: &str = "0189aefxE_.-+/:,?#&*!|>%@`'\"\\[]{} \t\n\r\0\x08\x0c\x1b\x7f\u{80}\u{85}\u{9f}\
                          \u{a0}é\u{2028}\u{2029}\u{feff}\u{fffd}\u{fffe}\u{ffff}🗄";

fn character(random: &mut Rng) -> char {
    random.choice(CHARACTERS.chars().collect::<Vec<_>>()).unwrap()
}

fn text(random: &mut Rng) -> String {
    let piece = |_| match random.u8(..60) {
        0 => "k".repeat(random.usize(1018..1030)),
        1..5 => random.char(..).to_string(),
        5..30 => character(random).to_string(),
        _ => random.choice(WORDS.split('|').collect::<Vec<_>>()).unwrap().to_owned(),
    };
    let pieces: Vec<String> = (0..3).map(piece).collect();
    pieces[..random.usize(..=3)].concat()
}

fn float(random: &mut Rng) -> f64 {
    let edges = [0.0, -0.0, 1.0, -2.5, 1e21, 1e-7, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    if random.bool() { random.choice(edges).unwrap() } else { f64::from_bits(random.u64(..)) }
}

fn sample(random: &mut Rng, depth: u8) -> Sample {
    let inner = |random: &mut Rng| sample(random, depth - 1);
    let (a, b, c, d, e) =
        (random.i8(..), random.i16(..), random.i32(..), random.i64(..), random.i128(..));
    let (f, g, h, i, j) =
        (random.u8(..), random.u16(..), random.u32(..), random.u64(..), random.u128(..));
    match random.u8(..if depth == 0 { 14 } else { 30 }) {
        0 => Sample::Unit(()),
        1 => Sample::Optional(None),
        2 => Sample::Marker(Marker),
        3 => Sample::Bool(random.bool()),
        4 => Sample::Char(character(random)),
        5 => Sample::Text(text(random)),
        6 => Sample::Displayed(text(random)),
        7 => Sample::Bytes(text(random).bytes().take(5).collect()),
        8 => Sample::Signed(a, b, c, d, e),
        9 => Sample::Unsigned(f, g, h, i, j),
        10 => Sample::Widths { a, b, c, d, e, f, g, h, i, j },
        11 => Sample::Integer(d),
        12 => Sample::Single(if random.bool() { float(random) as f32 } else { f32::from_bits(h) }),
        13 => Sample::Double(float(random)),
        14 => Sample::Optional(Some(inner(random).into())),
        15 => Sample::Wrapped(Wrapper(inner(random)).into()),
        16 => Sample::Pair(Pair(inner(random), inner(random)).into()),
        17 | 18 => Sample::List((0..random.u8(..4)).map(|_| inner(random)).collect()),
        19..23 => Sample::Variant(Box::new(match random.u8(..6) {
            0 => Variant::Unit,
            1 => Variant::Null(inner(random)),
            2 => Variant::Tuple(inner(random), inner(random)),
            3 => Variant::Struct { on: inner(random) },
            4 => Variant::EmptyTuple(),
            _ => Variant::EmptyStruct {},
        })),
        _ => {
            let key = |random: &mut Rng| match random.u8(..4) {
                0 => inner(random),
                _ => Sample::Text(text(random)),
            };
            Sample::Map((0..random.u8(..4)).map(|_| (key(random), inner(random))).collect())
        }
    }
}

fn written(key: &str, value: &impl Serialize, block_levels: usize) -> String {
    let mut text = Vec::new();
    entry(&mut text, key, value, 0, block_levels);
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_round_trip(key: &str, sample: &Sample, block_levels: usize) {
    let text = written(key, sample, block_levels);
    let read = serde_yaml::from_str::<Read>(&text).map_err(|error| error.to_string());
    assert_eq!(read, Ok(Read::entry(key, meaning(sample))), "{text}");
}

#[test]
fn an_independent_reader_takes_back_any_value() {
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        assert_round_trip(&text(random), &sample(random, 4), random.usize(1..7));
    }
}

#[test]
fn blocks_nest_to_any_depth() {
    let wrap = |inner, _| Sample::Map(vec![(Sample::Char('k'), inner)]);
    assert_round_trip("top", &(0..50).fold(Sample::Integer(-1), wrap), usize::MAX);
}

/// serde_yaml follows YAML 1.2 here, so the round trip cannot tell what Heat's reader would do.
#[test]
fn floats_have_the_point_and_the_sign_that_yaml_1_1_needs() {
    let floats = [1.0, -0.5, 1e21, -1.5e300, 1e-7, f64::NEG_INFINITY, f64::NAN];
    assert_eq!(
        written("k", &floats, 1),
        "\nk: [1.0, -0.5, 1.0e+21, -1.5e+300, 1.0e-7, -.inf, .nan]"
    );
}

#[test]
fn a_key_is_quoted_if_yaml_1_1_would_read_another_type() {
    for key in "yes No ON off y N 1_000 017 0b1_0 0x_f 1:30 1.5_0 2001-01-01 << =".split(' ') {
        assert_eq!(written(key, &0, 1), format!("\n\"{key}\": 0"));
    }
    for key in "web_1 admin-conf-ip 1st_server 10.0.0.1_port 0xen _net .a_net node".split(' ') {
        assert_eq!(written(key, &0, 1), format!("\n{key}: 0"));
    }
}

#[test]
fn mappings_below_the_block_levels_are_on_one_line() {
    let value =
        BTreeMap::from([("empty", BTreeMap::new()), ("full", [("a", -1), ("b", 2)].into())]);
    assert_eq!(written("k", &value, 2), "\nk:\n  empty: {}\n  full: {a: -1, b: 2}");
    assert_eq!(written("k", &value, 3), "\nk:\n  empty: {}\n  full:\n    a: -1\n    b: 2");
}
