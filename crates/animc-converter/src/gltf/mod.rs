//! glTF 2.0 in, GLB out.

mod container;
mod extras;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
