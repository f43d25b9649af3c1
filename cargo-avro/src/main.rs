//! `cargo avro`: checks, pulls and registers a crate's schemas. See docs/cargo-avro.md.

mod add;
mod against;
mod arguments;
mod base;
mod check;
mod commits;
mod data;
mod failure;
mod git;
mod init;
mod limits;
mod namesakes;
mod output;
mod pull;
mod recall;
mod register;
mod saving;
mod subjects;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use avro_contract::__private::{Outcome, Problem, Report};
use avro_model::{SchemaLimits, SchemaSet};
use avro_registry::Error;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use failure::Result;
use output::Output;

fn main() -> ExitCode {
    // Cargo passes its subcommand's name first.
    let given = std::env::args_os()
        .enumerate()
        .filter(|(position, argument)| *position != 1 || argument != "avro");
    let given: Vec<_> = given.map(|(_, argument)| argument).collect();
    // Errors repeat a stray argument, and a URL can hold a password.
    let is_stray_url = |pair: &[OsString]| {
        pair[0] != "--registry"
            && pair[1]
                .to_str()
                .is_some_and(|text| text.contains("://") && !text.starts_with("--registry="))
    };
    if given.windows(2).any(is_stray_url) {
        Arguments::command()
            .error(ErrorKind::UnknownArgument, "a registry's URL goes after `--registry`")
            .exit();
    }
    let Arguments { command, format } = Arguments::parse_from(given);
    let mut output = Output::new(format);
    let mut report = run(command, &mut output).unwrap_or_else(Report::from);
    for Problem { diagnostic, .. } in &mut report.problems {
        diagnostic.message = limits::naming_options(&diagnostic.message);
        diagnostic.help = diagnostic.help.as_deref().map(limits::naming_options);
    }
    ExitCode::from(match output.finish(&report) {
        Outcome::Compatible => 0,
        Outcome::Incompatible => 1,
        Outcome::Unchecked => 2,
    })
}

fn run(command: Command, output: &mut Output) -> Result<Report> {
    match command {
        Command::Check { scope, against: Some(reference), .. } => {
            against::against_commit(&scope, &reference)
        }
        Command::Check { scope, registry: Some(url), .. } => {
            check::against_registry(&scope, url.as_deref(), output)
        }
        Command::Check { scope, .. } => check::against_lock(&scope),
        Command::Diff { old, new, level, limits } => {
            let load = |path| SchemaSet::load([path], &limits.get());
            Ok(avro_contract::__private::diff(&load(old)?, &load(new)?, level))
        }
        Command::Pull(request) => pull::pull(&request, output),
        Command::Add(request) => add::add(&request, output),
        Command::Subjects { patterns, registry } => {
            subjects::list(&patterns, &registry.connect()?, output).map(|()| Report::default())
        }
        Command::Snapshot { scope } => check::snapshot(&scope, output),
        Command::Register(request) => register::register(&request, output),
        Command::Generate { paths, views, limits } => generate(&paths, views, limits.get(), output),
        Command::Cat(request) => output.reserve(|| request.limits.run(|| data::cat(&request))),
        Command::Encode(mut request) => {
            request.data.settle_registry()?;
            output.reserve(|| request.data.limits.run(|| data::encode(&request)))
        }
        Command::Decode(mut request) => {
            request.settle_registry()?;
            output.reserve(|| request.limits.run(|| data::decode(&request)))
        }
        Command::Sample(request) => output.reserve(|| data::sample(&request)),
        Command::Init { schemas, limits } => init::init(&schemas, &limits.get(), output),
    }
}

fn generate(
    paths: &[PathBuf],
    views: bool,
    limits: SchemaLimits,
    output: &mut Output,
) -> Result<Report> {
    let generated = avro_codegen::Config::new().views(views).schema_limits(limits).generate(paths);
    let generated = generated.map_err(|error| error.diagnostics().to_vec())?;
    output.data(generated.code())?;
    Ok(Error::from(generated.warnings().to_vec()).into())
}
