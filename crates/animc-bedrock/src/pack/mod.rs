//! Packs as named files, from a file, a folder or an archive, and the definitions that they hold.

mod archive;
mod library;
mod mods;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use animc_core::{Diagnostic, Result};

pub use archive::replace_in_archive;
pub use library::{Found, Library, Root, Source};
use mods::{MOD_FOLDERS, is_namespace};

/// Files in a pack.
pub const MAX_FILES: usize = 500_000;
/// The size of one JSON file or image.
pub const MAX_FILE_BYTES: u64 = 128 << 20;
/// The size of an archive, and of all that is unpacked from it.
pub const MAX_ARCHIVE_BYTES: u64 = 512 << 20;

/// Files by relative name, with `/` between the parts. It may hold several packs, as an add-on does.
#[derive(Clone, Debug, Default)]
pub struct Pack {
    /// What the names are relative to: a folder or an archive.
    base: PathBuf,
    files: BTreeMap<String, Entry>,
    /// The links that lead out of the pack and were not followed, and whether each leads to a folder.
    outside: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
enum Entry {
    Loaded(Vec<u8>),
    /// The file that the user named.
    Given(Vec<u8>),
    /// Read when it is asked for.
    OnDisk(PathBuf),
    /// A file of an archive that nothing here looks into, such as a sound.
    Listed,
}

impl Pack {
    /// A folder, an archive, or one file by itself.
    ///
    /// # Errors
    /// If it cannot be read, or is beyond the limits.
    pub fn open(path: &Path, allow_outside: bool) -> Result<Self> {
        if path.is_dir() {
            Self::from_folder(path, allow_outside)
        } else {
            Self::from_bytes(path, read_limited(path, MAX_ARCHIVE_BYTES)?)
        }
    }

    /// An archive, or one file by itself. Archives inside an archive become folders of their own name.
    ///
    /// # Errors
    /// If the archive is damaged or beyond the limits, or an entry's name leads out of it.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        if archive::is_archive(&bytes) {
            let files = archive::unpack(&bytes).map_err(|error| error.in_file(path))?;
            return Ok(Self { base: path.to_owned(), files, ..Self::default() });
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let base = path.parent().unwrap_or(path).to_owned();
        Ok(Self { base, files: BTreeMap::from([(name, Entry::Given(bytes))]), ..Self::default() })
    }

    pub fn from_files(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        Self { files: files.into_iter().map(|(name, bytes)| (name, Entry::Loaded(bytes))).collect(), ..Self::default() }
    }

    /// The files under a folder, but for hidden ones and `node_modules`. Unless `allow_outside` is set, a link that
    /// leads out of the folder is followed only to a whole pack; see [`Self::outside_links`].
    ///
    /// # Errors
    /// If it cannot be listed, or holds too many files.
    pub fn from_folder(base: &Path, allow_outside: bool) -> Result<Self> {
        Self::from_folder_where(base, allow_outside, &|_, _| true)
    }

    /// One file with the company that it may refer to, and its name among them: the rest of the pack that it lies in,
    /// or else the images and the likely JSON files beside it. With no company that can be listed, it is alone.
    pub fn around(path: &Path, bytes: Vec<u8>, allow_outside: bool) -> (Self, String) {
        let own = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let whole = Self::folder_around(path).and_then(|(folder, levels)| {
            let real = folder_of(path).canonicalize().ok()?;
            let mut parts: Vec<_> = real.iter().rev().take(levels).map(|part| part.to_string_lossy()).collect();
            parts.reverse();
            parts.push(own.as_str().into());
            let is_wanted = |top: &str| {
                ["textures", "manifest.json"].contains(&top) || FOLDERS.contains(&top) || MOD_FOLDERS.contains(&top)
            };
            Some((
                Self::from_folder_where(&folder, allow_outside, &|top, is_folder| {
                    is_wanted(top) || (levels == 0 && !is_folder)
                })
                .ok()?,
                parts.join("/"),
            ))
        });
        let (mut pack, name) = whole.unwrap_or_else(|| {
            let base = path.parent().unwrap_or(path);
            let is_likely = |name: &str| {
                let has = |word: &&str| name.to_lowercase().contains(word);
                has_extension(name, &IMAGE_EXTENSIONS)
                    || ["geo", "model", "anim", "entity", "controller"].iter().any(has)
            };
            let beside = Self::from_folder_where(base, allow_outside, &|name, is_folder| !is_folder && is_likely(name));
            (beside.unwrap_or_else(|_| Self { base: base.to_owned(), ..Self::default() }), own)
        });
        pack.outside.retain(|(link, _)| *link != name);
        pack.files.insert(name.clone(), Entry::Given(bytes));
        (pack, name)
    }

