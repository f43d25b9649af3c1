//! Wraps each block of Rust in the manual in a function.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The variables that examples use without declaring them.
const GIVEN: &str = "Given { order, bytes, old_bytes, mut buffer, writer_json, writer, first, \
                     second, registry, keys, values, orders, producer, timeout, message }: \
                     Given<'_>";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    avro_codegen::Config::new()
        .views(true)
        .compile(["schemas", "../../examples/change-data/schemas"])?;
    println!("cargo::rerun-if-changed=../../README.md\ncargo::rerun-if-changed=../../docs");
    let mut pages = vec![PathBuf::from("../../README.md")];
    for entry in fs::read_dir("../../docs")? {
        pages.extend(Some(entry?.path()).filter(|path| path.extension() == Some("md".as_ref())));
    }
    // Its blocks are whole files, and its own test runs them.
    pages.retain(|page| !page.ends_with("tutorial.md"));
    let mut code = String::new();
    for page in pages {
        for rest in fs::read_to_string(&page)?.split("```rust\n").skip(1) {
            let (block, _) = rest.split_once("```").ok_or("a block of code does not end")?;
            writeln!(
                code,
                "// {}\nconst _: () = {{ async fn example({GIVEN}) -> Outcome {{ {{\n{block}}} \
                 Ok(()) }} }};",
                page.display()
            )?;
        }
    }
    assert!(!code.is_empty(), "the manual has no Rust");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), code)?)
}
