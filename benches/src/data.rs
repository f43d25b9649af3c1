//! Seeded random records of each workload.

use avro_wire::{Date, Decimal, TimestampMillis};
use fastrand::Rng;

use crate::written::{Cdc, Logline, Order, Row, Source, State, Telemetry, User};

pub const RECORDS: usize = 4096;
pub const LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
pub const CYRILLIC: &str = "абвгдежзийклмнопрстуфхцчшщыэюя";

pub fn records<T>(mut record: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(1);
    (0..RECORDS).map(|_| record(&mut rng)).collect()
}

/// Words and spaces, about `bytes` long.
fn words(rng: &mut Rng, alphabet: &str, bytes: std::ops::RangeInclusive<usize>) -> String {
    let (letters, length) = (Vec::from_iter(alphabet.chars()), rng.usize(bytes));
    let mut text = String::new();
    while text.len() < length {
        text.push(if rng.u8(..7) == 0 { ' ' } else { letters[rng.usize(..letters.len())] });
    }
    text
}

pub fn text(rng: &mut Rng, bytes: std::ops::RangeInclusive<usize>) -> String {
    words(rng, LATIN, bytes)
}

fn maybe<T>(rng: &mut Rng, percent: u8, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..100) < percent).then(|| value(rng))
}

fn millis(rng: &mut Rng) -> i64 {
    rng.i64(1_600_000_000_000..1_800_000_000_000)
}

pub fn mixed_width(rng: &mut Rng) -> i64 {
    rng.i64(..) >> rng.u8(..64)
}

pub fn order(rng: &mut Rng) -> Order {
    Order {
        order_id: rng.i32(0..10_000_000),
        user_id: rng.i32(0..100_000),
        amount: rng.f64() * 1000.0,
        items: (0..rng.u8(1..=7)).map(|_| text(rng, 6..=16)).collect(),
    }
}

pub fn user(rng: &mut Rng) -> User {
    User {
        name: text(rng, 6..=20),
        age: rng.i32(18..90),
        birth: Date(rng.i32(-10_000..14_000)),
        money: Decimal::new(rng.i64(-99_999_999..=99_999_999) >> rng.u8(..16), 2),
        registration_date: TimestampMillis(millis(rng)),
    }
}

pub fn logline(rng: &mut Rng, alphabet: &str) -> Logline {
    let line = |rng: &mut Rng| words(rng, alphabet, 10..=120);
    Logline {
        host: line(rng),
        path: line(rng),
        agent: line(rng),
        message: line(rng),
        trace: maybe(rng, 50, |rng| words(rng, alphabet, 32..=32)),
    }
}

fn row(rng: &mut Rng) -> Row {
    Row {
        id: rng.i64(0..1 << 32),
        account_id: rng.i64(0..1 << 24),
        version: rng.i32(0..200),
        status: text(rng, 4..=9),
        email: text(rng, 14..=30),
        name: maybe(rng, 90, |rng| text(rng, 8..=22)),
        phone: maybe(rng, 70, |rng| text(rng, 12..=12)),
        country: text(rng, 2..=2),
        city: maybe(rng, 80, |rng| text(rng, 4..=14)),
        postcode: maybe(rng, 80, |rng| text(rng, 5..=7)),
        balance: rng.f64() * 1e4,
        credit: maybe(rng, 30, |rng| rng.f64() * 1e3),
        points: rng.i32(0..50_000),
        tier: maybe(rng, 50, |rng| rng.i32(0..5)),
        active: rng.bool(),
        verified: maybe(rng, 80, Rng::bool),
        created_at: millis(rng),
        updated_at: millis(rng),
        deleted_at: maybe(rng, 5, millis),
        note: maybe(rng, 20, |rng| text(rng, 10..=60)),
    }
}

pub fn cdc(rng: &mut Rng) -> Cdc {
    let op = ["c", "c", "d", "u", "u", "u", "u", "u", "u", "u"][rng.usize(..10)];
    Cdc {
        before: (op != "c").then(|| row(rng)),
        after: (op != "d").then(|| row(rng)),
        source: Source {
            connector: "postgresql".into(),
            db: "shop".into(),
            table: "customers".into(),
            position: rng.i64(0..1 << 40),
        },
        op: op.into(),
        ts_ms: Some(millis(rng)),
    }
}

pub fn telemetry(rng: &mut Rng) -> Telemetry {
    Telemetry {
        device: rng.i32(0..1_000_000),
        counters: (0..256).map(|_| mixed_width(rng)).collect(),
        readings: (0..256).map(|_| rng.f64()).collect(),
        tags: ["host", "rack", "region", "zone"]
            .map(|key| (key.to_owned(), text(rng, 4..=12)))
            .into(),
        state: State::VARIANTS[rng.usize(..3)],
    }
}