    /// [`Self::from_folder`] of a part: `wanted` is asked of each name directly in `base`,
    /// and told whether it is a folder.
    pub fn from_folder_where(base: &Path, allow_outside: bool, wanted: &dyn Fn(&str, bool) -> bool) -> Result<Self> {
        let top = if base.as_os_str().is_empty() { Path::new(".") } else { base };
        let (mut pack, mut seen) = (Self { base: base.to_owned(), ..Self::default() }, BTreeSet::new());
        let mut allowed = vec![top.canonicalize().map_err(|error| unreadable(top, &error))?];
        // Linked folders wait for the real ones, so that a folder with two names keeps its own.
        let (mut waiting, mut linked) = (vec![(top.to_owned(), String::new(), false)], Vec::new());
        while let Some((folder, prefix, is_in_pack)) = waiting.pop().or_else(|| linked.pop()) {
            let failed = |error| unreadable(&folder, &error);
            if !seen.insert(folder.canonicalize().map_err(failed)?) {
                continue;
            }
            let is_in_pack = is_in_pack || folder.join("manifest.json").is_file();
            let mut entries =
                fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(failed)?;
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
                let own = entry.file_type().map_err(failed)?;
                let kind =
                    if own.is_symlink() { fs::metadata(&path).map_or(own, |found| found.file_type()) } else { own };
                if is_clutter(&name) || (prefix.is_empty() && !wanted(&name, kind.is_dir())) {
                    continue;
                }
                let is_in_pack = is_in_pack
                    || name == "textures"
                    || FOLDERS.contains(&&*name)
                    || MOD_FOLDERS.contains(&&*name) && is_namespace(&folder);
                let is_image = has_extension(&name, &IMAGE_EXTENSIONS);
                let target = (own.is_symlink() && !allow_outside).then(|| path.canonicalize().ok()).flatten();
                if let Some(target) = target.filter(|target| !allowed.iter().any(|folder| target.starts_with(folder))) {
                    if is_in_pack {
                        pack.outside.push((format!("{prefix}{name}"), kind.is_dir()));
                    }
                    if is_in_pack || is_image {
                        continue;
                    }
                    allowed.push(target);
                }
                if kind.is_file() {
                    pack.files.insert(format!("{prefix}{name}"), Entry::OnDisk(path));
                } else if kind.is_dir() {
                    let queue = if own.is_symlink() { &mut linked } else { &mut waiting };
                    queue.push((path, format!("{prefix}{name}/"), is_in_pack));
                }
            }
            if pack.files.len() + seen.len() > MAX_FILES {
                return Err(beyond_limit(format!("the folder holds more than {MAX_FILES} files")).in_file(base));
            }
        }
        Ok(pack)
    }

    /// An error for each link that was not followed. Unless `all` are asked for, only for those that animc would read.
    pub fn outside_links(&self, all: bool) -> impl Iterator<Item = Diagnostic> {
        let is_read = move |(name, is_folder): &&(String, bool)| {
            all || *is_folder || has_extension(name, &["json", "js"]) || has_extension(name, &IMAGE_EXTENSIONS)
        };
        self.outside.iter().filter(is_read).map(|(name, _)| link_leads_outside(&self.path_of(name)))
    }

    /// # Errors
    /// The first of [`Self::outside_links`].
    pub fn inside(self) -> Result<Self> {
        let first = self.outside_links(false).next();
        first.map_or(Ok(self), Err)
    }

    /// The folder of the pack that a file on disk lies in, and how many folders lie between: the nearest with a
    /// manifest, a mod's namespace, or else the one above a folder such as `animations`.
    fn folder_around(file: &Path) -> Option<(PathBuf, usize)> {
        const REACH: usize = 8;
        let real = folder_of(file).canonicalize().ok()?;
        let folders: Vec<&Path> = real.ancestors().take(REACH).collect();
        let is_known =
            |level: usize| folders.get(level).is_some_and(|folder| FOLDERS.iter().any(|known| folder.ends_with(known)));
        let is_root =
            |&level: &usize| (level == 0 || is_known(level - 1)) && folders[level].join("manifest.json").is_file();
        // `models/entity` is one of the known folders inside another.
        let above_known = || (0..2).rfind(|&level| is_known(level)).map(|level| level + 1);
        let is_of_a_mod = |&level: &usize| {
            is_namespace(folders[level]) && MOD_FOLDERS.iter().any(|it| folders[level - 1].ends_with(it))
        };
        let above_mod = || (1..folders.len()).find(is_of_a_mod);
        let levels = (0..folders.len()).find(is_root).or_else(above_mod).or_else(above_known)?;
        // The path keeps the user's spelling as far as that reaches.
        let target = *folders.get(levels)?;
        let leads_there = |path: &&Path| path.join(".").canonicalize().is_ok_and(|found| found == target);
        Some((file.ancestors().nth(levels + 1).filter(leads_there).unwrap_or(target).to_owned(), levels))
    }

    /// In rising order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Those of [`Self::names`] that start with `prefix`.
    pub fn names_under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.files
            .range(prefix.to_owned()..)
            .map(|(name, _)| name.as_str())
            .take_while(move |name| name.starts_with(prefix))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    /// Whether a file is JSON by its name, or was named by the user.
    fn is_json(&self, name: &str) -> bool {
        has_extension(name, &["json"]) || matches!(self.files.get(name), Some(Entry::Given(_)))
    }

    /// How to show a file to the user: its name after the folder or the archive.
    pub fn path_of(&self, name: &str) -> PathBuf {
        name.split('/').fold(self.base.clone(), |path, part| path.join(part))
    }

    /// Where a file is on disk, unless it is in memory.
    pub fn on_disk(&self, name: &str) -> Option<&Path> {
        if let Entry::OnDisk(path) = self.files.get(name)? { Some(path) } else { None }
    }

    /// # Errors
    /// If there is no such file, or it cannot be read.
    pub fn read(&self, name: &str) -> Result<Cow<'_, [u8]>> {
        match self.files.get(name) {
            Some(Entry::Loaded(bytes) | Entry::Given(bytes)) => Ok(Cow::Borrowed(bytes)),
            Some(Entry::OnDisk(path)) => read_limited(path, MAX_FILE_BYTES).map(Cow::Owned),
            _ => Err(unreadable(&self.path_of(name), &io::ErrorKind::NotFound.into())),
        }
    }
}

