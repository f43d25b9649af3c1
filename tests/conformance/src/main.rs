//! Builds a crate for each set of schemas in a corpus, as a user would, and compares its types
//! with Java's answers. The folder's layout is in docs/testing.md.

mod files;

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use conformance::Report;

const USAGE: &str = "usage: conformance [--lint] CORPUS [SET...]";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let (flags, arguments): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument == "--lint");
    let (corpus, chosen) = arguments.split_first().ok_or(USAGE)?;
    let corpus = fs::canonicalize(corpus).map_err(|error| format!("{corpus}: {error}\n{USAGE}"))?;
    let sets = if chosen.is_empty() { all_sets(&corpus)? } else { chosen.to_vec() };

    let (mut files_pass, idl) =
        if chosen.is_empty() { files::idl(&corpus) } else { (true, String::new()) };
    files_pass &= !chosen.is_empty() || (files::containers(&corpus) & files::vectors(&corpus));
    let workspace = Workspace::create(&corpus, &sets, &idl)?;
    files_pass &= workspace.cargo(&["build", "--keep-going"])?;
    let mut differences = Differences::for_sets(&sets);
    let (mut total, mut failed) = (Report::default(), 0);
    for set in &sets {
        let report = workspace.check(set, &corpus);
        let failures: Vec<_> = match &report {
            Ok(report) => (report.failures.iter())
                .filter(|failure| !differences.excuse(&format!("{set} {}", failure.case)))
                .map(|failure| format!("{}: {}", failure.case, failure.detail))
                .collect(),
            Err(error) => vec![error.to_string()],
        };
        println!("{} {set}", if failures.is_empty() { "ok    " } else { "FAILED" });
        failures.iter().for_each(|failure| println!("    {failure}"));
        failed += usize::from(!failures.is_empty());
        if let Ok(report) = report {
            total.types += report.types;
            total.samples += report.samples;
            total.verdicts += report.verdicts;
            total.resolved_samples += report.resolved_samples;
        }
    }
    let Report { types, samples, verdicts, resolved_samples, .. } = total;
    println!(
        "{types} types, {samples} samples, {verdicts} verdicts, {resolved_samples} resolved \
         samples"
    );
    println!("{} listed differences from Java", differences.met.len());
    let stale: Vec<_> = differences.listed.difference(&differences.met).collect();
    stale.iter().for_each(|case| println!("listed, but no longer different: {case}"));
    println!("sets: {} passed, {failed} failed", sets.len() - failed);

    let is_clean = flags.is_empty()
        || (workspace.cargo(&["clippy"])? && workspace.cargo(&["doc", "--no-deps"])?);
    Ok(if files_pass && failed == 0 && stale.is_empty() && is_clean {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn all_sets(corpus: &Path) -> Result<Vec<String>> {
    let folders = fs::read_dir(corpus.join("schemas"))?.collect::<std::io::Result<Vec<_>>>()?;
    let folders = folders.iter().filter(|entry| entry.path().is_dir());
    let sets: BTreeSet<_> =
        folders.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    if sets.is_empty() { Err("the corpus has no sets".into()) } else { Ok(Vec::from_iter(sets)) }
}

/// The cases in which we differ from Java on purpose.
struct Differences {
    listed: BTreeSet<&'static str>,
    met: BTreeSet<&'static str>,
}

impl Differences {
    fn for_sets(sets: &[String]) -> Self {
        let is_checked = |case: &&str| sets.iter().any(|set| case.split(' ').next() == Some(set));
        Self {
            listed: include_str!("../differences.txt").lines().filter(is_checked).collect(),
            met: BTreeSet::new(),
        }
    }

    fn excuse(&mut self, case: &str) -> bool {
        let listed =
            self.listed.iter().find(|listed| format!("{case} ").starts_with(&format!("{listed} ")));
        self.met.extend(listed);
        listed.is_some()
    }
}

/// A cargo workspace with a crate per set. It shares the project's target folder and versions.
struct Workspace {
    target: PathBuf,
    root: PathBuf,
}

impl Workspace {
    /// `idl` is the code of one more crate, which only has to compile.
    fn create(corpus: &Path, sets: &[String], idl: &str) -> Result<Self> {
        let project =
            Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).ok_or("no project folder")?;
        let target =
            std::env::current_exe()?.ancestors().nth(2).ok_or("no target folder")?.to_owned();
        let workspace = Self { root: target.join("conformance"), target };
        for (set, edition) in sets.iter().zip(["2024", "2021"].into_iter().cycle()) {
            let name = package(set);
            let [wire, checks, codegen] = ["avro-wire", "tests/conformance", "avro-codegen"]
                .map(|folder| project.join(folder));
            let manifest = format!(
                "[package]\nname = {name:?}\nedition = \
                 {edition:?}\n\n[dependencies]\navro-wire.path = {wire:?}\nconformance = {{ path \
                 = {checks:?}, default-features = false \
                 }}\n\n[build-dependencies]\navro-codegen.path = {codegen:?}\n"
            );
            workspace.write(&format!("{name}/Cargo.toml"), &manifest)?;
            workspace.write(&format!("{name}/build.rs"), include_str!("../template/build.rs"))?;
            workspace.write(&format!("{name}/src/main.rs"), include_str!("../template/main.rs"))?;
            workspace.write(
                &format!("{name}/schemas.path"),
                &corpus.join("schemas").join(set).to_string_lossy(),
            )?;
            // A set that no longer compiles must not pass on an old program.
            if workspace.program(set).exists() {
                fs::remove_file(workspace.program(set))?;
            }
        }
        workspace.write(
            "idl/Cargo.toml",
            &format!(
                "[package]\nname = \"idl\"\nedition = \"2024\"\n\n[dependencies]\navro-wire.path \
                 = {:?}\n",
                project.join("avro-wire")
            ),
        )?;
        workspace.write("idl/src/lib.rs", &format!("#![deny(warnings)]\n{idl}"))?;
        let members: Vec<_> = sets.iter().map(|set| package(set)).chain(["idl".into()]).collect();
        let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
        workspace.write(
            "Cargo.toml",
            &format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n\n{profile}"),
        )?;
        fs::copy(project.join("Cargo.lock"), workspace.root.join("Cargo.lock"))?;
        Ok(workspace)
    }

    fn write(&self, file: &str, content: &str) -> Result<()> {
        let file = self.root.join(file);
        if fs::read_to_string(&file).ok().as_deref() != Some(content) {
            fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
            fs::write(file, content)?;
        }
        Ok(())
    }

    /// Cargo's output, which has the schemas' own warnings, is shown only if it fails.
    fn cargo(&self, arguments: &[&str]) -> Result<bool> {
        eprintln!("cargo {}", arguments.join(" "));
        let mut cargo = Command::new(env!("CARGO"));
        let output = cargo
            .args(arguments)
            .arg("--quiet")
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", &self.target)
            .output()?;
        if !output.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        }
        Ok(output.status.success())
    }

    fn program(&self, set: &str) -> PathBuf {
        self.target.join("debug").join(package(set)).with_extension(std::env::consts::EXE_EXTENSION)
    }

    fn check(&self, set: &str, corpus: &Path) -> Result<Report> {
        let expected = corpus.join("expected").join(format!("{set}.jsonl"));
        let output = Command::new(self.program(set))
            .arg(expected)
            .output()
            .map_err(|_| "it does not compile")?;
        Report::from_json(&output.stdout)
            .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
    }
}

fn package(set: &str) -> String {
    format!("set-{}", set.replace(|character: char| !character.is_ascii_alphanumeric(), "-"))
}
