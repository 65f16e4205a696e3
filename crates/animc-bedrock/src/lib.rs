//! Bedrock pack files, spaces, player and targeting scripts (internal).

pub mod names;
