//! What holds across all the files of the packs.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::Library;
use animc_bedrock::files::Dialect;
use animc_bedrock::pack::{Source, has_extension};
use animc_files::json::{Json, Problem, Text};

use super::fault;
use super::molang::assigned_in;
use crate::Finding;

#[derive(Default)]
pub(super) struct Registry<'a> {
    pub particles: BTreeSet<&'a str>,
    pub sounds: BTreeSet<&'a str>,
    /// The files that are not JSON.
    broken: Vec<&'a Source>,
    /// Variables that an entity may get from outside: from an attachable, from the server by `playAnimation`, or from a
    /// file that is broken.
    pub outside_variables: BTreeSet<String>,
    /// For suggestions, each once.
    pub animations: BTreeSet<&'a str>,
    pub geometries: BTreeSet<&'a str>,
    pub render_controllers: BTreeSet<&'a str>,
}

impl<'a> Registry<'a> {
    pub fn new(library: &'a Library) -> Self {
        let broken = library.sources().iter().filter(|source| source.json.is_err());
        let mut registry = Self { broken: broken.collect(), ..Self::default() };
        for source in library.sources() {
            let (Ok(json), file) = (&source.json, &source.definitions) else {
                registry.outside_variables.extend(assigned_in(&source.text));
                continue;
            };
            registry
                .particles
                .extend(json.at(&["particle_effect", "description", "identifier"]).and_then(Json::as_str));
            if source.name.ends_with("sound_definitions.json") {
                let sounds = json.get("sound_definitions").unwrap_or(json).members();
                registry.sounds.extend(sounds.iter().map(|member| member.key.as_str()));
            }
            if library.roots()[source.root].is_behaviour {
                registry.note_commands(&source.text);
                continue;
            }
            let attachable = file.entity.iter().filter(|entity| entity.attachable);
            registry
                .outside_variables
                .extend(attachable.flat_map(|entity| &entity.parent_setup).flat_map(|line| assigned_in(line)));
            registry.animations.extend(file.animations.iter().map(|animation| animation.id.as_str()));
            registry.animations.extend(file.controllers.iter().map(|controller| controller.id.as_str()));
            registry.geometries.extend(file.geometries.iter().map(|geometry| geometry.identifier.as_str()));
            registry.render_controllers.extend(file.render_controllers.iter().map(|controller| controller.id.as_str()));
        }
        for pack in library.packs() {
            let code = pack
                .names()
                .filter(|name| has_extension(name, &["js", "mcfunction"]))
                .filter_map(|name| pack.read(name).ok());
            code.for_each(|bytes| registry.note_commands(&String::from_utf8_lossy(&bytes)));
        }
        registry
    }

    /// Whether an id that `from` names may stand in a file that is broken, which is reported already.
    pub fn may_be_in_a_broken_file(&self, id: &str, from: &Source) -> bool {
        const FOLDERS: [(&str, &str); 4] = [
            ("geometry.", "models/"),
            ("controller.render.", "render_controllers/"),
            ("controller.", "animation_controllers/"),
            ("animation.", "animations/"),
        ];
        let own = FOLDERS.iter().find(|(prefix, _)| id.starts_with(prefix));
        let folders = own.map_or(["particles/", "sounds/"], |&(_, folder)| [folder; 2]);
        self.broken.iter().any(|broken| {
            let may_be_cut_short =
                broken.root == from.root && folders.iter().any(|folder| broken.name.contains(folder));
            may_be_cut_short || broken.text.contains(id)
        })
    }

    fn note_commands(&mut self, text: &str) {
        if text.contains("playanimation") || text.contains("playAnimation") {
            self.outside_variables.extend(assigned_in(text));
        }
    }
}

/// Ids that one pack defines more than once.
pub(super) fn clashes(library: &Library) -> Vec<(usize, Problem)> {
    let (mut first, mut problems): (BTreeMap<_, (&Source, &Text)>, _) = (BTreeMap::new(), Vec::new());
    let mods_files = library.sources().iter().filter(|source| source.definitions.dialect == Dialect::GeckoLib);
    let with_mods_files: BTreeSet<usize> = mods_files.map(|source| source.root).collect();
    // In a mod, ids count only within their file.
    for source in library.sources().iter().filter(|source| !with_mods_files.contains(&source.root)) {
        let file = &source.definitions;
        // Entities may come in several versions, of which the game takes the newest that it can.
        let entity = file
            .entity
            .iter()
            .map(|entity| (&entity.identifier, 1 + u8::from(entity.attachable), entity.min_engine_version));
        let ids = (file.geometries.iter().map(|geometry| &geometry.identifier))
            .chain(file.animations.iter().map(|animation| &animation.id))
            .chain(file.controllers.iter().map(|controller| &controller.id))
            .chain(file.render_controllers.iter().map(|controller| &controller.id))
            .chain(file.behaviour.iter().map(|entity| &entity.identifier));
        for (id, kind, version) in ids.map(|id| (id, 0, None)).chain(entity) {
            match first.entry((source.root, kind, version, id.to_lowercase())) {
                Entry::Vacant(vacant) => drop(vacant.insert((source, id))),
                Entry::Occupied(earlier) => {
                    let (other, spelled) = earlier.get();
                    let (code, name) = (
                        if spelled.value == id.value { "duplicate-id" } else { "case-clash" },
                        &other.name[library.roots()[other.root].prefix.len()..],
                    );
                    problems
                        .push((source.index, fault(code, id.span, format!("{spelled} is defined in {name} already"))));
                }
            }
        }
    }
    problems
}

/// Files whose names differ only in case, in the packs that are checked whole.
pub(super) fn case_clashes<'a>(library: &'a Library, checked: &BTreeSet<usize>) -> impl Iterator<Item = Finding> + 'a {
    let manifests =
        checked.iter().map(|&index| &library.sources()[index]).filter(|source| source.definitions.manifest.is_some());
    let roots: Vec<_> = manifests.map(|source| &library.roots()[source.root]).collect();
    roots.into_iter().flat_map(|root| {
        let (pack, mut seen) = (&library.packs()[root.pack], BTreeMap::new());
        pack.names_under(&root.prefix).filter_map(move |name| {
            let other = seen.insert(name.to_lowercase(), &name[root.prefix.len()..])?;
            Some(Finding::new("case-clash", &pack.path_of(name), format!("this file and {other} differ only in case")))
        })
    })
}
