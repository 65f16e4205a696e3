//! Retargeting: moves clips from one rig to another.
//!
//! 1. [`detect`] looks for a humanoid in each rig, and [`pairing`] pairs their nodes and chooses a [`Method`].
//! 2. [`losses`] refuses a pairing that drops a limb or all the motion.
//! 3. [`transfer`] makes each clip. Between unlike humanoids, [`posing`] aligns the two [`stance`]s and [`ground`]
//!    plants the feet.
//! 4. [`measure`] plays the result, and compares it with the source.

mod bone_map;
mod contacts;
mod detached;
mod detect;
mod figure;
mod followers;
mod ground;
mod hierarchy;
mod humanoid;
mod labels;
mod losses;
mod measure;
mod pairing;
pub mod player;
mod posing;
mod report;
mod sampling;
mod signal;
mod similarity;
mod stance;
mod surface;
#[cfg(test)]
mod tests;
mod transfer;

use animc_core::{Asset, Clip, Curve, Diagnostic, Result, Transform};
use glam::DVec3;
use rayon::prelude::*;

pub use bone_map::BoneMap;
pub use measure::{Footfalls, Measured, RetargetError};
pub use pairing::Method;
pub use report::{Pair, Report};

use crate::edits::{self, Facing};
use crate::mesh::Scene;
use figure::Figure;
use pairing::Pairing;
use posing::Poser;
use stance::Stance;
use surface::Surface;

/// The rig that takes the clips.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its own clips are only evidence of which bones matter.
    pub asset: Asset,
    pub meshes: Scene,
    pub kind: TargetKind,
    surface: Surface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    /// A character that is written with the clips.
    Character,
    /// The bones of a Bedrock geometry, to which the writer binds a rig. `exact` keeps the source's path through space.
    /// The entity scales the geometry itself, so the scale of a root called `scale_node` is not the source's own.
    Geometry { exact: bool, scale_node: &'static str },
    /// The same for Emotecraft's player, whose elbows and knees are hinges.
    Emote,
}

impl TargetKind {
    fn is_exact(self) -> bool {
        matches!(self, Self::Geometry { exact: true, .. })
    }
}

impl Target {
    pub fn new(asset: Asset, meshes: Scene, kind: TargetKind) -> Self {
        Self { surface: Surface::of(&asset, &meshes), asset, meshes, kind }
    }

