//! From a request to a script: solves the goal on each variant of the geometry.

use animc_bedrock::files::ChannelKind;
use animc_core::{Diagnostic, PIXELS_PER_METRE, Result};
use glam::DVec3;

use super::aim::{self, Gimbal};
use super::assemble::{Conditions, assemble};
use super::builder::ScriptBuilder;
use super::clip::Clip;
use super::code::{AXES, Statement, words};
use super::formula::Limit;
use super::ik::{self, Limb};
use super::line::{self, LineShape};
use super::locate;
use super::playlist::Playlist;
use super::request::{Goal, Request};
use super::script::Script;
use super::subject::Subject;
use super::term::Term;
use super::variants::{Choice, Variant, selector};

/// What was worked out about the bone, by which verification judges a pose.
pub(super) enum Constraint {
    Target,
    LookAt { gimbal: Box<Gimbal>, axis: DVec3, limits: [Option<Limit>; 2] },
    Line(LineShape),
    Ik(Limb),
    Locate,
}

/// A script that has not been played yet, and all that it takes to judge it.
pub(super) struct Compiled {
    pub script: Script,
    /// With the scale that the script is written for.
    pub request: Request,
    /// Whether that is the entity's own.
    pub has_own_scale: bool,
    pub variants: Vec<Variant>,
    /// For each variant, unless its bone cannot do what is asked.
    pub constraints: Vec<Option<Constraint>>,
    /// The clips whose keys it repeats.
    pub clips: Vec<Clip>,
    /// The statements whose values the user gave.
    pub inputs: Vec<Statement>,
    /// What it cannot follow, each as a clause.
    pub unfollowed: Vec<String>,
    /// In pixels.
    pub allowed_miss: f64,
}

/// The render controllers that a script for `subject` follows.
pub(super) fn choices<'a>(subject: &Subject<'a>) -> Vec<Choice<'a>> {
    let entity = subject.entity.filter(|_| subject.follows_entity && subject.follows_render_controllers);
    entity.map(|entity| Choice::all(subject.library, entity)).unwrap_or_default()
}

/// `playlist` is what the entity plays before the script, if an entity is followed.
///
/// # Errors
/// If the bone is missing or cannot do what is asked.
pub(super) fn compile(subject: &Subject, request: &Request, playlist: Option<&Playlist>) -> Result<Compiled> {
    let has_own_scale = subject.follows_entity && request.entity_scale.is_none();
    let entity_scale = if has_own_scale { Some(subject.entity_scale()?) } else { request.entity_scale.clone() };
    let request = Request { entity_scale, ..request.clone() };
    request.check()?;
    let choices = choices(subject);
    let variants = Variant::all(subject, &choices, &request)?;
    let first = &variants[0];
    let (name, bone) = (format!("{}_{}", first.stem, request.goal.word()), first.bone().name.value.clone());
    let mut script = Script { name, bone, ..Script::default() };
    if !choices.iter().all(Choice::is_understood) {
        let message = format!(
            "a render controller chooses its geometry in a way that a script cannot repeat, so there it takes {}",
            first.ids[0]
        );
        script.warnings.push(Diagnostic::new(message).with_cure("choose with `?:` or with an array"));
    }
    let clips = repeated_clips(subject, &request, playlist, &mut script.warnings)?;

    let mut builder = ScriptBuilder::new(&script.name, &first.skeleton, &request, playlist, &clips);
    let drawn = (variants.len() > 1).then(|| selector(&mut builder.code, &choices, &variants)).transpose()?;
    let position = AXES.map(|axis| builder.code.variable(&format!("world{axis}")));
    let mut constraints = Vec::new();
    for (index, variant) in variants.iter().enumerate() {
        builder.start_variant(index, &variant.skeleton);
        match solve(&mut builder, variant, &request.goal, &position, &mut script.warnings) {
            Ok(constraint) => constraints.push(Some(constraint)),
            Err(error) if index == 0 => return Err(error),
            Err(error) => {
                script.warnings.push(error.about(format!("the script is off while {} is drawn", variant.ids[0])));
                builder.outputs.retain(|output| output.variant != index);
                constraints.push(None);
            }
        }
    }
    script.warnings.dedup();
    if matches!(request.goal, Goal::Locate) {
        script.variables = Some(position.each_ref().map(Term::bare));
    }
    builder.start_variant(0, &first.skeleton);
    let conditions = Conditions::new(&mut builder, &request, drawn);
    let inputs = assemble(&mut script, &builder, &request, &variants, &conditions);

    let moves = |bone: String| {
        ChannelKind::ALL.iter().any(|&kind| playlist.is_some_and(|it| it.moves(&bone, kind) != [false; 3]))
    };
    let is_moving = !request.during.is_empty() || first.chain().any(moves);
    let allowed_miss =
        request.tolerance.map_or(if is_moving { 0.1 } else { 0.05 }, |it| it.metres() * PIXELS_PER_METRE);
    script.describe_points(&request, builder.rest_pose()[first.joint].translation, allowed_miss);
    if matches!(request.goal, Goal::Locate) {
        let clip = request
            .during
            .first()
            .map(|name| Clip::new(subject.during(name)?, Some(request.time.as_ref().unwrap_or(&0.0.into()))))
            .transpose()?;
        script.module = Some(locate::module(&request, first, clip.as_ref(), allowed_miss, &mut script.warnings)?);
    }
    let mut unfollowed = builder.unfollowed;
    if has_own_scale && request.scale().iter().any(|scale| scale.mentions("math.random")) {
        unfollowed.push("the entity's scale is random".to_owned());
    }
    for animation in clips.iter().map(|clip| &clip.during.animation).filter(|_| playlist.is_some()) {
        if animation.override_previous || animation.expressions().any(|text| words(text).any(|word| word == "this")) {
            unfollowed.push(format!(
                "{} is not in `animate`, so it plays after the script and can overwrite it",
                animation.id
            ));
        }
    }
    unfollowed.dedup();
    Ok(Compiled { script, request, has_own_scale, variants, constraints, clips, inputs, unfollowed, allowed_miss })
}

