//! An input, and what the table of formats says about one.

use std::path::{Path, PathBuf};

use animc_core::{Asset, Result};
use animc_files::{files_under, is_hidden};
use animc_reader::{ReadLog, Source};

use crate::ReadOptions;

/// Formats by how much of a source they have lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Source,
    Blockbench,
    Animc,
    Bedrock,
}

/// Named shares of a file's size, and the name of what is left.
pub(crate) type Sizes = (Vec<(String, u64)>, &'static str);

/// A row of [`crate::formats::INPUTS`].
#[derive(Debug)]
pub struct Format {
    /// In messages and JSON.
    pub name: &'static str,
    /// A file with one of these is an input even if it is damaged, so that the damage is reported.
    pub extensions: &'static [&'static str],
    pub family: Family,
    /// Whether it comes from Blender, so that the error is bounded along its objects' own axes too.
    pub from_blender: bool,
    pub(crate) sniffer: Sniffer,
    pub(crate) read: fn(&Input, &ReadOptions, &mut ReadLog) -> Result<Source>,
    pub(crate) sizes: fn(&Input, &Asset) -> Result<Sizes>,
}

/// How a format is recognised. Each kind of evidence is tried for every format before the next.
#[derive(Debug)]
pub(crate) enum Sniffer {
    /// By its name and first bytes, since another program reads it from the disk.
    External(fn(&Path, &[u8]) -> bool),
    Content {
        /// How it may start, as bytes or as text.
        signatures: &'static [&'static [u8]],
        /// Whether a key of the outer JSON object, with the text from its value on, is this format's.
        owns_key: fn(&str, &str) -> bool,
        /// Whether a text with this name and these outer keys is most likely a damaged file of this format.
        resembles: fn(&Path, &str, &[&str]) -> bool,
    },
}

impl Format {
    pub fn is_bedrock(&self) -> bool {
        self.family == Family::Bedrock
    }

    /// Whether it holds cubes on bones that turn by Euler angles, and counts in px.
    pub fn has_cube_bones(&self) -> bool {
        matches!(self.family, Family::Blockbench | Family::Bedrock)
    }

    /// Whether another program must be run to read it.
    pub fn is_external(&self) -> bool {
        matches!(self.sniffer, Sniffer::External(_))
    }

    /// Whether a file has one of [`Self::extensions`].
    pub fn names(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.extensions.iter().any(|extension| name.ends_with(&format!(".{extension}")))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A file or a pack folder whose format is known.
#[derive(Clone, Debug)]
pub struct Input {
    /// As the user gave it.
    pub path: PathBuf,
    pub format: &'static Format,
    /// The whole file. Empty for a folder, and for a format that another program reads.
    pub bytes: Vec<u8>,
}

impl Input {
    /// The file's name without its extension, for a clip that has no name of its own.
    pub(crate) fn file_stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether it is a zip, such as an `.mcpack`.
    pub fn is_archive(&self) -> bool {
        self.bytes.starts_with(b"PK")
    }

    pub fn is_folder(&self) -> bool {
        self.format.is_bedrock() && self.bytes.is_empty()
    }

    /// The size of the file, or of all in the folder.
    pub fn size(&self) -> u64 {
        if !self.bytes.is_empty() {
            return self.bytes.len() as u64;
        }
        let files = files_under(&self.path, |entry| !is_hidden(entry)).unwrap_or_default();
        files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }
}
