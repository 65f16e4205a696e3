//! Forward and inverse transforms along a chain of posed bones, `relative_to` included.

use animc_bedrock::files::ChannelKind;
use animc_core::{Diagnostic, Result};
use glam::DVec3;

use super::ScriptBuilder;
use crate::clip::Hook;
use crate::code::Rotation;
use crate::playlist::Playlist;
use crate::term::{Term, Triple};

impl ScriptBuilder<'_> {
    fn played_angles(&mut self, joint: usize) -> Result<Triple> {
        let angles = self.played(joint, ChannelKind::Rotation)?.plus(&self.rest_angles(joint).into());
        Ok(self.code.bind_triple("angle", &angles))
    }

    /// Whether anything but this script writes to a channel of one of a joint's parents.
    pub fn parents_move(&mut self, joint: usize, kind: ChannelKind) -> Result<bool> {
        for parent in self.skeleton.lineage(joint).skip(1) {
            if self.played(parent, kind)? != kind.neutral().into() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some clip turns a joint `relative_to` the entity, and its parents can make that matter.
    pub fn is_ever_relative(&mut self, joint: usize) -> Result<bool> {
        let rests_turned = self.skeleton.lineage(joint).skip(1).any(|parent| self.rest_angles(parent) != DVec3::ZERO);
        Ok(self.playlist.is_some_and(|playlist| playlist.is_ever_relative(self.name(joint)))
            && (rests_turned || self.parents_move(joint, ChannelKind::Rotation)?))
    }

    /// Whether the script may itself turn a joint `relative_to` the entity. That holds in full at any weight, so a
    /// script that fades may do so only where the entity always does.
    pub fn may_set_relative(&mut self, joint: usize) -> Result<bool> {
        let bone = self.name(joint);
        let is_always = |list: &Playlist| list.is_always_relative(bone) && list.unknown_tracker(bone).is_none();
        let is_seamless = self.weight.constant().is_some() || self.playlist.is_some_and(is_always);
        Ok(is_seamless && self.is_ever_relative(joint)?)
    }

    /// 1 while a joint turns relative to the entity, and else 0. `this` does not tell, so clips that come and go
    /// publish when they play.
    fn relative_flag(&mut self, joint: usize) -> Result<Term> {
        if self.is_ever_relative(joint)? { self.published_flag(joint) } else { Ok(Term::default()) }
    }

    /// [`Self::relative_flag`], whether or not the joint's parents turn.
    fn published_flag(&mut self, joint: usize) -> Result<Term> {
        let bone = self.name(joint);
        let Some(playlist) = self.playlist.filter(|it| it.is_ever_relative(bone)) else { return Ok(Term::default()) };
        if let Some(id) = playlist.unknown_tracker(bone) {
            let message = format!("{id} is not defined, and may or may not turn {bone:?} relative to the entity");
            return Err(Diagnostic::new(message).with_cure("give the pack that defines it with --base"));
        }
        if playlist.is_always_relative(bone) {
            return Ok(1.0.into());
        }
        // The turns of the last clips to have set it and to have reset the bone, or 0.
        let (mut set, mut reset) = (Term::default(), Term::default());
        for clip in &playlist.clips {
            let sets = clip.tracks(bone).any(|tracks| tracks.relative_to_entity);
            let resets = clip.animation.override_previous && clip.tracks(bone).count() > 0;
            if !sets && !resets {
                continue;
            }
            let hook = Hook::of_turn(&clip.animation, clip.animation.source.version);
            let Some(hook) = hook.ok().filter(|_| !clip.is_placeholder()) else {
                let why = if clip.is_placeholder() { "is not defined" } else { "has statements in its blend_weight" };
                self.unfollowed.push(format!(
                    "{} {why}, so it cannot tell when it turns {bone:?} relative to the entity",
                    clip.animation.id
                ));
                if sets {
                    return Ok(1.0.into());
                }
                continue;
            };
            let (turn, last) = (Term::atom(&hook.variable), if sets { &mut set } else { &mut reset });
            self.code.mark_late(&turn);
            *last = if last.constant().is_some() { turn } else { self.code.bind("turn", last.max(&turn)) };
            self.hooks.push(hook);
        }
        Ok(self.code.bind("relative", (set - reset).clamp(0.0, 1.0)))
    }

    /// The rotation that a joint's parents hand down, outermost factor first, with its angles times `share`.
    fn inherited(&mut self, joint: usize, mut share: Term) -> Result<Vec<Rotation>> {
        let mut rotations = Vec::new();
        for parent in self.skeleton.lineage(joint).skip(1) {
            if share.constant() == Some(0.0) {
                break;
            }
            rotations.splice(..0, Rotation::of_angles(&self.played_angles(parent)?.scaled(&share)));
            let above = &share * (-self.relative_flag(parent)? + 1.0);
            share = self.code.bind("share", above);
        }
        Ok(rotations)
    }

    /// The part of its parents' rotation that a joint leaves out: all while it is relative to the entity, else none.
    pub fn ignored_rotation(&mut self, joint: usize) -> Result<Vec<Rotation>> {
        let flag = self.relative_flag(joint)?;
        self.inherited(joint, flag)
    }

    /// [`Self::ignored_rotation`] of a knee, once the script has turned the hip to `hip_angles` and left the bones
    /// between them at rest.
    pub fn ignored_by_knee(&mut self, knee: usize, hip: usize, hip_angles: &Triple) -> Result<Vec<Rotation>> {
        let flag = self.published_flag(knee)?;
        if flag.constant() == Some(0.0) {
            return Ok(Vec::new());
        }
        let above = &flag * (-self.relative_flag(hip)? + 1.0);
        let above = self.code.bind("share", above);
        let mut rotations = self.inherited(hip, above)?;
        let between: Vec<usize> = self.skeleton.lineage(knee).skip(1).take_while(|&joint| joint != hip).collect();
        let resting = between.iter().rev().map(|&joint| Triple::from(self.rest_angles(joint)));
        for angles in [hip_angles.clone()].into_iter().chain(resting) {
            rotations.extend(Rotation::of_angles(&angles.scaled(&flag)));
        }
        Ok(rotations)
    }

    /// Notes it if a clip turns a joint relative to the entity, where the script counts on it following its parent.
    pub fn require_attached(&mut self, joint: usize) {
        if self.playlist.is_some_and(|playlist| playlist.is_ever_relative(self.name(joint))) {
            self.unfollowed
                .push(format!("a clip turns {:?}, inside the limb, relative to the entity", self.name(joint)));
        }
    }

    /// A point of the model as seen from where `joint`'s pivot is, along the axes of its parent.
    pub fn in_parent_space(&mut self, joint: usize, point: &Triple) -> Result<Triple> {
        Ok(self.beside_rest_pivot(joint, point)?.minus(&self.played(joint, ChannelKind::Position)?))
    }

    /// [`Self::in_parent_space`] as if nothing wrote to the joint's own position.
    pub fn beside_rest_pivot(&mut self, joint: usize, point: &Triple) -> Result<Triple> {
        let parents: Vec<usize> = self.skeleton.lineage(joint).skip(1).collect();
        let mut point = point.clone();
        for &link in parents.iter().rev() {
            let pivot = self.played(link, ChannelKind::Position)?.plus(&self.skeleton.pivot_from_parent(link).into());
            let (ignored, angles) = (self.ignored_rotation(link)?, self.played_angles(link)?);
            let shrink = self.played(link, ChannelKind::Scale)?.map(Term::reciprocal);
            let outside = self.code.rotate(&ignored, &point.minus(&pivot));
            let inside = self.code.unrotate(&Rotation::of_angles(&angles), &outside).times(&shrink);
            point = self.code.shorten(inside);
        }
        Ok(point.minus(&self.skeleton.pivot_from_parent(joint).into()))
    }

    /// [`Self::in_parent_space`], along the axes that the joint's angles count from when it is relative to the entity.
    pub fn in_entity_space(&mut self, joint: usize, point: &Triple) -> Result<Triple> {
        if !self.parents_move(joint, ChannelKind::Scale)? {
            return Ok(point.minus(&self.in_model(joint, DVec3::ZERO)?));
        }
        let (seen, inherited) = (self.in_parent_space(joint, point)?, self.inherited(joint, 1.0.into())?);
        Ok(self.code.rotate(&inherited, &seen))
    }

    /// Forward kinematics: a place of a joint's frame as a point of the model.
    pub fn in_model(&mut self, joint: usize, place: DVec3) -> Result<Triple> {
        let mut point = Triple::from(place);
        for link in self.skeleton.lineage(joint) {
            if point != Triple::default() {
                let (ignored, angles) = (self.ignored_rotation(link)?, self.played_angles(link)?);
                let scaled = point.times(&self.played(link, ChannelKind::Scale)?);
                let turned = self.code.rotate(&Rotation::of_angles(&angles), &scaled);
                point = self.code.unrotate(&ignored, &turned);
            }
            let pivot = self.played(link, ChannelKind::Position)?.plus(&self.skeleton.pivot_from_parent(link).into());
            point = self.code.shorten(point.plus(&pivot));
        }
        Ok(point)
    }
}
