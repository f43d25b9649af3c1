//! `.proto` files, as protox reads them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use protox::Compiler;
use protox::file::{File, FileResolver, GoogleFileResolver};
use protox::prost::Message;
use protox::prost_reflect::DynamicMessage;
use protox::prost_reflect::prost_types::DescriptorProto;
pub use protox::prost_reflect::prost_types::{FileDescriptorProto, FileDescriptorSet};

use super::built_in::{self, is_built_in, is_well_known};
use super::essence::essence;
use super::{Diagnostic, ForeignFile, ForeignSchema, Referent, Tags, read};
use crate::error::Result;
use crate::{Error, ErrorKind, Format, RawSchema};

const MOST_FILES: usize = 1000;

/// protox's `Debug` has the file, the line and the column. It names a file as it is imported.
fn invalid(error: &protox::Error, path: Option<&Path>) -> Error {
    let text = format!("{error:?}");
    let placed = error
        .file()
        .zip(path)
        .and_then(|(name, path)| Some(format!("{}{}", path.display(), text.strip_prefix(name)?)));
    Diagnostic::error("invalid-protobuf", placed.unwrap_or(text)).into()
}

pub(super) fn load(file: &Path, folders: &[PathBuf]) -> Result<ForeignSchema> {
    let folders: Vec<_> = folders.iter().map(PathBuf::as_path).chain(file.parent()).collect();
    let name = folders.iter().find_map(|folder| file.strip_prefix(folder).ok()).unwrap_or(file);
    let mut schema = ForeignSchema { format: Format::Protobuf, files: Vec::new() };
    add(
        &name.to_string_lossy().replace('\\', "/"),
        file,
        &folders,
        &mut Vec::new(),
        &mut schema.files,
    )?;
    compile(std::slice::from_ref(&schema)).map(|_| schema)
}

/// Adds a file after its imports. One that is missing or leads back is left for `compile` to report.
fn add(
    name: &str,
    path: &Path,
    folders: &[&Path],
    seen: &mut Vec<String>,
    files: &mut Vec<ForeignFile>,
) -> Result<()> {
    seen.push(name.to_owned());
    let text = read(path)?.text().to_owned();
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
    files.push(ForeignFile { name: name.to_owned(), text, imports, path: Some(path.to_owned()) });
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

fn link<'n>(
    texts: Texts,
    mains: impl IntoIterator<Item = &'n str>,
) -> Result<Compiler, protox::Error> {
    let mut compiler = Compiler::with_file_resolver(texts);
    compiler.include_imports(true).include_source_info(true).open_files(mains)?;
    Ok(compiler)
}

/// The descriptors of these schemas, and of all that they import.
pub fn compile(schemas: &[ForeignSchema]) -> Result<FileDescriptorSet> {
    link_files(schemas).map(|linked| linked.file_descriptor_set())
}

fn link_files(schemas: &[ForeignSchema]) -> Result<Compiler> {
    let files = || schemas.iter().flat_map(|schema| &schema.files);
    let texts = Texts(files().map(|file| (file.name.clone(), file.text.clone())).collect());
    link(texts, schemas.iter().map(|schema| schema.main().name.as_str())).map_err(|error| {
        invalid(
            &error,
            files()
                .find(|file| Some(file.name.as_str()) == error.file())
                .and_then(|file| file.path.as_deref()),
        )
    })
}

/// A registered schema as the file `main`, with all that it refers to.
fn link_registered(main: &str, schema: &RawSchema, referent: Referent<'_>) -> Result<Compiler> {
    let (mut texts, mut pending) =
        (HashMap::from([(main.to_owned(), schema.text.clone())]), schema.references.clone());
    while let Some(reference) = pending.pop() {
        if texts.len() > MOST_FILES {
            return Err(Error::new(
                ErrorKind::BadReply,
                format!("a schema refers to more than {MOST_FILES} others"),
            ));
        } else if let Entry::Vacant(missing) = texts.entry(reference.name.clone()) {
            let RawSchema { text, references, .. } = referent(&reference)?;
            missing.insert(text);
            pending.extend(references);
        }
    }
    link(Texts(texts), [main]).map_err(|error| invalid(&error, None))
}

/// A test of whether bytes are a value of the registered schema's message `full_name`.
pub fn validator(
    schema: &RawSchema,
    full_name: &str,
    referent: Referent<'_>,
) -> Result<impl Fn(&[u8]) -> bool + Send + Sync + use<>> {
    let pool = link_registered("schema.proto", schema, referent)?.descriptor_pool();
    let message = pool.get_message_by_name(full_name);
    Ok(move |bytes: &[u8]| {
        message.clone().is_some_and(|message| DynamicMessage::decode(message, bytes).is_ok())
    })
}

pub(super) fn tags(schema: &ForeignSchema) -> Result<Tags> {
    link_files(std::slice::from_ref(schema)).map(|linked| tags_in(&linked))
}

pub(super) fn registered_tags(schema: &RawSchema, referent: Referent<'_>) -> Result<Tags> {
    link_registered("schema.proto", schema, referent).map(|linked| tags_in(&linked))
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

/// The bytes of a file's [`essence`], without what it imports.
pub(super) fn own_essence(text: &str) -> Result<Vec<u8>> {
    let files = essence(FileDescriptorSet { file: vec![descriptor(text)?] });
    Ok(files.values().flat_map(Message::encode_to_vec).collect())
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

pub(super) fn are_same(
    ours: &ForeignSchema,
    other: &RawSchema,
    referent: Referent<'_>,
) -> Result<bool> {
    // Our messages carry the indexes that they have in our text.
    let (our_file, Ok(their_file)) = (descriptor(&ours.main().text)?, descriptor(&other.text))
    else {
        return Ok(false);
    };
    let their_messages = HashSet::<_>::from_iter(messages(&their_file));
    if !messages(&our_file).iter().all(|message| their_messages.contains(message)) {
        return Ok(false);
    }
    let theirs = match link_registered(&ours.main().name, other, referent) {
        Err(error) if error.kind() == ErrorKind::Invalid => return Ok(false),
        linked => linked?,
    };
    let ours = link_files(std::slice::from_ref(ours))?;
    // A tag that only we have is a change to register.
    Ok(essence(ours.file_descriptor_set()) == essence(theirs.file_descriptor_set())
        && super::dropped(&tags_in(&ours), &tags_in(&theirs)).is_empty())
}
