//! The options, and the way from paths to a written file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use avro_model::{Diagnostic, SchemaLimits, SchemaSet};

use crate::contract::{self, Reach};
use crate::{Error, Generated, cargo, emit, lower};

/// Options for generating code.
///
/// ```no_run
/// avro_codegen::Config::new().views(true).file_name("orders.rs").compile(["schemas/orders"])?;
/// # Ok::<(), avro_codegen::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    views: bool,
    file_name: String,
    out_dir: Option<PathBuf>,
    limits: SchemaLimits,
    reach: Reach,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            views: false,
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
        self.views = generate;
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
    /// besides the lock. It needs the feature `registry`. Without the variable the build warns,
    /// and as somebody's dependency or on docs.rs it stays offline.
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
        let schemas = SchemaSet::load(paths, &self.limits)?;
        let declarations = lower::lower(&schemas, self.views);
        Ok(Generated::new(emit::file(&declarations), &declarations, schemas))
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
