//! Protobuf, as protox reads it. Only a server can judge a change.

mod built_in;
mod essence;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use avro_model::__private::crc64_avro;
use avro_model::{Diagnostic, Finding, Location};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use protox::Compiler;
use protox::file::{File, FileResolver, GoogleFileResolver};
use protox::prost::Message;
use protox::prost_reflect::DynamicMessage;
use protox::prost_reflect::prost_types::DescriptorProto;
pub use protox::prost_reflect::prost_types::{FileDescriptorProto, FileDescriptorSet};

use self::built_in::{is_built_in, is_well_known};
use self::essence::essence;
use super::schema_format::{SchemaFile, SchemaFormat, Tags, lost_tags, tag_findings};
use crate::error::{Error, Result};
use crate::version::Format;

const MOST_FILES: usize = 1000;

/// A file, after all that it imports. Linking waits until it is needed.
#[derive(Debug)]
pub(super) struct Protobuf(Vec<SchemaFile>);

impl SchemaFormat for Protobuf {
    fn parse(files: Vec<SchemaFile>) -> Result<Self> {
        Ok(Self(files))
    }

    fn format(&self) -> Format {
        Format::Protobuf
    }

    fn files(&self) -> Cow<'_, [SchemaFile]> {
        self.0[..].into()
    }

    fn is(&self, other: &dyn SchemaFormat) -> Result<bool> {
        let Some(mut others) = other.of::<Self>().map(|other| other.0.clone()) else {
            return Ok(false);
        };
        let (own, last) = (main(&self.0), others.len() - 1);
        others[last].name.clone_from(&own.name);
        let (our_file, ours) = (descriptor(&own.text)?, link(&[&self.0])?);
        let (Ok(their_file), Ok(theirs)) = (descriptor(&others[last].text), link(&[&others]))
        else {
            return Ok(false);
        };
        let their_messages = HashSet::<_>::from_iter(messages(&their_file));
        // Our messages carry the indexes that they have in our text.
        Ok(messages(&our_file).iter().all(|message| their_messages.contains(message))
            && essence(ours.file_descriptor_set()) == essence(theirs.file_descriptor_set())
            // A tag that only we have is a change to register.
            && lost_tags(&tags_in(&ours), &tags_in(&theirs)).next().is_none())
    }

    /// That of the file's [`essence`], without what it imports.
    fn fingerprint(&self) -> u64 {
        let text = &main(&self.0).text;
        let Ok(file) = descriptor(text) else { return crc64_avro(text.as_bytes()) };
        let files = essence(FileDescriptorSet { file: vec![file] });
        crc64_avro(&Vec::from_iter(files.values().flat_map(Message::encode_to_vec)))
    }

    fn dropped_tags(&self, old: &dyn SchemaFormat, at: &Location) -> Result<Vec<Finding>> {
        let Some(old) = old.of::<Self>() else { return Ok(Vec::new()) };
        Ok(tag_findings(&tags_in(&link(&[&old.0])?), &tags_in(&link(&[&self.0])?), at))
    }
}

fn main(files: &[SchemaFile]) -> &SchemaFile {
    &files[files.len() - 1]
}

/// protox's `Debug` has the file, the line and the column. It names a file as it is imported.
fn invalid(error: &protox::Error, path: Option<&Path>) -> Error {
    let text = format!("{error:?}");
    let placed = error
        .file()
        .zip(path)
        .and_then(|(name, path)| Some(format!("{}{}", path.display(), text.strip_prefix(name)?)));
    Diagnostic::error("invalid-protobuf", placed.unwrap_or(text)).into()
}

/// Reads a file, after all that it imports from below `folders`.
pub fn load(file: &Path, folders: &[PathBuf]) -> Result<Vec<SchemaFile>> {
    let folders: Vec<_> = folders.iter().map(PathBuf::as_path).chain(file.parent()).collect();
    let name = folders.iter().find_map(|folder| file.strip_prefix(folder).ok()).unwrap_or(file);
    let mut files = Vec::new();
    add(&name.to_string_lossy().replace('\\', "/"), file, &folders, &mut Vec::new(), &mut files)?;
    link(&[&files]).map(|_| files)
}

/// Adds a file after its imports. One that is missing or leads back is left for `link` to report.
fn add(
    name: &str,
    path: &Path,
    folders: &[&Path],
    seen: &mut Vec<String>,
    files: &mut Vec<SchemaFile>,
) -> Result<()> {
    seen.push(name.to_owned());
    let text = SchemaFile::read(path)?.text;
    let mut imports = File::from_source(name, &text)
        .map_err(|error| invalid(&error, Some(path)))?
        .file_descriptor_proto()
        .dependency
        .clone();
    let find =
        |import: &str| folders.iter().map(|folder| folder.join(import)).find(|path| path.is_file());
    // The user's own copy of a built-in file is registered as any other import is.
    imports.retain(|import| {
        !is_well_known(import) && (!is_built_in(import) || find(import).is_some())
    });
    for import in &imports {
        if let Some(path) =
            find(import).filter(|_| !seen.contains(import) && seen.len() < MOST_FILES)
        {
            add(import, &path, folders, seen, files)?;
        }
    }
    files.push(SchemaFile { name: name.to_owned(), text, imports, path: Some(path.to_owned()) });
    Ok(())
}

