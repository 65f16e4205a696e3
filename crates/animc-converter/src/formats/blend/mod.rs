//! Reads a `.blend` by running Blender, without a window, on the exporter that is built into this crate.

mod locate;
mod scripts;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, io};

use animc_core::{Diagnostic, Result};
use animc_files::{has_extension, read_file};
use animc_transform::Source;
use serde_json::json;

use super::dump;
use crate::{BlendOptions, Input, ReadLog, ReadOptions};

/// How many of Blender's last lines a failure quotes.
const QUOTED_LINES: usize = 8;

pub(super) fn is_blend(path: &Path, head: &[u8]) -> bool {
    // Blender compresses with zstd, and did with gzip. Only the name tells such a file from any other.
    let compressed = head.starts_with(&[0x28, 0xB5, 0x2F, 0xFD]) || head.starts_with(&[0x1F, 0x8B]);
    head.starts_with(b"BLENDER") || (compressed && has_extension(path, &["blend", "blend1", "blend2"]))
}

pub(crate) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    let blender = locate::blender(options.blend.blender.as_deref())?;
    let folder = tempfile::Builder::new().prefix("animc-").tempdir().map_err(no_scratch_space)?;
    let request = write_request(folder.path(), &input.path, options).map_err(no_scratch_space)?;
    let script = scripts::unpack(folder.path()).map_err(no_scratch_space)?;

    let mut command = Command::new(&blender);
    if !locate::is_python(&blender) {
        let scripts = if options.blend.trust_scripts { "--enable-autoexec" } else { "--disable-autoexec" };
        command.args(["--background", "--factory-startup", scripts, "--python-exit-code", "1", "--python"]);
    }
    let output = command.arg(script).arg("--").arg(request).stdin(Stdio::null()).output();
    let output = output.map_err(|error| locate::unusable(&blender, error))?;

    if let Ok(failure) = fs::read(folder.path().join("failure.json"))
        && let Ok((message, help)) = serde_json::from_slice::<(String, String)>(&failure)
    {
        return Err(Diagnostic::new(message).with_code("blender").with_cure(help));
    }
    let dump = folder.path().join("scene.dump.json");
    if !dump.is_file() {
        return Err(crashed(&blender, &output));
    }
    dump::read_bytes(&read_file(&dump)?, options.model, &mut log.warnings)
}

/// Names travel in a file, where no shell and no code page can change them.
fn write_request(folder: &Path, blend: &Path, options: &ReadOptions) -> io::Result<PathBuf> {
    let BlendOptions { clips_from, selection, collection, trust_scripts, .. } = &options.blend;
    let request = json!({
        "file": std::path::absolute(blend)?.to_string_lossy(),
        "trust_scripts": trust_scripts,
        "options": {
            "clips_from": clips_from,
            "selection": selection,
            "collection": collection.as_deref().unwrap_or_default(),
            "meshes": options.model,
        },
    });
    let path = folder.join("request.json");
    fs::write(&path, request.to_string())?;
    Ok(path)
}

fn no_scratch_space(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot prepare a temporary folder for Blender: {error}"))
        .with_cure(format!("make room in {}, or set TMPDIR (TEMP on Windows)", std::env::temp_dir().display()))
}

fn crashed(blender: &Path, output: &Output) -> Diagnostic {
    let printed = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let lines: Vec<&str> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
    let quote: String =
        lines[lines.len().saturating_sub(QUOTED_LINES)..].iter().flat_map(|line| ["\n  | ", line]).collect();
    Diagnostic::new(format!("{} ended without an export ({}){quote}", blender.display(), output.status))
        .with_code("blender")
        .with_cure("check that it is Blender 4.2 or later, no older than the file, and that it opens the file")
}
