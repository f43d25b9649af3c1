//! The options that shape the code, and the selectors that say where each applies.

use avro_model::__private::Mark;

/// Whose types hold dates, times and timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeLibrary {
    /// avro-wire's own, such as `TimestampMillis`, which hold every value on the wire.
    #[default]
    AvroWire,
    /// `jiff::Timestamp`, and `jiff::civil`'s `Date`, `Time` and `DateTime`.
    Jiff,
    /// `DateTime<Utc>`, `NaiveDate`, `NaiveTime` and `NaiveDateTime`. It needs avro-wire's feature `chrono`.
    Chrono,
}

/// The Rust type of a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapType {
    /// `BTreeMap`.
    #[default]
    BTreeMap,
    /// `HashMap`. Encoding sorts its keys, so that equal values still give equal bytes.
    HashMap,
}

/// The Rust type of a string, and of a map's keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StringType {
    /// `String`, which decoding in place can reuse.
    #[default]
    String,
    /// `Box<str>`.
    BoxStr,
    /// `Arc<str>`.
    ArcStr,
}

/// The Rust type of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BytesType {
    /// `Vec<u8>`, which decoding in place can reuse.
    #[default]
    Vec,
    /// `bytes::Bytes`. It needs avro-wire's feature `bytes`.
    Bytes,
}

/// Values by selector, in the order given.
#[derive(Clone, Debug)]
pub(crate) struct Rules<T>(Vec<(String, T)>);

impl<T> Default for Rules<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// What is left of `path` below `selector`, if that selects it.
pub(crate) fn below<'p>(selector: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(selector)?;
    if selector.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

impl<T> Rules<T> {
    /// `.` selects everything, and prost's users write a dot before a full name.
    pub fn add(&mut self, selector: &str, value: T) {
        self.0.push((selector.strip_prefix('.').unwrap_or(selector).to_owned(), value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(selector, value)| (selector.as_str(), value))
    }

    pub fn all(&self, path: &str) -> impl Iterator<Item = (&str, &T)> {
        self.iter().filter(move |(selector, _)| below(selector, path).is_some())
    }

    /// The rule with the narrowest selector, and of equal ones the last.
    pub fn narrowest(&self, path: &str) -> Option<(&str, &T)> {
        self.all(path).max_by_key(|(selector, _)| selector.len())
    }

    pub fn exact(&self, path: &str) -> Option<&T> {
        self.narrowest(path).filter(|(selector, _)| *selector == path).map(|(_, value)| value)
    }

    pub fn choice(&self, path: &str) -> T
    where
        T: Copy + Default,
    {
        self.narrowest(path).map(|(_, value)| *value).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub views: bool,
    pub without_serde: bool,
    pub json_schema: bool,
    pub time_library: TimeLibrary,
    pub maps: Rules<MapType>,
    pub strings: Rules<StringType>,
    pub bytes: Rules<BytesType>,
    pub derives: Rules<String>,
    pub type_attributes: Rules<String>,
    pub field_attributes: Rules<String>,
    pub field_types: Rules<String>,
    /// By the logical type's name.
    pub logical_types: Rules<String>,
    pub extern_paths: Rules<String>,
    /// What stands for the start of a namespace in the modules, as the start of another.
    pub modules: Rules<String>,
    pub raw: Rules<()>,
    pub builders: Rules<()>,
    pub redacted: Rules<()>,
    pub redacted_marks: Vec<Mark>,
}
