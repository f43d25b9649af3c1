//! Follows docs/tutorial.md: saves its files, runs its commands, and looks for the output that it shows.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use projects::{Run, checkout};

/// A block of code, with the paragraph before it.
struct Block<'t> {
    lead: String,
    language: &'t str,
    text: &'t str,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let parts = Vec::from_iter(page.split("```"));
    let block = |pair: &[_]| {
        let (prose, code): (&str, &str) = (pair[0], pair[1]);
        let (language, text) = code.split_once('\n').unwrap();
        let lead = prose.trim().rsplit("\n\n").next().unwrap().replace('\n', " ");
        Block { lead, language, text }
    };
    parts.chunks_exact(2).map(block).collect()
}

/// The text in backticks that follows the last `words`.
fn quoted_after<'l>(lead: &'l str, words: &str) -> Option<&'l str> {
    lead.rsplit_once(&format!("{words} `"))?.1.split('`').next()
}

fn run(script: &str, folder: &Path) -> Run {
    // The checkout's own folder of builds spares compiling what the other tests have compiled.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let path = format!("{}:{}", target.join("debug").display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-ec", script]).current_dir(folder).env_remove("KAFKA_BROKERS");
    shell.env("AVRO", checkout()).env("CARGO_TARGET_DIR", target).env("PATH", path);
    for who in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{who}_NAME"), "test");
        shell.env(format!("GIT_{who}_EMAIL"), "test@example.com");
    }
    Run::of(&mut shell, &[("CARGO_TERM_COLOR", "never"), ("GIT_CONFIG_GLOBAL", "/dev/null")])
}

#[test]
fn each_step_of_the_tutorial_does_what_it_says() {
    let page = fs::read_to_string(checkout().join("docs/tutorial.md")).unwrap();
    let (blocks, scratch) = (blocks(&page), tempfile::tempdir().unwrap());
    let (shop, mut failures) = (scratch.path().join("shop"), 0);
    for (position, Block { lead, language, text }) in blocks.iter().enumerate() {
        match *language {
            // .ci/install-proof tests the installation, which takes minutes.
            "sh" if text.contains("cargo install") => {
                run("cargo build --locked -p cargo-avro", checkout()).expect(0, &[]);
            }
            "sh" if !shop.exists() => {
                run(text, scratch.path()).expect(0, &[]);
                // Newer releases of other people's crates must not decide the test.
                fs::copy(checkout().join("Cargo.lock"), shop.join("Cargo.lock")).unwrap();
            }
            "sh" => {
                let shown = blocks.get(position + 1).filter(|next| next.language == "text");
                let lines = shown.map_or("", |shown| shown.text).lines();
                let lines = Vec::from_iter(lines.map(|line| line.trim_end_matches("..").trim()));
                let fails = lines.iter().any(|line| line.trim_matches(':').starts_with("error"));
                let ran = run(text, &shop);
                assert_eq!(ran.code != 0, fails, "{text}\n{}", ran.output);
                ran.expect(ran.code, &lines).lacks(&["warning"]);
                failures += usize::from(fails);
            }
            "text" => {}
            _ if lead.contains("replace the function") => {
                let file = shop.join(quoted_after(lead, "In").unwrap());
                let old = fs::read_to_string(&file).unwrap();
                let start = old.rfind(text.lines().next().unwrap()).unwrap();
                fs::write(file, [&old[..start], text].concat()).unwrap();
            }
            _ => {
                let file = shop.join(quoted_after(lead, "as").expect("a file's name"));
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, text).unwrap();
            }
        }
    }
    assert_eq!(failures, 2, "the build and the check");
}
