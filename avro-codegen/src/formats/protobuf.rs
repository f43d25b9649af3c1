//! prost's types, each with its source.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use avro_contract::__private::protobuf;
use avro_model::__private::Case;
use avro_model::Diagnostic;
use prost_build::Module;

use super::module::{identifier, module};
use crate::Error;

/// Returns the code, and every file that it was made from.
pub(super) fn generate(
    files: &[PathBuf],
    folders: &[PathBuf],
    tune: impl Fn(&mut prost_build::Config),
) -> Result<(String, Vec<PathBuf>), Error> {
    let schemas =
        files.iter().map(|file| protobuf::load(file, folders)).collect::<Result<Vec<_>, _>>()?;
    let descriptors = protobuf::compile(&Vec::from_iter(schemas.iter().map(Vec::as_slice)))?.file;
    let mut config = prost_build::Config::new();
    tune(&mut config);
    let requests = descriptors
        .iter()
        .map(|file| (Module::from_protobuf_package_name(file.package()), file.clone()))
        .collect();
    let packages = config
        .generate(requests)
        .map_err(|cause| Diagnostic::error("invalid-protobuf", cause.to_string()))?;
    let packages: BTreeMap<Vec<_>, _> = packages
        .iter()
        .filter(|(_, code)| !code.trim().is_empty())
        .map(|(module, code)| (module.parts().collect(), code.as_str()))
        .collect();
    let mut code = nested(&Vec::from_iter(packages), 0);
    // The user may have had prost take some messages from elsewhere.
    let mut declared = HashSet::new();
    syn::parse_file(&code).iter().for_each(|file| collect_structs(&file.items, "", &mut declared));

    let sources: BTreeMap<_, _> =
        schemas.iter().flatten().map(|file| (file.name.as_str(), file)).collect();
    let position = |name: &str| sources.range(..name).count();
    for (name, file) in &sources {
        code += &format!(
            "static __FILE_{}: ::avro_wire::__private::ProtoFile = ::avro_wire::__private::ProtoFile \
             {{ name: {name:?}, text: {:?}, imports: &{:?} }};",
            position(name),
            file.text,
            file.imports
        );
    }
    for file in descriptors.iter().filter(|file| sources.contains_key(file.name())) {
        let mut needed = HashSet::from([file.name()]);
        // Descriptors come after what they import.
        for other in descriptors.iter().rev() {
            needed.extend(
                other
                    .dependency
                    .iter()
                    .map(String::as_str)
                    .filter(|_| needed.contains(other.name()))
                    .collect::<Vec<_>>(),
            );
        }
        let closure = descriptors
            .iter()
            .map(|other| other.name())
            .filter(|name| needed.contains(name) && sources.contains_key(name));
        let closure: String = closure.map(|name| format!("&__FILE_{},", position(name))).collect();
        for (indexes, names) in protobuf::messages(file) {
            let package = Module::from_protobuf_package_name(file.package());
            let inside = names.iter().enumerate().map(|(depth, name)| {
                identifier(
                    name,
                    if depth + 1 == names.len() { Case::UpperCamel } else { Case::Snake },
                )
            });
            let path = Vec::from_iter(package.parts().map(str::to_owned).chain(inside)).join("::");
            if declared.contains(&path) {
                code += &format!(
                    "impl ::avro_wire::__private::ProtobufMessage for {path} {{ const FULL_NAME: \
                     &'static str = {:?}; const INDEXES: &'static [usize] = &{indexes:?}; const \
                     FILES: &'static [&'static ::avro_wire::__private::ProtoFile] = &[{closure}]; }}",
                    protobuf::full_name(file, &names)
                );
            }
        }
    }
    Ok((module("proto", &code)?, sources.values().filter_map(|file| file.path.clone()).collect()))
}

/// The code of sorted packages that agree in their first `depth` parts.
fn nested(packages: &[(Vec<&str>, &str)], depth: usize) -> String {
    let groups = packages.chunk_by(|(one, _), (other, _)| one.get(depth) == other.get(depth));
    groups
        .map(|group| {
            group[0].0.get(depth).map_or(group[0].1.to_owned(), |name| {
                format!("pub mod {name} {{\n{}}}\n", nested(group, depth + 1))
            })
        })
        .collect()
}

fn collect_structs(items: &[syn::Item], prefix: &str, paths: &mut HashSet<String>) {
    for item in items {
        match item {
            syn::Item::Struct(declared) => {
                paths.insert(format!("{prefix}{}", declared.ident));
            }
            syn::Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) => {
                collect_structs(inner, &format!("{prefix}{ident}::"), paths)
            }
            _ => {}
        }
    }
}
