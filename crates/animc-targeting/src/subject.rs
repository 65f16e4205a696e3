//! Finding in a pack what a script is written for.

use animc_bedrock::Skeleton;
use animc_bedrock::files::{Animation, Entity, Expr, Geometry};
use animc_bedrock::pack::{Found, Library};
use animc_core::{Diagnostic, Result};
use animc_files::{name_list, unknown_name};

use super::clip::During;
use super::formula::Formula;

/// A geometry of a pack, and the client entity that shows it.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    pub library: &'a Library,
    pub entity: Option<Found<'a, Entity>>,
    /// As it is written.
    pub definition: Found<'a, Geometry>,
    /// With all that it inherits.
    pub geometry: Geometry,
    pub skeleton: Skeleton,
    /// Whether scripts follow all that the entity plays. If not, they are for the bare geometry.
    pub follows_entity: bool,
    /// Whether they are also for the other geometries that its render controllers may draw in this one's place.
    pub follows_render_controllers: bool,
}

impl<'a> Subject<'a> {
    /// # Errors
    /// If the geometry cannot be posed.
    pub fn new(
        library: &'a Library,
        definition: Found<'a, Geometry>,
        entity: Option<Found<'a, Entity>>,
    ) -> Result<Self> {
        let (geometry, skeleton) = library.skeleton(definition)?;
        Ok(Self {
            library,
            entity,
            definition,
            geometry,
            skeleton,
            follows_entity: false,
            follows_render_controllers: false,
        })
    }

    /// The client entity with this identifier, on its default geometry. Scripts follow it whole.
    ///
    /// # Errors
    /// If either is missing, or the geometry cannot be posed.
    pub fn of_entity(library: &'a Library, identifier: &str) -> Result<Self> {
        let known = || library.entities().map(|entity| entity.item.identifier.as_str());
        let entity = library.newest_entities().into_iter().find(|entity| entity.identifier.as_str() == identifier);
        let entity = entity.ok_or_else(|| unknown_name("client entity", identifier, known()))?;
        let definition = library.geometries_of(entity).next().ok_or_else(|| {
            Diagnostic::new(format!("the geometry of {identifier} is not defined")).with_cure("add its .geo.json")
        })?;
        Ok(Self {
            follows_entity: true,
            follows_render_controllers: true,
            ..Self::new(library, definition, Some(entity))?
        })
    }

    /// Whether a bone and its parents rest as they do in `other`, or one of the two lacks it.
    pub fn has_the_pivots_of(&self, other: &Subject, bone: &str) -> bool {
        let [ours, theirs] = [&self.skeleton, &other.skeleton].map(|skeleton| {
            let joints = skeleton.lineage(skeleton.find(bone)?).map(|joint| &skeleton.joints()[joint]);
            Some(joints.map(|joint| (joint.pivot, joint.rotation)).collect::<Vec<_>>())
        });
        ours.zip(theirs).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// The entity's `scale` times its `scaleX`, `scaleY` and `scaleZ`.
    ///
    /// # Errors
    /// If one of them is more than an expression.
    pub fn entity_scale(&self) -> Result<[Formula; 3]> {
        let Some(entity) = self.entity else { return Ok([1.0; 3].map(Formula::from)) };
        let read = |scale: &Expr| Formula::of(scale, entity.source.version);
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
    pub(super) fn during(&self, clip: &str) -> Result<During> {
        let listed = || self.entity.into_iter().flat_map(|entity| self.library.animations_of(entity));
        let all = || self.library.all(|file| &file.animations);
        let end = format!(".{}", clip.to_lowercase());
        let ends_so = |found: &Found<Animation>| format!(".{}", found.id.to_lowercase()).ends_with(&end);
        let mut fitting: Vec<_> = listed().filter(|(name, _)| name.eq_ignore_ascii_case(clip)).map(|it| it.1).collect();
        if fitting.is_empty() {
            fitting.extend(listed().map(|it| it.1).filter(ends_so));
            fitting.sort_by_key(|found| (found.source.index, found.span));
            fitting.dedup_by_key(|found| (found.source.index, found.span));
        }
        if fitting.is_empty() {
            fitting.extend(all().filter(ends_so));
        }
        if fitting.is_empty() {
            fitting.extend(self.library.all_with_bases(|file| &file.animations).filter(ends_so));
        }
        let found = match fitting[..] {
            [found] => found,
            [] => {
                let ends = all().filter(|_| self.entity.is_none()).filter_map(|it| it.item.id.rsplit('.').next());
                return Err(unknown_name("clip", clip, listed().map(|(name, _)| name.as_str()).chain(ends)));
            }
            _ => {
                let ids = name_list(fitting.iter().map(|found| found.item.id.as_str()));
                let message = format!("{clip:?} fits several clips");
                return Err(Diagnostic::new(message).with_cure(format!("name one of {ids}")));
            }
        };
        found.source.require_sound(found.span)?;
        Ok(During { animation: found.item.clone(), version: found.source.version })
    }
}
