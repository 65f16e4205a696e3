//! The edits of a whole asset.

use std::collections::BTreeSet;
use std::str::FromStr;

use animc_core::{Asset, Diagnostic, Length, LoopMode, Result, Transform};
use animc_files::Pattern;
use animc_mixer::edit::{root_of_motion, take_root_motion};
use glam::{DQuat, DVec3};

/// The way that a source's front points, in glTF's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Facing {
    #[default]
    PosZ,
    NegZ,
    PosX,
    NegX,
}

impl Facing {
    pub(crate) fn nearest(front: DVec3) -> Self {
        let along = |facing: &Self| (facing.to_front() * front).z;
        [Self::NegZ, Self::PosX, Self::NegX, Self::PosZ]
            .into_iter()
            .max_by(|a, b| along(a).total_cmp(&along(b)))
            .unwrap_or_default()
    }

    /// The turn that brings this direction to +Z.
    fn to_front(self) -> DQuat {
        let half = std::f64::consts::FRAC_1_SQRT_2;
        match self {
            Self::PosZ => DQuat::IDENTITY,
            Self::NegZ => DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            Self::PosX => DQuat::from_xyzw(0.0, -half, 0.0, half),
            Self::NegX => DQuat::from_xyzw(0.0, half, 0.0, half),
        }
    }
}

impl FromStr for Facing {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().trim_start_matches('+') {
            "z" => Ok(Self::PosZ),
            "-z" => Ok(Self::NegZ),
            "x" => Ok(Self::PosX),
            "-x" => Ok(Self::NegX),
            _ => Err(Diagnostic::new(format!("{text:?} is no facing")).with_cure("give +z, -z, +x or -x")),
        }
    }
}

/// The changes to make to an asset. The default makes none.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Keeps the clips that match any of these; all, if there is none.
    pub clips: Vec<Pattern>,
    /// Clips that loop, whatever the source says.
    pub looping: Vec<Pattern>,
    /// Multiplies every length.
    pub scale: Option<f64>,
    pub facing: Facing,
    /// Takes out the travel along the ground: of the node with this name, or else of the one that travels.
    pub strip_root_motion: Option<Option<Pattern>>,
    /// Scales the model to this height at rest.
    pub height: Option<Length>,
    /// Whether to move the middle of the model's lowest level to the origin.
    pub ground: bool,
}

/// All but [`Edits::height`] and [`Edits::ground`], which are for the model that is written.
pub fn edit(asset: &mut Asset, edits: &Edits) -> Result<()> {
    if !edits.clips.is_empty() {
        keep_clips(asset, &edits.clips)?;
    }
    for clip in select_clips(asset, &edits.looping)? {
        asset.clips[clip].looping = LoopMode::Loop;
    }
    if let Some(pattern) = &edits.strip_root_motion {
        let labels: Vec<String> = (0..asset.rig.nodes.len()).map(|node| asset.rig.label(node)).collect();
        let named = pattern.as_ref().map(|pattern| pattern.select(&labels, "bone")).transpose()?;
        strip_root_motion(asset, named.map(|found| found[0]));
    }
    if let Some(factor) = edits.scale {
        scale(asset, factor)?;
    }
    if edits.facing != Facing::PosZ {
        rotate(asset, edits.facing.to_front());
    }
    Ok(())
}

/// What lengths are multiplied by to make a model in these bounds so tall.
pub fn height_factor([low, high]: [DVec3; 2], height: Length) -> Result<f64> {
    if high.y - low.y <= 1e-6 * low.distance(high) {
        return Err(Diagnostic::new("the model has no height to scale").with_cure("give --scale in place of --height"));
    }
    Ok(height.metres() / (high.y - low.y))
}

/// Applies [`Edits::height`] and [`Edits::ground`] to an asset in these bounds.
pub fn stand(asset: &mut Asset, [low, high]: [DVec3; 2], edits: &Edits) -> Result<()> {
    if edits.ground {
        let shift = -low.midpoint(high).with_y(low.y);
        for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
            node.rest.translation += shift;
            let tracks = asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)?.translation.as_mut());
            tracks.flat_map(|curve| &mut curve.values).for_each(|value| *value += shift);
        }
    }
    edits.height.map_or(Ok(()), |height| scale(asset, height_factor([low, high], height)?))
}

/// A warning for a model that was most likely made in another unit than metres.
pub fn size_warning(asset: &Asset) -> Option<Diagnostic> {
    /// In blocks: half a texel, and twice the length of the game's largest mob.
    const USUAL: std::ops::RangeInclusive<f64> = 1.0 / 32.0..=32.0;
    asset.model.as_ref()?;
    let [low, high] = crate::cubes::rest_bounds(&Default::default(), asset)?;
    let size = (high - low).max_element();
    let message = format!("the model is {size:.*} blocks across", if size < 1.0 { 4 } else { 0 });
    let warning = Diagnostic::new(message).with_code("size").with_cure("scale it to a size, like --height 2m");
    (!USUAL.contains(&size)).then_some(warning)
}

pub fn select_clips(asset: &Asset, patterns: &[Pattern]) -> Result<BTreeSet<usize>> {
    let labels: Vec<String> = (0..asset.clips.len()).map(|clip| asset.clip_label(clip)).collect();
    let mut selected = BTreeSet::new();
    for pattern in patterns {
        selected.extend(pattern.select(&labels, "clip")?);
    }
    Ok(selected)
}

fn keep_clips(asset: &mut Asset, patterns: &[Pattern]) -> Result<()> {
    let wanted = select_clips(asset, patterns)?;
    let mut indices = 0..;
    asset.clips.retain(|_| indices.next().is_some_and(|clip| wanted.contains(&clip)));
    Ok(())
}

/// Scales translations and boxes, not the roots, so that no node gains a scale that Minecraft would have to carry.
fn scale(asset: &mut Asset, factor: f64) -> Result<()> {
    if !(factor.is_finite() && factor > 0.0) {
        return Err(Diagnostic::new(format!("the scale {factor} is not a number above 0")));
    }
    asset.rig.nodes.iter_mut().for_each(|node| node.rest.translation *= factor);
    let tracks = asset.clips.iter_mut().flat_map(|clip| clip.tracks.values_mut());
    tracks.flat_map(|tracks| &mut tracks.translation).for_each(|curve| curve.map_linear(|value| value * factor));
    for cube in asset.model.iter_mut().flat_map(|model| &mut model.cubes) {
        cube.center *= factor;
        cube.size *= factor;
    }
    Ok(())
}

pub(crate) fn strip_root_motion(asset: &mut Asset, node: Option<usize>) {
    for clip in &mut asset.clips {
        if let Some(node) = node.or_else(|| root_of_motion(clip, &asset.rig)) {
            take_root_motion(clip, &asset.rig, node);
        }
    }
}

/// Scales the asset about the origin, and then moves it.
pub(crate) fn place(asset: &mut Asset, factor: f64, offset: DVec3) -> Result<()> {
    scale(asset, factor)?;
    for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
        node.rest.translation += offset;
        let curves = asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)?.translation.as_mut());
        curves.flat_map(|curve| &mut curve.values).for_each(|value| *value += offset);
    }
    Ok(())
}

fn rotate(asset: &mut Asset, turn: DQuat) {
    for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
        let Transform { translation, rotation, .. } = &mut node.rest;
        (*translation, *rotation) = (turn * *translation, turn * *rotation);
        for tracks in asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)) {
            tracks.translation.iter_mut().for_each(|curve| curve.map_linear(|value| turn * value));
            tracks.rotation.iter_mut().for_each(|curve| curve.map_linear(|value| turn * value));
        }
    }
}
