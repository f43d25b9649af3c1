//! Hand-written types. `answers.py` has the same values for fastavro.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::marker::PhantomData;
use std::net::IpAddr;
use std::sync::Arc;

use avro_wire::bytes::Bytes;
use avro_wire::prelude::*;
use avro_wire::{Adapter, AdapterError, BigDecimal, Decimal, Uuid, chrono, jiff};
use serde::{Deserialize, Serialize};

/// A sale.
///
/// It has two lines of docs.
#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(namespace = "com.example", alias = "Purchase", rename_all = "camelCase", view)]
#[avro(property(owner = "billing", "x.tags" = ["a", -1], audited = true))]
pub struct Sale {
    /// The key.
    #[avro(alias = "key", property(pii = false))]
    pub sale_id: u64,
    #[avro(rename = "who", type_property("avro.java.string" = "String"))]
    pub customer: Option<String>,
    pub billing: Address,
    pub shipping: Option<Address>,
    pub payment: Option<Payment>,
    #[avro(precision = 8, scale = 2, default = Decimal::new(150, 2))]
    pub fee: Decimal,
    #[avro(default = "EUR")]
    pub currency: String,
    #[avro(default = 3)]
    pub retries: Option<i32>,
    #[avro(default = State::Open)]
    pub state: State,
    #[avro(default = vec![Address { city: "Oslo".into() }])]
    pub stops: Vec<Address>,
    #[avro(with = IpAsText)]
    pub seen_from: Vec<IpAddr>,
    #[avro(skip)]
    pub cache: Option<u128>,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(view)]
pub struct Address {
    pub city: String,
}

#[derive(AvroSchema, Clone, Copy, Debug, PartialEq)]
#[avro(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    #[avro(default)]
    NotKnown,
    Open,
    #[avro(rename = "DONE")]
    Closed,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
#[avro(view)]
pub enum Payment {
    Cash,
    Voucher(String),
    Points(u32),
    Card {
        last_digits: String,
        #[avro(precision = 4, scale = 1)]
        surcharge: Option<Decimal>,
        #[avro(skip)]
        attempts: u8,
    },
}

pub struct IpAsText;

impl Adapter for IpAsText {
    type Value = IpAddr;
    type Wire = String;

    fn to_wire(address: &IpAddr) -> Result<String, AdapterError> {
        Ok(address.to_string())
    }

    fn from_wire(text: String) -> Result<IpAddr, AdapterError> {
        Ok(text.parse()?)
    }

    fn placeholder() -> IpAddr {
        [0; 4].into()
    }
}

#[derive(AvroSchema, Clone, Debug, Default, PartialEq)]
pub struct Integers {
    pub a: i8,
    pub b: u8,
    pub c: i16,
    pub d: u16,
    pub e: u32,
    pub f: u64,
    pub g: Option<usize>,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Containers {
    pub sorted: BTreeSet<i32>,
    pub hashed: HashSet<String>,
    pub tree: BTreeMap<String, Vec<u8>>,
    pub table: HashMap<Arc<str>, u8>,
    pub triple: [f32; 3],
    pub raw: [u8; 2],
    pub digest: Digest,
    pub boxed: Box<[i64]>,
    pub shared: Arc<Address>,
    pub text: Cow<'static, str>,
    pub bytes: Bytes,
    pub id: Id<Address>,
    pub nothing: Nothing,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Digest(pub [u8; 2]);

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Id<T>(pub i64, pub PhantomData<T>);

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Nothing;

#[derive(AvroSchema, Clone, Debug, Default, PartialEq)]
pub struct Logical {
    pub id: Uuid,
    #[avro(precision = 9, scale = 2, fixed = 4)]
    pub price: Decimal,
    #[avro(precision = 38, scale = 0)]
    pub large: BigDecimal,
    pub day: jiff::civil::Date,
    #[avro(unit = "millis")]
    pub time: jiff::civil::Time,
    #[avro(unit = "millis")]
    pub at: jiff::Timestamp,
    pub exactly: jiff::Timestamp,
    #[avro(unit = "micros")]
    pub local: jiff::civil::DateTime,
    pub chrono_day: chrono::NaiveDate,
    pub chrono_time: chrono::NaiveTime,
    #[avro(unit = "micros")]
    pub chrono_at: Vec<chrono::DateTime<chrono::Utc>>,
    #[avro(unit = "millis")]
    pub chrono_local: chrono::NaiveDateTime,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Page<T, const N: usize> {
    pub items: Vec<T>,
    pub cursor: [u8; N],
    pub next: Option<Box<Self>>,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Pages {
    pub addresses: Page<Address, 1>,
    pub numbers: Page<i64, 1>,
    pub either: Either<String, Address>,
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub enum Either<L, R> {
    Left { value: L },
    Right(R),
}

/// Its first variant contains it again.
#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub enum Term {
    Sum(Sum),
    Negated { term: Box<Term> },
    Number(i64),
}

#[derive(AvroSchema, Clone, Debug, PartialEq)]
pub struct Sum {
    pub left: Box<Term>,
    pub right: Box<Term>,
}

#[derive(AvroSchema, Debug, PartialEq)]
pub struct Line<'a> {
    pub text: &'a str,
    pub raw: Option<&'a [u8]>,
    pub maybe: Cow<'a, str>,
}

#[derive(AvroSchema, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Renamed", rename_all = "PascalCase", deny_unknown_fields)]
pub struct WithSerde {
    pub http_code: i32,
    #[serde(rename = "n", alias = "count", default = "seven")]
    pub number: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<Email>,
    #[serde(skip)]
    pub cache: i32,
    pub kind: Kind,
}

fn seven() -> i32 {
    7
}

#[derive(AvroSchema, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    HTTPCall,
    #[serde(other)]
    Other,
}

/// It validates what it decodes.
#[derive(AvroSchema, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[avro(with = Email)]
pub struct Email(pub String);

impl Adapter for Email {
    type Value = Self;
    type Wire = String;

    fn to_wire(email: &Self) -> Result<String, AdapterError> {
        Ok(email.0.clone())
    }

    fn from_wire(text: String) -> Result<Self, AdapterError> {
        if text.contains('@') { Ok(Self(text)) } else { Err("an address has an @".into()) }
    }

    fn placeholder() -> Self {
        Self(String::new())
    }
}

#[derive(AvroSchema, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[avro(property(logicalType = "iban"))]
pub struct Iban(pub String);
