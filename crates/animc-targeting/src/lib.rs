//! Molang that ties a bone to a point of the world, written for one rig and played before it is handed out.
//!
//! [`generate`] makes a [`Script`] for a geometry. [`Subject`] finds that geometry, its entity and its clips in a
//! pack, and [`install`] puts scripts there. [`install_request`] does all three for packs that are in memory.

mod aim;
mod bones;
mod builder;
mod clip;
mod code;
mod formula;
mod ik;
mod install;
mod line;
mod locate;
mod script;
mod server;
mod subject;
mod term;
#[cfg(test)]
mod tests;
mod verify;

use std::borrow::Cow;

use animc_core::{Diagnostic, Length, PIXELS_PER_METRE, Result};
use animc_files::unknown_name;
use glam::DVec3;

pub use bones::Bones;
pub use formula::{Direction, Formula, Limit, Point, Pole, split_at_top_level_commas};
pub use install::{install, install_request};
pub use script::{MaxError, Script, document};
pub use server::Feed;
pub use subject::Subject;

use aim::Gimbal;
use animc_bedrock::Skeleton;
use animc_bedrock::files::{Animation, ChannelKind, Definitions, Geometry};
use animc_bedrock::space::model_to_file;
use animc_files::{json, names};
use builder::ScriptBuilder;
use clip::Clip;
use ik::Limb;
use line::LineShape;

/// What a bone is to do.
#[derive(Clone, Debug)]
pub enum Goal {
    /// Its pivot sits on the point.
    Target { at: Point },
    /// `axis`, a direction of its own frame, aims at the point.
    LookAt { at: Point, axis: Direction, yaw_limit: Option<Limit>, pitch_limit: Option<Limit> },
    /// Its cubes stretch between the points. A bone that the geometry lacks is added, this many pixels thick.
    Line { from: Point, to: Point, axis: Option<Direction>, thickness: f64 },
    /// Its pivot reaches for the point by turning its parent and grandparent.
    Ik { at: Point, pole: Option<Pole> },
    /// It stays as it is, and the script tells where it is. It may be a locator.
    Locate,
}

impl Goal {
    /// Its word in names. It has no underscore.
    fn word(&self) -> &'static str {
        match self {
            Self::Target { .. } => "target",
            Self::LookAt { .. } => "look",
            Self::Line { .. } => "line",
            Self::Ik { .. } => "ik",
            Self::Locate => "locate",
        }
    }

    /// Each point with its label, the one that the bone goes for first.
    pub fn points(&self) -> Vec<(&'static str, &Point)> {
        match self {
            Self::Ik { at, pole: Some(Pole::Point(pole)) } => vec![("at", at), ("pole", pole)],
            Self::Target { at } | Self::LookAt { at, .. } | Self::Ik { at, .. } => vec![("at", at)],
            Self::Line { from, to, .. } => vec![("to", to), ("from", from)],
            Self::Locate => Vec::new(),
        }
    }
}

/// A clip that plays while the script runs.
#[derive(Clone, Debug)]
pub struct During {
    pub animation: Animation,
    /// The engine version that its Molang is written for.
    pub version: animc_molang::Version,
    /// Its time in seconds. Without one, the script follows the clip's own clock.
    pub time: Option<Formula>,
}

/// All that goes into one script.
#[derive(Clone, Debug)]
pub struct Request {
    /// In any case.
    pub bone: String,
    pub goal: Goal,
    /// The client entity's scale along each axis.
    pub entity_scale: [Formula; 3],
    /// The degrees by which the whole model is pitched, nose down, about the entity's position.
    pub body_pitch: Option<Formula>,
    /// From 0 to 1.
    pub weight: Option<Formula>,
    /// The seconds in which 63 % of a gap is closed; 0 for none.
    pub smoothing: f64,
    pub during: Option<During>,
    /// What sets a `property:` point on every tick.
    pub feed: Option<Feed>,
    /// The greatest miss, if not 0.05 px, or 0.1 px during a clip.
    pub tolerance: Option<Length>,
}

impl Request {
    pub fn new(bone: impl Into<String>, goal: Goal) -> Self {
        Self {
            bone: bone.into(),
            goal,
            entity_scale: [1.0; 3].map(Formula::from),
            body_pitch: None,
            weight: None,
            smoothing: 0.0,
            during: None,
            feed: None,
            tolerance: None,
        }
    }

    /// In pixels.
    fn allowed_miss(&self) -> f64 {
        self.tolerance
            .map_or(if self.during.is_some() { 0.1 } else { 0.05 }, |tolerance| tolerance.metres() * PIXELS_PER_METRE)
    }

    fn check(&self) -> Result<()> {
        let refuse = |message: String, help: &str| Err(Diagnostic::new(message).with_cure(help));
        let is_absurd = |scale: &f64| !(1e-3..=1e3).contains(&scale.abs());
        if let Some(scale) = self.entity_scale.iter().filter_map(Formula::constant).find(is_absurd) {
            return refuse(format!("no bone can be placed at an entity scale of {scale}"), "give 0.001 to 1000");
        }
        if !(self.smoothing == 0.0 || (1e-3..=3600.0).contains(&self.smoothing)) {
            return refuse(format!("cannot smooth over {} seconds", self.smoothing), "give 0, or 0.001 to 3600");
        }
        if self.feed.is_some() && !matches!(self.goal.points().first(), Some((_, Point::Property(_)))) {
            return refuse("the server can feed only a property".into(), "write the point as property:NAMESPACE:NAME");
        }
        Ok(())
    }
}

