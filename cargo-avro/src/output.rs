//! Printing for people, for programs and for GitHub. Text from schemas and servers stays text in each.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use avro_contract::__private::{Outcome, Problem, Report, Status, Verdict};
use avro_model::__private::{as_plain_text, is_invisible};
use avro_model::{Diagnostic, Severity};
use serde_json::{Value, json};

use crate::arguments::Format;
use crate::failure::{Result, failure};

pub struct Output {
    format: Format,
    /// What the command did, kept for the one JSON object.
    actions: Vec<Value>,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format, actions: Vec::new() }
    }

    /// What the command is waiting for, shown only on a terminal.
    pub fn progress(&self, verb: &str, what: &str) {
        if self.format == Format::Human && io::stderr().is_terminal() {
            status_line(anstream::stderr(), verb, what, true);
        }
    }

    /// What the command did.
    pub fn action(&mut self, verb: &str, what: &str) {
        match self.format {
            Format::Json => {
                self.actions.push(json!({"action": verb.to_lowercase(), "object": what}))
            }
            _ => status_line(anstream::stdout(), verb, what, true),
        }
    }

    /// Runs a command that has standard output to itself.
    pub fn reserve(&mut self, command: impl FnOnce() -> Result<()>) -> Result<Report> {
        self.format = Format::Human;
        command().map(|()| Report::default())
    }

    /// The command's product, which has standard output to itself.
    pub fn data(&mut self, text: &str) -> Result<()> {
        self.format = Format::Human;
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(failure(
                "unwritable-path",
                format!("cannot write the output: {cause}"),
                "check where it is sent",
            )),
            _ => Ok(()),
        }
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// As [`Output::data`], for a product in JSON.
    pub fn json(&mut self, value: &Value) -> Result<()> {
        self.data(&(inert_json(value) + "\n"))
    }

    /// Prints the report. The exit code carries the outcome even if printing fails.
    pub fn finish(self, report: &Report) -> Outcome {
        let mut stdout = io::stdout();
        if self.format == Format::Json {
            let subjects: Vec<_> = report.verdicts.iter().map(verdict_json).collect();
            let findings: Vec<_> = report.problems.iter().map(problem_json).collect();
            let all = json!({
                "outcome": outcome_name(report.outcome()),
                "subjects": subjects,
                "findings": findings,
                "actions": self.actions,
            });
            let _ = writeln!(stdout, "{}", inert_json(&all));
            return report.outcome();
        }
        let diagnostics = report.diagnostics();
        if self.format == Format::Github {
            diagnostics
                .iter()
                .for_each(|diagnostic| _ = writeln!(stdout, "{}", annotation(diagnostic)));
            // The runner takes commands from any line of the log, such as an excerpt of a schema.
            return report.outcome();
        }
        if !diagnostics.is_empty() {
            let is_styled = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
            let _ = writeln!(
                anstream::stderr(),
                "{}\n",
                Diagnostic::render_all(&diagnostics, is_styled)
            );
        }
        for Verdict { subject, level, status, .. } in &report.verdicts {
            let (verb, version) = describe(*status);
            let details = [
                version.map(|number| format!(", version {number}")),
                level.map(|level| format!(" ({level})")),
            ];
            let is_good = !matches!(status, Status::Incompatible | Status::Unchecked);
            status_line(
                anstream::stdout(),
                verb,
                &format!("{subject}{}", String::from_iter(details.into_iter().flatten())),
                is_good,
            );
        }
        report.outcome()
    }
}

/// Like cargo's. The stream drops the colour unless it is a terminal.
fn status_line(mut stream: impl Write, verb: &str, what: &str, is_good: bool) {
    let colour = if is_good { 32 } else { 31 };
    let _ = writeln!(stream, "\x1b[1;{colour}m{verb:>14}\x1b[0m {}", as_plain_text(what));
}

/// The same value, with escapes for whatever a terminal or a CI runner would act on.
fn inert_json(value: &Value) -> String {
    let mut json = String::new();
    for character in format!("{value:#}").replace("##[", r"#\u0023[").chars() {
        match character {
            '\u{7f}'.. if is_invisible(character) => {
                json += &format!("\\u{:04x}", u32::from(character))
            }
            _ => json.push(character),
        }
    }
    json
}

fn describe(status: Status) -> (&'static str, Option<u32>) {
    match status {
        Status::Registered(number) => ("Unchanged", Some(number)),
        Status::Recorded(number) => ("Recorded", Some(number)),
        Status::Compatible => ("Compatible", None),
        Status::New => ("New", None),
        Status::Derived => ("Derived", None),
        Status::Incompatible => ("Incompatible", None),
        Status::Unchecked => ("Unchecked", None),
    }
}

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Compatible => "compatible",
        Outcome::Incompatible => "incompatible",
        Outcome::Unchecked => "unchecked",
    }
}

fn severity_name(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.severity == Severity::Error { "error" } else { "warning" }
}

fn verdict_json(verdict: &Verdict) -> Value {
    let (status, version) = describe(verdict.status);
    json!({
        "subject": verdict.subject,
        "status": status.to_lowercase(),
        "version": version,
        "level": verdict.level.map(|level| level.name()),
    })
}

fn problem_json(Problem { subject, diagnostic, finding, .. }: &Problem) -> Value {
    let (at, finding) = (diagnostic.location.as_ref(), finding.as_ref());
    json!({
        "severity": severity_name(diagnostic),
        "rule": diagnostic.code,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "notes": diagnostic.notes,
        "file": at.map(|at| at.source().name()),
        "line": at.map(|at| at.line()),
        "column": at.map(|at| at.column()),
        "subject": subject,
        "class": finding.map(|finding| finding.class.name()),
        "path": finding.map(|finding| &finding.path),
        "direction": finding.map(|finding| finding.direction.name()),
        "version": finding.and_then(|finding| finding.version),
    })
}

/// A workflow command, escaped as GitHub's own toolkit does.
fn annotation(diagnostic: &Diagnostic) -> String {
    let escape = |text: &str| as_plain_text(text).replace('%', "%25");
    let place = diagnostic
        .location
        .as_ref()
        .filter(|at| Path::new(at.source().name()).is_file())
        .map(|at| {
            let file =
                escape(&in_repository(at.source().name())).replace(':', "%3A").replace(',', "%2C");
            format!("file={file},line={},col={},", at.line(), at.column())
        });
    let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
    let lines = [diagnostic.message.clone()]
        .into_iter()
        .chain(help)
        .chain(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    let message = Vec::from_iter(lines.map(|line| escape(&line))).join("%0A");
    format!(
        "::{} {}title={}::{message}",
        severity_name(diagnostic),
        place.unwrap_or_default(),
        diagnostic.code
    )
}

/// GitHub wants paths from the top of the checkout, wherever the step runs.
fn in_repository(file: &str) -> String {
    let relative = || {
        let top = std::fs::canonicalize(std::env::var_os("GITHUB_WORKSPACE")?).ok()?;
        Some(
            std::fs::canonicalize(file)
                .ok()?
                .strip_prefix(top)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    };
    relative().unwrap_or_else(|| file.to_owned())
}
