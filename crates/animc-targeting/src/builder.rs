//! What every generator does: bring a world point down a chain of bones, and set channels.

use animc_bedrock::Skeleton;
use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::model_to_file;
use animc_core::{PIXELS_PER_METRE, Result};
use glam::{DAffine3, DVec3};

use super::clip::Clip;
use super::code::{AXES, Code, Rotation, model_to_file_axes};
use super::term::{Term, Triple};
use super::{Point, Request};

/// A script that is being written for one entity. All vectors are in file space.
pub(super) struct ScriptBuilder<'a> {
    pub code: Code,
    pub skeleton: &'a Skeleton,
    /// From 0 to 1.
    pub weight: Term,
    /// With smoothing, the share of a gap that is left after this frame.
    pub decay: Option<Term>,
    pub channels: Vec<(usize, ChannelKind, [String; 3])>,
    /// The clip that plays meanwhile, and its time.
    clip: Option<(&'a Clip<'a>, Term)>,
    scale: Triple,
    /// From the model to the world, but for the mirror in Z.
    heading: [Rotation; 2],
    /// 0 on the first frame and 1 after it.
    started: Term,
}

impl<'a> ScriptBuilder<'a> {
    pub fn new(name: &str, skeleton: &'a Skeleton, request: &Request, clip: Option<&'a Clip<'a>>) -> Self {
        let mut code = Code::new(name);
        // Even a number is kept in a variable, for verification to play at full weight.
        let weight = request.weight.as_ref().map(|weight| Term::atom(weight.term().clamp(0.0, 1.0).to_string()));
        let weight = weight.map_or(1.0.into(), |weight| code.input("weight", weight));
        let pitch = request.body_pitch.as_ref().map(|pitch| code.input("bodypitch", pitch.term())).unwrap_or_default();
        let scale = match &request.entity_scale {
            [x, y, z] if x == y && y == z => Triple::from(DVec3::ONE).scaled(&code.input("size", x.term())),
            scales => Triple::from_fn(|axis| code.input(&format!("size{}", AXES[axis]), scales[axis].term())),
        };
        let decay = (request.smoothing > 0.0)
            .then(|| code.bind("decay", (Term::atom("q.delta_time") * -request.smoothing.recip()).exp()));
        let (started, running) = (code.variable("started"), code.variable("running"));
        code.set(&started, &running);
        code.set(&running, &1.0.into());
        let clip = clip.map(|clip| (clip, clip.time(&mut code)));
        let heading = [Rotation::About(1, Term::atom("q.body_y_rotation")), Rotation::About(0, -pitch)];
        Self { code, skeleton, weight, decay, channels: Vec::new(), clip, scale, heading, started }
    }

    /// A point as it is now, in the model.
    pub fn exact_point(&mut self, label: &str, point: &Point) -> Triple {
        self.point(label, point, None)
    }

    /// A point in the model, trailing behind its moves if there is smoothing.
    pub fn smooth_point(&mut self, label: &str, point: &Point) -> Triple {
        self.point(label, point, self.decay.clone())
    }

    fn point(&mut self, label: &str, point: &Point, decay: Option<Term>) -> Triple {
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
        self.code.bind_triple("model", &model)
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

    /// What the clip writes to a channel.
    pub fn played(&mut self, joint: usize, kind: ChannelKind) -> Result<Triple> {
        let Some((clip, time)) = &self.clip else { return Ok(kind.neutral().into()) };
        Ok(self.code.bind_triple(&format!("clip{}", short_name(kind)), &clip.channel(joint, kind, time)?))
    }

    /// A point of the model as seen from where `joint`'s pivot is, along the axes of its parent.
    pub fn in_parent_space(&mut self, joint: usize, point: &Triple) -> Result<Triple> {
        let lineage: Vec<usize> = self.skeleton.lineage(joint).collect();
        let mut point = point.clone();
        for &link in lineage.iter().rev() {
            let position = self.played(link, ChannelKind::Position)?;
            point = point.minus(&position.plus(&self.skeleton.pivot_from_parent(link).into()));
            if link != joint {
                let angles = self.played(link, ChannelKind::Rotation)?.plus(&self.rest_angles(link).into());
                let shrink = self.played(link, ChannelKind::Scale)?.map(Term::reciprocal);
                let inside = self.code.unrotate(&Rotation::of_angles(&angles), &point).times(&shrink);
                point = self.code.shorten(inside);
            }
        }
        Ok(point)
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

    /// Writes a channel of the script's animation.
    pub fn write(&mut self, joint: usize, kind: ChannelKind, value: &Triple) {
        let value = self.code.bind_triple(short_name(kind), value);
        self.channels.push((joint, kind, value.0.map(|component| component.bare())));
    }

    /// Writes the offsets that, at full weight, turn a bone to `angles` whatever the clip does to it.
    pub fn write_angles(&mut self, joint: usize, angles: &Triple, weight: &Term) -> Result<()> {
        let offsets = self.offsets_to(joint, angles).minus(&self.played(joint, ChannelKind::Rotation)?);
        self.write(joint, ChannelKind::Rotation, &offsets.scaled(weight));
        Ok(())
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

fn entity_position(axis: usize) -> Term {
    Term::atom(format!("q.position({axis})"))
}

fn short_name(kind: ChannelKind) -> &'static str {
    ["pos", "rot", "scale"][kind as usize]
}
