//! What a user can choose about inputs.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use animc_bedrock::player::Inputs;
use animc_core::{Diagnostic, Length, Result};
use glam::DQuat;
use serde::{Deserialize, Serialize};

/// How inputs are read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Whether to load the meshes, cubes and textures, which takes time that most conversions to `.animc` can save.
    pub model: bool,
    /// Whether a URI inside an input may name a file outside that input's folder.
    pub allow_outside: bool,
    /// An image for the input's UVs, in place of its own.
    pub texture: Option<PathBuf>,
    pub blend: BlendOptions,
    pub bedrock: BedrockOptions,
    pub bvh: BvhOptions,
}

/// What becomes a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClipsFrom {
    /// The actions of a lone character; the scene if several things move.
    #[default]
    Auto,
    Actions,
    Scene,
    Nla,
    Markers,
}

/// How Blender is run, and what it exports.
#[derive(Clone, Debug, Default)]
pub struct BlendOptions {
    /// Blender's executable, or a Python that has `bpy`. Without one, `ANIMC_BLENDER` and the usual places are tried.
    pub blender: Option<PathBuf>,
    pub clips_from: ClipsFrom,
    /// Only the objects that were selected when the file was saved, and their children.
    pub selection: bool,
    /// Only the objects of this collection.
    pub collection: Option<String>,
    /// Whether Python inside the file may run.
    pub trust_scripts: bool,
}

/// How Bedrock inputs are read.
#[derive(Clone, Debug, Default)]
pub struct BedrockOptions {
    /// The client entity to read, by its identifier or the name of its file.
    pub entity: Option<String>,
    /// The geometry to use: an identifier, one of the entity's short names, or the path of a geometry file.
    pub geometry: Option<String>,
    /// Whether links that lead out of the pack are followed.
    pub allow_outside: bool,
    /// Packs that lie under the input, such as the game's own. They supply what it refers to and lacks.
    pub bases: Vec<PathBuf>,
    /// Values for queries and variables.
    pub inputs: Inputs,
    /// The seconds to bake of an animation that has no length.
    pub bake_length: Option<f64>,
    /// Whether to put first a clip of the whole client entity, with its controllers.
    pub live: bool,
}

/// How BVH files are read. What is not given is guessed from the skeleton.
#[derive(Clone, Copy, Debug, Default)]
pub struct BvhOptions {
    pub unit: Option<Unit>,
    pub up: Option<Up>,
}

/// A file's unit of length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit(f64);

impl Unit {
    pub(crate) const CENTIMETRE: Self = Self(0.01);
    /// In metres. The CMU database's is an inch over 0.45.
    const USUAL: [(&str, f64); 6] =
        [("mm", 0.001), ("cm", 0.01), ("in", 0.0254), ("cmu", 0.0254 / 0.45), ("dm", 0.1), ("m", 1.0)];

    pub(crate) fn usual() -> impl Iterator<Item = Self> {
        Self::USUAL.into_iter().map(|(_, metres)| Self(metres))
    }

    pub fn metres(self) -> f64 {
        self.0
    }
}

impl FromStr for Unit {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::USUAL.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        let metres = named.map(|(_, metres)| metres).or_else(|| text.parse().ok().map(Length::metres));
        let help = "give mm, cm, in, cmu, dm or m, or a length like 30.48cm";
        metres.map(Self).ok_or_else(|| Diagnostic::new(format!("{text:?} is no unit")).with_cure(help))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::USUAL.into_iter().find(|&(_, metres)| metres == self.0) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{}m", self.0),
        }
    }
}

/// The axis of a file that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    X,
    Y,
    Z,
    NegX,
    NegY,
    NegZ,
}

impl Up {
    const ALL: [Self; 6] = [Self::X, Self::Y, Self::Z, Self::NegX, Self::NegY, Self::NegZ];
    const NAMES: [&str; 6] = ["x", "y", "z", "-x", "-y", "-z"];

    /// The turn that brings this axis to +Y. For Z it is the one from Blender's axes to glTF's.
    pub(crate) fn to_y(self) -> DQuat {
        let half = std::f64::consts::FRAC_1_SQRT_2;
        match self {
            Self::X => DQuat::from_xyzw(0.0, 0.0, half, half),
            Self::Y => DQuat::IDENTITY,
            Self::Z => DQuat::from_xyzw(-half, 0.0, 0.0, half),
            Self::NegX => DQuat::from_xyzw(0.0, 0.0, -half, half),
            Self::NegY => DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0),
            Self::NegZ => DQuat::from_xyzw(half, 0.0, 0.0, half),
        }
    }
}

impl FromStr for Up {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMES.iter().position(|name| name.eq_ignore_ascii_case(text.trim_start_matches('+')));
        let unknown = || Diagnostic::new(format!("{text:?} is no axis")).with_cure("give x, y, z, -x, -y or -z");
        found.map(|index| Self::ALL[index]).ok_or_else(unknown)
    }
}

impl fmt::Display for Up {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}
