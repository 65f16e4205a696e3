//! Bounds on what an input may hold. They lie well above real use, and keep a hostile file from taking all memory.

/// Nodes in a rig.
pub const MAX_NODES: usize = 65_536;
/// Nodes in one chain from a root to a leaf.
pub const MAX_DEPTH: usize = 1024;
/// Clips in an asset.
pub const MAX_CLIPS: usize = 16_384;
/// Keys in an asset, summed over all its curves.
pub const MAX_KEYS: usize = 16_000_000;
/// How far from 0 a time may lie, in seconds: six hours.
pub const MAX_SECONDS: f64 = 21_600.0;
/// The size of any number in a transform or a scalar.
pub const MAX_MAGNITUDE: f64 = 1e9;
/// Bytes in the name of a scalar.
pub const MAX_SCALAR_NAME_BYTES: usize = 128;
/// Boxes in a model.
pub const MAX_CUBES: usize = 100_000;
/// Texels along one side of a texture.
pub const MAX_TEXTURE_SIDE: u32 = 8192;
