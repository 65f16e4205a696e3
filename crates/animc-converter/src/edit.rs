//! Changes that a user asks for on the way from an input to an output.

use std::fmt;
use std::str::FromStr;

use animc_core::{Asset, Diagnostic, Result, Transform, Validated};
use glam::DQuat;

/// A name in which `*` stands for any run of characters and `?` for one. Nothing else is special, since names such
/// as `Walk [loop]` and `Armature|Run` are common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn matches(&self, name: &str) -> bool {
        let (pattern, name): (Vec<char>, Vec<char>) = (self.0.chars().collect(), name.chars().collect());
        let (mut p, mut n, mut last_star) = (0, 0, None);
        while n < name.len() {
            match pattern.get(p) {
                Some('*') => (p, last_star) = (p + 1, Some((p + 1, n))),
                Some(&wanted) if wanted == '?' || wanted == name[n] => (p, n) = (p + 1, n + 1),
                _ => {
                    let Some((after_star, taken)) = last_star else { return false };
                    (p, n, last_star) = (after_star, taken + 1, Some((after_star, taken + 1)));
                }
            }
        }
        pattern[p..].iter().all(|&rest| rest == '*')
    }

    /// The places of the `names` that match. That none does is an error, which lists the nearest; `kind` is what they name.
    pub fn select(&self, names: &[String], kind: &str) -> Result<Vec<usize>> {
        let found: Vec<usize> = (0..names.len()).filter(|&index| self.matches(&names[index])).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let wanted = self.0.to_lowercase();
        let mut ranked: Vec<_> = names.iter().map(|name| (strsim::jaro(&wanted, &name.to_lowercase()), name)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest: Vec<String> = ranked.iter().take(8).map(|(_, name)| format!("{name:?}")).collect();
        let help = match names.len() {
            0 => format!("the input has no {kind}s"),
            1..=8 => format!("its {kind}s are {}", nearest.join(", ")),
            _ => format!("the nearest are {}; `animc inspect` lists all", nearest.join(", ")),
        };
        Err(Diagnostic::new(format!("no {kind} matches {:?}", self.0)).with_cure(help))
    }
}

impl FromStr for Pattern {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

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
    /// Multiplies every length.
    pub scale: Option<f64>,
    pub facing: Facing,
}

impl Edits {
    pub fn apply(&self, asset: Validated) -> Result<Validated> {
        if self.clips.is_empty() && self.scale.is_none() && self.facing == Facing::PosZ {
            return Ok(asset);
        }
        let mut asset = asset.into_inner();
        if !self.clips.is_empty() {
            keep_clips(&mut asset, &self.clips)?;
        }
        if let Some(factor) = self.scale {
            scale(&mut asset, factor)?;
        }
        if self.facing != Facing::PosZ {
            turn(&mut asset, self.facing.to_front());
        }
        asset.validate()
    }
}

fn keep_clips(asset: &mut Asset, patterns: &[Pattern]) -> Result<()> {
    let labels: Vec<String> = (0..asset.clips.len()).map(|clip| asset.clip_label(clip)).collect();
    let mut wanted = vec![false; labels.len()];
    for pattern in patterns {
        pattern.select(&labels, "clip")?.into_iter().for_each(|clip| wanted[clip] = true);
    }
    let mut wanted = wanted.into_iter();
    asset.clips.retain(|_| wanted.next() == Some(true));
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

fn turn(asset: &mut Asset, turn: DQuat) {
    for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
        let Transform { translation, rotation, .. } = &mut node.rest;
        (*translation, *rotation) = (turn * *translation, turn * *rotation);
        for tracks in asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)) {
            tracks.translation.iter_mut().for_each(|curve| curve.map_linear(|value| turn * value));
            tracks.rotation.iter_mut().for_each(|curve| curve.map_linear(|value| turn * value));
        }
    }
}
