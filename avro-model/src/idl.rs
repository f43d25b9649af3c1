//! Avro IDL, which the crate avdl turns into a protocol's JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Json, SchemaLimits, SchemaSet, Source};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// How avdl's refusal of a second definition ends, before the name.
const REPEATED: &str = "duplicate schema name: ";

/// The protocol with every type of an IDL file. Imports are looked for beside it, and then in `folders`.
pub(crate) fn translate(file: &Path, folders: &[PathBuf]) -> Result<String> {
    Translation { folders, importers: Vec::new(), done: BTreeMap::new() }.protocol(file)
}

struct Translation<'t> {
    folders: &'t [PathBuf],
    /// The files that are being translated, which an import must not lead back to.
    importers: Vec<PathBuf>,
    done: BTreeMap<PathBuf, String>,
}

impl Translation<'_> {
    fn protocol(&mut self, file: &Path) -> Result<String> {
        if let Some(known) = self.done.get(file) {
            return Ok(known.clone());
        }
        let types = match types_of(file, self.folders) {
            Err(refusal) if refusal.message.contains(REPEATED) => {
                self.importers.extend(fs::canonicalize(file));
                let types = self.with_repeats(file, refusal);
                self.importers.pop();
                types
            }
            types => types,
        };
        let protocol = types?.into_protocol();
        self.done.insert(file.to_owned(), protocol.clone());
        Ok(protocol)
    }

    /// Java takes a type twice if the definitions agree, and avdl does not. So avdl gets a copy of
    /// the file that imports each type once, and the repeats join its result, to be compared as
    /// those of any two files are.
    fn with_repeats(&mut self, file: &Path, refusal: Box<Diagnostic>) -> Result<Types> {
        let text = fs::read_to_string(file).map_err(|_| refusal.clone())?;
        let statements = statements(&text);
        let mut sources = Vec::new();
        for import in &statements {
            let path = import.find(file, self.folders).ok_or_else(|| refusal.clone())?;
            let name = path.to_string_lossy();
            sources.push(match import.kind {
                _ if self.importers.contains(&path) => continue,
                "idl" => Source::new(format!("{name} as JSON"), &self.protocol(&path)?),
                _ => Source::new(name, &fs::read_to_string(&path).map_err(|_| refusal.clone())?),
            });
        }
        let imported = SchemaSet::parse_with(sources, &SchemaLimits::STORED)
            .map_err(|error| error.diagnostics()[0].clone())?;
        let mut definitions: BTreeMap<_, _> = (imported.graph().named_types())
            .map(|(name, id)| (name.full(), imported.definition(id)))
            .collect();

        let scratch = tempfile::tempdir().map_err(|_| refusal.clone())?;
        let (copy, imports) = (scratch.path().join("copy.avdl"), scratch.path().join("all.avpr"));
        let mut edited = text.clone();
        for import in statements.iter().rev() {
            let line_ends = text[import.range.clone()].matches('\n').collect::<String>();
            edited.replace_range(
                import.range.clone(),
                &format!("import protocol \"all.avpr\"{line_ends}"),
            );
        }
        let mut repeats = Vec::new();
        loop {
            let protocol = Types::List(definitions.values().cloned().collect()).into_protocol();
            (fs::write(&copy, &edited).and_then(|()| fs::write(&imports, protocol)))
                .map_err(|_| refusal.clone())?;
            let mut failure = match types_of(&copy, &[]) {
                Ok(types) => return Ok(types.and(repeats)),
                Err(failure) => failure,
            };
            let name = failure.message.rsplit_once(REPEATED).map(|(_, name)| name);
            let Some(repeat) = name.and_then(|name| definitions.remove(name)) else {
                failure.message =
                    failure.message.replace(&*copy.to_string_lossy(), &file.to_string_lossy());
                return Err(failure);
            };
            repeats.push(repeat);
        }
    }
}

/// What a file translates to, as JSON.
enum Types {
    Protocol(String),
    List(Vec<String>),
}

