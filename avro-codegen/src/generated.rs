//! What was generated.

use avro_model::{Diagnostic, SchemaSet};

use crate::declaration::Declaration;

/// The generated code, and an index of its types.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    types: Vec<GeneratedType>,
    pub(crate) schemas: SchemaSet,
    /// The files that other formats import.
    pub(crate) imports: Vec<std::path::PathBuf>,
}

impl Generated {
    pub(crate) fn new(
        code: String,
        declarations: &[Declaration],
        schemas: SchemaSet,
        imports: Vec<std::path::PathBuf>,
    ) -> Self {
        let types = declarations
            .iter()
            .filter(|declaration| declaration.extern_path.is_none())
            .filter_map(|declaration| {
                let segments =
                    declaration.module.iter().chain([&declaration.name]).map(String::as_str);
                Some(GeneratedType {
                    avro_name: declaration.avro_name.clone()?.0,
                    rust_path: segments.collect::<Vec<_>>().join("::"),
                })
            });
        Self { code, types: types.collect(), schemas, imports }
    }

    /// Every record, enum and fixed that no other crate declares, ordered by full name.
    pub fn types(&self) -> impl ExactSizeIterator<Item = &GeneratedType> {
        self.types.iter()
    }

    /// The formatted Rust.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The mistakes in the schemas that did not stop generation.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.schemas.warnings()
    }
}

/// A named Avro type and its Rust type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneratedType {
    avro_name: String,
    rust_path: String,
}

impl GeneratedType {
    /// The full name, such as `com.example.Order`.
    pub fn avro_name(&self) -> &str {
        &self.avro_name
    }

    /// The path relative to the include, such as `com::example::Order`.
    pub fn rust_path(&self) -> &str {
        &self.rust_path
    }
}
