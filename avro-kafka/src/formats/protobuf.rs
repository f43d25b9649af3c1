//! Protobuf. After the id come the indexes of the message in its file: their count and then each,
//! as zigzag varints, or for the first message just a zero.

use avro_contract::__private::SchemaFile;
use avro_contract::__private::protobuf::{descriptor, full_name, messages, validator};
use avro_registry::{Format, SubjectSchema};
use avro_wire::__private::{ProtoFile, ProtobufMessage};
use avro_wire::Limits;
use prost::Message;
use prost::encoding::{decode_varint, encode_varint};

use super::sealed::{Reading, Reads, Writes, Writing, Written, require_format};
use crate::error::Result;
use crate::framing::bad_header;
use crate::writer::Writer;
use crate::{Error, ErrorKind};

/// The format of messages from `.proto` files, as in `Serializer<Order, Protobuf>`.
#[derive(Clone, Copy, Debug)]
pub struct Protobuf;

#[inline]
fn write_indexes(indexes: &[usize], out: &mut Vec<u8>) {
    match indexes {
        [0] => out.push(0),
        _ => [indexes.len()]
            .iter()
            .chain(indexes)
            .for_each(|number| encode_varint(*number as u64 * 2, out)),
    }
}

fn indexes_as_bytes(indexes: &[usize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_indexes(indexes, &mut bytes);
    bytes
}

fn read_indexes(datum: &mut &[u8]) -> Option<Vec<usize>> {
    let mut next = || {
        decode_varint(datum)
            .ok()
            .filter(|zigzag| zigzag % 2 == 0)
            .and_then(|zigzag| usize::try_from(zigzag / 2).ok())
    };
    match next()? {
        0 => Some(vec![0]),
        count => (0..count).map(|_| next()).collect(),
    }
}

impl<T: ProtobufMessage + Message> Writes<T> for Protobuf {
    type State = ();

    fn state(_: Writing) {}

    fn written((): &(), _: usize) -> Written {
        let file = |file: &&ProtoFile| SchemaFile {
            name: file.name.into(),
            text: file.text.into(),
            imports: file.imports.iter().map(ToString::to_string).collect(),
            path: None,
        };
        let schema =
            SubjectSchema::from_files(Format::Protobuf, T::FILES.iter().map(file).collect());
        Written { name: Some(T::FULL_NAME.into()), schema }
    }

    #[inline]
    fn write((): &(), value: &T, out: &mut Vec<u8>, _: &Limits) -> Result<usize> {
        write_indexes(T::INDEXES, out);
        value.encode_raw(out);
        Ok(0)
    }

    fn locator_length() -> usize {
        indexes_as_bytes(T::INDEXES).len()
    }
}

pub struct Reader {
    /// The type's indexes in the writer's file, as they are usually written.
    usual: Option<Vec<u8>>,
    messages: Vec<(Vec<usize>, String)>,
    /// Whether bytes are a value of the writer's own message, if its schema could be linked.
    is_sound: Option<Box<Validator>>,
}

type Validator = dyn Fn(&[u8]) -> bool + Send + Sync;

impl<T: ProtobufMessage + Message + Default> Reads<T> for Protobuf {
    type Reader = Reader;

    fn plan(writer: &Writer, _: &Reading) -> Result<Reader> {
        require_format(writer, Format::Protobuf)?;
        let file = descriptor(&writer.raw().text).map_err(|cause| {
            Error::caused_by(
                ErrorKind::Unsupported,
                "the writer's schema is neither proto2 nor proto3: ",
                cause,
            )
        })?;
        let messages: Vec<_> = messages(&file)
            .into_iter()
            .map(|(indexes, names)| (indexes, full_name(&file, &names)))
            .collect();
        let own = messages.iter().find(|(_, name)| name == T::FULL_NAME);
        let usual = own.map(|(indexes, _)| indexes_as_bytes(indexes));
        let linked =
            writer.parsed().ok().and_then(|schema| validator(&schema.files(), T::FULL_NAME).ok());
        let is_sound = linked.map(|is_sound| Box::new(is_sound) as _);
        Ok(Reader { usual, messages, is_sound })
    }

    #[inline]
    fn read(reader: &Reader, datum: &[u8]) -> Result<T> {
        let usual = reader.usual.as_ref().and_then(|usual| {
            datum.split_at_checked(usual.len()).filter(|(start, _)| start.iter().eq(usual))
        });
        let body = usual.map_or_else(|| reader.check(datum, T::FULL_NAME), |(_, body)| Ok(body))?;
        reader.decode(body)
    }

    fn read_located(reader: &Reader, locator: &[u8], datum: &[u8]) -> Result<T> {
        if reader.usual.as_deref() != Some(locator)
            && !reader.check(locator, T::FULL_NAME)?.is_empty()
        {
            return Err(bad_header());
        }
        reader.decode(datum)
    }

    fn name() -> Option<&'static str> {
        Some(T::FULL_NAME)
    }

    fn is_for_type(reader: &Reader) -> bool {
        reader.usual.is_some()
    }
}

impl Reader {
    #[inline]
    fn decode<T: Message + Default>(&self, body: &[u8]) -> Result<T> {
        let mut message = T::default();
        message.merge(body).map_err(|cause| self.blame(cause, body))?;
        Ok(message)
    }

    /// Only a message that its writer's own schema refuses is at fault.
    #[cold]
    fn blame(&self, cause: prost::DecodeError, body: &[u8]) -> Error {
        let is_bad = self.is_sound.as_ref().is_some_and(|is_sound| !is_sound(body));
        Error::caused_by(
            if is_bad { ErrorKind::BadMessage } else { ErrorKind::ReaderBehind },
            "",
            cause,
        )
    }

    /// What follows the indexes, if they are those of the `wanted` message.
    #[cold]
    fn check<'d>(&self, mut datum: &'d [u8], wanted: &str) -> Result<&'d [u8]> {
        let indexes = read_indexes(&mut datum);
        match self.messages.iter().find(|(known, _)| Some(known) == indexes.as_ref()) {
            Some((_, name)) if name == wanted => Ok(datum),
            Some((_, name)) => Err(Error::new(
                ErrorKind::OtherEvent,
                format!("the message is a {name}, and this deserializer reads {wanted}"),
            )),
            None => Err(Error::new(
                ErrorKind::BadMessage,
                "the message's indexes name no message of its schema",
            )),
        }
    }
}
