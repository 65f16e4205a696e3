//! What every generator does: bring a world point down a chain of bones, and set channels.

mod chain;

use std::collections::BTreeMap;

use animc_bedrock::Skeleton;
use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::model_to_file;
use animc_core::{PIXELS_PER_METRE, Result};
use glam::{DAffine3, DVec3};

use super::clip::{Clip, Hook};
use super::code::{AXES, Code, Rotation, model_to_file_axes};
use super::formula::Point;
use super::playlist::Playlist;
use super::request::Request;
use super::term::{Term, Triple};

/// A variable that an animation of the script sets to `this` of one component.
pub(super) struct Probe {
    pub bone: String,
    pub kind: ChannelKind,
    pub axis: usize,
    /// Whether it is read before the entity's animations, and not after them.
    pub is_rest: bool,
    pub variable: Term,
}

/// A channel that the script writes.
pub(super) struct Output {
    pub variant: usize,
    pub bone: String,
    pub kind: ChannelKind,
    pub value: [String; 3],
    pub is_relative_to_entity: bool,
}

/// A script that is being written for one entity. All vectors are in file space.
pub(super) struct ScriptBuilder<'a> {
    pub code: Code,
    /// That of the variant which is being solved.
    pub skeleton: &'a Skeleton,
    /// From 0 to 1.
    pub weight: Term,
    /// With smoothing, the share of a gap that is left after this frame.
    pub decay: Option<Term>,
    /// 0 on the first frame and 1 after it.
    pub started: Term,
    pub outputs: Vec<Output>,
    pub probes: Vec<Probe>,
    pub hooks: Vec<Hook>,
    /// What the script cannot follow, each as a clause.
    pub unfollowed: Vec<String>,
    variant: usize,
    /// What the entity plays before the script.
    playlist: Option<&'a Playlist<'a>>,
    /// The clips whose keys are repeated, their times, and whether they play.
    clips: Vec<(&'a Clip, Term, Term)>,
    /// In the model, by label. All variants share them.
    points: BTreeMap<String, Triple>,
    scale: Triple,
    /// From the model to the world, but for the mirror in Z.
    heading: [Rotation; 2],
}

impl<'a> ScriptBuilder<'a> {
    pub fn new(
        name: &str,
        skeleton: &'a Skeleton,
        request: &Request,
        playlist: Option<&'a Playlist<'a>>,
        clips: &'a [Clip],
    ) -> Self {
        let mut code = Code::new(name);
        // Even a number is kept in a variable, for verification to play at full weight.
        let weight = request.weight.as_ref().map(|weight| Term::atom(weight.term().clamp(0.0, 1.0).to_string()));
        let weight = weight.map_or(1.0.into(), |weight| code.input("weight", weight));
        let pitch = request.body_pitch.as_ref().map(|pitch| code.input("bodypitch", pitch.term())).unwrap_or_default();
        let scale = match &request.scale() {
            [x, y, z] if x == y && y == z => Triple::from(DVec3::ONE).scaled(&code.input("size", x.term())),
            scales => Triple::from_fn(|axis| code.input(&format!("size{}", AXES[axis]), scales[axis].term())),
        };
        let decay = (request.smoothing > 0.0)
            .then(|| code.input("decay", (Term::atom("q.delta_time") * -request.smoothing.recip()).exp()));
        let (started, running) = (code.variable("started"), code.variable("running"));
        code.set(&started, &running);
        code.set(&running, &1.0.into());
        Self {
            hooks: clips.iter().filter_map(|clip| clip.hook.clone()).collect(),
            clips: clips.iter().map(|clip| (clip, clip.time(&mut code), clip.is_playing(&mut code))).collect(),
            heading: [Rotation::About(1, Term::atom("q.body_y_rotation")), Rotation::About(0, -pitch)],
            code,
            skeleton,
            weight,
            decay,
            started,
            outputs: Vec::new(),
            probes: Vec::new(),
            unfollowed: Vec::new(),
            variant: 0,
            playlist,
            points: BTreeMap::new(),
            scale,
        }
    }

    pub fn start_variant(&mut self, variant: usize, skeleton: &'a Skeleton) {
        (self.variant, self.skeleton) = (variant, skeleton);
        self.code.start_variant(variant);
    }

    /// A point as it is now, in the model.
    pub fn exact_point(&mut self, label: &str, point: &Point) -> Triple {
        self.point(label, point, None)
    }

