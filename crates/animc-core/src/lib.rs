//! The one animation model that every reader fills and every writer takes, with its sampling and error measure.
//!
//! Space is glTF's: right-handed, Y up, front +Z, in metres (1 m = 1 block = 16 px). Times are in seconds.
//!
//! ```
//! use animc_core::glam::DVec3;
//! use animc_core::{Asset, Clip, Curve, Node, Rig};
//!
//! let mut rig = Rig::default();
//! let ball = rig.push(Node::new("ball", None));
//! let mut hop = Clip::new("hop");
//! hop.tracks_mut(ball).translation = Some(Curve::linear(vec![0.0, 1.0], vec![DVec3::ZERO, DVec3::Y]));
//! hop.span_keys();
//!
//! let asset = Asset::new(rig, vec![hop]).validate()?;
//! assert_eq!(asset.clips[0].world_pose(&asset.rig, 0.25)[ball].translation.y, 0.25);
//! # Ok::<(), animc_core::Diagnostic>(())
//! ```
#![warn(missing_docs)]

mod asset;
mod clip;
mod curve;
mod diagnostic;
mod length;
pub mod limits;
#[doc(hidden)]
pub mod measure;
mod model;
mod rig;
#[doc(hidden)]
pub mod text;
mod transform;

pub use asset::{Asset, Validated};
pub use clip::{Clip, Event, EventKind, LoopMode, Tracks, merge_times};
pub use curve::{Curve, Interpolation, JUMP_LEAD, KeyValue, Tangents};
pub use diagnostic::{Diagnostic, Place, Result};
/// The maths library whose types appear in this crate's interface.
pub use glam;
pub use length::{Length, PIXELS_PER_METRE};
pub use model::{Cube, Face, Model, Side, Texture};
pub use rig::{Node, Rig, Role};
pub use transform::{Transform, angle_between, slerp};