impl Types {
    /// With further types, which state their own namespace.
    fn and(self, more: Vec<String>) -> Self {
        match self {
            Self::List(types) => Self::List([types, more].concat()),
            Self::Protocol(protocol) => {
                let Some(Json::Object(mut members)) = Json::parse(&protocol) else {
                    return Self::Protocol(protocol);
                };
                if let Some((_, Json::Array(types))) =
                    members.iter_mut().find(|(key, _)| key == "types")
                {
                    types.extend(more.iter().filter_map(|text| Json::parse(text)));
                }
                Self::Protocol(Json::Object(members).to_string())
            }
        }
    }

    fn into_protocol(self) -> String {
        match self {
            Self::Protocol(protocol) => protocol,
            Self::List(types) => format!(r#"{{"protocol":"P","types":[{}]}}"#, types.join(",")),
        }
    }
}

fn types_of(file: &Path, folders: &[PathBuf]) -> Result<Types> {
    let (mut whole, mut each_type) = (avdl::Idl::new(), avdl::Idl2Schemata::new());
    for folder in folders {
        whole.import_dir(folder);
        each_type.import_dir(folder);
    }
    let main = whole.convert(file).ok().map(|output| output.json);
    if let Some(protocol) = main.as_ref().filter(|json| json.get("protocol").is_some()) {
        return Ok(Types::Protocol(protocol.to_string()));
    }
    // A file without a protocol may have a main schema, and types that this does not use.
    let named = each_type.extract(file).map_err(|report| {
        let label = report.labels().and_then(|mut labels| labels.next());
        let span = label
            .as_ref()
            .and_then(|label| report.source_code()?.read_span(label.inner(), 0, 0).ok());
        let place = span.map_or(file.display().to_string(), |span| {
            format!("{}:{}:{}", span.name().unwrap_or_default(), span.line() + 1, span.column() + 1)
        });
        let causes: Vec<_> = report.chain().map(ToString::to_string).collect();
        let error = Diagnostic::error("invalid-idl", format!("{place}: {}", causes.join(": ")));
        Diagnostic { help: report.help().map(|help| help.to_string()), ..error }
    })?;
    let types = main.iter().chain(named.schemas.iter().map(|named| &named.schema));
    Ok(Types::List(types.map(ToString::to_string).collect()))
}

/// `import idl "common.avdl"`, without its semicolon.
struct Import<'t> {
    range: Range<usize>,
    kind: &'t str,
    name: &'t str,
}

impl Import<'_> {
    fn find(&self, importer: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
        let folders = importer.parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(self.name)).find(|path| path.is_file())?;
        fs::canonicalize(found).ok()
    }
}

/// The imports of an IDL text, which avdl does not tell.
fn statements(text: &str) -> Vec<Import<'_>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let up_to = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + end.len());
        at += match first {
            '/' if rest.starts_with("//") => up_to("\n"),
            '/' if rest.starts_with("/*") => up_to("*/"),
            '"' => {
                let mut is_escaped = false;
                let is_end = |each| {
                    let was_escaped = std::mem::take(&mut is_escaped);
                    is_escaped = !was_escaped && each == '\\';
                    !was_escaped && each == '"'
                };
                rest[1..].find(is_end).map_or(rest.len(), |at| at + 2)
            }
            _ => {
                let parts = rest.strip_prefix("import").and_then(|rest| {
                    let (kind, rest) = rest.split_once('"')?;
                    Some((kind.trim(), rest.split_once('"')?))
                });
                if let Some((kind @ ("idl" | "protocol" | "schema"), (name, after))) = parts {
                    found.push(Import { range: at..text.len() - after.len(), kind, name });
                }
                first.len_utf8()
            }
        };
    }
    found
}

/// The files that an IDL file imports, directly or not.
pub(crate) fn imports(file: &Path, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (mut pending, mut found) = (vec![file.to_owned()], BTreeSet::new());
    while let Some(file) = pending.pop() {
        let text = fs::read_to_string(&file).unwrap_or_default();
        let paths = statements(&text).into_iter().filter_map(|import| import.find(&file, folders));
        pending.extend(paths.filter(|path| found.insert(path.clone())));
    }
    found
}
