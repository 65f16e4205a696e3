//! The packs while a script goes into them.

use std::collections::BTreeSet;

use animc_addon::PackBuilder;
use animc_bedrock::pack::{Library, Source};
use animc_core::{Diagnostic, Result};
use animc_files::json::Editor;

pub(super) struct Draft<'a, 'p> {
    pub library: &'a Library,
    /// One for each root of the library, but for base packs.
    pub packs: &'a mut [&'p mut PackBuilder],
    pub warnings: Vec<Diagnostic>,
    /// The root and the name of each JSON file that was edited or added.
    pub touched: BTreeSet<(usize, String)>,
}

impl Draft<'_, '_> {
    /// The builder of a root, for the sake of the file `name`.
    pub fn pack(&mut self, root: usize, name: &str) -> Result<&mut PackBuilder> {
        let place = &self.library.roots()[root];
        let (pack, whole_name) = (&self.library.packs()[place.pack], format!("{}{name}", place.prefix));
        if place.is_base || root >= self.packs.len() {
            let refusal = Diagnostic::new("the script needs a change to this file, and a base pack is never changed");
            return Err(refusal.with_cure("copy the definition into your own pack").in_file(pack.path_of(&whole_name)));
        }
        // A builder that has no folder knows only the files that it is given.
        if !self.packs[root].folder.contains(name) && pack.contains(&whole_name) {
            self.packs[root].folder.put(name, pack.read(&whole_name)?);
        }
        self.touched.insert((root, name.to_owned()));
        Ok(self.packs[root])
    }

    /// The name of a file in its own pack.
    pub fn name_of<'s>(&self, source: &'s Source) -> &'s str {
        &source.name[self.library.roots()[source.root].prefix.len()..]
    }

    pub fn edit<T>(&mut self, source: &Source, edit: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let name = self.name_of(source);
        self.pack(source.root, name)?.folder.edit_json(name, edit)
    }
}
