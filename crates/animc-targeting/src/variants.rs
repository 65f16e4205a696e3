//! The geometries that render controllers choose between, such as an adult's and a baby's.
//!
//! Those in which the bone and its parents rest alike are one *variant*, and each variant gets a solver of its own. The
//! script repeats the render controllers' choice to know which one to play.

use animc_bedrock::Skeleton;
use animc_bedrock::files::{Entity, Expr, Geometry, RenderController, ShortName};
use animc_bedrock::pack::{Found, Library};
use animc_bedrock::space::model_to_file;
use animc_core::{Diagnostic, Result};
use animc_files::{names, unknown_name};
use animc_molang::{Kind, Resource, Version};
use glam::DVec3;

use super::code::Code;
use super::formula::Formula;
use super::request::{Goal, Request};
use super::subject::Subject;
use super::term::{Term, piecewise};

/// How deep arrays may name arrays.
const MAX_ARRAY_DEPTH: usize = 2;

/// A render controller's `geometry`, as a decision tree over Molang.
#[derive(Debug)]
enum Pick<'a> {
    /// An id.
    Geometry(&'a str),
    Nothing,
    If(String, Box<[Pick<'a>; 2]>),
    Index(String, Vec<Pick<'a>>),
    /// Molang of another form.
    Unknown,
}

/// One entry of an entity's `render_controllers`.
pub(super) struct Choice<'a> {
    condition: &'a Expr,
    version: Version,
    pick: Pick<'a>,
}

impl<'a> Choice<'a> {
    pub fn all(library: &Library, entity: Found<'a, Entity>) -> Vec<Self> {
        let default =
            || ShortName::main(&entity.item.geometries).map_or(Pick::Nothing, |it| Pick::Geometry(&it.target));
        let choice = |play: &'a animc_bedrock::files::Play| {
            let controller = library.render_controller(&play.name, entity.source);
            let read = |found: Found<'_, RenderController>| {
                found.geometry.as_ref().map_or(Pick::Nothing, |text| Pick::parse(text, found, entity.item, 0))
            };
            Self {
                condition: &play.weight,
                version: entity.source.version,
                pick: controller.map_or_else(default, read),
            }
        };
        entity.item.render_controllers.iter().map(choice).collect()
    }

    pub fn is_conditional(&self) -> bool {
        self.condition.as_number().is_none()
    }

    /// The ids of the geometries that it can draw.
    pub fn geometries(&self) -> Vec<&'a str> {
        let (mut ids, mut waiting) = (Vec::new(), vec![&self.pick]);
        while let Some(pick) = waiting.pop() {
            match pick {
                Pick::Geometry(id) => ids.push(*id),
                Pick::If(_, arms) => waiting.extend(arms.iter().rev()),
                Pick::Index(_, items) => waiting.extend(items.iter().rev()),
                Pick::Nothing | Pick::Unknown => {}
            }
        }
        ids
    }

    pub fn is_understood(&self) -> bool {
        !matches!(self.pick, Pick::Unknown)
    }
}

impl<'a> Pick<'a> {
    fn parse(text: &str, controller: Found<'_, RenderController>, entity: &'a Entity, depth: usize) -> Self {
        match animc_molang::Program::parse(text, controller.source.version) {
            Ok(program) => Self::of(program.body(), controller, entity, depth),
            Err(_) => Self::Unknown,
        }
    }

    fn of(
        expr: &animc_molang::Expr,
        controller: Found<'_, RenderController>,
        entity: &'a Entity,
        depth: usize,
    ) -> Self {
        let inner = |expr| Self::of(expr, controller, entity, depth);
        let pick = match (&expr.kind, expr.children()) {
            (Kind::Resource(Resource::Geometry, name), _) => {
                ShortName::find(&entity.geometries, name).map_or(Self::Nothing, |entry| Self::Geometry(&entry.target))
            }
            (Kind::If(_), [condition, then]) => Self::If(condition.to_string(), Box::new([inner(then), Self::Nothing])),
            (Kind::IfElse(_), [condition, then, otherwise]) => {
                Self::If(condition.to_string(), Box::new([inner(then), inner(otherwise)]))
            }
            (Kind::Index(_), [array, index]) if depth < MAX_ARRAY_DEPTH => {
                let array = controller.arrays.iter().find(|known| known.name.eq_ignore_ascii_case(&array.to_string()));
                let items = array.iter().flat_map(|array| &array.items);
                Self::Index(
                    index.to_string(),
                    items.map(|item| Self::parse(item, controller, entity, depth + 1)).collect(),
                )
            }
            _ => Self::Unknown,
        };
        let parts: &[Self] = match &pick {
            Self::If(_, arms) => &arms[..],
            Self::Index(_, items) => items,
            _ => &[],
        };
        if parts.iter().any(|part| matches!(part, Self::Unknown)) { Self::Unknown } else { pick }
    }

    /// The number of the variant that it draws, or `otherwise` where its geometry is of none.
    fn term(&self, variants: &[Variant], otherwise: &Term) -> Result<Term> {
        let read = |text: &str| Ok::<_, Diagnostic>(text.parse::<Formula>()?.term());
        Ok(match self {
            Self::Geometry(id) => {
                Variant::drawing(variants, id).map_or(otherwise.clone(), |index| (index as f64).into())
            }
            Self::If(condition, arms) => {
                let (then, other) = (arms[0].term(variants, otherwise)?, arms[1].term(variants, otherwise)?);
                if then == other { then } else { read(condition)?.select(then, other) }
            }
            Self::Index(index, items) if !items.is_empty() => {
                let mut pieces = Vec::new();
                for (place, item) in items.iter().enumerate() {
                    pieces.push((place as f64, item.term(variants, otherwise)?));
                }
                pieces.dedup_by(|later, earlier| later.1 == earlier.1);
                // The game truncates an index, floors it at 0 and wraps it.
                let place = || Ok::<_, Diagnostic>(read(index)?.trunc().at_least(0.0).modulo(items.len() as f64));
                if pieces.len() == 1 { pieces.remove(0).1 } else { piecewise(&pieces, &place()?) }
            }
            _ => otherwise.clone(),
        })
    }
}

