//! Debezium's change events, as an enum to match on.
//!
//! The generator gives each of Debezium's envelopes the trait [`Envelope`], and [`Change::of`] takes any
//! of them. The manual's page on change data has a whole program.

mod placeholder;

use avro_model::Kind;
#[doc(hidden)]
pub use placeholder::Placeholders;

use crate::generic::Value;
use crate::primitives::{Error, ErrorKind, Result};
use crate::typed::codec::Decode;
use crate::typed::traits::Avro;

/// What happened to a table.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Change<Row, Source> {
    /// A row that was there when the connector took its snapshot.
    Snapshot { row: Row, source: Source },
    /// A new row. Columns are `unchanged` only where an update of the key arrives as a delete and an insert.
    Insert { row: Row, unchanged: Unchanged, source: Source },
    /// A row's new state. By default, PostgreSQL sends no `before`.
    Update { before: Option<Before<Row>>, row: Row, unchanged: Unchanged, source: Source },
    /// A row is gone. The message's key says which.
    Delete { before: Option<Before<Row>>, source: Source },
    /// Every row is gone.
    Truncate { source: Source },
    /// A message without a value, which follows a delete so that Kafka can forget the key.
    Tombstone,
    /// An operation that is none of these, or that lacks its row.
    Unknown { op: String, before: Option<Before<Row>>, after: Option<Row>, source: Source },
}

/// A generated type with Debezium's fields `before`, `after`, `source` and `op`.
pub trait Envelope: Sized {
    /// The table's row.
    type Row: Row;
    /// Where and when the change happened.
    type Source;

    /// Its operation is passed to `take`, with its `before`, its `after` and its `source`.
    #[doc(hidden)]
    fn take_apart<R>(self, take: impl FnOnce(&str, [Option<Self::Row>; 2], Self::Source) -> R)
    -> R;
}

/// The generated type of an envelope's rows.
pub trait Row: Avro + Clone {
    /// Shows each column that can hold a placeholder.
    #[doc(hidden)]
    fn show_columns(&self, placeholders: &mut Placeholders<'_>);

    /// Takes the column of this Avro name from `other`.
    #[doc(hidden)]
    fn copy_column(&mut self, name: &str, other: &Self);
}

impl<R: Row, Source> Change<R, Source> {
    /// The change in a message's value, which is `None` for a tombstone.
    pub fn of(value: Option<impl Envelope<Row = R, Source = Source>>) -> Self {
        Self::with_placeholder(value, placeholder::DEFAULT)
    }

    /// As [`Change::of`], for a connector with another `unavailable.value.placeholder`.
    pub fn with_placeholder(
        value: Option<impl Envelope<Row = R, Source = Source>>,
        placeholder: &[u8],
    ) -> Self {
        let Some(envelope) = value else { return Self::Tombstone };
        let unchanged = |row: &R| {
            let mut placeholders = Placeholders::new(placeholder, R::schema());
            row.show_columns(&mut placeholders);
            Unchanged(placeholders.found)
        };
        envelope.take_apart(|op, [before, after], source| match (op, before.map(Before), after) {
            ("r", _, Some(row)) => Self::Snapshot { row, source },
            ("c", _, Some(row)) => Self::Insert { unchanged: unchanged(&row), row, source },
            ("u", before, Some(row)) => {
                Self::Update { before, unchanged: unchanged(&row), row, source }
            }
            ("d", before, _) => Self::Delete { before, source },
            ("t", ..) => Self::Truncate { source },
            (op, before, after) => Self::Unknown { op: op.into(), before, after, source },
        })
    }
}

/// A row's earlier state, of which only the key may be real.
///
/// Unless a PostgreSQL table has `REPLICA IDENTITY FULL`, every other column holds null, zero or its
/// default. Nothing in the event tells those from real values.
#[derive(Clone, Debug, PartialEq)]
pub struct Before<Row>(Row);

impl<R: Row> Before<R> {
    /// The columns that are the fields of `K`, which is the type of the topic's keys.
    pub fn key<K: Avro>(&self) -> Result<K> {
        let key = K::schema();
        let Kind::Record { fields, .. } = &key.graph()[key.root()].kind else {
            return Err(Error::new(
                ErrorKind::Schema,
                format_args!("a key is a record of columns"),
            ));
        };
        // Another column may hold what cannot be encoded again, such as more digits than its precision.
        let mut row = <R as Decode<'_>>::blank_value();
        fields.iter().for_each(|field| row.copy_column(&field.name, &self.0));
        let row = Value::from_typed(&row)?;
        let columns =
            fields.iter().filter_map(|field| Some((&*field.name, row.get(&field.name)?.clone())));
        Value::record(columns).to_typed()
    }

    /// Every column. Call this only for a table whose whole rows are sent.
    pub fn assume_whole(self) -> R {
        self.0
    }
}

/// The columns of a row that hold a placeholder, because they are long and the database did not send
/// them again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unchanged(Vec<&'static str>);

impl Unchanged {
    /// Their Avro names.
    pub fn columns(&self) -> &[&'static str] {
        &self.0
    }

    /// Gives those columns of `row` the values that they have in an `earlier` state of it.
    pub fn restore<R: Row>(&self, row: &mut R, earlier: &R) {
        self.0.iter().for_each(|name| row.copy_column(name, earlier));
    }
}
