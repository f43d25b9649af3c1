//! The options, and the way from paths to a written file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use avro_model::__private::Mark;
use avro_model::{Diagnostic, SchemaLimits, SchemaSet, Severity};

use crate::contract::{self, Reach};
use crate::options::Options;
use crate::{
    BytesType, Error, Generated, MapType, StringType, TimeLibrary, cargo, emit, formats, lower,
};

/// Options for generating code.
///
/// A *selector* says where an option applies, in Avro's names: `.` for everything, a namespace such
/// as `com.example`, a type such as `com.example.Order`, or a field such as `com.example.Order.id`.
/// The narrowest one wins, and one that matches nothing is an error.
///
/// ```no_run
/// avro_codegen::Config::new().views(true).file_name("orders.rs").compile(["schemas/orders"])?;
/// # Ok::<(), avro_codegen::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    options: Options,
    tuning: formats::Tuning,
    warnings_are_errors: bool,
    file_name: String,
    out_dir: Option<PathBuf>,
    limits: SchemaLimits,
    reach: Reach,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            options: Options::default(),
            tuning: Default::default(),
            warnings_are_errors: false,
            file_name: "avro.rs".into(),
            out_dir: None,
            limits: SchemaLimits::default(),
            reach: Reach::Lock,
        }
    }
}

impl Config {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also generates a view of each type, which borrows its strings and bytes from the input:
    /// beside `Order { id: String }`, `OrderRef<'a> { id: &'a str }`.
    pub fn views(&mut self, generate: bool) -> &mut Self {
        self.options.views = generate;
        self
    }

    /// Derives one more trait on the selected types, unless they have it.
    ///
    /// ```
    /// // #[derive(.., Default)] pub struct Order
    /// avro_codegen::Config::new().derive("com.example.Order", "Default");
    /// ```
    pub fn derive(&mut self, selector: &str, path: &str) -> &mut Self {
        self.options.derives.add(selector, path.trim().into());
        self
    }

    /// Adds attributes to the selected types. A field's selector reaches the enum of its union.
    ///
    /// ```
    /// // #[non_exhaustive] pub enum Status
    /// avro_codegen::Config::new().type_attribute("com.example.Status", "#[non_exhaustive]");
    /// ```
    pub fn type_attribute(&mut self, selector: &str, attribute: &str) -> &mut Self {
        self.options.type_attributes.add(selector, attribute.into());
        self
    }

    /// Adds attributes to the selected fields, and to the variants of the selected symbols.
    ///
    /// ```
    /// // #[doc(hidden)] pub card: String
    /// avro_codegen::Config::new().field_attribute("com.example.Order.card", "#[doc(hidden)]");
    /// ```
    pub fn field_attribute(&mut self, selector: &str, attribute: &str) -> &mut Self {
        self.options.field_attributes.add(selector, attribute.into());
        self
    }

    /// Puts jiff's or chrono's own types in the structs. A value that such a type cannot hold, or that
    /// is finer than the schema's unit, is an error that names the field.
    ///
    /// ```
    /// // pub placed_at: jiff::Timestamp
    /// avro_codegen::Config::new().time_library(avro_codegen::TimeLibrary::Jiff);
    /// ```
    pub fn time_library(&mut self, library: TimeLibrary) -> &mut Self {
        self.options.time_library = library;
        self
    }

    /// Chooses the type of the selected maps.
    ///
    /// ```
    /// // pub tags: HashMap<String, i64>
    /// avro_codegen::Config::new().map_type(".", avro_codegen::MapType::HashMap);
    /// ```
    pub fn map_type(&mut self, selector: &str, map: MapType) -> &mut Self {
        self.options.maps.add(selector, map);
        self
    }

    /// Chooses the type of the selected strings and keys.
    ///
    /// ```
    /// // pub sku: Arc<str>
    /// avro_codegen::Config::new().string_type("com.example.Line.sku", avro_codegen::StringType::ArcStr);
    /// ```
    pub fn string_type(&mut self, selector: &str, string: StringType) -> &mut Self {
        self.options.strings.add(selector, string);
        self
    }

    /// Chooses the type of the selected bytes.
    ///
    /// ```
    /// // pub payload: bytes::Bytes
    /// avro_codegen::Config::new().bytes_type(".", avro_codegen::BytesType::Bytes);
    /// ```
    pub fn bytes_type(&mut self, selector: &str, bytes: BytesType) -> &mut Self {
        self.options.bytes.add(selector, bytes);
        self
    }

