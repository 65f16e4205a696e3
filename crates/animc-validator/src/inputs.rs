//! Sorts what the user named into Bedrock files, which are checked together, and assets, which are checked alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use animc_bedrock::files::Definitions;
use animc_bedrock::pack::{FOLDERS, Source, has_extension};
use animc_bedrock::{Library, Pack};
use animc_converter::Input;
use animc_converter::formats::INPUTS;
use animc_core::{Diagnostic, Result};
use animc_files::read_file;

use crate::settings::{absolute, overspent};
use crate::{Finding, Settings};

#[derive(Default)]
pub(crate) struct Inputs {
    pub library: Library,
    /// The sources that findings are reported for. The others are there to be referred to.
    pub checked: BTreeSet<usize>,
    pub assets: BTreeSet<PathBuf>,
    /// At most one for each file that is neither.
    pub findings: Vec<Finding>,
    pub failures: Vec<Diagnostic>,
}

pub(crate) fn gather(paths: &[PathBuf], settings: &Settings) -> Inputs {
    let mut gatherer = Gatherer { inputs: Inputs::default(), settings, by_path: BTreeMap::new(), indexed: 0 };
    let (mut seen, mut failures) = (BTreeSet::new(), Vec::new());
    let wanted = paths.iter().filter(|path| seen.insert(absolute(path)) && !settings.excludes(path));
    let (folders, files): (Vec<_>, Vec<_>) = wanted.partition(|path| path.is_dir());
    // The walk of a folder passes over what is hidden, so that counts where it is named.
    let is_covered = |folder: &Path| {
        let own = absolute(folder);
        let mut walked_from = own.ancestors().take_while(|path| !is_passed_over(path)).filter_map(Path::parent);
        walked_from.any(|above| seen.contains(above))
    };
    for folder in folders.into_iter().filter(|folder| !is_covered(folder)) {
        failures.extend(gatherer.add_folder(folder).err());
    }
    failures.extend(files.into_iter().filter_map(|file| gatherer.add_file(file).err()));
    for base in &settings.bases {
        failures.extend(Pack::open(base, true).map(|pack| gatherer.inputs.library.add(pack)).err());
    }
    Inputs { failures, ..gatherer.inputs }
}

fn outside_links(pack: &Pack, settings: &Settings) -> Vec<Finding> {
    let findings = pack.outside_links(false).filter_map(|error| Some(Finding::from_error(&error, error.file()?, "")));
    findings.filter(|finding| !settings.excludes(&finding.file)).collect()
}

fn is_passed_over(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "node_modules" || folder.join("CACHEDIR.TAG").is_file()
}

struct Gatherer<'a> {
    inputs: Inputs,
    settings: &'a Settings,
    /// The first `indexed` sources, by absolute path.
    by_path: BTreeMap<PathBuf, usize>,
    indexed: usize,
}

