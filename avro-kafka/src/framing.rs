//! Where a message has its schema's id, and in which form.

use std::fmt;

use avro_registry::{ApicurioId, Id};
use avro_wire::confluent::SchemaId;

use crate::error::{Error, ErrorKind, Result};

/// An id of eight bytes is one of four, with these before its prefix: the magic byte is a zero too.
const WIDENING: [u8; 4] = [0; 4];
/// No registry has given out this many ids.
const IMPLAUSIBLE: u32 = 1 << 24;

/// A message's key or its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The key.
    Key,
    /// The value.
    Value,
}

impl Part {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Key { "key" } else { "value" }
    }

    /// The name of the header that can carry this part's schema id in Confluent's format.
    pub fn header_name(self) -> &'static str {
        Framing::IdInHeader.header_name(self)
    }
}

/// Where a message has its schema's id. A deserializer reads all of Confluent's framings unasked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// In five bytes before the datum, which every client reads.
    #[default]
    Prefix,
    /// In a header.
    IdInHeader,
    /// As a GUID in a header, which needs a registry that has GUIDs.
    GuidInHeader,
    /// As Apicurio's own Avro serializers have it, which needs its server.
    Apicurio(ApicurioId, IdPlace),
    /// Before the datum, in a form of your own.
    Custom(&'static dyn CustomFraming),
}

/// The prefix of a registry that this crate does not know, such as AWS Glue's.
pub trait CustomFraming: fmt::Debug + Sync {
    /// What comes before the datum, for an id that the source gave.
    fn prefix(&self, id: Id) -> Result<Vec<u8>>;

    /// The id that a payload starts with, and its datum. A payload without an id is
    /// [`ErrorKind::Unframed`].
    fn split<'p>(&self, payload: &'p [u8]) -> Result<(Id, &'p [u8])>;
}

impl PartialEq for dyn CustomFraming {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for dyn CustomFraming {}

/// Where Apicurio's serializers put an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdPlace {
    /// In a header, or in eight bytes where a method takes no header.
    Header,
    /// In four bytes, after a zero and before the datum.
    FourBytes,
    /// In eight bytes, after a zero and before the datum.
    EightBytes,
}

/// A key or a value, taken apart.
pub(crate) struct Message<'m> {
    pub id: Id,
    /// What follows the id in a header: Protobuf's message indexes.
    pub locator: &'m [u8],
    pub datum: &'m [u8],
}

impl Framing {
    /// The default of Apicurio's serializers and converter 2.
    pub const APICURIO_2: Self = Self::Apicurio(ApicurioId::Global, IdPlace::Header);
    /// The default of Apicurio's serializers and converter 3.
    pub const APICURIO_3: Self = Self::Apicurio(ApicurioId::Content, IdPlace::FourBytes);

    /// The name of the header that can carry a part's schema id.
    pub fn header_name(self, part: Part) -> &'static str {
        let [key, value] = match self.apicurio_id() {
            None => ["__key_schema_id", "__value_schema_id"],
            Some(ApicurioId::Global) => ["apicurio.key.globalId", "apicurio.value.globalId"],
            Some(ApicurioId::Content) => ["apicurio.key.contentId", "apicurio.value.contentId"],
        };
        if part == Part::Key { key } else { value }
    }

    pub(crate) fn apicurio_id(self) -> Option<ApicurioId> {
        if let Self::Apicurio(kind, _) = self { Some(kind) } else { None }
    }

    pub(crate) fn is_confluents(self) -> bool {
        matches!(self, Self::Prefix | Self::IdInHeader | Self::GuidInHeader)
    }

    /// What an id in Confluent's form means in this framing.
    #[inline]
    pub(crate) fn id(self, id: SchemaId) -> Id {
        match (id, self) {
            (SchemaId::Id(number), Self::Apicurio(kind, _)) => Id::Apicurio(kind, number),
            (SchemaId::Id(number), _) => Id::Number(number),
            (SchemaId::Guid(guid), _) => Id::Guid(guid),
        }
    }

    /// What stands before the datum, where no header has the id.
    pub(crate) fn prefix(self, id: Id) -> Result<Vec<u8>> {
        let mut prefix = match self {
            Self::Custom(custom) => return custom.prefix(id),
            Self::Apicurio(_, IdPlace::Header | IdPlace::EightBytes) => WIDENING.to_vec(),
            _ => Vec::new(),
        };
        match id {
            Id::Number(number) | Id::Apicurio(_, number) => SchemaId::Id(number).write(&mut prefix),
            Id::Guid(guid) => SchemaId::Guid(guid).write(&mut prefix),
            _ => {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    format!("the {id} needs `Framing::Custom`"),
                ));
            }
        }
        Ok(prefix)
    }

    /// The id that a payload starts with, and what follows it.
    #[inline]
    pub(crate) fn split(self, payload: &[u8]) -> Result<(Id, &[u8])> {
        let (id, datum) = match self {
            Self::Custom(custom) => return custom.split(payload),
            Self::Apicurio(_, IdPlace::Header | IdPlace::EightBytes) => split_wide(payload)?,
            _ => SchemaId::split(payload)?,
        };
        Ok((self.id(id), datum))
    }

    /// As in Java, a header comes before a prefix.
    #[inline]
    pub(crate) fn message<'m>(
        self,
        payload: &'m [u8],
        header: Option<&'m [u8]>,
    ) -> Result<Message<'m>> {
        let Some(header) = header.filter(|_| !matches!(self, Self::Custom(_))) else {
            return self.split(payload).map(|(id, datum)| Message { id, locator: &[], datum });
        };
        let parts = match (self, header) {
            (Self::Apicurio(..), [0, 0, 0, prefix @ ..]) if prefix.len() == 5 && prefix[0] == 0 => {
                SchemaId::split(prefix).ok()
            }
            (Self::Apicurio(..), _) => None,
            _ => SchemaId::split(header).ok(),
        };
        parts
            .map(|(id, locator)| Message { id: self.id(id), locator, datum: payload })
            .ok_or_else(bad_header)
    }
}

#[inline(never)]
fn split_wide(payload: &[u8]) -> Result<(SchemaId, &[u8])> {
    match (payload.strip_prefix(&WIDENING), SchemaId::split(payload)?) {
        (Some(narrow @ [0, ..]), _) => Ok(SchemaId::split(narrow)?),
        // Every message of the topic may be so, and it is the setting that is wrong.
        (_, (SchemaId::Id(1..IMPLAUSIBLE), _)) => Err(Error::new(
            ErrorKind::Unsupported,
            "the payload has an id of four bytes, and the deserializer's `framing` expects eight",
        )),
        _ => Err(Error::new(ErrorKind::Unframed, "the payload starts with no id of eight bytes")),
    }
}

pub(crate) fn bad_header() -> Error {
    Error::new(
        ErrorKind::BadMessage,
        "the header with the schema's id holds neither an id nor a GUID",
    )
}
