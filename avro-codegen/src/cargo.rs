//! What a build script tells cargo. Cargo takes each line as an instruction, so no text of the
//! user's may start one.

use std::path::Path;

use avro_model::Diagnostic;

use crate::Error;

/// For a folder, cargo watches everything below it, new files included.
pub(crate) fn watch(path: &Path) -> Result<(), Error> {
    let Some(text) = path.to_str().filter(|text| !text.contains(['\n', '\r'])) else {
        let error = Diagnostic::error("unwatchable-path", format!("cargo cannot watch {path:?}"));
        return Err(error.help("rename it to one line of Unicode").into());
    };
    println!("cargo::rerun-if-changed={text}");
    Ok(())
}

/// Watches a file that may not exist.
///
/// Cargo reruns a script every time while a file that it watches is missing. In a watched folder,
/// though, it passes over a link that dangles, and counts the link once it leads somewhere.
pub(crate) fn watch_for(file: &Path, out_dir: &Path) -> Result<(), Error> {
    if file.exists() {
        return watch(file);
    }
    #[cfg(unix)]
    {
        use std::{fs, io, time::SystemTime};
        let name = file.file_name().unwrap_or_default();
        let folder = out_dir.join("awaited").join(name);
        let link = || -> io::Result<()> {
            // A new link is newer than this run, however old the file is when it comes.
            if fs::exists(&folder)? {
                fs::remove_dir_all(&folder)?;
            }
            fs::create_dir_all(&folder)?;
            std::os::unix::fs::symlink(std::path::absolute(file)?, folder.join(name))?;
            fs::File::open(&folder)?
                .set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1))
        };
        // On a file system without links, a build that is slower is better than one that checks nothing.
        watch(if link().is_ok() { &folder } else { file })?;
    }
    #[cfg(not(unix))]
    let _ = out_dir;
    Ok(())
}

pub(crate) fn watch_variable(name: &'static str) {
    println!("cargo::rerun-if-env-changed={name}");
}

pub(crate) fn warn(warnings: &[Diagnostic]) {
    for line in Diagnostic::render_all(warnings, false).lines() {
        println!("cargo::warning={line}");
    }
}