    /// Gives one field a type of your own, with any `Option` or `Vec` around it. The compiler checks
    /// that its schema is the field's. It needs `Debug`, `Clone`, `PartialEq`, serde's traits, and
    /// either `AvroSchema` or an `#[avro(with = ..)]` from [`Config::field_attribute`].
    ///
    /// ```
    /// // #[derive(AvroSchema, ..)] pub struct Email(String);
    /// avro_codegen::Config::new().field_type("com.example.User.email", "Option<crate::Email>");
    /// ```
    pub fn field_type(&mut self, field: &str, rust_type: &str) -> &mut Self {
        self.options.field_types.add(field, rust_type.into());
        self
    }

    /// Gives every value of a logical type a type of your own, as [`Config::field_type`] does.
    ///
    /// ```
    /// // {"type": "string", "logicalType": "iban"}
    /// avro_codegen::Config::new().logical_type("iban", "crate::Iban");
    /// ```
    pub fn logical_type(&mut self, name: &str, rust_type: &str) -> &mut Self {
        self.options.logical_types.add(name, rust_type.into());
        self
    }

    /// Uses the types that another crate or module has for a namespace, or for one type. Their
    /// schemas must still be among the paths, and the compiler checks that both sides have the same.
    ///
    /// ```
    /// // pub total: ::common::com::example::money::Amount
    /// avro_codegen::Config::new().extern_path("com.example.money", "::common::com::example::money");
    /// ```
    pub fn extern_path(&mut self, selector: &str, rust_path: &str) -> &mut Self {
        self.options.extern_paths.add(selector, rust_path.into());
        self
    }

    /// Leaves the start of namespaces out of the modules. The Avro names stay.
    ///
    /// ```
    /// // com.example.billing.Invoice becomes billing::Invoice
    /// avro_codegen::Config::new().strip_namespace("com.example");
    /// ```
    pub fn strip_namespace(&mut self, prefix: &str) -> &mut Self {
        self.module(prefix, "")
    }

    /// Puts a namespace, and those below it, in another module. The Avro names stay.
    ///
    /// ```
    /// // staging.public.trucks.Value becomes fleet::trucks::Value
    /// avro_codegen::Config::new().module("staging.public", "fleet");
    /// ```
    pub fn module(&mut self, namespace: &str, module: &str) -> &mut Self {
        self.options
            .modules
            .add(namespace.strip_suffix('.').unwrap_or(namespace), module.replace("::", "."));
        self
    }

    /// Gives the selected fields the types that they have without Kafka Connect's attributes.
    ///
    /// ```
    /// // pub due: i32, and not avro_wire::Date
    /// avro_codegen::Config::new().raw("depot.public.parcels.Value.due");
    /// ```
    pub fn raw(&mut self, selector: &str) -> &mut Self {
        self.options.raw.add(selector, ());
        self
    }

    /// Gives the selected records a builder that fills in the schema's defaults. It needs avro-wire's
    /// feature `bon`.
    ///
    /// ```
    /// // Order::builder().id(7).build()
    /// avro_codegen::Config::new().builders(".");
    /// ```
    pub fn builders(&mut self, selector: &str) -> &mut Self {
        self.options.builders.add(selector, ());
        self
    }

    /// Has `Debug` print `<redacted>` for the selected fields, and for those that hold a selected type.
    ///
    /// ```
    /// // Payment { id: 7, card: <redacted> }
    /// avro_codegen::Config::new().redact("com.example.Payment.card");
    /// ```
    pub fn redact(&mut self, selector: &str) -> &mut Self {
        self.options.redacted.add(selector, ());
        self
    }

    /// As [`Config::redact`], for the fields and the types whose property `key` is `value`, or lists it.
    ///
    /// ```
    /// // {"name": "email", "type": "string", "confluent:tags": ["PII"]}
    /// avro_codegen::Config::new().redact_property("confluent:tags", "PII");
    /// ```
    pub fn redact_property(&mut self, key: &str, value: &str) -> &mut Self {
        self.options.redacted_marks.push(Mark(key.into(), value.into()));
        self
    }

    /// Implements schemars' `JsonSchema` for the JSON that serde writes and reads. It needs avro-wire's
    /// feature `schemars`.
    pub fn json_schema(&mut self, implement: bool) -> &mut Self {
        self.options.json_schema = implement;
        self
    }

