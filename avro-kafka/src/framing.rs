//! Where a message has its schema's id, and in which form.

use avro_registry::{ApicurioId, RawSchema, Registry};

use crate::error::Result;
use crate::{Error, ErrorKind, Part, SchemaId};

/// An id of eight bytes is one of four, with these before its prefix: the magic byte is a zero too.
const WIDENING: [u8; 4] = [0; 4];
/// No registry has given out this many ids.
const IMPLAUSIBLE: u32 = 1 << 24;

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
}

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
    pub id: SchemaId,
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

    /// What comes before the five bytes of Confluent's prefix.
    #[inline]
    pub(crate) fn widening(self) -> &'static [u8] {
        match self {
            Self::Apicurio(_, IdPlace::Header | IdPlace::EightBytes) => &WIDENING,
            _ => &[],
        }
    }

    /// The id that a payload starts with, and what follows it.
    #[inline]
    pub(crate) fn split(self, payload: &[u8]) -> Result<(SchemaId, &[u8])> {
        match self.widening() {
            [] => Ok(SchemaId::split(payload)?),
            _ => split_wide(payload),
        }
    }

    /// As in Java, a header comes before a prefix.
    #[inline]
    pub(crate) fn message<'m>(
        self,
        payload: &'m [u8],
        header: Option<&'m [u8]>,
    ) -> Result<Message<'m>> {
        let Some(header) = header else {
            return self.split(payload).map(|(id, datum)| Message { id, locator: &[], datum });
        };
        let parts = match (self, header) {
            (Self::Apicurio(..), [0, 0, 0, prefix @ ..]) if prefix.len() == 5 && prefix[0] == 0 => {
                SchemaId::split(prefix).ok()
            }
            (Self::Apicurio(..), _) => None,
            _ => SchemaId::split(header).ok(),
        };
        parts.map(|(id, locator)| Message { id, locator, datum: payload }).ok_or_else(bad_header)
    }

    /// The schema that a message's id stands for.
    pub(crate) fn schema(
        self,
        id: SchemaId,
        subject: Option<&str>,
        registry: &dyn Registry,
    ) -> Result<RawSchema, avro_registry::Error> {
        match (id, self.apicurio_id()) {
            (SchemaId::Id(id), Some(kind)) => registry.schema_by_apicurio_id(kind, id),
            (SchemaId::Id(id), None) => registry.schema_by_id(id, subject),
            (SchemaId::Guid(guid), _) => registry.schema_by_guid(&guid.to_string()),
        }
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
