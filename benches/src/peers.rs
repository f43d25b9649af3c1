//! The workloads as the other Avro libraries want them, with equivalent Rust types.
//!
//! `S` is `String`, or `&str` for borrowing; `R` and `O` are the envelope's row and source.

use std::collections::BTreeMap;

use avro_wire::Decimal;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Declares a struct and, if it is given a second name, the tuple struct that apache-avro reads
/// and writes fastest.
macro_rules! record {
    ($avro:literal $named:ident $tuple:ident<$($parameter:ident),*> { $($field:ident: $type:ty),* }) => {
        record!($avro $named<$($parameter),*> { $($field: $type),* });

        #[derive(Serialize, Deserialize)]
        #[serde(rename = $avro)]
        pub struct $tuple<S: Ord, $($parameter),*>($($type),*);
    };
    ($avro:literal $named:ident<$($parameter:ident),*> { $($(#[$setting:meta])* $field:ident: $type:ty),* }) => {
        #[derive(Serialize, Deserialize)]
        #[serde(rename = $avro)]
        pub struct $named<S: Ord, $($parameter),*> { $($(#[$setting])* $field: $type),* }
    };
}

record!("Order" Order OrderTuple<> {
    order_id: i32, user_id: i32, amount: f64, items: Vec<S>
});
record!("User" User UserTuple<> {
    name: S, age: i32, birth: i32, money: Money, registration_date: i64
});
record!("Logline" Logline LoglineTuple<> {
    host: S, path: S, agent: S, message: S, trace: Option<S>
});
record!("Cdc" Cdc CdcTuple<R, O> {
    before: Option<R>, after: Option<R>, source: O, op: S, ts_ms: Option<i64>
});
record!("Row" Row RowTuple<> {
    id: i64, account_id: i64, version: i32, status: S, email: S, name: Option<S>,
    phone: Option<S>, country: S, city: Option<S>, postcode: Option<S>, balance: f64,
    credit: Option<f64>, points: i32, tier: Option<i32>, active: bool, verified: Option<bool>,
    created_at: i64, updated_at: i64, deleted_at: Option<i64>, note: Option<S>
});
record!("Source" Source SourceTuple<> {
    connector: S, db: S, table: S, position: i64
});
record!("Telemetry" Telemetry TelemetryTuple<> {
    device: i32, counters: Vec<i64>, readings: Vec<f64>, tags: BTreeMap<S, S>, state: State
});

record!("Order" EvolvedOrder<> {
    user_id: i64, amount: f64, items: Vec<S>, #[serde(default = "seven")] region: i32
});
record!("User" EvolvedUser<> {
    name: S, age: i64, money: Money, registration_date: i64,
    #[serde(default = "seven")] region: i32
});
record!("Logline" EvolvedLogline<> {
    path: S, agent: Option<S>, message: S, trace: Option<S>,
    #[serde(default = "seven")] region: i32
});
record!("Cdc" EvolvedCdc<R, O> {
    before: Option<R>, after: Option<R>, source: O, op: S,
    #[serde(default = "seven")] region: i32
});
record!("Row" EvolvedRow<> {
    id: i64, account_id: i64, version: i32, status: S, email: S, name: Option<S>,
    phone: Option<S>, country: S, city: Option<S>, balance: f64, credit: Option<f64>,
    points: i64, tier: Option<i32>, active: bool, verified: Option<bool>, created_at: i64,
    updated_at: i64, deleted_at: Option<i64>, note: Option<S>,
    #[serde(default = "seven")] region: i32
});
record!("Telemetry" EvolvedTelemetry<> {
    device: i64, counters: Vec<i64>, readings: Vec<f64>, tags: BTreeMap<S, S>,
    #[serde(default = "seven")] region: i32
});
record!("Wide" EvolvedWide<> {
    field_10: i64, field_51: S, field_92: f64
});

fn seven() -> i32 {
    7
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Idle,
    Busy,
    Fault,
}

/// A decimal(8,2) that goes straight to and from its bytes. That is much faster than either
/// peer's own decimal support, which goes through a string or a big integer.
pub struct Money(pub Decimal);

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cents = self.0.mantissa() as i64;
        let redundant = ((cents ^ (cents >> 63)) << 1 | 1).leading_zeros() as usize / 8;
        serializer.serialize_bytes(&cents.to_be_bytes()[redundant..])
    }
}

impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Cents)
    }
}

struct Cents;

impl Visitor<'_> for Cents {
    type Value = Money;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a decimal's bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Money, E> {
        let sign = -i64::from(bytes.first() >= Some(&0x80));
        Ok(Money(Decimal::new(
            bytes.iter().fold(sign, |high, byte| high << 8 | i64::from(*byte)),
            2,
        )))
    }
}
