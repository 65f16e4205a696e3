//! Inputs: read within a limit, and recognised by their content.

mod detect;
mod find;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};

pub use find::{files_under, find_inputs, is_hidden, is_pack};

/// The size of one file that animc reads whole.
pub const MAX_INPUT_BYTES: u64 = 512 << 20;

/// What an input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Animc,
    /// `.glb` or `.gltf`.
    Gltf,
    Dump,
    Blend,
    /// One geometry, animation, controller or client entity file.
    BedrockJson,
    BedrockFolder,
    /// A zip: `.mcpack`, `.mcaddon` and the like.
    BedrockArchive,
}

impl Format {
    /// The format's name in messages and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Animc => "animc",
            Self::Gltf => "gltf",
            Self::Dump => "dump",
            Self::Blend => "blend",
            Self::BedrockJson | Self::BedrockFolder | Self::BedrockArchive => "bedrock",
        }
    }

    pub fn is_bedrock(self) -> bool {
        matches!(self, Self::BedrockJson | Self::BedrockFolder | Self::BedrockArchive)
    }
}

/// A file or a pack folder whose format is known.
#[derive(Clone, Debug)]
pub struct Input {
    /// As the user gave it.
    pub path: PathBuf,
    pub format: Format,
    /// The whole file. Empty for a folder, and for a `.blend`, which Blender reads itself.
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads a file and recognises it. A folder is taken for a Bedrock pack.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self { path: path.to_owned(), format: Format::BedrockFolder, bytes: Vec::new() });
        }
        let mut file = File::open(path).map_err(|error| unreadable(path, &error))?;
        let mut bytes = Vec::new();
        (&mut file).take(detect::HEAD).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
        if detect::is_blend(path, &bytes) {
            return Ok(Self { path: path.to_owned(), format: Format::Blend, bytes: Vec::new() });
        }
        read_rest(file, path, &mut bytes)?;
        Self::from_bytes(path, bytes)
    }

    /// Recognises a file that is in memory.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Result<Self> {
        let path = path.into();
        let format = detect::format(&path, &bytes).map_err(|error| error.in_file(&path))?;
        Ok(Self { path, format, bytes })
    }

    /// The size of the file, or of all in the folder.
    pub fn size(&self) -> u64 {
        if !self.bytes.is_empty() {
            return self.bytes.len() as u64;
        }
        let files = files_under(&self.path, |entry| !is_hidden(entry)).unwrap_or_default();
        files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// The name of a file or folder without its extensions: `boxer` for `boxer.dump.json`, `a.b` for `a.b.glb`.
    pub fn stem_of(path: &Path) -> String {
        let whole = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
        let mut stem = Path::new(whole.file_name().unwrap_or("animation".as_ref()));
        for extensions in [&detect::EXTENSIONS[..], &["dump", "geo", "animation", "entity"]] {
            match stem.file_stem() {
                Some(shorter) if has_extension(stem, extensions) => stem = Path::new(shorter),
                _ => break,
            }
        }
        stem.to_string_lossy().into_owned()
    }
}

/// Whether `path` ends in one of the lower-case `extensions`, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// The bytes of a file of at most [`MAX_INPUT_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_rest(File::open(path).map_err(|error| unreadable(path, &error))?, path, &mut bytes)?;
    Ok(bytes)
}

fn read_rest(file: File, path: &Path, bytes: &mut Vec<u8>) -> Result<()> {
    let too_large = || {
        let message = format!("the file is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
        Diagnostic::new(message).with_code("limit").with_cure("export fewer clips or no meshes").in_file(path)
    };
    // A pipe states no size, so the read itself is bounded too.
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    if stated > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    bytes.try_reserve_exact(stated as usize).map_err(|_| unreadable(path, &io::ErrorKind::OutOfMemory.into()))?;
    let room = MAX_INPUT_BYTES - bytes.len() as u64;
    let mut rest = file.take(room);
    rest.read_to_end(bytes).map_err(|error| unreadable(path, &error))?;
    match rest.into_inner().read(&mut [0]) {
        Ok(1..) => Err(too_large()),
        _ => Ok(()),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let refusal = match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::new("there is no such file").with_cure("check the spelling of the path"),
        _ => Diagnostic::new(format!("cannot read it: {error}")),
    };
    refusal.with_code("io").in_file(path)
}