/// The number of the variant that is drawn: that of the first render controller which draws one, or else 0.
pub(super) fn selector(code: &mut Code, choices: &[Choice], variants: &[Variant]) -> Result<Term> {
    let mut chosen = Term::default();
    for choice in choices.iter().rev() {
        let drawn = choice.pick.term(variants, &chosen)?;
        if drawn != chosen {
            let selected = Formula::of(choice.condition, choice.version)?.term().select(drawn, chosen);
            chosen = code.bind("variant", selected);
        }
    }
    Ok(chosen)
}

pub(super) struct Variant {
    pub geometry: Geometry,
    pub skeleton: Skeleton,
    /// The bone of the request, or that of its locator.
    pub joint: usize,
    /// The locator's place in that bone's frame, in file space.
    pub place: DVec3,
    /// A name for variables that no other bone or locator of the geometry has.
    pub stem: String,
    /// The identifiers of all its geometries.
    pub ids: Vec<String>,
}

impl Variant {
    /// The subject's own first, unless that lacks the bone.
    pub fn all(subject: &Subject, choices: &[Choice], request: &Request) -> Result<Vec<Self>> {
        let own = Self::new(subject.geometry.clone(), subject.skeleton.clone(), request);
        let mut variants: Vec<Self> = Vec::new();
        let missing = own.map(|own| variants.push(own)).err();
        for id in choices.iter().flat_map(Choice::geometries) {
            let found = subject.entity.and_then(|entity| subject.library.geometry(id, entity.source));
            let Some(found) = found.filter(|_| Self::drawing(&variants, id).is_none()) else { continue };
            let (geometry, skeleton) = subject.library.skeleton(found)?;
            let Ok(variant) = Self::new(geometry, skeleton, request) else { continue };
            match variants.iter_mut().find(|known| known.rests_like(&variant, request)) {
                Some(known) => known.ids.extend(variant.ids),
                None => variants.push(variant),
            }
        }
        missing.filter(|_| variants.is_empty()).map_or(Ok(variants), Err)
    }

    /// The place of the variant that has this geometry.
    pub fn drawing(variants: &[Self], id: &str) -> Option<usize> {
        variants.iter().position(|variant| variant.ids.iter().any(|known| known.eq_ignore_ascii_case(id)))
    }

    /// The names of the bone and its parents, in lower case.
    pub fn chain(&self) -> impl Iterator<Item = String> + '_ {
        self.skeleton.lineage(self.joint).map(|joint| self.skeleton.joints()[joint].name.to_lowercase())
    }

    pub fn bone(&self) -> &animc_bedrock::files::Bone {
        &self.geometry.bones[self.skeleton.joints()[self.joint].bone]
    }

    fn rests_like(&self, other: &Self, request: &Request) -> bool {
        let [ours, theirs] = [self, other].map(|variant| {
            let joints = variant.skeleton.lineage(variant.joint).map(|joint| &variant.skeleton.joints()[joint]);
            let rest: Vec<_> = joints.map(|joint| (joint.name.to_lowercase(), joint.pivot, joint.rotation)).collect();
            let stretched = variant.bone().cubes.iter().filter(|_| matches!(request.goal, Goal::Line { .. }));
            (rest, variant.place, stretched.map(|cube| variant.bone().cube_corners(cube)).collect::<Vec<_>>())
        });
        ours == theirs
    }

    pub fn new(geometry: Geometry, skeleton: Skeleton, request: &Request) -> Result<Self> {
        let (joint, place, stem) = find(&geometry, &skeleton, request)?;
        Ok(Self { ids: vec![geometry.identifier.value.clone()], geometry, skeleton, joint, place, stem })
    }
}

/// The joint that a request names, the place in its frame, and a name for variables that nothing else here has.
fn find(geometry: &Geometry, skeleton: &Skeleton, request: &Request) -> Result<(usize, DVec3, String)> {
    let joints = || skeleton.joints().iter().enumerate();
    let mut places: Vec<_> = joints().map(|(index, joint)| (joint.name.as_str(), index, DVec3::ZERO)).collect();
    for (index, bone) in joints().map(|(index, joint)| (index, &geometry.bones[joint.bone])) {
        let place = |locator| model_to_file(bone.locator_matrix(locator).translation);
        places.extend(bone.locators.iter().map(|locator| (locator.name.as_str(), index, place(locator))));
    }
    let lower: Vec<String> = places.iter().map(|place| place.0.to_lowercase()).collect();
    let (name, takes_locators) = (&request.bone, matches!(request.goal, Goal::Locate));
    match lower.iter().position(|known| *known == name.to_lowercase()) {
        Some(found) if found < skeleton.joints().len() || takes_locators => {
            let stem = names::unique(lower.iter().map(String::as_str), "bone").swap_remove(found);
            Ok((places[found].1, places[found].2, stem))
        }
        Some(found) => Err(Diagnostic::new(format!("{name:?} is a locator, which no animation can move"))
            .with_cure(format!("name its bone, {:?}", places[places[found].1].0))),
        None => {
            places.truncate(if takes_locators { places.len() } else { skeleton.joints().len() });
            Err(unknown_name("bone", name, places.iter().map(|place| place.0)))
        }
    }
}
