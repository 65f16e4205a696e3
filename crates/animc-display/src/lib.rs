//! Java Edition's display entities: their transformation fields, and how the client plays changes to them.
//! Internal to animc: it may change freely.
//!
//! An entity at yaw 0 has glTF's axes, so a world matrix of the model needs no change of space.

mod client;
mod fields;
mod split;
mod ticks;

pub use client::{Client, Update};
pub use fields::{Decimals, Fields};
pub use ticks::{TICKS_PER_SECOND, Ticks};
