//! The parts of a glTF document that motion needs, borrowed from its text. The rest is parsed when it is wanted.

use std::borrow::Cow;
use std::collections::BTreeMap;

use animc_core::limits::{MAX_CLIPS, MAX_NODES};
pub(super) use animc_files::strict_json::Whole;
use animc_files::strict_json::capped;
use gltf::json::accessor::Type;
use gltf::json::animation::Interpolation;
use gltf::json::validation::Checked;
use serde::{Deserialize, de};
use serde_json::value::RawValue;

/// A part of the document that is still text.
pub(super) type Raw<'a> = Option<&'a RawValue>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a glTF document")]
pub(super) struct Document<'a> {
    pub asset: Option<AssetInfo>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    #[serde(deserialize_with = "capped::<_, _, MAX_NODES>")]
    pub nodes: Vec<Node<'a>>,
    #[serde(deserialize_with = "capped::<_, _, MAX_CLIPS>")]
    pub animations: Vec<Animation<'a>>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer<'a>>,
    pub scenes: Vec<de::IgnoredAny>,
    pub cameras: Raw<'a>,
    pub skins: Raw<'a>,
    pub meshes: Raw<'a>,
    pub materials: Raw<'a>,
    pub textures: Raw<'a>,
    pub samplers: Raw<'a>,
    pub images: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a version")]
pub(super) struct AssetInfo {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a node")]
pub(super) struct Node<'a> {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f64>>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub camera: Option<Whole>,
    pub extensions: Option<NodeExtensions>,
    pub extras: Raw<'a>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<de::IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an animation")]
pub(super) struct Animation<'a> {
    pub name: Option<String>,
    pub channels: Vec<Channel<'a>>,
    pub samplers: Vec<Sampler<'a>>,
    pub extras: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "an animation channel")]
pub(super) struct Channel<'a> {
    pub sampler: Whole,
    #[serde(borrow)]
    pub target: Target<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "a channel's target")]
pub(super) struct Target<'a> {
    pub node: Option<Whole>,
    #[serde(borrow)]
    pub path: Cow<'a, str>,
    pub extensions: Option<TargetExtensions>,
}

#[derive(Deserialize)]
pub(super) struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<Pointer>,
}

#[derive(Deserialize)]
pub(super) struct Pointer {
    pub pointer: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an animation sampler")]
pub(super) struct Sampler<'a> {
    pub input: Whole,
    pub output: Whole,
    #[serde(default)]
    pub interpolation: Checked<Interpolation>,
    #[serde(borrow)]
    pub extras: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an accessor")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: Checked<Type>,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a buffer view")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    pub extensions: Option<Box<ViewExtensions>>,
}

#[derive(Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a buffer")]
pub(super) struct Buffer<'a> {
    #[serde(borrow)]
    pub uri: Option<Uri<'a>>,
    pub byte_length: Whole,
}

/// Borrowed, since it may hold a whole buffer.
#[derive(Deserialize)]
pub(super) struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
pub(super) struct Camera {
    pub perspective: Option<Perspective>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Perspective {
    pub yfov: f64,
    pub aspect_ratio: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, Whole>,
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Vec<de::IgnoredAny>,
    pub extensions: BTreeMap<String, de::IgnoredAny>,
}