    /// With `false`, leaves out serde's traits, which shortens the build and makes room for your own.
    pub fn serde(&mut self, implement: bool) -> &mut Self {
        self.options.without_serde = !implement;
        self
    }

    /// With `true`, fails on a schema's warnings, such as an invalid default.
    pub fn warnings_as_errors(&mut self, fail: bool) -> &mut Self {
        self.warnings_are_errors = fail;
        self
    }

    /// Changes prost-build's own options, for the `.proto` files.
    ///
    /// ```
    /// avro_codegen::Config::new().prost(|prost| _ = prost.btree_map(["."]));
    /// ```
    #[cfg(feature = "protobuf")]
    pub fn prost(
        &mut self,
        tune: impl Fn(&mut prost_build::Config) + Send + Sync + 'static,
    ) -> &mut Self {
        self.tuning.0 = Some(std::sync::Arc::new(tune));
        self
    }

    /// Writes to this file instead of `avro.rs`. Read it back with `include_avro!("x.rs")`.
    /// Each call of `compile` in one build.rs needs a name of its own.
    pub fn file_name(&mut self, name: impl Into<String>) -> &mut Self {
        self.file_name = name.into();
        self
    }

    /// Writes to this folder instead of cargo's `OUT_DIR`, such as `src/generated` for code that
    /// is checked in.
    pub fn out_dir(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.out_dir = Some(folder.into());
        self
    }

    /// Accepts longer or deeper schema files than the default limits do.
    pub fn schema_limits(&mut self, limits: SchemaLimits) -> &mut Self {
        self.limits = limits;
        self
    }

    /// Checks `avro.toml` against the registry that `SCHEMA_REGISTRY_URL` names, in every build,
    /// besides the lock. It needs the feature `registry`. Without the variable the build warns, or
    /// fails if `CI` is set and the lock checked nothing either. As somebody's dependency or on
    /// docs.rs it stays offline.
    pub fn verify_with_registry(&mut self) -> &mut Self {
        self.reach = Reach::Registry;
        self
    }

    /// Generates the code and writes it, unless the file already holds it. In build.rs, it has
    /// cargo watch `paths` and show the warnings, and checks the crate's `avro.toml` if it has one.
    pub fn compile(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Generated, Error> {
        let paths: Vec<_> = paths.into_iter().collect();
        let cargo_out_dir = env::var_os("OUT_DIR").map(PathBuf::from);
        let generated = self.generate(&paths)?;
        if let Some(out_dir) = &cargo_out_dir {
            paths.iter().try_for_each(|path| cargo::watch(path.as_ref()))?;
            generated
                .schemas
                .imports()
                .iter()
                .chain(&generated.imports)
                .try_for_each(|path| cargo::watch(path))?;
            cargo::warn(generated.warnings());
            contract::check(&generated.schemas, &self.limits, self.reach, out_dir)?;
        }
        let folder = self.out_dir.clone().or(cargo_out_dir).ok_or_else(|| {
            Diagnostic::error("no-output-folder", "OUT_DIR is not set")
                .help("call this from build.rs, or choose a folder with `Config::out_dir`")
        })?;
        write_if_changed(&folder.join(&self.file_name), generated.code())?;
        Ok(generated)
    }

    /// Generates the code without writing or printing anything.
    pub fn generate(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Generated, Error> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let schemas = SchemaSet::load(&paths, &self.limits)?;
        if self.warnings_are_errors && !schemas.warnings().is_empty() {
            let mut errors = schemas.warnings().to_vec();
            errors.iter_mut().for_each(|warning| warning.severity = Severity::Error);
            return Err(errors.into());
        }
        let declarations = lower::lower(&schemas, &self.options)?;
        let others = formats::generate(&paths, &self.tuning, !schemas.files().is_empty())?;
        Ok(Generated::new(
            emit::file(&declarations) + &others.code,
            &declarations,
            schemas,
            others.imports,
        ))
    }
}

/// An untouched file spares whatever watches it a rebuild.
fn write_if_changed(file: &Path, code: &str) -> Result<(), Error> {
    if fs::read(file).is_ok_and(|existing| existing == code.as_bytes()) {
        return Ok(());
    }
    let written =
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, code));
    written.map_err(|cause| {
        Diagnostic::error("unwritable-path", format!("cannot write {}: {cause}", file.display()))
            .into()
    })
}
