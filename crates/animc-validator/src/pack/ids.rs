//! Whether the ids and paths in a client entity's tables lead anywhere.

use std::cell::Cell;
use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Entity, ShortName};
use animc_bedrock::pack::{Found, IMAGE_EXTENSIONS};
use animc_files::json::{Problem, Text};
use animc_molang::did_you_mean;

use super::registry::Registry;
use super::{MOST_SUGGESTIONS, fault};
use crate::vanilla::Vanilla;

/// The game's folders of textures that the built-in table does not list.
const OPEN_TEXTURE_FOLDERS: [&str; 12] = [
    "blocks",
    "colormap",
    "environment",
    "gui",
    "items",
    "map",
    "misc",
    "painting",
    "particle",
    "particles",
    "trims",
    "ui",
];
/// How the names of the game's own sounds start.
const VANILLA_SOUNDS: [&str; 15] = [
    "ambient",
    "armor",
    "block",
    "damage",
    "dig",
    "fall",
    "fire",
    "game",
    "item",
    "minecraft",
    "mob",
    "note",
    "random",
    "step",
    "ui",
];

pub(super) fn check(library: &Library, registry: &Registry<'_>, entity: Found<'_, Entity>) -> Vec<Problem> {
    let (ids, Found { source, item }) = (Ids { library, registry, entity, suggestions: Cell::new(0) }, entity);
    let geometries = targets(&item.geometries).filter(|id| library.geometry(id, source).is_none());
    let animations = (targets(&item.animations).chain(targets(&item.legacy_controllers)))
        .filter(|id| library.animation(id, source).is_none() && library.controller(id, source).is_none());
    let drawers = item.render_controllers.iter().map(|play| &play.name);
    let drawers = drawers.filter(|id| library.render_controller(id, source).is_none());
    (geometries.filter_map(|id| ids.undefined("missing-geometry", id, Vanilla::Geometry, &registry.geometries)))
        .chain(
            animations
                .filter_map(|id| ids.undefined("missing-animation", id, Vanilla::Animation, &registry.animations)),
        )
        .chain(drawers.filter_map(|id| {
            ids.undefined("missing-render-controller", id, Vanilla::RenderController, &registry.render_controllers)
        }))
        .chain(targets(&item.textures).filter_map(|path| ids.texture(path)))
        .chain(targets(&item.particles).filter_map(|id| ids.particle(id)))
        .chain(targets(&item.sounds).filter_map(|id| ids.sound(id)))
        .collect()
}

fn targets(table: &[ShortName]) -> impl Iterator<Item = &Text> {
    table.iter().map(|entry| &entry.target)
}

struct Ids<'a> {
    library: &'a Library,
    registry: &'a Registry<'a>,
    entity: Found<'a, Entity>,
    suggestions: Cell<usize>,
}

impl Ids<'_> {
    fn is_excused(&self, id: &str) -> bool {
        self.registry.may_be_in_a_broken_file(id, self.entity.source)
    }

    fn suggest<'n>(&self, problem: Problem, id: &str, known: impl Iterator<Item = &'n str>) -> Problem {
        let made = self.suggestions.replace(self.suggestions.get() + 1);
        if made < MOST_SUGGESTIONS { problem.suggesting(id, known) } else { problem }
    }

    /// Judges an id that no pack defines.
    fn undefined(&self, code: &'static str, id: &Text, vanilla: Vanilla, known: &BTreeSet<&str>) -> Option<Problem> {
        (!vanilla.has(id) && !self.is_excused(id)).then(|| {
            let others = vanilla.all().filter(|other| !known.contains(other));
            self.suggest(fault(code, id.span, format!("{id} is not defined")), id, known.iter().copied().chain(others))
        })
    }

    fn texture(&self, path: &Text) -> Option<Problem> {
        if let Some((_, name)) = self.library.image(path, self.entity.source) {
            let is_exact = name.ends_with(path.as_str())
                || name.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(path.as_str()));
            return (!is_exact)
                .then(|| fault("texture-case", path.span, format!("the file of {path} is spelled {name}")));
        }
        let stem = IMAGE_EXTENSIONS
            .iter()
            .find_map(|extension| path.strip_suffix(extension)?.strip_suffix('.'))
            .unwrap_or(path);
        let is_open = stem.split('/').nth(1).is_some_and(|folder| OPEN_TEXTURE_FOLDERS.contains(&folder))
            || stem.starts_with("atlas.");
        let known = self.library.image_paths().chain(Vanilla::Texture.all());
        (!is_open && !Vanilla::Texture.has(stem)).then(|| {
            self.suggest(fault("missing-texture", path.span, format!("there is no image {path}")), stem, known)
        })
    }

    fn particle(&self, id: &Text) -> Option<Problem> {
        let known = &self.registry.particles;
        (!id.starts_with("minecraft:") && !known.contains(id.as_str()) && !self.is_excused(id)).then(|| {
            fault("missing-particle", id.span, format!("there is no particle effect {id}"))
                .suggesting(id, known.iter().copied())
        })
    }

    /// The game's own sounds are not known here, so only a name that is clearly meant to be the pack's is missed.
    fn sound(&self, id: &Text) -> Option<Problem> {
        fn family(id: &str) -> &str {
            id.split(['.', ':']).next().unwrap_or_default()
        }
        fn group(id: &str) -> Option<&str> {
            id.rsplit_once('.').map(|(group, _)| group)
        }
        let known = || self.registry.sounds.iter().copied();
        let is_of_the_pack = || {
            let mut own = known().chain([self.entity.identifier.as_str()]);
            !VANILLA_SOUNDS.contains(&family(id)) && (id.contains(':') || own.any(|other| family(other) == family(id)))
        };
        let is_slip = || did_you_mean(id, known().filter(|other| group(other) == group(id))).is_some();
        let is_missing = !self.registry.sounds.contains(id.as_str()) && (is_of_the_pack() || is_slip());
        (is_missing && !self.is_excused(id)).then(|| {
            fault("missing-sound", id.span, format!("no sound_definitions.json defines {id}")).suggesting(id, known())
        })
    }
}
