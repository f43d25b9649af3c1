//! A record's values, beside names that all records of its type share.

use std::fmt;
use std::sync::Arc;

use avro_model::{NodeId, Schema};

use super::Value;
use crate::generic::members::Members;

/// The fields of a record, in order.
///
/// ```
/// use avro_wire::generic::Record;
///
/// let mut card = Record::named("com.example.Card");
/// card.set("number", "4111");
/// assert_eq!(card.fields().next(), Some(("number", &"4111".into())));
/// ```
#[derive(Clone, Default)]
pub struct Record<'a> {
    pub(in crate::generic) shape: Arc<Shape>,
    /// One for each of the shape's fields.
    pub(in crate::generic) values: Box<[Value<'a>]>,
}

#[derive(Clone, Default)]
pub(in crate::generic) struct Shape {
    pub name: Option<String>,
    pub fields: Members,
    /// The type, while the record has exactly its fields. A writer of it need compare no names.
    pub schema: Option<Schema>,
}

impl Shape {
    pub fn of(schema: Schema) -> Self {
        let fields = Members::of(schema.graph(), schema.root());
        Self { name: schema.name().map(ToString::to_string), fields, schema: Some(schema) }
    }

    /// The type's position in the graph of `other`, if it is from there.
    #[inline]
    pub fn node_in(&self, other: &Schema) -> Option<NodeId> {
        let own = self.schema.as_ref()?;
        std::ptr::eq(own.graph(), other.graph()).then(|| own.root())
    }
}

impl<'a> Record<'a> {
    /// A record without fields. Its full `name` chooses its branch in a union.
    pub fn named(name: &str) -> Self {
        let shape = Shape { name: Some(name.into()), ..Shape::default() };
        Self { shape: shape.into(), values: Box::default() }
    }

    /// The full name of its type. A record that was read always has one.
    pub fn name(&self) -> Option<&str> {
        self.shape.name.as_deref()
    }

    /// Each field's name and value.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, &Value<'a>)> {
        self.shape.fields.names.iter().map(String::as_str).zip(&self.values)
    }

    /// A field's value.
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.values.get(self.shape.fields.position(name)?)
    }

    /// A field's value, to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value<'a>> {
        self.values.get_mut(self.shape.fields.position(name)?)
    }

    /// Replaces a field's value, or adds the field.
    pub fn set(&mut self, name: &str, value: impl Into<Value<'a>>) {
        if let Some(known) = self.get_mut(name) {
            *known = value.into();
            return;
        }
        let shape = Arc::make_mut(&mut self.shape);
        shape.fields.push(name);
        shape.schema = None;
        self.resize(|values| values.push(value.into()));
    }

    /// Takes a field out.
    pub fn remove(&mut self, name: &str) -> Option<Value<'a>> {
        let position = self.shape.fields.position(name)?;
        let mut shape = Shape { name: self.shape.name.clone(), ..Shape::default() };
        self.fields().filter(|(own, _)| *own != name).for_each(|(own, _)| shape.fields.push(own));
        self.shape = shape.into();
        Some(self.resize(|values| values.remove(position)))
    }

    fn resize<R>(&mut self, change: impl FnOnce(&mut Vec<Value<'a>>) -> R) -> R {
        let mut values = std::mem::take(&mut self.values).into_vec();
        let result = change(&mut values);
        self.values = values.into();
        result
    }

    pub(super) fn into_owned(self) -> Record<'static> {
        let values = self.values.into_iter().map(Value::into_owned).collect();
        Record { shape: self.shape, values }
    }
}

/// Collects a record without a name.
impl<'n, 'a> FromIterator<(&'n str, Value<'a>)> for Record<'a> {
    fn from_iter<I: IntoIterator<Item = (&'n str, Value<'a>)>>(fields: I) -> Self {
        let mut record = Self::default();
        fields.into_iter().for_each(|(name, value)| record.set(name, value));
        record
    }
}

/// The order of the fields does not count.
impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
            && self.values.len() == other.values.len()
            && self.fields().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct(self.name().unwrap_or("Record"));
        self.fields().for_each(|(name, value)| _ = debug.field(name, value));
        debug.finish()
    }
}
