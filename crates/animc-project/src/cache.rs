//! Remembers what each output was made from, so that a build can leave alone what has not changed.
//!
//! Files are known by their content, not by their dates. A cache that is missing or damaged costs only a rebuild.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use animc_files::{Content, Folder, read_file};
use serde::{Deserialize, Serialize};

use crate::{Output, Project, Report};

const FOLDER: &str = ".animc-cache";
const FILE: &str = "build.json";
/// The add-on of a project that deploys one, and has none among its outputs.
const ADDON: &str = "deploy.mcaddon";

#[derive(Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
    opened: SystemTime,
    old: BTreeMap<u64, Record>,
    new: BTreeMap<u64, Record>,
    /// What to write to [`Self::addon_path`].
    pub addon: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub inputs: BTreeMap<PathBuf, u64>,
    outputs: BTreeMap<PathBuf, u64>,
    /// The size and the reports of each output.
    pub results: Vec<(u64, Vec<Report>)>,
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl Cache {
    pub fn open(project: &Project) -> Self {
        let folder = project.path_of(FOLDER);
        let old = read_file(&folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { folder, opened: SystemTime::now(), old: old.unwrap_or_default(), new: BTreeMap::new(), addon: None }
    }

    pub fn addon_path(project: &Project) -> PathBuf {
        project.path_of(FOLDER).join(ADDON)
    }

    /// Stands for the settings of an output, in this project and with this very program.
    pub fn key(&self, settings: impl Debug) -> u64 {
        let program =
            std::env::current_exe().and_then(std::fs::metadata).map(|file| (file.len(), file.modified().ok()));
        hash(format!("{:?}", (settings, absolute(&self.folder), env!("CARGO_PKG_VERSION"), program.ok())).as_bytes())
    }

    /// Whether the last build wrote to `path`.
    pub fn knows(&self, path: &Path) -> bool {
        self.old.values().any(|record| record.outputs.contains_key(&absolute(path)))
    }

    /// The record of an earlier build with these settings, if its inputs and its outputs are still as they were.
    pub fn reuse(&mut self, key: u64) -> Option<&Record> {
        let record = self.old.get(&key)?.clone();
        let is_unchanged = |(path, known): (&PathBuf, &u64)| read_file(path).is_ok_and(|bytes| hash(&bytes) == *known);
        let is_fresh = record.inputs.iter().chain(&record.outputs).all(is_unchanged);
        is_fresh.then(|| &*self.new.entry(key).or_insert(record))
    }

    /// Records nothing if an input is a folder, or was saved while the build ran.
    pub fn record(&mut self, key: u64, inputs: &[PathBuf], outputs: &[Output]) {
        let inputs = inputs.iter().map(|path| {
            let bytes = read_file(path).ok()?;
            let is_settled = path.metadata().and_then(|file| file.modified()).is_ok_and(|saved| saved < self.opened);
            is_settled.then(|| (absolute(path), hash(&bytes)))
        });
        let Some(inputs) = inputs.collect() else { return };
        let mut files = BTreeMap::new();
        for Output { path, content, .. } in outputs {
            match content {
                Some(Content::File(bytes)) => files.extend([(absolute(path), hash(bytes))]),
                Some(Content::Folder(folder)) => {
                    files.extend(folder.files.iter().map(|(name, bytes)| (absolute(&path.join(name)), hash(bytes))));
                }
                None => {}
            }
        }
        let results = outputs.iter().map(|output| (output.bytes, output.reports.clone())).collect();
        self.new.insert(key, Record { inputs, outputs: files, results });
    }

    /// The folder to write once the outputs are written.
    pub fn into_content(self) -> (PathBuf, Content) {
        let files = [(FILE, serde_json::to_vec(&self.new).unwrap_or_default()), (".gitignore", b"*\n".to_vec())];
        let files = files
            .into_iter()
            .chain(self.addon.map(|bytes| (ADDON, bytes)))
            .map(|(name, bytes)| (name.to_owned(), bytes))
            .collect();
        (self.folder, Content::Folder(Folder { files, ..Folder::default() }))
    }
}