    /// A point in the model, trailing behind its moves if there is smoothing.
    pub fn smooth_point(&mut self, label: &str, point: &Point) -> Triple {
        self.point(label, point, self.decay.clone())
    }

    /// Where a point of the model was in the last frame.
    pub fn last_point(&mut self, label: &str, now: &Triple) -> Triple {
        let label = format!("last{label}");
        if !self.points.contains_key(&label) {
            let last = Triple::from_fn(|axis| {
                let (last, held) = (self.code.variable(&format!("{label}{}", AXES[axis])), self.code.variable("held"));
                self.code.set_early(&last, &held);
                self.code.set_early(&held, &now.0[axis]);
                last
            });
            self.points.insert(label.clone(), last);
        }
        self.points[&label].clone()
    }

    fn point(&mut self, label: &str, point: &Point, decay: Option<Term>) -> Triple {
        if let Some(known) = self.points.get(label) {
            return known.clone();
        }
        let coordinates = point.terms();
        let from_entity = Triple::from_fn(|axis| {
            let label = format!("{label}{}", AXES[axis]);
            let now = self.code.input(&label, coordinates[axis].clone());
            let lag = decay.as_ref().filter(|_| now.constant().is_none()).map(|decay| self.lag(&label, &now, decay));
            // Subtracting comes first, while both numbers are exact: far from the origin, few bits are left.
            self.code.bind(&format!("d{}", AXES[axis]), now - entity_position(axis) + lag.unwrap_or_default())
        });
        let turned = self.code.unrotate(&self.heading, &from_entity.times(&MIRROR.into()));
        let to_pixels = self.scale.map(|scale| self.code.bind("unit", scale.reciprocal()) * PIXELS_PER_METRE);
        let model = Triple::from_fn(|axis| &to_pixels.0[axis] * turned.0[axis].as_atom());
        let model = self.code.bind_triple("model", &model);
        self.points.insert(label.to_owned(), model.clone());
        model
    }

    /// How far a follower is behind `now`. Its position itself would stall short of the goal, for want of bits.
    fn lag(&mut self, label: &str, now: &Term, decay: &Term) -> Term {
        let (last, lag) = (self.code.variable(&format!("last{label}")), self.code.variable(&format!("lag{label}")));
        self.code.set(&lag, &((&last - now + &lag) * (decay * &self.started)));
        self.code.set(&last, now);
        lag
    }

    pub fn model_to_world(&mut self, point: &Triple) -> Triple {
        let in_blocks = point.times(&self.scale).scaled(&PIXELS_PER_METRE.recip().into());
        self.code.rotate(&self.heading, &in_blocks).times(&MIRROR.into()).plus(&Triple::from_fn(entity_position))
    }