impl Gatherer<'_> {
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut pack = Pack::from_folder_where(folder, self.settings.read.allow_outside, &|name, _| {
            !is_passed_over(&folder.join(name))
        })?;
        self.inputs.findings.extend(outside_links(&pack, self.settings));
        let is_other = |name: &&str| INPUTS.iter().any(|format| !format.is_external() && format.names(name.as_ref()));
        for name in pack.names().filter(is_other).map(str::to_owned).collect::<Vec<_>>() {
            pack.remove(&name);
            match pack.path_of(&name) {
                path if self.settings.excludes(&path) => {}
                path if has_extension(&name, &["mcpack", "mcaddon"]) => self.add_file(&path)?,
                path => drop(self.inputs.assets.insert(path)),
            }
        }
        if !is_inside_a_pack(folder) {
            self.add_pack(pack);
            return Ok(());
        }
        let files = pack.names().filter(|name| has_extension(name, &["json"])).map(|name| pack.path_of(name));
        for path in files.filter(|path| !self.settings.excludes(path)) {
            let source = self.source_at(&path)?;
            self.inputs.checked.extend(source);
        }
        Ok(())
    }

    fn add_pack(&mut self, pack: Pack) {
        let Inputs { library, checked, .. } = &mut self.inputs;
        let first = library.sources().len();
        library.add(pack);
        let is_checked = |source: &&Source| is_bedrock(library, source) && !self.settings.excludes(&source.path);
        checked.extend(library.sources()[first..].iter().filter(is_checked).map(|source| source.index));
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let format = match Input::open(path) {
            Err(error) if error.code() == Some("io") => return Err(error),
            Ok(input) if input.is_archive() => {
                self.add_archive(input);
                return Ok(());
            }
            opened => opened.map(|input| input.format),
        };
        let is_json = animc_files::has_extension(path, &["json"]);
        if format.as_ref().is_ok_and(|format| format.is_bedrock()) || (format.is_err() && is_json) {
            let source = self.source_at(path)?;
            let library = &self.inputs.library;
            if let Some(index) =
                source.filter(|&index| format.is_ok() || is_bedrock(library, &library.sources()[index]))
            {
                self.inputs.checked.insert(index);
                return Ok(());
            }
        }
        self.inputs.assets.insert(path.to_owned());
        Ok(())
    }

    fn add_archive(&mut self, Input { path, bytes, .. }: Input) {
        let limit = self.settings.budget(&path).bytes.map(|limit| limit as f64);
        let too_large = overspent("the archive", bytes.len() as f64, "bytes", limit);
        let finding = match Pack::from_bytes(&path, bytes) {
            Ok(pack) if pack.names().any(|name| name.rsplit('/').next() == Some("manifest.json")) => {
                self.add_pack(pack);
                too_large.map(|message| Finding::new("budget-bytes", &path, message))
            }
            Ok(pack) => {
                self.add_pack(pack);
                let is_for_import = animc_files::has_extension(&path, &["mcpack", "mcaddon"]);
                is_for_import.then(|| Finding::new("manifest", &path, "the archive holds no manifest.json"))
            }
            Err(error) => Some(Finding::from_error(&error, &path, "")),
        };
        self.inputs.findings.extend(finding);
    }

    /// The source of a JSON file. The pack around it is loaded once, however many of its files are named.
    fn source_at(&mut self, path: &Path) -> Result<Option<usize>> {
        let library = &mut self.inputs.library;
        let new = library.sources()[self.indexed..].iter().map(|source| (absolute(&source.path), source.index));
        self.by_path.extend(new);
        self.indexed = library.sources().len();
        if let Some(&index) = self.by_path.get(&absolute(path)) {
            return Ok(Some(index));
        }
        let (pack, name) = Pack::around(path, read_file(path)?, self.settings.read.allow_outside);
        self.inputs.findings.extend(outside_links(&pack, self.settings));
        let effects = Pack::from_folder_where(&pack.path_of(""), self.settings.read.allow_outside, &|top, _| {
            ["particles", "sounds"].contains(&top)
        });
        library.add(pack);
        library.add(effects.unwrap_or_default());
        Ok(library.sources()[self.indexed..].iter().find(|source| source.name == name).map(|source| source.index))
    }
}

/// Whether it is a folder such as `animations` or `models/entity`, whose files refer to the rest of their pack.
fn is_inside_a_pack(folder: &Path) -> bool {
    let is_known = |folder: &Path| {
        FOLDERS.iter().any(|known| folder.ends_with(known)) && folder.with_file_name("manifest.json").is_file()
    };
    absolute(folder).ancestors().take(4).any(is_known)
}

/// Whether a JSON file is part of a pack, and not some other file of a repository.
fn is_bedrock(library: &Library, source: &Source) -> bool {
    let root = &library.roots()[source.root];
    let inside = source.name[root.prefix.len()..].to_lowercase();
    let in_known_folder = inside.split_once('/').is_some_and(|(top, _)| FOLDERS.contains(&top));
    let is_named_so = [".geo.json", ".animation.json", ".entity.json", "controllers.json", ".molang.json"]
        .iter()
        .any(|end| inside.ends_with(end));
    let looks_so = || match &source.json {
        Ok(json) => source.definitions != Definitions::default() || json.get("format_version").is_some(),
        Err(_) => in_known_folder || source.text.contains("\"format_version\""),
    };
    root.has_manifest || is_named_so || looks_so()
}