/// What was worked out about the bone, by which verification judges a pose.
enum Constraint {
    Target,
    LookAt {
        gimbal: Box<Gimbal>,
        axis: DVec3,
        limits: [Option<Limit>; 2],
    },
    Line(LineShape),
    Ik(Limb),
    /// The place in the bone's frame, in file space.
    Locate(DVec3),
}

/// The script for a request, on a geometry whose inheritance is resolved.
///
/// # Errors
/// If the bone is missing or cannot do what is asked, or the script misses when it is played.
pub fn generate(geometry: &Geometry, request: &Request) -> Result<Script> {
    request.check()?;
    let mut script = Script::default();
    let geometry = with_line_bone(geometry, request, &mut script)?;
    let skeleton =
        Skeleton::new(&geometry).map_err(|problem| Diagnostic::new(problem.message).with_cure(problem.help))?;
    let (joint, place, stem) = find(&geometry, &skeleton, request)?;
    script.name = format!("{stem}_{}", request.goal.word());
    script.bone = skeleton.joints()[joint].name.clone();

    let clip = request.during.as_ref().map(|during| Clip::new(during, &skeleton)).transpose()?;
    let mut builder = ScriptBuilder::new(&script.name, &skeleton, request, clip.as_ref());
    let constraint = match &request.goal {
        Goal::Target { at } => {
            let point = builder.smooth_point("at", at);
            let offset = builder.in_parent_space(joint, &point)?.scaled(&builder.weight);
            builder.write(joint, ChannelKind::Position, &offset);
            Constraint::Target
        }
        Goal::LookAt { at, axis, yaw_limit, pitch_limit } => {
            let (gimbal, limits) = (Gimbal::new(&builder, joint, axis.vector()), [*yaw_limit, *pitch_limit]);
            aim::look_at(&mut builder, joint, &gimbal, at, limits)?;
            Constraint::LookAt { gimbal: Box::new(gimbal), axis: axis.vector(), limits }
        }
        Goal::Line { from, to, axis, .. } => {
            let shape = LineShape::of(&geometry.bones[skeleton.joints()[joint].bone], *axis, &mut script.warnings)?;
            line::stretch(&mut builder, joint, &shape, [from, to])?;
            Constraint::Line(shape)
        }
        Goal::Ik { at, pole } => {
            let limb = Limb::ending_at(&builder, joint, &mut script.warnings)?;
            ik::reach(&mut builder, &limb, at, pole.as_ref())?;
            Constraint::Ik(limb)
        }
        Goal::Locate => {
            script.variables = Some(locate::variables(&mut builder, joint, place)?);
            Constraint::Locate(place)
        }
    };
    let statements = script.take_code(&builder, clip.as_ref());
    script.describe_points(request, builder.rest_pose()[joint].translation);
    let verifier = verify::Verifier { skeleton: &skeleton, request, clip: clip.as_ref(), joint };
    script.miss = verifier.verify(&script, &statements, &constraint)?;
    if let Constraint::Locate(place) = constraint {
        script.module = Some(locate::module(&verifier, place, &mut script.warnings)?);
    }
    Ok(script)
}

/// The geometry, with a new bone if a line is asked of one that it lacks.
fn with_line_bone<'a>(geometry: &'a Geometry, request: &Request, script: &mut Script) -> Result<Cow<'a, Geometry>> {
    let (name, names) = (&request.bone, || geometry.bones.iter().map(|bone| bone.name.as_str()));
    let Goal::Line { thickness, .. } = request.goal else { return Ok(Cow::Borrowed(geometry)) };
    if names().any(|known| known.to_lowercase() == name.to_lowercase()) {
        return Ok(Cow::Borrowed(geometry));
    }
    if !names::is_legal(&name.to_ascii_lowercase()) {
        return Err(Diagnostic::new(format!("there is no bone {name:?}, and a new one cannot have that name"))
            .with_cure(format!("call it {}", names::legal(name, "bone"))));
    }
    let warning = Diagnostic::new(format!("there was no bone {name:?}, so the line is a new one"));
    let nearest = animc_molang::did_you_mean(name, names()).map(|known| format!("did you mean {known:?}?"));
    script.warnings.push(nearest.into_iter().fold(warning, Diagnostic::with_cure));

    let bone = line::new_bone(name, thickness);
    let file = serde_json::json!({ "minecraft:geometry": [{ "description": { "identifier": "" }, "bones": [bone] }] });
    let mut geometry = geometry.clone();
    geometry
        .bones
        .extend(Definitions::parse(json::print(&file).as_bytes())?.geometries.into_iter().flat_map(|g| g.bones));
    script.new_bone = Some(bone);
    Ok(Cow::Owned(geometry))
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