    /// For an output that holds no model. The shape still counts for the feet and the arms.
    pub fn drop_model(&mut self) {
        self.asset.model = None;
        self.meshes = Scene::default();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub map: BoneMap,
    /// Takes out the travel along the ground.
    pub strip_root_motion: bool,
}

/// The parts of the humanoid in an asset, each with its node; none if it holds no humanoid.
pub fn humanoid_parts(asset: &Asset, meshes: &Scene) -> Vec<(String, usize)> {
    let figure = Figure::new(asset, &Surface::of(asset, meshes));
    detect::find(&figure, false).map(|body| body.parts()).unwrap_or_default()
}

/// How [`retarget`] would pair the rigs, and the error that it would give for that.
///
/// # Errors
/// If the map is wrong.
pub fn explain(
    asset: &Asset,
    meshes: &Scene,
    target: &Target,
    map: &BoneMap,
) -> Result<(Report, Result<Vec<Diagnostic>>)> {
    let rested = rested_on_first_frame(asset, meshes, target);
    let asset = rested.as_ref().unwrap_or(asset);
    let figures = [Figure::new(asset, &Surface::of(asset, meshes)), Figure::new(&target.asset, &target.surface)];
    let pairing = paired(&figures, target.kind, map)?;
    Ok((Report::new(&figures, &pairing), losses::check(&figures[0], &figures[1], &pairing, target.kind)))
}

/// Puts the clips of `asset`, whose shape is `meshes`, on the target, whose rig and model it then has.
///
/// Only where a Bedrock writer can follow the source's own curves does the asset keep its rig; [`Report::nodes`] then
/// binds the two.
///
/// # Errors
/// If the map is wrong, a limb has no partner, or nothing would move.
pub fn retarget(
    asset: &mut Asset,
    meshes: &Scene,
    target: &Target,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Report> {
    if let TargetKind::Geometry { scale_node, .. } = target.kind {
        let roots = asset.rig.nodes.iter_mut().filter(|node| node.parent.is_none() && node.name == scale_node);
        roots.for_each(|node| node.rest.scale = DVec3::ONE);
    }
    if let Some(rested) = rested_on_first_frame(asset, meshes, target) {
        *asset = rested;
    }
    let figures = [Figure::new(asset, &Surface::of(asset, meshes)), Figure::new(&target.asset, &target.surface)];
    let pairing = paired(&figures, target.kind, &options.map)?;
    warnings.extend(losses::check(&figures[0], &figures[1], &pairing, target.kind)?);
    let mut report = Report::new(&figures, &pairing);
    let clips = make_clips(&figures, &pairing, target.kind, options, &mut report)?;

    if pairing.method == Method::Direct && target.kind != TargetKind::Character {
        report.keeps_path = target.kind.is_exact() || target.kind == TargetKind::Emote && pairing.as_humanoids;
        edits::place(asset, pairing.placement.scale, pairing.placement.offset)?;
    } else {
        // The player's item rides its arm, and an emote leaves a limb without keys to the game.
        let is_driven =
            |node: usize| pairing.nodes[node].is_some() || clips.iter().any(|clip| clip.tracks.contains_key(&node));
        report.nodes = (0..target.asset.rig.nodes.len()).map(|node| is_driven(node).then_some(node)).collect();
        report.keeps_path = true;
        *asset = target.asset.clone();
        asset.clips = clips;
    }
    if options.strip_root_motion && pairing.method != Method::Humanoid {
        edits::strip_root_motion(asset, None);
    }
    Ok(report)
}

/// The asset with its first frame as its rest pose, if only that shows the humanoid that the target needs. Some
/// captures rest with all their bones along one axis.
fn rested_on_first_frame(asset: &Asset, meshes: &Scene, target: &Target) -> Option<Asset> {
    let stands = |asset: &Asset, surface: &Surface| {
        detect::find(&Figure::new(asset, surface), false).is_some_and(|body| body.is_complete())
    };
    let (first, surface) = (asset.clips.first()?, Surface::of(asset, meshes));
    if stands(asset, &surface) || !stands(&target.asset, &target.surface) {
        return None;
    }
    let mut rested = asset.clone();
    for &node in first.tracks.keys() {
        let (old, new) = (asset.rig.nodes[node].rest, first.local(&asset.rig, node, first.start));
        rested.rig.nodes[node].rest = Transform { scale: old.scale, ..new };
        for clip in &mut rested.clips {
            let start = clip.start;
            let tracks = clip.tracks_mut(node);
            tracks.translation.get_or_insert_with(|| Curve::constant(start, old.translation));
            tracks.rotation.get_or_insert_with(|| Curve::constant(start, old.rotation));
        }
    }
    stands(&rested, &surface).then_some(rested)
}

/// The pairing, with the pairs of fingers too.
fn paired([source, target]: &[Figure; 2], kind: TargetKind, map: &BoneMap) -> Result<Pairing> {
    let mut pairing = pairing::pair(source, target, kind, map)?;
    if let ([Some(from), Some(to)], Method::Humanoid) = (&pairing.bodies, pairing.method) {
        let stances = [Stance::new(source, from), Stance::new(target, to)];
        for (node, _) in pairing.nodes.iter_mut().zip(to.mask(target.len())).filter(|(_, is_part)| !is_part) {
            *node = None;
        }
        pairing.followers = followers::followers(stances.each_ref(), &pairing.by_name, &pairing.mapped);
        for follower in &pairing.followers {
            pairing.nodes[follower.target] = Some(follower.source);
        }
    }
    Ok(pairing)
}

fn make_clips(
    [source, target]: &[Figure; 2],
    pairing: &Pairing,
    kind: TargetKind,
    options: &Options,
    report: &mut Report,
) -> Result<Vec<Clip>> {
    let ([Some(from), Some(to)], true) = (&pairing.bodies, pairing.as_humanoids) else {
        let made: Vec<_> =
            source.clips.par_iter().map(|clip| transfer::by_pairs(source, target, pairing, clip)).collect();
        return made.into_iter().collect();
    };
    let stances = [Stance::new(source, from), Stance::new(target, to)];
    let poser = Poser::new(&stances[0], &stances[1], &pairing.followers, kind == TargetKind::Emote);
    let make = |clip: &Clip| {
        if pairing.method == Method::Humanoid {
            return transfer::as_humanoid(&poser, pairing, clip, options.strip_root_motion);
        }
        let made = transfer::by_pairs(source, target, pairing, clip)?;
        let error = transfer::error_of(stances.each_ref(), [clip, &made], pairing.placement.scale)?;
        Ok((made, error))
    };
    let made: Vec<Result<(Clip, Measured)>> = source.clips.par_iter().map(make).collect();
    let (clips, errors): (Vec<Clip>, Vec<Measured>) = made.into_iter().collect::<Result<_>>()?;
    report.clips = clips.iter().map(|clip| clip.name.clone()).zip(errors).collect();
    if pairing.method == Method::Humanoid {
        report.facing = Facing::nearest(stances[1].world * DVec3::Z);
    }
    Ok(clips)
}
