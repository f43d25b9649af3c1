//! The random choices of a sample: its numbers, its text and its counts.

use avro_model::__private::Step;
use avro_model::{Kind, Logical, Node};
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use fastrand::Rng;
use jiff::Timestamp;
use rust_decimal::Decimal;
use uuid::Uuid;

use crate::primitives::logical::big_decimal::pack;
use crate::primitives::logical::calendar::{Clock, NANOS_PER_DAY};
use crate::primitives::logical::decimal::{Exact, Layout};
use crate::primitives::logical::duration::Duration;
use crate::primitives::{Encoder, Error, Limits, Result, no_value};

const WORDS: [&str; 16] = [
    "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbour", "island", "juniper",
    "kettle", "lantern", "meadow", "north", "orchard", "pebble",
];
const ODD_TEXTS: [&str; 7] =
    ["", " ", "\0", "\"\\/\n\t", "Ærø Привет 注文", "😀\u{10ffff}", "\u{feff}\u{202e}null"];
/// Where a length or a count takes one more byte.
const LENGTHS: [usize; 6] = [0, 1, 63, 64, 8191, 8192];
/// More digits would be slow to print, and show nothing new.
const MOST_DIGITS: u32 = 1000;

pub(super) struct Dice {
    rng: Rng,
    /// The share of values that are at an edge.
    pub edge_share: f32,
    pub present: Timestamp,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        const DAY: i64 = 86_400;
        let today = Timestamp::from_second(Timestamp::now().as_second() / DAY * DAY);
        Self { rng: Rng::with_seed(seed), edge_share: 0.0, present: today.unwrap_or_default() }
    }

    /// It is the same on every target, which `Rng::usize` is not. There may be nothing to choose.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u64(..count.max(1) as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn is_edge(&mut self) -> bool {
        self.edge_share > 0.0 && self.rng.f32() < self.edge_share
    }

    /// Of an array's items or a map's entries.
    pub fn count(&mut self, item: &Node) -> usize {
        let is_short = !matches!(item.kind, Kind::String | Kind::Bytes | Kind::Fixed(_));
        match self.is_edge() {
            true if is_short && item.kind.children().is_empty() => self.pick(&LENGTHS[..4]),
            true => self.below(2),
            false => self.pick(&[0, 1, 1, 2, 2, 3, 4]),
        }
    }

    /// The keys of one map differ.
    pub fn key(&mut self, index: usize) -> String {
        match index {
            0 if self.is_edge() => self.pick(&ODD_TEXTS).into(),
            _ => format!("{}{index}", self.pick(&WORDS)),
        }
    }

    /// An int that has only so many `bits`. A plausible one fits the narrowest of the Rust types.
    pub fn int(&mut self, bits: u32) -> i32 {
        let greatest = i32::MAX >> (i32::BITS - bits);
        if self.is_edge() {
            self.pick(&[!greatest, -65, -1, 0, 64, greatest])
        } else {
            self.rng.i32(0..=100)
        }
    }

    /// `field` is the name of the field that the value is in.
    pub fn scalar(&mut self, step: &Step, field: &str, encoder: &mut Encoder<'_>) -> Result<()> {
        let is_edge = self.is_edge();
        match *step {
            Step::Null => {}
            Step::Boolean => encoder.fixed([self.rng.bool().into()]),
            Step::Int(Some(time)) => encoder.long(self.time(time, i32::MAX.into(), is_edge)?),
            Step::Long(Some(time)) => encoder.long(self.time(time, i64::MAX, is_edge)?),
            Step::Int(_) => encoder.int(self.int(i32::BITS)),
            Step::Long(_) if is_edge => {
                encoder.long(self.pick(&[i64::MIN, -1, 0, 1 << 31, (1 << 53) + 1, i64::MAX]))
            }
            Step::Long(_) => encoder.long(self.rng.i64(0..1_000_000)),
            Step::Float => {
                let limits = [f32::MAX, f32::from_bits(1)].map(f64::from);
                encoder.fixed((self.float(limits, is_edge) as f32).to_le_bytes())
            }
            Step::Double => {
                encoder.fixed(self.float([f64::MAX, f64::from_bits(1)], is_edge).to_le_bytes())
            }
            Step::String(Some(_)) => encoder.bytes(self.uuid(is_edge).to_string().as_bytes()),
            Step::String(None) => encoder.bytes(self.text(field, is_edge).as_bytes()),
            Step::Enum(_, count) if is_edge => encoder.index(self.pick(&[0, count.max(1) - 1])),
            Step::Enum(_, count) => encoder.index(self.below(count)),
            Step::Bytes(Some(size), _)
                if encoder.out.len().saturating_add(size) > Limits::DEFAULT.max_memory =>
            {
                let limit = Limits::DEFAULT.max_memory;
                return Err(Error::limit("the sample takes too many bytes", limit, "max_memory"));
            }
            Step::Bytes(size, Some(Logical::Decimal { precision, scale })) => {
                let layout = Layout { precision, scale, size: size.unwrap_or(0) };
                if is_edge || precision > Logical::COMPACT_PRECISION {
                    self.decimal(precision, scale, is_edge).write_unscaled(layout, encoder)?
                } else {
                    Decimal::from_small(self.amount(precision, scale), scale)
                        .write_unscaled(layout, encoder)?
                }
            }
            Step::Bytes(_, Some(Logical::BigDecimal)) => {
                let scale = if is_edge { self.pick(&[0, 1, 40]) } else { 2 };
                encoder.bytes(&pack(&self.decimal(50, scale, is_edge))?)
            }
            Step::Bytes(_, Some(Logical::Uuid)) => encoder.fixed(self.uuid(is_edge).into_bytes()),
            Step::Bytes(_, Some(_)) => {
                let mut part =
                    |most| if is_edge { self.pick(&[0, u32::MAX]) } else { self.rng.u32(..most) };
                let duration =
                    Duration { months: part(12), days: part(28), millis: part(86_400_000) };
                encoder.fixed(duration.to_bytes())
            }
            Step::Bytes(size, None) => {
                let usual = if is_edge { self.pick(&LENGTHS) } else { 1 + self.below(16) };
                let mut bytes = vec![self.pick(&[0, 0x80, 0xff]); size.unwrap_or(usual)];
                if !is_edge {
                    self.rng.fill(&mut bytes);
                }
                match size {
                    Some(size) => encoder.fixed_of_size(size, &bytes)?,
                    None => encoder.bytes(&bytes),
                }
            }
            _ => return Err(no_value()),
        }
        Ok(())
    }

    /// `greatest` is the largest count that the type's number holds.
    fn time(&mut self, time: Logical, greatest: i64, is_edge: bool) -> Result<i64> {
        let unit = Clock::of(time).ok_or_else(no_value)?.unit;
        let per_day = NANOS_PER_DAY / unit;
        let count = match (time, is_edge) {
            (Logical::Time(_), true) => self.pick(&[0, 1, per_day - 1]).into(),
            (Logical::Time(_), false) => self.rng.i64(0..per_day).into(),
            (_, true) => {
                let [year_1, year_10_000] =
                    [-719_162, 2_932_897].map(|day| day * i128::from(per_day));
                self.pick(&[i128::MIN, year_1, -1, 0, year_10_000 - 1, i128::MAX])
            }
            (_, false) => {
                let present = self.present.as_nanosecond() / i128::from(unit);
                present - i128::from(self.rng.i64(0..30 * per_day))
            }
        };
        Ok(count.clamp(i128::from(!greatest), greatest.into()) as i64)
    }

    fn float(&mut self, [greatest, least]: [f64; 2], is_edge: bool) -> f64 {
        if !is_edge {
            return f64::from(self.rng.u32(..100_000)) / 100.0;
        }
        let infinity = f64::INFINITY;
        self.pick(&[-infinity, -greatest, -0.0, 0.0, least, greatest, infinity, f64::NAN])
    }

    /// The unscaled value of a number below 10,000, as far as that fits the precision and a long.
    fn amount(&mut self, precision: u32, scale: i32) -> i64 {
        self.rng.i64(
            0..10_i64.pow(precision.min(scale.saturating_add(4).max(1).cast_unsigned()).min(18)),
        )
    }

    fn decimal(&mut self, precision: u32, scale: i32, is_edge: bool) -> BigDecimal {
        let unscaled = match (is_edge, self.pick(&[-1, 1]), self.below(3)) {
            (false, ..) => self.amount(precision, scale).into(),
            (_, sign, 0) => (BigInt::from(10).pow(precision.min(MOST_DIGITS)) - 1) * sign,
            (_, sign, 1) => sign.into(),
            _ => BigInt::ZERO,
        };
        BigDecimal::new(unscaled, scale.into())
    }

    fn uuid(&mut self, is_edge: bool) -> Uuid {
        let random = uuid::Builder::from_random_bytes(self.rng.u128(..).to_be_bytes()).into_uuid();
        if is_edge { self.pick(&[Uuid::nil(), Uuid::max()]) } else { random }
    }

    /// A few kinds of field show by their names what they hold.
    fn text(&mut self, field: &str, is_edge: bool) -> String {
        let is = |ending: &str| {
            let start = field.len().saturating_sub(ending.len());
            field.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
        };
        let word = self.pick(&WORDS);
        match self.below(3) {
            0 if is_edge => "x".repeat(self.pick(&LENGTHS)),
            _ if is_edge => self.pick(&ODD_TEXTS).into(),
            _ if is("email") => format!("{word}{}@example.com", self.below(100)),
            _ if is("url") => format!("https://example.com/{word}"),
            _ if is("currency") => self.pick(&["CHF", "EUR", "JPY", "USD"]).into(),
            _ if is("country") => self.pick(&["BR", "DE", "IN", "US"]).into(),
            more => (0..more).fold(word.to_owned(), |text, _| text + " " + self.pick(&WORDS)),
        }
    }
}
