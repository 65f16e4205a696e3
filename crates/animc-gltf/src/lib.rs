//! glTF 2.0 in, GLB out. Internal to animc: it may change freely.

mod checksum;
mod container;
mod extras;
mod read;
mod sizes;
#[cfg(test)]
mod tests;
mod write;

pub use checksum::is_own_glb;
pub use read::read;
pub use sizes::glb_sizes;
pub use write::write;