    fn name(&self, joint: usize) -> &'a str {
        &self.skeleton.joints()[joint].name
    }

    fn probe(&mut self, joint: usize, kind: ChannelKind, axis: usize, is_rest: bool) -> Term {
        let bone = self.name(joint).to_lowercase();
        let is_it =
            |it: &&Probe| (&it.bone.to_lowercase(), it.kind, it.axis, it.is_rest) == (&bone, kind, axis, is_rest);
        if let Some(known) = self.probes.iter().find(is_it) {
            return known.variable.clone();
        }
        let label = format!("{}{}{}", if is_rest { "rest" } else { "read" }, short_name(kind), AXES[axis]);
        let variable = self.code.variable(&label);
        self.code.mark_late(&variable);
        self.probes.push(Probe { bone: self.name(joint).to_owned(), kind, axis, is_rest, variable: variable.clone() });
        variable
    }

    /// What the entity's animations have written to a channel. With `is_inline`, it is for that very channel of the
    /// script's own animation, where `this` needs no probe.
    fn entity_motion(&mut self, joint: usize, kind: ChannelKind, is_inline: bool) -> Triple {
        let moves = self.playlist.map_or([false; 3], |playlist| playlist.moves(self.name(joint), kind));
        Triple::from_fn(|axis| {
            if !moves[axis] {
                return kind.neutral()[axis].into();
            }
            let now = if is_inline { Term::atom("this") } else { self.probe(joint, kind, axis, false) };
            let may_hold_rest = match kind {
                ChannelKind::Position => true,
                ChannelKind::Rotation => self.rest_angles(joint)[axis] != 0.0,
                ChannelKind::Scale => false,
            };
            if may_hold_rest { now - self.probe(joint, kind, axis, true) } else { now }
        })
    }

    /// What the repeated clips write to a channel.
    fn clip_motion(&mut self, joint: usize, kind: ChannelKind) -> Result<Triple> {
        let mut total = Triple::from(kind.neutral());
        let neutral = total.clone();
        let faded = |value: Triple, share: &Term| match share.constant() {
            Some(1.0) => value,
            _ => value.minus(&neutral).scaled(share).plus(&neutral),
        };
        for (clip, time, is_playing) in &self.clips {
            let resets = |bone: &animc_bedrock::files::BoneTracks| self.skeleton.find(&bone.name) == Some(joint);
            if clip.during.animation.override_previous && clip.during.animation.bones.iter().any(resets) {
                total = faded(total, &(-is_playing + 1.0));
            }
            total = combine(kind, &total, &faded(clip.channel(self.skeleton, joint, kind, time)?, is_playing));
        }
        Ok(self.code.bind_triple(&format!("clip{}", short_name(kind)), &total))
    }

    /// All that is written to a channel, but by this script.
    pub fn played(&mut self, joint: usize, kind: ChannelKind) -> Result<Triple> {
        let entity = self.entity_motion(joint, kind, false);
        Ok(combine(kind, &entity, &self.clip_motion(joint, kind)?))
    }

    pub fn rest_angles(&self, joint: usize) -> DVec3 {
        self.skeleton.joints()[joint].rotation
    }

    /// Each bone's matrix at rest.
    pub fn rest_pose(&self) -> Vec<DAffine3> {
        let to_file = |matrix: &DAffine3| DAffine3 {
            matrix3: model_to_file_axes(matrix.matrix3),
            translation: model_to_file(matrix.translation),
        };
        self.skeleton.pose(&self.skeleton.rest_offsets()).iter().map(to_file).collect()
    }

    /// Writes a channel so that `share` of all else that is written to it gives way to `value`. A position or a
    /// rotation is faded by that share already.
    pub fn replace(&mut self, joint: usize, kind: ChannelKind, value: &Triple, share: &Term) -> Result<()> {
        let (entity, clips) = (self.entity_motion(joint, kind, true), self.clip_motion(joint, kind)?);
        let neutral = Triple::from(kind.neutral());
        let result = if kind == ChannelKind::Scale {
            let wanted = self.code.bind_triple("scale", &value.times(&clips.map(Term::reciprocal)));
            wanted.times(&entity.map(Term::reciprocal)).minus(&neutral).scaled(share).plus(&neutral)
        } else {
            self.code.bind_triple(short_name(kind), &value.minus(&clips.scaled(share))).minus(&entity.scaled(share))
        };
        if result != neutral {
            let (bone, value) = (self.name(joint).to_owned(), result.0.map(|component| component.bare()));
            self.outputs.push(Output { variant: self.variant, bone, kind, value, is_relative_to_entity: false });
        }
        Ok(())
    }

    /// Writes the offsets that, at a `weight` of 1, turn a bone to `angles` whatever else is played on it.
    pub fn write_angles(&mut self, joint: usize, angles: &Triple, weight: &Term) -> Result<()> {
        self.replace(joint, ChannelKind::Rotation, &self.offsets_to(joint, angles).scaled(weight), weight)
    }

    /// What takes the rest angles to `angles` the short way. The game adds them; it does not compose rotations.
    pub fn offsets_to(&self, joint: usize, angles: &Triple) -> Triple {
        let rest = self.rest_angles(joint);
        Triple::from_fn(|axis| match rest[axis] {
            0.0 => angles.0[axis].clone(),
            rest => (&angles.0[axis] - rest).min_angle(),
        })
    }
}

/// The world is right-handed and file space is not.
const MIRROR: DVec3 = DVec3::new(1.0, 1.0, -1.0);

/// Two animations' values as the game combines them.
fn combine(kind: ChannelKind, first: &Triple, second: &Triple) -> Triple {
    if kind == ChannelKind::Scale { first.times(second) } else { first.plus(second) }
}

fn entity_position(axis: usize) -> Term {
    Term::atom(format!("q.position({axis})"))
}

fn short_name(kind: ChannelKind) -> &'static str {
    ["pos", "rot", "scale"][kind as usize]
}
