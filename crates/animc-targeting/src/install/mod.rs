//! Putting scripts into packs. Only a script's own entries change, so comments and formatting stay, and doing it again
//! changes nothing.

mod client;
mod server;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use animc_bedrock::pack::{Library, Pack, Source};
use animc_core::{Diagnostic, Result};
use animc_files::json::Editor;

use super::{Request, Script, Subject, generate};

/// New content, by the place of a pack in its [`Library`] and the name of a file in it.
pub type Changed = BTreeMap<(usize, String), Vec<u8>>;

/// The files of one pack by their names.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The files that change when scripts for `subject` are installed in its client entity, its animations and its
/// geometry, and in the behaviour pack if the library has one.
///
/// # Errors
/// If the subject has no entity, a file has no place for an entry, or the entity would have too many properties.
pub fn install(subject: &Subject, scripts: &[Script], warnings: &mut Vec<Diagnostic>) -> Result<Changed> {
    let entity = subject.entity.ok_or_else(|| Diagnostic::new("there is no client entity to install the script in"))?;
    let mut draft = Draft { library: subject.library, files: Changed::new(), warnings };
    client::modernise(&mut draft, entity)?;
    for script in scripts {
        client::install(&mut draft, subject, entity, script)?;
        server::install(&mut draft, entity, script)?;
    }
    let packs = subject.library.packs();
    draft.files.retain(|(pack, name), bytes| packs[*pack].read(name).map_or(true, |old| *old != **bytes));
    Ok(draft.files)
}

/// Generates a script for each request on the geometry of the client entity `identifier`, and installs it. The
/// entity's own scale holds. `behavior` may be empty. Each script carries its warnings.
///
/// # Errors
/// As for [`generate`] and [`install`].
pub fn install_requests(
    resources: &mut Files,
    behavior: &mut Files,
    identifier: &str,
    requests: &[Request],
) -> Result<Vec<Script>> {
    let mut scripts = Vec::new();
    for request in requests {
        let mut library = Library::new(Pack::from_files(resources.clone()));
        library.add(Pack::from_files(behavior.clone()));
        let subject = Subject::of_entity(&library, identifier)?;
        let request = Request { entity_scale: subject.entity_scale()?, ..request.clone() };
        let (mut script, mut warnings) = (generate(&subject.geometry, &request)?, Vec::new());
        for ((pack, name), bytes) in install(&subject, std::slice::from_ref(&script), &mut warnings)? {
            if pack == 0 { &mut *resources } else { &mut *behavior }.insert(name, bytes);
        }
        script.warnings.append(&mut warnings);
        scripts.push(script);
    }
    Ok(scripts)
}

/// The files as they are being changed.
struct Draft<'a> {
    library: &'a Library,
    files: Changed,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Draft<'_> {
    /// The file at `path` in the pack that holds `neighbour`.
    fn beside(&self, neighbour: &Source, path: &str) -> (usize, String) {
        let root = &self.library.roots()[neighbour.root];
        (root.pack, format!("{}{path}", root.prefix))
    }

    fn place_of(&self, source: &Source) -> (usize, String) {
        (self.library.roots()[source.root].pack, source.name.clone())
    }

    /// The content of a file, which starts as `blank` if it is new.
    fn open(&mut self, file: (usize, String), blank: &str) -> Result<&mut Vec<u8>> {
        let pack = &self.library.packs()[file.0];
        Ok(match self.files.entry(file) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let name = &entry.key().1;
                let bytes = if pack.contains(name) { pack.read(name)?.into_owned() } else { blank.into() };
                entry.insert(bytes)
            }
        })
    }

    fn edit_file<T>(
        &mut self,
        file: (usize, String),
        blank: &str,
        edit: impl FnOnce(&mut Editor) -> Result<T>,
    ) -> Result<T> {
        let path = self.library.packs()[file.0].path_of(&file.1);
        let bytes = self.open(file, blank)?;
        let mut editor = Editor::open(bytes).map_err(|error| error.in_file(&path))?;
        let outcome = edit(&mut editor).map_err(|error| error.in_file(&path))?;
        *bytes = editor.to_bytes();
        Ok(outcome)
    }

    fn edit<T>(&mut self, source: &Source, edit: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        self.edit_file(self.place_of(source), "", edit)
    }
}
