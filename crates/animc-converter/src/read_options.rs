//! What a user can choose about inputs.

use std::path::PathBuf;

use animc_bedrock::player::Inputs;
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
