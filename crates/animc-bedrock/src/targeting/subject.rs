//! Finding in a pack what a script is written for.

use animc_core::{Diagnostic, Result};
use animc_molang::did_you_mean;

use super::clip::formula_of;
use super::{During, Formula};
use crate::files::{Entity, Expr, Geometry, ShortName};
use crate::pack::{Found, Library};

/// A geometry of a pack, and the client entity that shows it.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    pub library: &'a Library,
    pub entity: Option<Found<'a, Entity>>,
    /// As it is written.
    pub definition: Found<'a, Geometry>,
    /// With all that it inherits.
    pub geometry: Geometry,
}

impl<'a> Subject<'a> {
    /// # Errors
    /// If the geometry cannot be posed.
    pub fn new(
        library: &'a Library,
        definition: Found<'a, Geometry>,
        entity: Option<Found<'a, Entity>>,
    ) -> Result<Self> {
        Ok(Self { library, entity, definition, geometry: library.skeleton(definition)?.0 })
    }

    /// The entity with this identifier; or else the only one that shows this geometry; or else the only one.
    ///
    /// # Errors
    /// If that leaves none or several, or its geometry is missing or cannot be posed.
    pub fn of_entity(library: &'a Library, identifier: Option<&str>, geometry: Option<&str>) -> Result<Self> {
        let shown = |entity: &'a Entity| {
            entity.geometries.iter().find(|entry| geometry.is_some_and(|id| entry.target.eq_ignore_ascii_case(id)))
        };
        let mut entities: Vec<_> = library.entities().collect();
        if let Some(wanted) = identifier {
            let known = entities.iter().map(|entity| entity.item.identifier.as_str()).collect();
            entities.retain(|entity| names(&entity.identifier, wanted, ':'));
            if entities.is_empty() {
                return Err(unknown("entity", wanted, known));
            }
        }
        if entities.iter().any(|entity| shown(entity.item).is_some()) {
            entities.retain(|entity| shown(entity.item).is_some());
        }
        // Of several with one identifier, the game takes the newest.
        entities.sort_by_key(|entity| (entity.item.identifier.as_str(), std::cmp::Reverse(entity.min_engine_version)));
        entities.dedup_by_key(|entity| entity.item.identifier.as_str());
        let entity = only(entities, "client entity", "--entity", |entity| &entity.item.identifier)?;
        let entry = shown(entity.item).or(ShortName::main(&entity.item.geometries));
        let definition = entry.and_then(|entry| library.geometry(&entry.target, entity.source)).ok_or_else(|| {
            Diagnostic::new(format!("the geometry of {} is not defined", entity.identifier))
                .with_cure("add its .geo.json to the pack")
                .in_file(&entity.source.path)
        })?;
        Self::new(library, definition, Some(entity))
    }

    /// The one of `candidates` with this identifier; or else the only one that has this bone; or else the only one.
    ///
    /// # Errors
    /// If that leaves none or several, or it cannot be posed.
    pub fn of_geometry(
        library: &'a Library,
        mut candidates: Vec<Found<'a, Geometry>>,
        identifier: Option<&str>,
        bone: &str,
    ) -> Result<Self> {
        let has_bone = |found: &Found<Geometry>| found.bones.iter().any(|known| known.name.eq_ignore_ascii_case(bone));
        if let Some(wanted) = identifier {
            let known = candidates.iter().map(|found| found.item.identifier.as_str()).collect();
            candidates.retain(|found| {
                found
                    .identifier
                    .trim_start_matches("geometry.")
                    .eq_ignore_ascii_case(wanted.trim_start_matches("geometry."))
            });
            if candidates.is_empty() {
                return Err(unknown("geometry", wanted, known));
            }
        } else if candidates.iter().any(has_bone) {
            candidates.retain(has_bone);
        }
        Self::new(library, only(candidates, "geometry", "--geometry", |found| &found.item.identifier)?, None)
    }

    /// The entity's `scale` times its `scaleX`, `scaleY` and `scaleZ`.
    ///
    /// # Errors
    /// If one of them is more than an expression.
    pub fn entity_scale(&self) -> Result<[Formula; 3]> {
        let Some(entity) = self.entity else { return Ok([1.0; 3].map(Formula::from)) };
        let read = |scale: &Expr| formula_of(scale, entity.source.version);
        let along = |axis: usize| match (&entity.scale, &entity.axis_scales[axis]) {
            (None, None) => Ok(1.0.into()),
            (Some(scale), None) | (None, Some(scale)) => read(scale),
            (Some(whole), Some(scale)) => format!("({}) * ({})", read(whole)?, read(scale)?).parse(),
        };
        let all = || Ok([along(0)?, along(1)?, along(2)?]);
        all().map_err(|error: Diagnostic| {
            error.about("scale").with_cure("give --entity-scale").in_file(&entity.source.path)
        })
    }

    /// The animation that `clip` names: by the entity's short name, by its id, or by the end of its id.
    ///
    /// # Errors
    /// If there is none, or several, or it is not sound.
    pub fn during(&self, clip: &str, time: Option<Formula>) -> Result<During> {
        let own = |entry: &ShortName| self.library.animation(&entry.target, self.entity?.source);
        let table = self.entity.map_or(&[][..], |entity| &entity.item.animations);
        let found = match ShortName::find(table, clip).and_then(own) {
            Some(found) => found,
            None => {
                let all = || self.library.all(|file| &file.animations);
                let fitting: Vec<_> = all().filter(|found| names(&found.id, clip, '.')).collect();
                if fitting.is_empty() {
                    let short = table.iter().filter(|entry| own(entry).is_some()).map(|entry| entry.name.as_str());
                    let ends = all().filter(|_| table.is_empty()).filter_map(|found| found.item.id.rsplit('.').next());
                    return Err(unknown("clip", clip, short.chain(ends).collect()));
                }
                only(fitting, "clip of that name", "its whole id", |found| &found.item.id)?
            }
        };
        found.source.require_sound(found.span)?;
        Ok(During { animation: found.item.clone(), version: found.source.version, time })
    }
}

/// Whether `wanted` is `identifier`, or its end after a `separator`.
fn names(identifier: &str, wanted: &str, separator: char) -> bool {
    let rest = identifier.to_lowercase();
    rest.strip_suffix(&wanted.to_lowercase()).is_some_and(|start| start.is_empty() || start.ends_with(separator))
}

fn only<T>(mut found: Vec<T>, kind: &str, chooser: &str, name: impl Fn(&T) -> &str) -> Result<T> {
    match found.len() {
        1 => Ok(found.remove(0)),
        0 => Err(Diagnostic::new(format!("there is no {kind}")).with_cure("check the path")),
        _ => Err(Diagnostic::new(format!("there is more than one {kind}"))
            .with_cure(format!("choose with {chooser}: {}", list(found.iter().map(name).collect())))),
    }
}

pub(super) fn unknown(kind: &str, name: &str, known: Vec<&str>) -> Diagnostic {
    Diagnostic::new(format!("there is no {kind} {name:?}")).with_cure(match did_you_mean(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None if known.is_empty() => format!("give an input that has a {kind}"),
        None => format!("choose among {}", list(known)),
    })
}

pub(super) fn list(names: Vec<&str>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    names[..names.len().min(SHOWN)].join(", ") + &more
}