/// The folders of a pack that hold what animation needs.
pub const FOLDERS: [&str; 7] =
    ["animations", "animation_controllers", "attachables", "entities", "entity", "models", "render_controllers"];

/// The extensions that a texture's path leaves out, in the order that they are tried.
pub const IMAGE_EXTENSIONS: [&str; 4] = ["tga", "png", "jpg", "jpeg"];

/// Whether `name` ends in one of the lower-case `extensions`, in any case.
pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The refusal to go through the link at `path`.
pub fn link_leads_outside(path: &Path) -> Diagnostic {
    let help = "put what it leads to in its place, or pass --allow-outside if you trust this pack";
    Diagnostic::new("this link leads outside the pack").with_code("uri").with_cure(help).in_file(path)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn is_clutter(part: &str) -> bool {
    part.starts_with('.') || matches!(part, "node_modules" | "__MACOSX")
}

fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let too_large = || beyond_limit(format!("the file is larger than the limit of {} MiB", limit >> 20)).in_file(path);
    let file = fs::File::open(path).map_err(|error| unreadable(path, &error))?;
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    if stated > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(stated as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn beyond_limit(message: String) -> Diagnostic {
    Diagnostic::new(message).with_code("limit").with_cure("name one pack, or split it")
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let refusal = Diagnostic::new(format!("cannot read it: {error}")).with_cure("check the path and its permissions");
    refusal.with_code("io").in_file(path)
}