/// Texts by name.
struct Texts(HashMap<String, String>);

impl FileResolver for Texts {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match self.0.get(name).cloned().or_else(|| built_in::text(name)) {
            Some(text) => parse(name, &text),
            None => GoogleFileResolver::new().open_file(name),
        }
    }
}

/// Confluent's Python client registers a descriptor in base64, which not every server turns into text.
fn from_base64(text: &str) -> Option<FileDescriptorProto> {
    FileDescriptorProto::decode(&*STANDARD.decode(text.trim()).ok()?).ok()
}

/// Decoding a descriptor drops its custom options, so it gets its name by a field that is appended.
fn parse(name: &str, text: &str) -> Result<File, protox::Error> {
    let named = FileDescriptorProto { name: Some(name.to_owned()), ..Default::default() };
    let encoded = STANDARD.decode(text.trim()).map(|bytes| [bytes, named.encode_to_vec()].concat());
    let descriptor =
        encoded.ok().and_then(|bytes| File::decode_file_descriptor_proto(&bytes[..]).ok());
    descriptor.map_or_else(|| File::from_source(name, text), Ok)
}

/// Each of the `schemas` is a file after its imports.
fn link(schemas: &[&[SchemaFile]]) -> Result<Compiler> {
    let files = || schemas.iter().copied().flatten();
    let texts = Texts(files().map(|file| (file.name.clone(), file.text.clone())).collect());
    let mut compiler = Compiler::with_file_resolver(texts);
    compiler.include_imports(true).include_source_info(true);
    compiler.open_files(schemas.iter().map(|files| &main(files).name)).map_err(|error| {
        let file = files().find(|file| Some(file.name.as_str()) == error.file());
        invalid(&error, file.and_then(|file| file.path.as_deref()))
    })?;
    Ok(compiler)
}

/// The descriptors of these schemas, and of all that they import.
pub fn compile(schemas: &[&[SchemaFile]]) -> Result<FileDescriptorSet> {
    link(schemas).map(|linked| linked.file_descriptor_set())
}

/// A test of whether bytes are a value of the schema's message `full_name`.
pub fn validator(
    schema: &[SchemaFile],
    full_name: &str,
) -> Result<impl Fn(&[u8]) -> bool + Send + Sync + use<>> {
    let pool = link(&[schema])?.descriptor_pool();
    let message = pool.get_message_by_name(full_name);
    Ok(move |bytes: &[u8]| {
        message.clone().is_some_and(|message| DynamicMessage::decode(message, bytes).is_ok())
    })
}

/// A field goes by its number, which a rename keeps.
fn tags_in(linked: &Compiler) -> Tags {
    let (pool, mut tags) = (linked.descriptor_pool(), Tags::new());
    let listed = |options: DynamicMessage, option: &str| {
        let meta = options.get_extension(&pool.get_extension_by_name(option)?).into_owned();
        let list = meta.as_message()?.get_field_by_name("tags")?.into_owned();
        Some(list.as_list()?.iter().filter_map(|tag| Some(tag.as_str()?.to_owned())).collect())
    };
    for message in pool.all_messages().filter(|message| !is_built_in(message.parent_file().name()))
    {
        let name = message.full_name();
        tags.insert(
            name.to_owned(),
            listed(message.options(), "confluent.message_meta").unwrap_or_default(),
        );
        for field in message.fields() {
            let path = format!("{name}.{}", field.number());
            tags.insert(path, listed(field.options(), "confluent.field_meta").unwrap_or_default());
        }
    }
    tags
}

/// A registered schema's own file, without what it refers to.
pub fn descriptor(text: &str) -> Result<FileDescriptorProto> {
    /// Whoever registers a descriptor counts the entries of maps among its messages.
    fn declare_entries(message: &mut DescriptorProto) {
        message.options = None;
        message.nested_type.iter_mut().for_each(declare_entries);
    }
    if let Some(mut file) = from_base64(text) {
        file.message_type.iter_mut().for_each(declare_entries);
        return Ok(file);
    }
    let file = File::from_source("schema.proto", text).map_err(|error| invalid(&error, None))?;
    Ok(file.file_descriptor_proto().clone())
}

/// Each message of a file: its indexes, and its name after those of the messages around it.
pub fn messages(file: &FileDescriptorProto) -> Vec<(Vec<usize>, Vec<&str>)> {
    let (mut pending, mut all) = (vec![(Vec::new(), Vec::new(), &file.message_type)], Vec::new());
    while let Some((indexes, names, siblings)) = pending.pop() {
        // The entries of maps are messages in a descriptor, but not in the text, which Java counts in.
        let declared = siblings
            .iter()
            .filter(|message| !message.options.as_ref().is_some_and(|options| options.map_entry()));
        for (index, message) in declared.enumerate() {
            let (indexes, names) =
                ([&indexes[..], &[index]].concat(), [&names[..], &[message.name()]].concat());
            pending.push((indexes.clone(), names.clone(), &message.nested_type));
            all.push((indexes, names));
        }
    }
    all
}

/// The full name of the message that has these `names` in `file`.
pub fn full_name(file: &FileDescriptorProto, names: &[&str]) -> String {
    Vec::from_iter(
        file.package
            .as_deref()
            .filter(|package| !package.is_empty())
            .into_iter()
            .chain(names.iter().copied()),
    )
    .join(".")
}
