//! Putting scripts into packs. Only a script's own entries change, so comments and formatting stay, and doing it again
//! changes nothing.

mod client;
mod server;

use animc_addon::{PackBuilder, Packs};
use animc_bedrock::pack::{Library, Source};
use animc_core::{Diagnostic, Result};
use animc_files::json::Editor;

use super::{Request, Script, Subject, generate};

/// Installs a script for `subject` in its client entity, its animations and its geometry, and in the behavior pack if
/// the library has one. `packs` holds a builder for each root of that library. Gives the warnings.
///
/// # Errors
/// If the subject has no entity, a file has no place for an entry, or the entity would have too many properties.
pub fn install(subject: &Subject, script: &Script, packs: Vec<&mut PackBuilder>) -> Result<Vec<Diagnostic>> {
    let entity = subject.entity.ok_or_else(|| Diagnostic::new("there is no client entity to install the script in"))?;
    let mut draft = Draft { library: subject.library, packs, warnings: Vec::new() };
    client::modernise(&mut draft, entity)?;
    client::install(&mut draft, subject, entity, script)?;
    server::install(&mut draft, entity, script)?;
    Ok(draft.warnings)
}

/// Generates a script on the geometry of the client entity `identifier`, and installs it. The entity's own scale
/// holds. The script carries its warnings.
///
/// # Errors
/// As for [`generate`] and [`install`].
pub fn install_request(packs: &mut Packs, identifier: &str, request: &Request) -> Result<Script> {
    let library = packs.library();
    let subject = Subject::of_entity(&library, identifier)?;
    let mut script =
        generate(&subject.geometry, &Request { entity_scale: subject.entity_scale()?, ..request.clone() })?;
    let warnings = install(&subject, &script, vec![&mut packs.resources, &mut packs.behavior])?;
    script.warnings.extend(warnings);
    Ok(script)
}

/// The packs as they are being changed.
struct Draft<'a> {
    library: &'a Library,
    packs: Vec<&'a mut PackBuilder>,
    warnings: Vec<Diagnostic>,
}

impl Draft<'_> {
    fn edit<T>(&mut self, source: &Source, edit: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let name = &source.name[self.library.roots()[source.root].prefix.len()..];
        self.packs[source.root].folder.edit_json(name, edit)
    }
}