/// The clips of the request that the entity does not play by itself, such as those of `/playanimation`.
fn repeated_clips(
    subject: &Subject,
    request: &Request,
    playlist: Option<&Playlist>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Clip>> {
    let mut clips: Vec<Clip> = Vec::new();
    for name in &request.during {
        let during = subject.during(name)?;
        let id = during.animation.id.value.clone();
        let is_played = playlist.is_some_and(|list| list.clips.iter().any(|clip| clip.animation.id.as_str() == id));
        if is_played && request.time.is_some() && !matches!(request.goal, Goal::Locate) {
            warnings.push(Diagnostic::new(format!(
                "the script reads {id} as the entity plays it, so --time has no effect"
            )));
        }
        if !is_played && clips.iter().all(|clip| clip.during.animation.id.as_str() != id) {
            let clip = Clip::new(during, request.time.as_ref())?;
            clips.push(if playlist.is_some() { clip.stamped() } else { clip });
        }
    }
    Ok(clips)
}

fn solve(
    builder: &mut ScriptBuilder,
    variant: &Variant,
    goal: &Goal,
    position: &[Term; 3],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Constraint> {
    let joint = variant.joint;
    Ok(match goal {
        Goal::Target { at } => {
            let (point, weight) = (builder.smooth_point("at", at), builder.weight.clone());
            let offset = builder.beside_rest_pivot(joint, &point)?.scaled(&weight);
            builder.replace(joint, ChannelKind::Position, &offset, &weight)?;
            Constraint::Target
        }
        Goal::LookAt { at, axis, yaw_limit, pitch_limit } => {
            let (axis, limits) = (axis.vector(), [*yaw_limit, *pitch_limit]);
            Constraint::LookAt { gimbal: Box::new(aim::look_at(builder, joint, axis, at, limits)?), axis, limits }
        }
        Goal::Line { from, to, axis, .. } => {
            let shape = LineShape::of(variant.bone(), *axis, warnings)?;
            line::stretch(builder, joint, &shape, [from, to])?;
            Constraint::Line(shape)
        }
        Goal::Ik { at, pole } => {
            let limb = Limb::ending_at(builder, &variant.geometry, joint, warnings)?;
            ik::reach(builder, &limb, at, pole.as_ref())?;
            Constraint::Ik(limb)
        }
        Goal::Locate => {
            locate::publish(builder, variant, position)?;
            Constraint::Locate
        }
    })
}
